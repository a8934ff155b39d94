package predict

import (
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/deployed"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// live returns what EKS says of a deployed cluster or profile.
func (p *planner) live(old *template.Resource) deployed.Live {
	if old == nil || p.snapshot.Resources[old.LogicalID].PhysicalID == "" {
		return deployed.Live{}
	}
	name, cluster := p.snapshot.Resources[old.LogicalID].PhysicalID, changeset.ConfigOf(old).GetFold(spec.ProfileCluster)
	switch kind := kindOf(old.Type); {
	case kind == spec.KindCluster:
		return p.snapshot.Cluster(name)
	case kind == spec.KindProfile && cluster.Kind == template.Text:
		return p.snapshot.Profile(cluster.Text, name)
	}
	return deployed.Live{}
}

// compareWithLive lists the drift in the settings whose deployed value is known.
func (c *resourceChange) compareWithLive() {
	if c.IsMissing = c.live.IsMissing; c.IsMissing {
		c.note("EKS has no such %s in this account and Region: it may have been deleted outside the stack.", c.Kind)
	}
	if !c.live.Exists() || c.old.Type != c.Type {
		return
	}
	var unknown unresolved
	known := decode(c.Kind, unknown.withoutUnknowns(nil, c.old.Properties), nil)
	drift := slices.DeleteFunc(known.drift(c.live), func(change plan.Change) bool {
		return unknown.includesAny("Config."+change.Path) || isOnlyBeyondASCII(change, known.settings())
	})
	c.Drift = newDisplay(nil).changes(drift)
	if c.planner.snapshot.IsUnfinished && c.updated != nil && c.Kind == spec.KindCluster {
		c.checkUnfinishedReplacement(unresolved{changes: append(unknown.changes, c.Drift...)})
	}
}

// isOnlyBeyondASCII reports whether a tag differs only because CloudFormation returns its text in ASCII.
func isOnlyBeyondASCII(drift plan.Change, stated spec.Settings) bool {
	return strings.Contains(drift.Path, "?") || drift.To != "" && stated[template.ToASCII(drift.Path)] == template.ToASCII(drift.To)
}

// checkUnfinishedReplacement is for a stack whose template is that of a deploy which failed. If
// that was to replace the cluster and did not get to it, the next deploy does, though both templates agree.
func (c *resourceChange) checkUnfinishedReplacement(notSeenApplied unresolved) {
	for _, p := range c.provider.replacing(c) {
		isInDoubt := notSeenApplied.includesAny("Config." + p.Key)
		switch {
		case strings.EqualFold(p.Key, spec.Name):
			isInDoubt = !c.planner.changes.HasName(c.LogicalID, p.Old)
		case strings.EqualFold(p.Key, spec.CreatorIsAdmin), strings.EqualFold(p.Key, spec.SelfManagedAddons): // EKS does not show them.
			isInDoubt = changeset.ConfigOf(c.old).Find(p.Key).Kind != template.Absent
		}
		if isInDoubt && !c.planner.changes.IsSkipped(c.LogicalID) {
			c.mayReplaceFor(p)
			c.note("The deploy that failed may have changed %s, which replaces the cluster. If it did not, add --skip %s.", p.Key, c.LogicalID)
		}
	}
}
