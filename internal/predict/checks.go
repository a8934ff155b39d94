package predict

import (
	"cmp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/lifecycle"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// upgradeTarget returns the version that the steps raise a cluster to, or "".
func upgradeTarget(steps []plan.Step) (target string) {
	for _, step := range steps {
		if change, ok := step.VersionChange(); ok && !step.LowersVersion {
			target = change.To
		}
	}
	return target
}

// checked adds the checks that the provider makes before a change, for a plan that could not ask it.
func (c *resourceChange) checked(decision plan.Plan, old, updated decoded) lifecycle.Action {
	action := actionOf(decision)
	switch {
	case decision.Action == plan.Replace && !updated.cluster.StatesReplaceOnChanges():
		cluster := cmp.Or(c.live.Cluster, withNodeSettings(old.cluster))
		if inUse := preflight.RefuseIfInUse(decision, cluster, c.inventory(preflight.InUseParts), c.planner.options.Now()); inUse != nil {
			action.Refusals = []*refusal.Refusal{inUse}
		}
	case len(decision.Updates()) > 0:
		deploy := c.deploy(decision.Steps, updated.cluster.VersionChanges)
		action.Inventory = c.inventory(preflight.Needs(deploy))
		action.Refusals = preflight.Check(deploy, action.Inventory).Refusals()
	}
	return action
}

// withNodeSettings returns a cluster that has only the template's settings for Auto Mode and hybrid nodes.
func withNodeSettings(stated *spec.Cluster) *types.Cluster {
	return &types.Cluster{
		ComputeConfig:       &types.ComputeConfigResponse{Enabled: spec.OrZero(stated.Config.ComputeConfig).Enabled},
		RemoteNetworkConfig: &types.RemoteNetworkConfigResponse{RemoteNodeNetworks: spec.OrZero(stated.Config.RemoteNetworkConfig).RemoteNodeNetworks},
	}
}

func (c *resourceChange) deploy(steps []plan.Step, versions spec.VersionChanges) preflight.Deploy {
	cluster := cmp.Or(c.live.Cluster, withNodeSettings(c.decode(cmp.Or(c.old, c.updated).Properties).cluster))
	return preflight.Deploy{Cluster: cluster, Steps: steps, VersionChanges: versions, Timeout: c.Timeout, Now: c.planner.options.Now()}
}

// showFindings adds what the checks find besides refusals. Unlike the provider,
// plan knows which node groups and add-ons the same deploy updates afterwards.
func (c *resourceChange) showFindings(steps []plan.Step, versions spec.VersionChanges, inv inventory.Inventory) preflight.Findings {
	target := upgradeTarget(steps)
	c.planner.markUpdatedAfterwards(&inv, c.LogicalID, target)
	findings := preflight.Check(c.deploy(steps, versions), inv)
	c.Warnings = append(c.Warnings, sentences(findings.Warnings())...)
	for _, line := range findings.Waived() {
		c.note("Waived: %s.", line)
	}
	if target != "" {
		c.warnOfPinnedChildren(target, versions)
	}
	return findings
}

// warnOfUpgrade makes ekscfn's checks for a provider that makes none, so every finding is a warning.
func (c *resourceChange) warnOfUpgrade(steps []plan.Step) {
	if upgradeTarget(steps) != "" {
		inv := c.inventory(preflight.Needs(c.deploy(steps, spec.VersionChanges{})))
		failed := c.showFindings(steps, spec.VersionChanges{}, inv).Where(preflight.Finding.Refuses)
		c.Warnings = append(c.Warnings, sentences(failed.Lines())...)
	}
}

// inventory reads what belongs to the live cluster or, offline, takes it from the template.
func (c *resourceChange) inventory(parts inventory.Part) inventory.Inventory {
	if c.live.Cluster == nil {
		return c.planner.templateInventory(c.LogicalID)
	}
	return c.planner.snapshot.Inventory(aws.ToString(c.live.Cluster.Name), parts)
}
