package preflight

import (
	"github.com/ekscfn/ekscfn/pkg/inventory"
)

const (
	insightsCheck = "insights"
	keyCheck      = "key"
)

// occasion is a set of the kinds of deploy, by what they do to the version.
type occasion uint8

const (
	upgrade occasion = 1 << iota
	downgrade
	creation
	sameVersion

	versionChange = upgrade | downgrade
	anyUpdate     = versionChange | sameVersion
)

// check is one entry of the table.
type check struct {
	// name is what VersionChanges.SkipChecks calls it.
	name string
	// refusesWhen and warnsWhen are for the manual.
	refusesWhen, warnsWhen string

	appliesTo occasion
	needs     inventory.Part
	run       func(Deploy, inventory.Inventory) Findings
}

var checks = []check{
	{
		name:        "version",
		refusesWhen: "EKS does not offer the target version.",
		warnsWhen:   "The target, or a new cluster's version, is in extended support, which costs more.",
		appliesTo:   versionChange | creation,
		needs:       inventory.Versions,
		run:         checkVersion,
	},
	{
		name: "health",
		refusesWhen: "The cluster has a health issue, other than `UnsupportedVersion` " +
			"or a network issue in a deploy that changes subnets or security groups.",
		appliesTo: versionChange,
		run:       checkHealth,
	},
	{
		name:        "nodes",
		refusesWhen: "A managed node group would be more than three minor versions behind the target, or ahead of it.",
		warnsWhen:   "A node group is degraded, is left behind, or runs Amazon Linux 2 from 1.33. Fargate pods need a restart.",
		appliesTo:   versionChange,
		needs:       inventory.Nodegroups | inventory.ProfileNames,
		run:         checkNodes,
	},
	{
		name: insightsCheck,
		refusesWhen: "An upgrade insight up to the target is `ERROR`. " +
			"Across several versions, a `WARNING` about version skew or about a version beyond the next counts too.",
		warnsWhen: "Any other is not passing. One that the deploy cures, or about add-on compatibility, only ever warns.",
		appliesTo: upgrade,
		needs:     inventory.Insights,
		run:       checkInsights,
	},
	{
		name:      "addons",
		warnsWhen: "A managed add-on is degraded, or is left incompatible with the target.",
		appliesTo: versionChange,
		needs:     inventory.Addons | inventory.AddonVersions,
		run:       checkAddons,
	},
	{
		name: keyCheck,
		refusesWhen: "The deploy adds a key that is a resource of the same stack and lacks `DeletionPolicy: Retain`. " +
			"A rollback would delete the key while the cluster keeps it.",
		appliesTo: anyUpdate,
		run:       checkKey,
	},
	{
		name:        "time",
		refusesWhen: "A one-way step or a downgrade would typically end after `ServiceTimeout`.",
		appliesTo:   anyUpdate,
		run:         checkTime,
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
