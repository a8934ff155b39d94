package predict

import (
	"slices"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// byTemplates is what the providers other than ekscfn have in common. They decide
// on a replacement by comparing the two templates, and make no checks first.
type byTemplates struct{}

func (byTemplates) inspect(*resourceChange, *template.Resource) {}

func (byTemplates) problems(_, updated *template.Resource) []template.Problem {
	return updated.Problems()
}

// settings returns both sides' values at some paths within Config.
func (c *resourceChange) settings(paths ...string) (pairs []template.Pair) {
	for _, path := range paths {
		pairs = append(pairs, template.Pair{Key: path, Old: c.old.Properties.Find("Config." + path), New: c.updated.Properties.Find("Config." + path)})
	}
	return pairs
}

// update replaces the resource if a setting changes that calls for it, and otherwise updates it in place.
func (byTemplates) update(c *resourceChange) plan.Action {
	next := c.decode(c.unresolved.withoutUnresolvedChanges(nil, c.old.Properties, c.updated.Properties))
	for _, p := range c.provider.replacing(c) {
		if template.Differ(p.Old, p.New) {
			c.Causes = append(c.Causes, changeOf("Config."+p.Key, p.Old, p.New))
		} else if !template.Same(p.Old, p.New) {
			c.mayReplaceFor(p)
		}
	}
	switch {
	case len(c.Causes) > 0:
		return c.replace()
	case c.Kind == spec.KindProfile:
		return plan.None // A profile is never updated in place.
	}
	return c.updateInPlace(c.decode(c.old.Properties), next)
}

// mayReplaceFor records a setting whose change may or may not replace the resource.
func (c *resourceChange) mayReplaceFor(p template.Pair) {
	c.mayGetNewID = true
	c.unresolved.addOnce("Config."+p.Key, p.Old, p.New)
}

func (c *resourceChange) replace() plan.Action {
	c.mayGetNewID, c.Duration = false, durationOf(c.Kind, plan.Plan{Action: plan.Replace})
	if c.keepsName() {
		c.warn("The deploy is likely to fail first, since the new %s would need the name %s that the old one still has.", c.Kind, changeset.NameOf(c.updated))
	}
	c.noteReplacement(false)
	return plan.Replace
}

// keepsName is false for an undecided Fn::If, which may choose no name.
func (c *resourceChange) keepsName() bool {
	name := changeset.NameOf(c.updated)
	return name.Kind != template.Absent && len(name.Choices) == 0 && template.Same(changeset.NameOf(c.old), name)
}

// updateInPlace shows the changes as the EKS updates that they need. What ekscfn
// would refuse is only a warning here, since another provider decides.
func (c *resourceChange) updateInPlace(old, next decoded) plan.Action {
	next.cluster.ReplaceOnChanges, next.cluster.VersionChanges.AllowDowngrade = nil, true
	decision := plan.Cluster(plan.Request{Old: old.cluster, New: next.cluster, Live: c.live.Cluster})
	c.show(decision, old)
	if len(decision.Updates()) > 0 {
		failed := c.check(decision.Steps, spec.VersionChanges{}, c.inventory).Where(preflight.Finding.Refuses)
		c.Warnings = append(c.Warnings, sentences(failed.Lines())...)
	}
	if kinds := decision.UpdateKinds(); len(slices.Compact(slices.Clone(kinds))) < len(kinds) {
		c.warn("EKS takes one of these changes only in stages, and only ekscfn is known to make them, so the deploy may fail. Deploy one stage at a time.")
	}
	for _, r := range c.Refusals {
		c.warn("The deploy is likely to fail: %s.", r.Reason())
	}
	if c.Refusals = nil; decision.Action == plan.Refuse {
		return plan.Update
	}
	return decision.Action
}
