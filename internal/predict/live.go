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
	if c.updated != nil && c.updated.Type == c.Type && c.Kind == spec.KindCluster {
		c.checkPendingReplacement(unknown)
	}
}

// isOnlyBeyondASCII reports whether a tag differs only because CloudFormation returns its text in ASCII.
func isOnlyBeyondASCII(drift plan.Change, stated spec.Settings) bool {
	return strings.Contains(drift.Path, "?") || drift.To != "" && stated[template.ToASCII(drift.Path)] == template.ToASCII(drift.To)
}

// checkPendingReplacement finds a replacement that the next deploy makes though both templates agree:
// one that a failed deploy did not get to, or one for a value that its writer has changed since the last deploy.
func (c *resourceChange) checkPendingReplacement(unknown unresolved) {
	changes, drift := c.planner.changes, unresolved{changes: c.Drift}
	isUnfinished, stated := c.planner.snapshot.IsUnfinished, c.provider.properties(changes.WithoutWriters(c.LogicalID))
	for _, p := range c.provider.replacing(c) {
		path := "Config." + p.Key
		isInDoubt := drift.includesAny(path) || isUnfinished && unknown.includesAny(path)
		switch {
		case strings.EqualFold(p.Key, spec.Name):
			isInDoubt = (isUnfinished || p.Old.Known()) && !changes.HasName(c.LogicalID, p.Old)
		case strings.EqualFold(p.Key, spec.CreatorIsAdmin), strings.EqualFold(p.Key, spec.SelfManagedAddons): // EKS does not show them.
			isInDoubt = isUnfinished && changeset.ConfigOf(c.old).Find(p.Key).Kind != template.Absent
		}
		cause := "The deploy that failed"
		if !isUnfinished {
			cause, isInDoubt = "Since the last deploy, an output or a stored value", isInDoubt && stated.Find(path).MayChangeOutside()
		}
		if isInDoubt && !changes.IsSkipped(c.LogicalID) {
			c.mayReplaceFor(p)
			c.note("%s may have changed %s, which replaces the cluster. If it did not, add --skip %s.", cause, p.Key, c.LogicalID)
		}
	}
}

// mayLackPolicies reports whether a cluster that leaves is kept only by policies
// that a failed deploy may have added to the template, and not to the resource.
func (c *resourceChange) mayLackPolicies() bool {
	if !c.planner.snapshot.IsUnfinished || c.Kind != spec.KindCluster || c.live.IsMissing && c.isInCallersAccount() {
		return false
	}
	bare := *c.old.Properties
	bare.Fields = slices.DeleteFunc(slices.Clone(bare.Fields), func(f template.Field) bool {
		return strings.EqualFold(f.Key, "DeletionPolicy") || strings.EqualFold(f.Key, "ManagementPolicies")
	})
	answer, _ := c.answer(c.decode(&bare), decoded{})
	return answer.Plan.Action == plan.Delete && !c.planner.changes.IsSkipped(c.LogicalID)
}
