package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/ekscfn/ekscfn/internal/command/validate"
	"github.com/ekscfn/ekscfn/internal/lambda/environment"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// resourceChange takes one cluster or profile from the old template to the new. Either may lack it.
type resourceChange struct {
	*Resource
	planner *planner
	// old and updated have the properties that the provider acts on, in the shape of ekscfn's.
	old, updated *template.Resource
	live         live
	standIns     template.StandIns
	unresolved   unresolved
	// isAnswered is set if the provider made the last decision, from what it read in the account.
	isAnswered bool
}

// planWith plans a cluster or profile as one provider would handle it.
func (p *planner) planWith(provider project.Provider, latest, old, updated *template.Resource) *Resource {
	path := latest.LogicalID
	c := resourceChange{
		Resource: &Resource{LogicalID: path, Type: latest.Type, Kind: kindOf(latest.Type), Provider: provider, Action: plan.None},
		planner:  p, old: propertiesFor(provider, old), updated: propertiesFor(provider, updated),
		live: p.deployment.live[path], standIns: template.StandIns{},
	}
	c.unresolved.isLiveKnown = c.live.wasRead()
	if provider != project.CloudFormation { // which has no limit of one hour
		c.Timeout = timeoutOf(latest)
	}
	if latest == updated {
		c.checkDeclaration(updated)
	}
	c.warnOfIgnoredProperties(latest)

	switch {
	case len(c.Problems) > 0:
		c.Action = plan.Refuse
	case old == nil:
		c.create()
	case updated == nil:
		c.remove()
	case old.Type == "" || updated.Type == "":
		c.Action, c.mayGetNewID = Unknown, true // A macro writes the resource on one side.
	case old.Type != updated.Type:
		c.refuseChangeOf("Type")
	default:
		c.update()
	}
	c.Name = nameOf(latest).Text
	if c.Action != plan.Replace {
		c.Name = cmp.Or(p.deployment.resources[path].physicalID, c.Name)
	}
	c.compareWithLive()
	c.markUnknownIfUncertain()
	p.noteAssumptions(old, updated)
	return c.Resource
}

// checkDeclaration looks at the new resource as a whole, whether or not it changes.
func (c *resourceChange) checkDeclaration(updated *template.Resource) {
	stackPath, _ := project.Split(c.LogicalID)
	stack, _ := c.planner.updated.Stack(stackPath)
	c.Problems = stack.AttributeProblems(updated)
	if c.Provider == project.Ekscfn {
		for _, warning := range validate.Warnings(stack.Stack, updated) {
			warning.LogicalID = ""
			c.warn("%v", warning)
		}
	}
}

// isInvalid refuses new properties that would fail the deploy. Old is nil if they make a new resource.
func (c *resourceChange) isInvalid(old *template.Resource) bool {
	if c.Provider == project.Ekscfn {
		c.Problems = validate.Deploy(old, c.updated)
	} else {
		c.Problems = c.updated.Problems()
	}
	if len(c.Problems) > 0 {
		c.Action, c.Duration = plan.Refuse, 0
	}
	return len(c.Problems) > 0
}

func (c *resourceChange) create() {
	if c.isInvalid(nil) {
		return
	}
	c.unresolved.addProperties(c.updated.Properties, "ManagementPolicies")
	next := c.decode(c.updated.Properties)
	if c.planner.deployment.config != nil && next.common().Attaches() && next.common().Allows(policy.Update) {
		next = c.decode(c.unresolved.withoutUnknowns(nil, c.updated.Properties)) // Each stated value is compared with the live one.
	}
	switch decision := c.decide(decoded{}, next); {
	case decision.Action == plan.Create:
		c.Settings = newDisplay(c.standIns).changes(additions(next.settings()))
	case !decision.Adopts || decision.Action == plan.Refuse:
	case c.isAnswered:
		c.note("The stack becomes its owner.")
	default:
		c.Action = Unknown
		c.note("It takes over an existing %s at once. Use --stack to compare the template with it.", c.Kind)
	}
}

func (c *resourceChange) remove() {
	if c.planner.isRetained(c.LogicalID) {
		c.note("It leaves the stack, and CloudFormation's DeletionPolicy keeps the %s.", c.Kind)
		return
	}
	c.unresolved.addIfUnknown("DeletionPolicy", c.old.DeletionPolicy)
	if c.Provider == project.Ekscfn {
		c.unresolved.addProperties(c.old.Properties, "ManagementPolicies", "DeletionPolicy")
	}
	switch old := c.decode(c.old.Properties); {
	case c.decide(old, decoded{}).Action == plan.Delete:
		c.deleteOld()
	case !old.common().ShouldDelete(true):
		c.note("It leaves the stack, and its policies keep the %s.", c.Kind)
	}
}

// deleteOld ends the deploy with a Delete of the resource as it was.
func (c *resourceChange) deleteOld() {
	if c.deletesOld = !c.live.isProtected(c.decode(c.old.Properties)); !c.deletesOld {
		c.note("It has deletion protection, so the delete will fail and leave the cluster behind.")
	}
}

func (c *resourceChange) update() {
	before, after := c.old.Properties, c.updated.Properties
	switch {
	case template.Same(before, after) && len(c.updated.Problems()) == 0: // CloudFormation sends no request.
	case c.isInvalid(c.old):
	case template.Differ(before.GetFold("ServiceToken"), after.GetFold("ServiceToken")):
		c.refuseChangeOf("ServiceToken")
	case c.Provider == project.Ekscfn:
		c.checkTokenAndAccount(before, after)
		c.updateByEkscfn()
	default:
		c.checkTokenAndAccount(before, after)
		c.updateByOtherProvider()
	}
}

func (c *resourceChange) decode(properties *template.Value) decoded {
	return decode(c.Kind, properties, c.standIns)
}

// noteReplacement says what becomes of the resource that is replaced.
func (c *resourceChange) noteReplacement(isKeptByProvider bool) {
	if isKeptByProvider || c.updated.UpdateReplacePolicy.Is("Retain") {
		c.note("The new %s starts empty. The old one is kept, outside the stack.", c.Kind)
		return
	}
	c.deleteOld()
}

// compareWithLive lists the drift in the settings whose deployed value is known.
func (c *resourceChange) compareWithLive() {
	if c.IsMissing = c.live.isMissing; c.IsMissing {
		c.note("EKS has no such %s in this account and Region: it may have been deleted outside the stack.", c.Kind)
		if c.Action == plan.Update {
			c.Action = Unknown
		}
	}
	if !c.live.wasRead() || c.old == nil || c.old.Type != c.Type {
		return
	}
	var unknown unresolved
	known := unknown.withoutUnknowns(nil, c.old.Properties)
	drift := slices.DeleteFunc(c.live.drift(decode(c.Kind, known, nil)), func(change plan.Change) bool { return unknown.includesAny("Config." + change.Path) })
	c.Drift = newDisplay(nil).changes(drift)
}

// refuseChangeOf is for the changes that CloudFormation rejects without asking the provider.
func (c *resourceChange) refuseChangeOf(path string) {
	c.Action, c.Refusals = plan.Refuse, []*refusal.Refusal{refusal.New(refusal.FixedByCloudFormation, path, string(c.Kind)).At(path)}
}

func durationOf(kind spec.Kind, decision plan.Plan) time.Duration {
	switch {
	case decision.Action == plan.Refuse:
		return 0
	case kind == spec.KindCluster:
		return decision.Duration()
	case decision.Action == plan.Create || decision.Action == plan.Replace || decision.Action == plan.Delete:
		return plan.ProfileTime
	}
	return 0
}

func timeoutOf(r *template.Resource) time.Duration {
	return min(environment.ServiceTimeout(r.Properties.GetFold("ServiceTimeout").Text), environment.MaxTimeout)
}
