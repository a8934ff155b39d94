package preflight_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"

	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

const kubeletSkew, proxySkew = "Kubelet version skew", "kube-proxy version skew"

var now = time.Date(2027, time.January, 10, 12, 0, 0, 0, time.UTC)

func step(name, path, to string, minutes int, risks plan.Risks) plan.Step {
	return plan.Step{Name: name, Changes: []plan.Change{{Path: path, To: to}}, Duration: time.Duration(minutes) * time.Minute, Risks: risks}
}

var (
	logging    = step("logging", spec.Logging, "api", 3, plan.Risks{})
	network    = step("network", spec.SubnetIDs, "subnet-b", 3, plan.Risks{})
	encryption = step("encryption", spec.Encryption, "key", 30, plan.Risks{OneWay: true})
	downgrade  = step("version", spec.Version, "1.34", 10, plan.Risks{LowersVersion: true})
	kubeProxy  = step(plan.AddonStep, "addons.kube-proxy", "v1.35.0", 1, plan.Risks{OneWay: true})
	coreDNS    = step(plan.AddonStep, "addons.coredns", "v2.0.0", 1, plan.Risks{OneWay: true})
)

func upgrade(to string) plan.Step {
	return step("version", spec.Version, to, 10, plan.Risks{OneWay: true})
}

func deployOf(steps ...plan.Step) preflight.Deploy { return preflight.Deploy{Steps: steps, Now: now} }

func unhealthy(code types.ClusterIssueCode) *types.Cluster {
	return &types.Cluster{Health: &types.ClusterHealth{Issues: []types.ClusterIssue{{Code: code}}}}
}

func versions(status types.VersionStatus) inventory.Inventory {
	return inventory.Inventory{Parts: inventory.Versions, Versions: []inventory.Version{{Name: "1.36", Status: status}}}
}

func nodes(groups ...inventory.Nodegroup) inventory.Inventory {
	return inventory.Inventory{Parts: inventory.Nodegroups, Nodegroups: groups}
}

func insight(name string, status types.InsightStatusValue, version string, addons ...string) inventory.Inventory {
	return inventory.Inventory{
		Parts:    inventory.Insights,
		Insights: []inventory.Insight{{Name: name, Status: status, KubernetesVersion: version, IncompatibleAddons: addons}},
	}
}

func addon(compatibleWith string, updatedAfterwards bool) inventory.Inventory {
	return inventory.Inventory{Parts: plan.AddonParts, Addons: []inventory.Addon{{
		Name: "coredns", Version: "v1.0.0", UpdatedAfterwards: updatedAfterwards,
		Offered: []inventory.AddonVersion{
			{Name: "v1.0.0", CompatibleWith: []string{compatibleWith}}, {Name: "v2.0.0", CompatibleWith: []string{"1.36"}},
		},
	}}}
}

func summaries(findings preflight.Findings) (lines []string) {
	for _, finding := range findings {
		lines = append(lines, fmt.Sprintf("%s %s %s", finding.Check, finding.Severity, finding.Subject))
	}
	return lines
}

func TestChecks(t *testing.T) {
	type steps = []plan.Step
	one, two := steps{upgrade("1.36")}, steps{upgrade("1.35"), upgrade("1.36")}
	autoMode := &types.Cluster{ComputeConfig: &types.ComputeConfigResponse{Enabled: new(true)}}
	for name, test := range map[string]struct {
		steps   steps
		cluster *types.Cluster
		inv     inventory.Inventory
		timeout time.Duration
		want    string
	}{
		"nothing was read":         {steps: one},
		"a supported version":      {steps: one, inv: versions("STANDARD_SUPPORT")},
		"extended support":         {steps: one, inv: versions("EXTENDED_SUPPORT"), want: "version warning 1.36"},
		"an unsupported version":   {steps: one, inv: versions("UNSUPPORTED"), want: "version error 1.36"},
		"the last step is unknown": {steps: steps{upgrade("1.36"), upgrade("1.37")}, inv: versions("STANDARD_SUPPORT"), want: "version error 1.37"},

		"a health issue":                    {steps: one, cluster: unhealthy("Ec2SubnetNotFound"), want: "health error Ec2SubnetNotFound"},
		"an issue that the upgrade cures":   {steps: one, cluster: unhealthy("UnsupportedVersion")},
		"an issue that new subnets cure":    {steps: steps{network, upgrade("1.36")}, cluster: unhealthy("Ec2SubnetNotFound")},
		"an issue that new subnets do not":  {steps: steps{network, upgrade("1.36")}, cluster: unhealthy("KmsKeyDisabled"), want: "health error KmsKeyDisabled"},
		"a health issue without an upgrade": {steps: steps{logging, encryption}, cluster: unhealthy("KmsKeyDisabled")},
		"a health issue before a downgrade": {steps: steps{downgrade}, cluster: unhealthy("KmsKeyDisabled"), want: "health error KmsKeyDisabled"},

		"nodes ahead after a downgrade":     {steps: steps{downgrade}, inv: nodes(inventory.Nodegroup{Name: "a", Version: "1.35"}), want: "nodes error a"},
		"nodes that go back too late":       {steps: steps{downgrade}, inv: nodes(inventory.Nodegroup{Name: "a", Version: "1.35", UpdatedAfterwards: true}), want: "nodes error a"},
		"nodes level after a downgrade":     {steps: steps{downgrade}, inv: nodes(inventory.Nodegroup{Name: "a", Version: "1.34"})},
		"nodes that a downgrade nears":      {steps: steps{downgrade}, inv: nodes(inventory.Nodegroup{Name: "a", Version: "1.30"}, inventory.Nodegroup{Name: "b", Version: "1.33"})},
		"an insight before a downgrade":     {steps: steps{downgrade}, inv: insight("i", "ERROR", "")},
		"an add-on too new for a downgrade": {steps: steps{downgrade}, inv: addon("1.35", false), want: "addons warning coredns"},

		"degraded nodes":                  {steps: one, inv: nodes(inventory.Nodegroup{Name: "a", Status: "DEGRADED"}), want: "nodes warning a"},
		"active nodes with an issue":      {steps: one, inv: nodes(inventory.Nodegroup{Name: "a", Status: "ACTIVE", Issues: []string{"AccessDenied"}}), want: "nodes warning a"},
		"a failed add-on":                 {steps: one, inv: inventory.Inventory{Addons: []inventory.Addon{{Name: "a", Status: "CREATE_FAILED"}}}, want: "addons warning a"},
		"Fargate pods":                    {steps: one, inv: inventory.Inventory{Profiles: []inventory.Child{{Name: "a"}}}, want: "nodes warning a"},
		"Fargate pods without an upgrade": {steps: steps{logging}, inv: inventory.Inventory{Profiles: []inventory.Child{{Name: "a"}}}},

		"a skew WARNING and one version":   {steps: one, inv: insight(kubeletSkew, "WARNING", "1.36"), want: "insights warning " + kubeletSkew},
		"a skew WARNING and two versions":  {steps: two, inv: insight(kubeletSkew, "WARNING", "1.35"), want: "insights error " + kubeletSkew},
		"an UNKNOWN skew and two versions": {steps: two, inv: insight(kubeletSkew, "UNKNOWN", "1.35"), want: "insights warning " + kubeletSkew},
		"a skew that an add-on step cures": {steps: steps{kubeProxy, upgrade("1.36")}, inv: insight(proxySkew, "ERROR", "1.36"), want: "insights warning " + proxySkew},
		"a skew WARNING that steps cure":   {steps: steps{two[0], kubeProxy, two[1]}, inv: insight(proxySkew, "WARNING", "1.35"), want: "insights warning " + proxySkew},
		"a skew and another add-on's step": {steps: steps{coreDNS, upgrade("1.36")}, inv: insight(proxySkew, "ERROR", "1.36"), want: "insights error " + proxySkew},
		"kube-proxy cures no kubelet":      {steps: steps{kubeProxy, upgrade("1.36")}, inv: insight(kubeletSkew, "ERROR", "1.36"), want: "insights error " + kubeletSkew},

		"nodes three behind":            {steps: two, inv: nodes(inventory.Nodegroup{Name: "a", Version: "1.33"}), want: "nodes warning a"},
		"nodes four behind":             {steps: two, inv: nodes(inventory.Nodegroup{Name: "a", Version: "1.32"}), want: "nodes error a"},
		"nodes that follow":             {steps: one, inv: nodes(inventory.Nodegroup{Name: "a", Version: "1.33", UpdatedAfterwards: true})},
		"nodes that follow too late":    {steps: one, inv: nodes(inventory.Nodegroup{Name: "a", Version: "1.32", UpdatedAfterwards: true}), want: "nodes error a"},
		"nodes that are being deleted":  {steps: one, inv: nodes(inventory.Nodegroup{Name: "a", Version: "1.32", Status: "DELETING"})},
		"nodes of an unknown version":   {steps: one, inv: nodes(inventory.Nodegroup{Name: "a"})},
		"Amazon Linux 2 from 1.33":      {steps: steps{upgrade("1.33")}, inv: nodes(inventory.Nodegroup{Name: "a", AMIType: "AL2_x86_64"}), want: "nodes warning a"},
		"Amazon Linux 2 before 1.33":    {steps: steps{upgrade("1.32")}, inv: nodes(inventory.Nodegroup{Name: "a", AMIType: "AL2_x86_64"})},
		"Amazon Linux 2023 is not that": {steps: one, inv: nodes(inventory.Nodegroup{Name: "a", AMIType: "AL2023_x86_64_STANDARD"})},

		"an ERROR for the target":            {steps: one, inv: insight("i", "ERROR", "1.36"), want: "insights error i"},
		"an ERROR for a version on the way":  {steps: two, inv: insight("i", "ERROR", "1.35"), want: "insights error i"},
		"an ERROR for no version":            {steps: one, inv: insight("i", "ERROR", ""), want: "insights error i"},
		"an ERROR beyond the target":         {steps: one, inv: insight("i", "ERROR", "1.37")},
		"a WARNING for the next version":     {steps: two, inv: insight("i", "WARNING", "1.35"), want: "insights warning i"},
		"a WARNING beyond the next version":  {steps: two, inv: insight("i", "WARNING", "1.36"), want: "insights error i"},
		"an UNKNOWN beyond the next version": {steps: two, inv: insight("i", "UNKNOWN", "1.36"), want: "insights warning i"},
		"an ERROR about add-ons":             {steps: one, inv: insight("i", "ERROR", "1.36", "coredns"), want: "insights warning i"},
		"an ERROR about add-ons that follow": {steps: steps{upgrade("1.36"), coreDNS}, inv: insight("i", "ERROR", "1.36", "coredns")},
		"an ERROR about add-ons of which one follows": {
			steps: steps{upgrade("1.36"), coreDNS}, inv: insight("i", "ERROR", "1.36", "coredns", "adot"), want: "insights warning i",
		},
		"an ERROR about add-ons, without its details": {
			steps: one, inv: insight("EKS add-on version compatibility", "ERROR", "1.36"), want: "insights warning EKS add-on version compatibility",
		},

		"a compatible add-on":                 {steps: one, inv: addon("1.36", false)},
		"an incompatible add-on":              {steps: one, inv: addon("1.35", false), want: "addons warning coredns"},
		"an add-on that follows":              {steps: steps{upgrade("1.36"), coreDNS}, inv: addon("1.35", false)},
		"an add-on that the template updates": {steps: one, inv: addon("1.35", true)},

		"steps that just fit":                 {steps: steps{logging, upgrade("1.36")}, timeout: 13 * time.Minute},
		"an earlier step that takes the time": {steps: steps{logging, upgrade("1.36")}, timeout: 12 * time.Minute, want: "time error version (version=1.36)"},
		"a late step that can be undone":      {steps: steps{upgrade("1.36"), logging}, timeout: 10 * time.Minute},
		"a one-way step that is no upgrade":   {steps: steps{encryption}, timeout: 20 * time.Minute, want: "time error encryption (encryptionConfig=key)"},
		"more than the default hour": {
			steps: steps{encryption, upgrade("1.34"), upgrade("1.35"), upgrade("1.36"), coreDNS}, want: "time error addon (coredns=v2.0.0)",
		},
		"a downgrade":              {steps: steps{downgrade}},
		"a downgrade in Auto Mode": {steps: steps{downgrade}, cluster: autoMode, want: "time error version (version=1.34)"},
		"an upgrade in Auto Mode":  {steps: one, cluster: autoMode},
	} {
		t.Run(name, func(t *testing.T) {
			findings := preflight.Check(preflight.Deploy{Cluster: test.cluster, Steps: test.steps, Timeout: test.timeout, Now: now}, test.inv)
			if test.want == "" {
				assert.Empty(t, findings)
			} else if assert.Equal(t, []string{test.want}, summaries(findings)) {
				assert.Equal(t, findings[0].Severity == preflight.Error, len(findings.Refusals()) > 0)
				assert.Equal(t, findings[0].Severity == preflight.Warning, len(findings.Warnings()) > 0)
			}
		})
	}
}

func TestTheHealthInsightOnlyWarnsIfTheDeployCuresEveryIssue(t *testing.T) {
	for name, test := range map[string]struct {
		first   plan.Step
		cluster *types.Cluster
		want    preflight.Severity
	}{
		"new subnets for a network issue": {network, unhealthy("InsufficientFreeAddresses"), preflight.Warning},
		"new subnets, and no issue shows": {network, nil, preflight.Warning},
		"the version is the issue":        {logging, unhealthy("UnsupportedVersion"), preflight.Warning},
		"new subnets for another issue":   {network, unhealthy("KmsKeyDisabled"), preflight.Error},
		"the same subnets":                {logging, unhealthy("InsufficientFreeAddresses"), preflight.Error},
		"no cure, and no issue shows":     {logging, nil, preflight.Error},
	} {
		deploy := preflight.Deploy{Cluster: test.cluster, Steps: []plan.Step{test.first, upgrade("1.36")}}
		findings := preflight.Check(deploy, insight("Cluster health issues", "ERROR", "1.36"))
		assert.Equal(t, test.want, findings[len(findings)-1].Severity, name)
	}
}

func TestACreateIsOnlyWarnedOfExtendedSupport(t *testing.T) {
	create := preflight.Deploy{CreatesAt: "1.36"}
	assert.Equal(t, inventory.Versions, preflight.Needs(create))
	assert.Equal(t, []string{"version warning 1.36"}, summaries(preflight.Check(create, versions("EXTENDED_SUPPORT"))))
	assert.Empty(t, preflight.Check(create, versions("STANDARD_SUPPORT")))
	assert.Empty(t, preflight.Check(create, versions("UNSUPPORTED")))
}

func TestADegradedNodeGroupIsReportedWithItsIssues(t *testing.T) {
	group := inventory.Nodegroup{Name: "a", Status: "DEGRADED", Issues: []string{"AccessDenied: No\naccess."}}
	assert.Equal(t, []string{`node group "a": it is DEGRADED and has health issues (AccessDenied: No access); repair it before the version changes`},
		preflight.Check(deployOf(upgrade("1.36")), nodes(group)).Warnings())
}

func TestOnlyAVersionChangeNeedsReadsAndOnlyForChecksThatAreNotWaived(t *testing.T) {
	assert.Zero(t, preflight.Needs(deployOf(logging, encryption)))
	assert.Equal(t, inventory.Versions|inventory.Nodegroups|inventory.ProfileNames|plan.AddonParts, preflight.Needs(deployOf(downgrade)))

	deploy := deployOf(upgrade("1.36"))
	assert.Equal(t, inventory.Versions|inventory.Nodegroups|inventory.ProfileNames|inventory.Insights|plan.AddonParts, preflight.Needs(deploy))
	deploy.VersionChanges = spec.VersionChanges{Force: true, SkipChecks: []string{"Nodes", "addons"}}
	assert.Equal(t, inventory.Versions, preflight.Needs(deploy))
}

func TestACheckWithoutPermissionOnlyWarns(t *testing.T) {
	deploy := deployOf(upgrade("1.36"))
	inv := addon("1.35", false)
	inv.Parts = preflight.Needs(deploy)
	inv.Denied = map[inventory.Part]string{
		inventory.Versions: "eks:DescribeClusterVersions", inventory.Nodegroups: "eks:ListNodegroups",
		inventory.Insights: "eks:ListInsights", inventory.AddonVersions: "eks:DescribeAddonVersions",
	}
	findings := preflight.Check(deploy, inv)
	assert.Empty(t, findings.Refusals())
	assert.Len(t, findings.Warnings(), len(inv.Denied))
	for _, action := range inv.Denied {
		assert.Contains(t, fmt.Sprint(findings.Warnings()), action)
	}
}

func TestAnInsightCountsEvenIfItCannotBeDescribed(t *testing.T) {
	inv := insight("i", "ERROR", "1.36")
	inv.Denied = map[inventory.Part]string{inventory.Insights: "eks:DescribeInsight"}
	assert.NotEmpty(t, preflight.Check(deployOf(upgrade("1.36")), inv).Refusals())
}

func TestInUse(t *testing.T) {
	denied := inventory.Inventory{Denied: map[inventory.Part]string{inventory.Nodegroups: "eks:ListNodegroups"}}
	for name, test := range map[string]struct {
		cluster *types.Cluster
		inv     inventory.Inventory
		want    []string
	}{
		"a day old and empty": {cluster: &types.Cluster{
			CreatedAt:           new(now.Add(-24 * time.Hour)),
			ComputeConfig:       &types.ComputeConfigResponse{Enabled: new(false)},
			RemoteNetworkConfig: &types.RemoteNetworkConfigResponse{},
		}},
		"new, with children that may not be listed": {cluster: &types.Cluster{CreatedAt: &now}, inv: denied},
		"not readable": {want: []string{"it could not be read"}},
		"every sign": {
			cluster: &types.Cluster{
				CreatedAt:           new(now.Add(-25 * time.Hour)),
				ComputeConfig:       &types.ComputeConfigResponse{Enabled: new(true)},
				RemoteNetworkConfig: &types.RemoteNetworkConfigResponse{RemoteNodeNetworks: make([]types.RemoteNodeNetwork, 1)},
			},
			inv: inventory.Inventory{Nodegroups: []inventory.Nodegroup{{Name: "a"}, {Name: "b"}}, Profiles: []inventory.Child{{Name: "c"}}},
			want: []string{
				`it has node groups "a", "b"`, `it has Fargate profile "c"`, "it runs Auto Mode", "it is set up for hybrid nodes",
				"it was created 1 day ago and may have self-managed nodes",
			},
		},
	} {
		assert.Equal(t, test.want, preflight.InUse(test.cluster, test.inv, now), name)
	}
}

func TestAKeyThatARollbackWouldDeleteIsNotAdded(t *testing.T) {
	deploy := deployOf(logging, encryption)
	assert.Equal(t, "key", preflight.KeyToCheck(deploy))
	assert.Empty(t, preflight.Check(deploy, inventory.Inventory{}), "the key is retained, or is not the stack's")

	deploy.UnretainedKey = "Secrets"
	findings := preflight.Check(deploy, inventory.Inventory{})
	assert.Equal(t, []string{"key error Secrets"}, summaries(findings))
	assert.Contains(t, fmt.Sprint(findings.Refusals()), "DeletionPolicy: Retain")
	assert.Equal(t, `SkipChecks: ["key"]`, findings.Waiver())

	deploy.VersionChanges.SkipChecks = []string{"key"}
	assert.Empty(t, preflight.KeyToCheck(deploy))
	assert.Empty(t, preflight.Check(deploy, inventory.Inventory{}).Refusals())

	withoutKey := preflight.Deploy{Steps: []plan.Step{logging}, UnretainedKey: "Secrets"}
	assert.Empty(t, preflight.KeyToCheck(withoutKey))
	assert.Empty(t, preflight.Check(withoutKey, inventory.Inventory{}))
}
