package plan

import (
	"maps"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// updateByEkscfn asks the provider about the part of an update that is sure.
func (c *resourceChange) updateByEkscfn() {
	before, after := c.old.Properties, c.updated.Properties
	old := c.decode(before)
	next := c.decode(c.certainProperties(old))
	if !template.SameSet(before.GetFold("Config"), after.GetFold("Config")) {
		c.unresolved.addProperties(after, "ManagementPolicies", "ReplaceOnChanges", "SequenceUpdates", "VersionChanges")
	}
	decision := c.decide(old, next)
	if decision.Action == plan.Replace && c.isInvalid(nil) {
		return
	}
	c.explain(decision, old, next)
	c.noteValuesChosenByEKS(old.settings(), next.settings())
	if next.cluster != nil && !c.isAnswered && c.Action != plan.Refuse && c.Action != plan.Replace && (plan.Request{Old: old.cluster, New: next.cluster}).MovesAddons() {
		c.note("The add-ons in VersionChanges.Addons may be updated too, in steps that cannot be rolled back. Use --stack to see them.")
	}
	c.checkRefusedValues()
	c.mayGetNewID = c.mayGetNewID || c.unresolved.includesAny(next.replacingPaths()...)
}

// certainProperties returns the new properties without the changes that are unresolved.
func (c *resourceChange) certainProperties(old decoded) *template.Value {
	after := c.updated.Properties
	// Taking a resource over compares every stated value with the live one, changed or not.
	if c.live.wasRead() && !old.common().Allows(policy.Update) && decode(c.Kind, after, nil).common().Allows(policy.Update) {
		return c.unresolved.withoutUnknowns(nil, after)
	}
	return c.unresolved.withoutUnresolvedChanges(nil, c.old.Properties, after)
}

// explain adds what an update's action and steps do not show.
func (c *resourceChange) explain(decision plan.Plan, old, next decoded) {
	switch {
	case decision.Action == plan.Replace:
		c.noteReplacement(c.decision(old, decoded{}).Plan.Action == plan.None && !c.live.isMissing)
		if next.cluster != nil && !next.cluster.StatesReplaceOnChanges() && !c.live.wasRead() {
			c.note("If the cluster has nodes that the template does not show, or is over a day old, the provider refuses this unless the template consents by stating ReplaceOnChanges.")
		}
	case decision.Action == plan.Create && c.Kind == spec.KindProfile:
		c.note("The profile in the old cluster stays.")
	case decision.Adopts && decision.Action != plan.Refuse && c.live.wasRead():
		c.note("The stack becomes its owner.")
	case decision.Adopts && decision.Action != plan.Refuse:
		c.note("The stack becomes its owner and sets every field that the template states. Use --stack to compare them with the live %s.", c.Kind)
	case decision.Attach == "" && !next.common().Allows(policy.Update) && !maps.Equal(old.settings(), next.settings()):
		c.note("Its Config changes, but ManagementPolicies lacks Update.")
	}
}

// noteValuesChosenByEKS says that a newly stated value may be the one that the cluster has already.
func (c *resourceChange) noteValuesChosenByEKS(old, next spec.Settings) {
	for _, path := range []string{spec.Version, spec.ServiceCidr} {
		if old[path] == "" && next[path] != "" && !c.live.wasRead() {
			c.note("The old template leaves %s to EKS. Use --stack to plan from the live value.", path)
		}
	}
}
