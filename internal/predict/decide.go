package predict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/inventory"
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
	switch {
	case !updated.exists(): // A Delete that fails in the clean-up does not fail the deploy.
		c.Warnings = append(c.Warnings, sentences(answer.Warnings)...)
		answer.Refusals = nil
	case updated.cluster == nil:
	case len(d.Updates()) > 0 && isProviders:
		// The provider's preview cannot see the new template, so the checks are made again with it.
		findings := c.check(d.Steps, updated.cluster.VersionChanges, func(inventory.Part) inventory.Inventory { return answer.Inventory })
		answer.Refusals = append(slices.DeleteFunc(slices.Clone(answer.Refusals), isFailedCheck), findings.Refusals()...)
	case len(d.Updates()) > 0:
		answer.Refusals = append(answer.Refusals, c.check(d.Steps, updated.cluster.VersionChanges, c.inventory).Refusals()...)
	case d.Action == plan.Replace && !isProviders:
		answer.Refusals = c.refuseIfInUse(d.Plan, updated.cluster)
	case d.Action == plan.Create || d.Action == plan.Replace:
		c.Warnings = append(c.Warnings, sentences(answer.Findings.Warnings())...)
	}
	if len(answer.Refusals) > 0 {
		d.Action, d.Refusals = plan.Refuse, answer.Refusals
	}
	c.show(d.Plan, old)
	return d
}

func isFailedCheck(r *refusal.Refusal) bool {
	return r.Code == refusal.CheckFailed
}

// answer asks the provider if the account is at hand, and otherwise goes by the templates.
func (c *resourceChange) answer(old, updated decoded) (answer lifecycle.Action, isProviders bool) {
	if answer, applies := c.askProvider(old, updated); applies {
		return answer, true
	}
	if c.Kind == spec.KindProfile {
		answer.Plan = plan.Profile(plan.ProfileRequest{Old: old.profile, New: updated.profile, Live: c.live.Profile})
	} else {
		answer.Plan = plan.Cluster(plan.Request{Old: old.cluster, New: updated.cluster, Live: c.live.Cluster})
	}
	answer.Refusals = answer.Plan.Refusals
	return answer, false
}

// show records the steps and refusals of a decision, in the template's own terms.
func (c *resourceChange) show(decision plan.Plan, old decoded) {
	decision = withOwnLists(decision)
	c.markEndOfConfigMap(decision.Steps)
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
		c.attaches = true
		c.note("It attaches to the existing %s %s.", c.Kind, display.Replace(decision.Attach))
	}
}

// withOwnLists returns a plan that can be changed without changing the snapshot that it came from.
func withOwnLists(p plan.Plan) plan.Plan {
	p.Steps, p.Causes, p.Refusals = slices.Clone(p.Steps), slices.Clone(p.Causes), slices.Clone(p.Refusals)
	for i := range p.Steps {
		p.Steps[i].Changes = slices.Clone(p.Steps[i].Changes)
	}
	return p
}

// askProvider returns what the provider's own code makes of the event that
// CloudFormation would send, and reports whether that answer applies.
func (c *resourceChange) askProvider(old, updated decoded) (lifecycle.Action, bool) {
	p := c.planner
	if c.Provider != project.Ekscfn || !c.isInCallersAccount() || !c.isIdentified(old) {
		return lifecycle.Action{}, false
	}
	// A question mark may be what CloudFormation has made of a character beyond ASCII.
	isOldExact := c.old == nil || changeset.ConfigOf(c.old).Known() && !strings.Contains(changeset.ConfigOf(c.old).String(), "?")
	answer, isRead := p.snapshot.Preview(c.event(old, updated), isOldExact, p.options.Now)
	switch {
	case hasCode(answer.Refusals, refusal.InvalidProperties):
		return answer, false // The properties have been validated, so it misses a value that only a deployment knows.
	case hasCode(answer.Refusals, refusal.NothingToAttachTo) && len(changeset.Find[bool](p.view, createdKey(c.Kind, changeset.NameOf(c.updated)))) > 0:
		c.warn("The %s does not exist yet, so the deploy fails unless it creates that first.", c.Kind)
		return answer, false
	}
	return answer, isRead
}

// isInCallersAccount is false if the provider may act in another account, where the same name is another resource.
func (c *resourceChange) isInCallersAccount() bool {
	properties, own := cmp.Or(c.updated, c.old).Properties, c.planner.snapshot.Pseudo["AWS::AccountId"]
	if account := changeset.AccountOf(properties.GetFold("ServiceToken")); account != "" && account != own {
		return false
	}
	role := properties.GetFold("AssumeRoleArn")
	return role.Kind == template.Absent || role.IsID() || own != "" && changeset.AccountOf(role) == own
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

// createdKey is the key of the fact that the deploy creates a resource, which another may attach to.
func createdKey(kind spec.Kind, name *template.Value) string {
	return "created " + string(kind) + " " + name.Fingerprint()
}
