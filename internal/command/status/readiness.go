package status

import (
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// nextVersion is what the checks would find if a deploy raised the version by one.
type nextVersion struct {
	Version   string             `json:"version"`
	Readiness readiness          `json:"readiness"`
	Findings  preflight.Findings `json:"findings"`
}

type readiness string

const (
	ready   readiness = "ready"
	blocked readiness = "blocked"
	// degraded means that nothing blocks the upgrade, but a node group or an add-on is degraded.
	degraded   readiness = "degraded"
	notOffered readiness = "not-offered"
	// unknown means that nothing blocks the upgrade in what could be read, which is not all.
	unknown readiness = "unknown"
)

// nextUpgrade returns the deploy that would raise a cluster by one minor version.
// There is none for a cluster that is only registered with EKS, or that is not up.
func nextUpgrade(cluster *types.Cluster) (_ preflight.Deploy, ok bool) {
	var major, minor int
	version := aws.ToString(cluster.Version)
	isUp := cluster.Status == types.ClusterStatusActive || cluster.Status == types.ClusterStatusUpdating
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || !isUp || cluster.ConnectorConfig != nil {
		return preflight.Deploy{}, false
	}
	change := plan.Change{Path: spec.Version, From: version, To: fmt.Sprintf("%d.%d", major, minor+1)}
	return preflight.Deploy{Cluster: cluster, Steps: []plan.Step{{Changes: []plan.Change{change}}}}, true
}

func nextVersionOf(cluster *types.Cluster, inv inventory.Inventory, now time.Time) *nextVersion {
	upgrade, canUpgrade := nextUpgrade(cluster)
	if !canUpgrade {
		return nil
	}
	upgrade.Now = now
	change, _ := upgrade.Steps[0].VersionChange()

	// Every upgrade leaves the nodes behind at first, so only those that are behind already are worth a warning.
	inv.Nodegroups = slices.Clone(inv.Nodegroups)
	for i, group := range inv.Nodegroups {
		inv.Nodegroups[i].UpdatedAfterwards = group.Version == change.From
	}
	next := &nextVersion{Version: change.To, Readiness: ready, Findings: cli.OrEmpty(preflight.Check(upgrade, inv))}
	_, isCurrentListed := inv.Version(change.From)
	switch _, isNextListed := inv.Version(change.To); {
	case isCurrentListed && !isNextListed:
		// Nothing is compatible with a version that does not exist, so only health still says anything.
		next.Readiness, next.Findings = notOffered, append(cli.OrEmpty(preflight.Check(upgrade, inventory.Inventory{})), next.Findings.Where(isDegraded)...)
	case slices.ContainsFunc(next.Findings, preflight.Finding.Refuses):
		next.Readiness = blocked
	case !inv.Has(preflight.Needs(upgrade)):
		next.Readiness = unknown
	case slices.ContainsFunc(next.Findings, isDegraded):
		next.Readiness = degraded
	}
	return next
}

func isDegraded(finding preflight.Finding) bool { return finding.Degraded }
