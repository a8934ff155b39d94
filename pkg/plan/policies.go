package plan

import (
	"slices"

	"strings"

	"github.com/ekscfn/ekscfn/pkg/refusal"

	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// resourceRules decides what follows from policies and names, which is the same for clusters and profiles.
type resourceRules struct {
	kind spec.Kind
	// old is nil for a resource that joins its stack.
	old, new *spec.Common
	// name is the one at namePath in the new Config, and empty if the provider generates it.
	name, namePath string
	tags           int
	isLive         bool
}

func deletion(old *spec.Common) Plan {
	if old.ShouldDelete(true) {
		return Plan{Action: Delete}
	}
	return Plan{Action: None}
}

// plan calls update if the policies leave the change to the kind of resource.
func (rules resourceRules) plan(d diff, update func() Plan) Plan {
	switch {
	case rules.old == nil && !rules.isLive:
		return rules.creation()
	case rules.old != nil && rules.namesAnother(d) && rules.new.Attaches():
		return rules.reattachment()
	case rules.new.Allows(policy.Update):
		plan := update()
		plan.Found, plan.Adopts = d.found(), d.adopts
		return plan
	case rules.old != nil && rules.namesAnother(d) && rules.new.ShouldDelete(true) && !rules.old.ShouldDelete(true):
		return refused(refusal.New(refusal.DeletesAnother, rules.name, d.live[rules.namePath]).InConfig(rules.namePath))
	}
	return Plan{Action: None}
}

// adopts reports whether the change makes the stack the owner of a resource that exists.
func (rules resourceRules) adopts() bool {
	return rules.new.Allows(policy.Update) && (rules.old == nil || rules.old.PolicyIsReadable() && !rules.old.Allows(policy.Update))
}

func (rules resourceRules) creation() Plan {
	switch {
	case rules.new.IsPaused():
		return refused(refusal.New(refusal.CreatesWhilePaused, string(rules.kind)).At("ManagementPolicies"))
	case !rules.new.Allows(policy.Create):
		return rules.attachment()
	}
	if refusal := rules.tagRoom(); refusal != nil {
		return refused(refusal)
	}
	return Plan{Action: Create}
}

func (rules resourceRules) attachment() Plan {
	if rules.name == "" {
		return refused(refusal.New(refusal.AttachesWithoutName, string(rules.kind)).InConfig(rules.namePath).At("ManagementPolicies"))
	}
	return Plan{Action: None, Attach: rules.name, Adopts: rules.new.Allows(policy.Update)}
}

func (rules resourceRules) namesAnother(d diff) bool {
	return rules.name != "" && rules.name != d.live[rules.namePath]
}

func (rules resourceRules) keepsName(d diff) bool {
	isUnchanged := rules.name == d.old[rules.namePath] && !slices.Contains(d.inPlay, rules.namePath)
	return rules.name != "" && (isUnchanged || rules.name == d.live[rules.namePath])
}

// reattachment gives the resource a new physical ID, after which CloudFormation deletes the old one.
func (rules resourceRules) reattachment() Plan {
	if rules.old.ShouldDelete(true) {
		return refused(rules.policyChangeRefusal())
	}
	return rules.attachment()
}

// replacement plans a new resource in the place of the live one, unless anything stands in its way.
func (rules resourceRules) replacement(causes []Change, obstacles []*refusal.Refusal) Plan {
	switch cause := causes[0]; {
	case rules.adopts():
		return refused(refusal.New(refusal.AdoptionReplaces, string(rules.kind), cause.Path, cause.From, cause.To).InConfig(cause.Path).At("ManagementPolicies"))
	case !rules.new.Allows(policy.Create):
		obstacles = append(obstacles, refusal.New(refusal.ReplacesWithoutCreate, string(rules.kind)).InConfig(cause.Path).At("ManagementPolicies"))
	case len(rules.old.Changed(rules.new.Policy)) > 0:
		obstacles = append(obstacles, rules.policyChangeRefusal())
	}
	if refusal := rules.tagRoom(); refusal != nil {
		obstacles = append(obstacles, refusal)
	}
	if len(obstacles) > 0 {
		return Plan{Action: Refuse, Causes: causes, Refusals: obstacles}
	}
	return Plan{Action: Replace, Causes: causes}
}

func (rules resourceRules) tagRoom() *refusal.Refusal {
	return validation.TagRoom(rules.tags + validation.ProviderTags)
}

func (rules resourceRules) policyChangeRefusal() *refusal.Refusal {
	policies := rules.old.Changed(rules.new.Policy)
	return refusal.New(refusal.ReplacesWithNewPolicy, string(rules.kind), strings.Join(policies, " and ")).At(policies...)
}

// keptNameRefusal refuses a replacement that would need the name of the resource it replaces.
func (rules resourceRules) keptNameRefusal(cause Change) *refusal.Refusal {
	return refusal.New(refusal.NameKept, string(rules.kind), rules.name, rules.namePath).InConfig(cause.Path)
}
