package preflight

import (
	"github.com/ekscfn/ekscfn/pkg/inventory"
)

const (
	insightsCheck = "insights"
	keyCheck      = "key"
)

// check is one entry of the table.
type check struct {
	// name is what VersionChanges.SkipChecks calls it.
	name string
	// refusesWhen and warnsWhen are for the manual.
	refusesWhen, warnsWhen string

	needs                 inventory.Part
	appliesWithoutUpgrade bool
	run                   func(Deploy, inventory.Inventory) Findings
}

var checks = []check{
	{
		name:        "version",
		refusesWhen: "EKS does not offer the target version.",
		warnsWhen:   "The target version is in extended support, which costs more.",
		needs:       inventory.Versions,
		run:         checkVersion,
	},
	{
		name: "health",
		refusesWhen: "The cluster has a health issue. `UnsupportedVersion` does not count, " +
			"and nor does a network issue if the deploy changes subnets or security groups.",
		run: checkHealth,
	},
	{
		name:        "nodes",
		refusesWhen: "A managed node group would be more than three minor versions behind the target.",
		warnsWhen:   "A node group is left behind, or runs Amazon Linux 2 when the target is 1.33 or later.",
		needs:       inventory.Nodegroups,
		run:         checkNodes,
	},
	{
		name: insightsCheck,
		refusesWhen: "An upgrade insight for a version up to the target is `ERROR`, " +
			"or is `WARNING` for a version beyond the next one.",
		warnsWhen: "Any other insight up to the target is not passing. The insight about add-on compatibility only ever warns.",
		needs:     inventory.Insights,
		run:       checkInsights,
	},
	{
		name:      "addons",
		warnsWhen: "A managed add-on is not compatible with the target, and the deploy does not update it.",
		needs:     inventory.Addons | inventory.AddonVersions,
		run:       checkAddons,
	},
	{
		name: keyCheck,
		refusesWhen: "The deploy adds a key that is a resource of the same stack and lacks `DeletionPolicy: Retain`. " +
			"A rollback would delete the key while the cluster keeps it.",
		appliesWithoutUpgrade: true,
		run:                   checkKey,
	},
	{
		name: "time",
		refusesWhen: "A one-way step of any kind, or a downgrade, would typically end after `ServiceTimeout`. " +
			"A downgrade in Auto Mode counts as two hours.",
		appliesWithoutUpgrade: true,
		run:                   checkTime,
	},
}

// Names returns the names of the checks.
func Names() []string {
	names := make([]string, len(checks))
	for i, check := range checks {
		names[i] = check.name
	}
	return names
}
