package predict

import (
	"maps"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/lint"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// ekscfn is this project's provider.
type ekscfn struct{}

func (ekscfn) properties(stated *template.Value) *template.Value {
	return stated
}

func (ekscfn) inspect(c *resourceChange, stated *template.Resource) {
	if c.updated == nil || c.updated.Type != stated.Type {
		return
	}
	for _, warning := range lint.Warnings(changeset.StackOf(c.planner.changes.New, c.LogicalID).Stack, stated) {
		warning.LogicalID = ""
		c.warn("%v", warning)
	}
}

func (ekscfn) problems(old, updated *template.Resource) []template.Problem {
	return lint.Deploy(old, updated)
}

func (ekscfn) replacing(c *resourceChange) []template.Pair {
	if c.Kind == spec.KindProfile {
		return slices.DeleteFunc(template.Pairs(changeset.ConfigOf(c.old), changeset.ConfigOf(c.updated)), func(p template.Pair) bool {
			return strings.EqualFold(p.Key, spec.Tags)
		})
	}
	return c.settings(append([]string{spec.Name}, c.decode(c.updated.Properties).cluster.ReplaceOnChanges...)...)
}

// update asks the provider about the part of an update that is sure.
func (e ekscfn) update(c *resourceChange) plan.Action {
	before, after := c.old.Properties, c.updated.Properties
	old := c.decode(before)
	next := c.decode(c.certainProperties(old))
	if !template.SameSet(before.GetFold("Config"), after.GetFold("Config")) {
		c.unresolved.addProperties(after, "ManagementPolicies", "ReplaceOnChanges", "SequenceUpdates", "VersionChanges")
	}
	decision := c.decide(old, next)
	if decision.Action == plan.Replace {
		if c.Problems = e.problems(nil, c.updated); len(c.Problems) > 0 {
			return plan.Refuse
		}
	}
	c.explain(decision.Plan, old, next)
	c.noteValuesChosenByEKS(old.settings(), next.settings())
	if next.cluster != nil && !decision.isProviders && decision.Action != plan.Refuse && decision.Action != plan.Replace &&
		(plan.Request{Old: old.cluster, New: next.cluster}).MovesAddons() {
		c.note("The add-ons in VersionChanges.Addons may be updated too, in steps that cannot be rolled back. Use --stack to see them.")
	}
	c.checkRefusedValues()
	c.mayGetNewID = c.mayGetNewID || c.unresolved.includesAny(append(c.replacingPaths(), "ReplaceOnChanges")...)
	return decision.Action
}

// certainProperties returns the new properties without the changes that are unresolved.
func (c *resourceChange) certainProperties(old decoded) *template.Value {
	after := c.updated.Properties
	// Taking a resource over compares every stated value with the live one, changed or not.
	if c.live.Exists() && !old.common().Allows(policy.Update) && decode(c.Kind, after, nil).common().Allows(policy.Update) {
		return c.unresolved.withoutUnknowns(nil, after)
	}
	return c.unresolved.withoutUnresolvedChanges(nil, c.old.Properties, after)
}

// explain adds what an update's action and steps do not show.
func (c *resourceChange) explain(decision plan.Plan, old, next decoded) {
	switch {
	case decision.Action == plan.Replace:
		cleanUp, _ := c.answer(old, decoded{})
		c.noteReplacement(cleanUp.Plan.Action == plan.None && !c.live.IsMissing)
		if next.cluster != nil && !next.cluster.StatesReplaceOnChanges() && !c.live.Exists() {
			c.note("If the cluster has nodes that the template does not show, or is over a day old, the provider refuses this unless the template consents by stating ReplaceOnChanges.")
		}
	case decision.Action == plan.Create && c.Kind == spec.KindProfile:
		c.note("The profile in the old cluster stays.")
	case decision.Adopts && decision.Action != plan.Refuse && c.live.Exists():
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
		if old[path] == "" && next[path] != "" && !c.live.Exists() {
			c.note("The old template leaves %s to EKS. Use --stack to plan from the live value.", path)
		}
	}
}
