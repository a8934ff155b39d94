package predict

import (
	"cmp"
	"slices"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/lifecycle"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// decision is the plan for one request.
type decision struct {
	plan.Plan
	// isProviders is set if the provider's own code made it, from what it read in the account.
	isProviders bool
}

// decide plans one request and records its details. Old is zero for a Create, and updated for a Delete.
func (c *resourceChange) decide(old, updated decoded) decision {
	answer, isProviders := c.answer(old, updated)
	d := decision{answer.Plan, isProviders}
	// A Delete that fails in the clean-up does not fail the deploy.
	if len(answer.Refusals) > 0 && updated.exists() {
		d.Action, d.Refusals = plan.Refuse, answer.Refusals
	}
	c.show(d.Plan, old)
	if !updated.exists() {
		c.Warnings = append(c.Warnings, sentences(answer.Warnings)...)
	}
	if updated.cluster != nil && len(d.Updates()) > 0 {
		c.showFindings(d.Steps, updated.cluster.VersionChanges, answer.Inventory)
	}
	return d
}

// answer asks the provider if the account is at hand, and otherwise goes by the templates.
func (c *resourceChange) answer(old, updated decoded) (answer lifecycle.Action, isProviders bool) {
	if answer, applies := c.askProvider(old, updated); applies {
		return answer, true
	}
	if c.Kind == spec.KindProfile {
		return actionOf(plan.Profile(plan.ProfileRequest{Old: old.profile, New: updated.profile, Live: c.live.Profile})), false
	}
	return c.checked(plan.Cluster(plan.Request{Old: old.cluster, New: updated.cluster, Live: c.live.Cluster}), old, updated), false
}

func actionOf(decision plan.Plan) lifecycle.Action {
	return lifecycle.Action{Refusals: decision.Refusals, Report: lifecycle.Report{Plan: decision}}
}

// show records the steps and refusals of a decision, in the template's own terms.
func (c *resourceChange) show(decision plan.Plan, old decoded) {
	if c.live.Exists() {
		hideSecrets(&decision, old.settings(), old.drift(c.live), c.standIns)
	}
	display := newDisplay(c.standIns)
	c.Duration = durationOf(c.Kind, decision)
	c.Steps, c.Causes, c.Refusals = display.steps(decision.Steps), display.changes(decision.Causes), display.refusals(decision.Refusals)
	for _, note := range sentences(decision.Notes) {
		c.note("%s", display.Replace(note))
	}
	if slices.ContainsFunc(decision.Steps, func(step plan.Step) bool { return step.LowersVersion }) {
		c.note("EKS lowers the version only within 7 days of an upgrade to it.")
	}
	if decision.Attach != "" && decision.Action != plan.Refuse {
		c.mayGetNewID = true
		c.note("It attaches to the existing %s %s.", c.Kind, display.Replace(decision.Attach))
	}
}

// askProvider returns what the provider's own code makes of the event that
// CloudFormation would send, and reports whether that answer applies.
func (c *resourceChange) askProvider(old, updated decoded) (lifecycle.Action, bool) {
	p := c.planner
	if c.Provider != project.Ekscfn || !c.isInCallersAccount() || !c.isIdentified(old) {
		return lifecycle.Action{}, false
	}
	isOldExact := c.old == nil || changeset.ConfigOf(c.old).Known()
	answer, isRead := p.snapshot.Preview(c.event(old, updated), isOldExact, p.options.Now)
	switch {
	case hasCode(answer.Refusals, refusal.InvalidProperties):
		return answer, false // The properties have been validated, so it misses a value that only a deployment knows.
	case hasCode(answer.Refusals, refusal.NothingToAttachTo) && p.mayCreate(c.LogicalID, changeset.NameOf(c.updated)):
		c.warn("The %s does not exist yet, so the deploy fails unless it creates that first.", c.Kind)
		return answer, false
	}
	return answer, isRead
}

// isInCallersAccount is false if the provider may act in another account, where the same name is another resource.
func (c *resourceChange) isInCallersAccount() bool {
	properties, own := cmp.Or(c.updated, c.old).Properties, c.planner.snapshot.Pseudo["AWS::AccountId"]
	if account := accountOf(properties.GetFold("ServiceToken")); account != "" && account != own {
		return false
	}
	role := properties.GetFold("AssumeRoleArn")
	return role.Kind == template.Absent || role.IsID() || own != "" && accountOf(role) == own
}

// isIdentified reports whether it is known which cluster or profile a request is about.
func (c *resourceChange) isIdentified(old decoded) bool {
	if old.exists() && !c.live.Exists() && !c.live.IsMissing {
		return false
	}
	// A placeholder is fine as the name of something new, but names nothing to attach to.
	return c.updated == nil || !c.decode(c.updated.Properties).common().Attaches() ||
		changeset.NameOf(c.updated).Known() && changeset.ConfigOf(c.updated).GetFold(spec.ProfileCluster).Known()
}

func (c *resourceChange) event(old, updated decoded) cfn.Event {
	stack := c.planner.snapshot.Stack
	stackPath, logicalID := project.Split(c.LogicalID)
	if stackPath != "" {
		stack.ID = stack.Resources[stackPath].PhysicalID
	}
	event := cfn.Event{
		RequestType: cfn.Create, RequestID: "plan", StackID: cmp.Or(stack.ID, "new-stack"),
		ResourceType: c.Type, LogicalResourceID: logicalID, ResourceProperties: updated.properties,
	}
	switch {
	case !old.exists():
		return event
	case updated.exists():
		event.RequestType, event.OldResourceProperties = cfn.Update, old.properties
	default:
		event.RequestType, event.ResourceProperties = cfn.Delete, old.properties
	}
	event.PhysicalResourceID = stack.Resources[c.LogicalID].PhysicalID
	return event
}

// mayCreate reports whether another resource of the deploy may create what one attaches to.
func (p *planner) mayCreate(path string, name *template.Value) bool {
	stated := p.changes.AsStated
	return p.isOneOfSeveralStacks || slices.ContainsFunc(stated.Declarations(), func(d template.Declaration) bool {
		return d.LogicalID != path && changeset.KindOf(d.Type) != "" && template.Same(changeset.NameOf(stated.Resource(d.LogicalID)), name)
	})
}
