package plan

import (
	"slices"

	"github.com/ekscfn/ekscfn/pkg/inventory"

	"github.com/ekscfn/ekscfn/pkg/refusal"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// Request is a change to a cluster's properties.
type Request struct {
	// Old is nil for a resource that joins its stack, and New for one that leaves.
	Old, New *spec.Cluster
	// Live is assumed to be as Old says if it is nil. With Old nil, it is the
	// cluster that the plan said to attach to.
	Live    *types.Cluster
	History History
	// Addons is the cluster's inventory, with AddonParts, if the add-ons have to follow the version.
	Addons inventory.Inventory
}

// Cluster plans a deploy.
func Cluster(request Request) Plan {
	if request.New == nil {
		return deletion(&request.Old.Common)
	}
	d, rules := request.diff(), request.rules()
	if request.History.OldMayNotBeApplied {
		d.catchUpWithOld(request.New)
	}
	return rules.plan(d, func() Plan { return request.update(d, rules) })
}

func (r Request) rules() resourceRules {
	rules := resourceRules{
		kind: spec.KindCluster, new: &r.New.Common, isLive: r.Live != nil,
		name: aws.ToString(r.New.Config.Name), namePath: spec.Name, tags: len(r.New.Config.Tags),
	}
	if r.Old != nil {
		rules.old = &r.Old.Common
	}
	return rules
}

func (r Request) update(d diff, rules resourceRules) Plan {
	route := d.route(r.New.VersionChanges)
	touched := differences(d.live, route.target)
	if replacing := below(below(touched, d.inPlay...), r.New.ReplaceOnChanges...); len(replacing) > 0 {
		causes := changes(d.live, route.target, replacing)
		return rules.replacement(causes, obstacles(d, rules, causes[0]))
	}

	steps, refusals := route.steps()
	for _, path := range within(touched, createOnly) {
		refusals = append(refusals, refusal.New(refusal.FixedAtCreation, path, d.live[path], route.target[path]).InConfig(path))
	}
	steps, notes := WithAddons(steps, d.live[spec.Version], r.New.VersionChanges.Addons, r.Addons)
	d.notes = append(d.notes, notes...)
	if missing := r.Addons.MissingActions(AddonParts); len(missing) > 0 {
		refusals = append(refusals, AddonsDenied(missing...))
	}
	if !r.New.SequenceUpdates {
		refusals = append(refusals, refuseSequence(Plan{Steps: steps}.Updates())...)
	}
	return d.inPlace(steps, refusals)
}

// MovesAddons reports whether the deploy has to bring the listed add-ons up to
// date, which it does when the template's version or that list changes.
func (r Request) MovesAddons() bool {
	listed := r.New.VersionChanges.Addons
	if len(listed) == 0 || !r.New.Allows(policy.Update) {
		return false
	}
	if r.Old == nil || r.rules().adopts() {
		return true
	}
	sameList := slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(r.Old.VersionChanges.Addons)))
	return !sameList || aws.ToString(r.Old.Config.Version) != aws.ToString(r.New.Config.Version)
}

// obstacles returns what, besides policies, keeps a cluster from being replaced.
func obstacles(d diff, rules resourceRules, cause Change) (obstacles []*refusal.Refusal) {
	if rules.keepsName(d) {
		obstacles = append(obstacles, rules.keptNameRefusal(cause))
	}
	if d.live.IsOn(spec.DeletionProtection) || d.new.IsOn(spec.DeletionProtection) {
		obstacles = append(obstacles, refusal.New(refusal.ReplacesProtected, cause.Path).InConfig(spec.DeletionProtection, cause.Path))
	}
	return obstacles
}

func refuseSequence(updates []Step) []*refusal.Refusal {
	if len(updates) < 2 {
		return nil
	}
	code := refusal.SeveralUpdates
	if updates[0].Name == updates[1].Name {
		code = refusal.SeveralStages
	}
	return []*refusal.Refusal{refusal.New(code, updates[0].Name, updates[1].Name).At("SequenceUpdates")}
}
