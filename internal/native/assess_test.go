package native

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekscfn/ekscfn/internal/native/schema"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// example gives its outcome as the action, the risks and the findings. "?" follows
// a possible risk, and "!" a finding that fails the deploy.
type example struct {
	name, old, updated string
	with               Change
	want               string
}

func check(t *testing.T, resourceType string, examples []example) {
	t.Helper()
	for _, e := range examples {
		e.with.Old, e.with.New = properties(t, e.old), properties(t, e.updated)
		o := DependentOf(resourceType).Assess(e.with)
		words := []string{string(o.Action)}
		for _, risk := range o.Risks {
			words = append(words, string(risk))
		}
		for _, risk := range o.PossibleRisks {
			words = append(words, string(risk)+"?")
		}
		for _, f := range o.Findings {
			words = append(words, string(f.Rule)+map[bool]string{true: "!"}[f.Fails])
			assert.NotContains(t, f.Message, "%!", e.name)
		}
		assert.Equal(t, e.want, strings.Join(words, " "), e.name)
		assert.Equal(t, strings.Contains(e.want, "!"), o.Refused(), e.name)
	}
}

func going(from, to string) Change {
	return Change{Before: Cluster{Version: from}, After: Cluster{Version: to}}
}

func (c Change) live(version string) Change {
	c.LiveVersion = version
	return c
}

var steady, upgrade, downgrade = going("1.33", "1.33"), going("1.32", "1.33"), going("1.33", "1.32")

func TestNodesThatAreLostOrRolled(t *testing.T) {
	check(t, NodegroupType, []example{
		{"unchanged", "DiskSize: 1", "DiskSize: 1", steady, "none"},
		{"scaled", "ScalingConfig: {MaxSize: 1}", "ScalingConfig: {MaxSize: 2}", steady, "update"},
		{"removed", "", absent, steady, "delete destroys-nodes"},
		{"removed but retained", "", absent, Change{Retained: true}, "delete"},
		{"replaced", "DiskSize: 1", "DiskSize: 2", steady, "replace destroys-nodes"},
		{"replaced but retained", "DiskSize: 1", "DiskSize: 2", Change{Retained: true}, "replace"},
		{"perhaps replaced", "NodeRole: a", "NodeRole: !ImportValue b", steady, "update destroys-nodes?"},
		{"perhaps replaced, but retained", "NodeRole: a", "NodeRole: !ImportValue b", Change{Retained: true}, "update"},
		{"new version", "Version: '1.32'", "Version: '1.33'", upgrade, "update rolls-nodes"},
		{"new release", "ReleaseVersion: 1.33.0-1", "ReleaseVersion: 1.33.0-2", steady, "update rolls-nodes"},
		{"new launch template", "LaunchTemplate: {Version: 1}", "LaunchTemplate: {Version: 2}", steady, "update rolls-nodes"},
		{"unresolved version", "Version: '1.32'", "Version: !ImportValue v", upgrade, "update rolls-nodes?"},
	})
}

func TestANameIsUsedOnce(t *testing.T) {
	held := Change{KeyHeldBy: "Other"}
	check(t, NodegroupType, []example{
		{"replaced under its name", "NodegroupName: a, DiskSize: 1", "NodegroupName: a, DiskSize: 2", steady, "replace destroys-nodes name-in-use!"},
		{"under an unresolved name", "NodegroupName: !ImportValue n", "NodegroupName: !ImportValue n, DiskSize: 2", steady, "replace destroys-nodes name-in-use!"},
		{"under a name that may be left out", "NodegroupName: !If [Maybe, a, !Ref AWS::NoValue]", "NodegroupName: !If [Maybe, a, !Ref AWS::NoValue], DiskSize: 2", steady, "replace destroys-nodes"},
		{"renamed", "NodegroupName: a", "NodegroupName: b", steady, "replace destroys-nodes"},
		{"in another cluster", "NodegroupName: a, ClusterName: x", "NodegroupName: a, ClusterName: z", steady, "replace destroys-nodes"},
		{"new logical ID", absent, "NodegroupName: a", held, "create name-in-use!"},
		{"the one that holds the name", "NodegroupName: a", "NodegroupName: a", held, "none"},
	})
	check(t, AddonType, []example{{"new logical ID", absent, "AddonName: coredns", held, "create name-in-use!"}})
	check(t, AccessEntryType, []example{{"new type", "PrincipalArn: a", "PrincipalArn: a, Type: EC2", steady, "replace narrows-access name-in-use!"}})
	check(t, PodIdentityType, []example{
		{"another account", "Namespace: a, ServiceAccount: b", "Namespace: a, ServiceAccount: c", steady, "replace narrows-access"},
		{"another role", "Namespace: a, ServiceAccount: b", "Namespace: a, ServiceAccount: b, RoleArn: r", steady, "update"},
	})
}

func TestNodeUpdatesThatFail(t *testing.T) {
	first := downgrade
	first.GoesFirst = true
	check(t, NodegroupType, []example{
		{"version with tags", "Version: '1.32'", "Version: '1.33', Tags: {a: b}", upgrade, "update rolls-nodes version-not-alone!"},
		{"release with labels", "ReleaseVersion: 1.33.0-1", "ReleaseVersion: 1.33.0-2, Labels: {a: b}", steady, "update rolls-nodes version-not-alone!"},
		{"version with its release", "Version: '1.32', ReleaseVersion: 1.32.0-1", "Version: '1.33', ReleaseVersion: 1.33.0-1", upgrade, "update rolls-nodes"},
		{"version with a replacement", "Version: '1.32'", "Version: '1.33', DiskSize: 2", upgrade, "replace destroys-nodes"},
		{"version with a possible replacement", "Version: '1.32'", "Version: '1.33', Tags: {a: b}, DiskSize: !ImportValue d", upgrade, "update rolls-nodes destroys-nodes? version-not-alone"},
		{"version with an unresolved change", "Version: '1.32', Tags: {a: b}", "Version: '1.33', Tags: {a: !ImportValue b}", upgrade, "update rolls-nodes"},

		{"launch template with scaling", "LaunchTemplate: {Version: 1}", "LaunchTemplate: {Version: 2}, ScalingConfig: {MaxSize: 2}", steady, "update rolls-nodes version-not-alone"},

		{"another launch template", "LaunchTemplate: {Id: a}", "LaunchTemplate: {Id: b}", steady, "update rolls-nodes other-launch-template!"},
		{"another by name", "LaunchTemplate: {Name: a}", "LaunchTemplate: {Name: b}", steady, "update rolls-nodes other-launch-template!"},
		{"its first", "", "LaunchTemplate: {Id: a}", steady, "update rolls-nodes other-launch-template!"},
		{"none any more", "LaunchTemplate: {Id: a}", "", steady, "update rolls-nodes other-launch-template"},
		{"perhaps the same by name", "LaunchTemplate: {Id: a}", "LaunchTemplate: {Name: b}", steady, "update rolls-nodes"},
		{"perhaps the same by import", "LaunchTemplate: {Id: a}", "LaunchTemplate: {Id: !ImportValue b}", steady, "update rolls-nodes?"},
		{"another for a replacement", "LaunchTemplate: {Id: a}", "LaunchTemplate: {Id: b}, NodegroupName: b", steady, "replace destroys-nodes"},

		{"minimum above maximum", "", "ScalingConfig: {MinSize: 5, MaxSize: 3}", steady, "update sizes-out-of-order!"},
		{"a fixed size", "", "ScalingConfig: {MinSize: 3, MaxSize: 3}", steady, "update"},
		{"no maximum", "", "ScalingConfig: {MinSize: 3}", steady, "update"},

		{"release left behind", "Version: '1.32', ReleaseVersion: 1.32.0-1", "Version: '1.33', ReleaseVersion: 1.32.0-1", upgrade, "update rolls-nodes release-mismatch!"},
		{"release ahead of Version", absent, "Version: '1.32', ReleaseVersion: 1.33.0-1", steady, "create release-mismatch!"},
		{"release of another minor than the cluster's", absent, "ReleaseVersion: 1.32.0-1", steady, "create release-mismatch!"},
		{"Bottlerocket's own release", absent, "AmiType: BOTTLEROCKET_ARM_64, ReleaseVersion: 1.40.0-abc", steady, "create"},
		{"release of an unresolved image", absent, "AmiType: !ImportValue a, ReleaseVersion: 1.40.0-abc", steady, "create"},

		{"AL2 moves to 1.33", "AmiType: AL2_x86_64, Version: '1.32'", "AmiType: AL2_x86_64, Version: '1.33'", upgrade, "update rolls-nodes amazon-linux-2!"},
		{"AL2 is created at the cluster's version", absent, "AmiType: AL2_x86_64", going("", "1.34"), "create amazon-linux-2!"},
		{"AL2 is created at 1.32", absent, "AmiType: AL2_x86_64, Version: '1.32'", steady, "create"},
		{"AL2 in an unknown cluster", absent, "AmiType: AL2_x86_64", Change{}, "create"},
		{"AL2 stays", "AmiType: AL2_x86_64", "AmiType: AL2_x86_64", upgrade, "none nodes-left-behind"},
		{"AL2023", absent, "AmiType: AL2023_x86_64_STANDARD", steady, "create"},

		{"created ahead", absent, "Version: '1.34'", steady, "create nodes-ahead!"},
		{"release moves ahead", "ReleaseVersion: 1.33.0-1", "ReleaseVersion: 1.34.0-1", steady, "update rolls-nodes nodes-ahead!"},
		{"both are ahead of a stale template", "Version: '1.34'", "Version: '1.34'", steady, "none"},
		{"follows a downgrade", "Version: '1.33'", "Version: '1.32'", downgrade, "update rolls-nodes nodes-ahead!"},
		{"leads a downgrade", "Version: '1.33'", "Version: '1.32'", first, "update rolls-nodes"},
		{"comes first but stays", "Version: '1.33'", "Version: '1.33'", first, "none nodes-ahead!"},
		{"removed with a downgrade", "Version: '1.33'", absent, downgrade, "delete destroys-nodes nodes-ahead!"},
		{"live nodes block a downgrade", "", "", downgrade.live("1.33"), "none nodes-ahead!"},
		{"went back before", "Version: '1.32'", "Version: '1.32'", downgrade, "none"},
	})
}

func TestNodesLeftBehind(t *testing.T) {
	check(t, NodegroupType, []example{
		{"without Version", "", "", upgrade, "none nodes-left-behind"},
		{"pinned", "Version: '1.32'", "Version: '1.32'", upgrade, "none nodes-left-behind"},
		{"upgraded in the console", "", "", upgrade.live("1.33"), "none"},
		{"behind already", "Version: '1.32'", "Version: '1.32'", steady, "none"},
		{"with a new image in its launch template", "LaunchTemplate: {Version: 1}", "LaunchTemplate: {Version: 2}", upgrade, "update rolls-nodes"},
		{"replaced", "", "DiskSize: 2", upgrade, "replace destroys-nodes"},
	})
}

func TestAddons(t *testing.T) {
	asked := func(c Change) Change {
		c.Offered = []inventory.AddonVersion{
			{Name: "v1", CompatibleWith: []string{"1.32"}},
			{Name: "v2", CompatibleWith: []string{"1.32", "1.33"}, DefaultFor: []string{"1.33"}},
		}
		return c
	}
	const dns, v1, v2 = "AddonName: coredns", "AddonName: coredns, AddonVersion: v1", "AddonName: coredns, AddonVersion: v2"
	const proxy = "AddonName: kube-proxy, AddonVersion: v1.33.0-eksbuild.1"
	listed := Change{After: Cluster{VersionChanges: spec.VersionChanges{Addons: []string{"coredns"}}}}
	check(t, AddonType, []example{
		{"removed", dns, absent, steady, "delete add-on-not-preserved"},
		{"removed but preserved", dns + ", PreserveOnDelete: true", absent, steady, "delete"},
		{"removed but retained", dns, absent, Change{Retained: true}, "delete"},
		{"preserved too late", dns, "AddonName: other, PreserveOnDelete: true", steady, "replace add-on-not-preserved"},
		{"offered", v1, v2, asked(upgrade), "update"},
		{"not offered", v2, v1, asked(steady), "update add-on-not-offered!"},
		{"created and not offered", absent, v1, asked(steady), "create add-on-not-offered!"},
		{"nobody asked", v2, v1, upgrade, "update"},
		{"kube-proxy ahead", absent, proxy, going("1.32", "1.32"), "create add-on-not-offered!"},
		{"left behind", v1, v1, asked(upgrade), "none add-on-left-behind"},
		{"behind already", v1, v1, asked(steady), "none"},
		{"still offered", v2, v2, asked(upgrade), "none"},
		{"perhaps left behind", v2, v2, upgrade, "none add-on-left-behind"},
		{"kube-proxy of the target", proxy, proxy, upgrade, "none"},
		{"not pinned", dns, dns, asked(upgrade), "none"},
		{"pinned and listed", v1, v1, listed, "none add-on-set-twice"},
		{"only listed", dns, dns, listed, "none"},
	})
}

func TestAccessEntries(t *testing.T) {
	mode := func(name string) Change { return Change{After: Cluster{AuthenticationMode: name}} }
	policy := func(arn, namespaces string) string {
		return "AccessPolicies: [{PolicyArn: " + arn + ", AccessScope: {Namespaces: [" + namespaces + "]}}]"
	}
	check(t, AccessEntryType, []example{
		{"under CONFIG_MAP", absent, "", mode("CONFIG_MAP"), "create access-entries-off!"},
		{"under API", absent, "", mode("API"), "create"},
		{"exists, so the mode has drifted", "", "", mode("CONFIG_MAP"), "none"},
		{"removed", "", absent, steady, "delete narrows-access"},
		{"gains a policy", "", policy("a", ""), steady, "update"},
		{"loses a policy", policy("a", ""), policy("b", ""), steady, "update narrows-access"},
		{"may lose a policy", policy("a", ""), policy("!ImportValue b", ""), steady, "update narrows-access?"},
		{"is confined", policy("a", ""), policy("a", "dev"), steady, "update narrows-access"},
		{"is set free", policy("a", "dev"), policy("a", ""), steady, "update"},
		{"loses a namespace", policy("a", "dev, test"), policy("a", "dev"), steady, "update narrows-access"},
		{"may lose a namespace", policy("a", "dev"), policy("a", "!ImportValue n"), steady, "update narrows-access?"},
		{"gets a wildcard", policy("a", "dev-1"), policy("a", "'dev-*'"), steady, "update"},
		{"loses a group", "KubernetesGroups: [a, b]", "KubernetesGroups: [b]", steady, "update narrows-access"},
		{"reorders its groups", "KubernetesGroups: [a, b]", "KubernetesGroups: [b, a]", steady, "update"},
	})
}

func TestProfiles(t *testing.T) {
	check(t, ProfileType, []example{
		{"new selector", "Selectors: [{Namespace: a}]", "Selectors: [{Namespace: b}]", steady, "replace destroys-nodes"},
		{"new tag", "", "Tags: [{Key: a, Value: b}]", steady, "update"},
		{"empty tag", "", "Tags: [{Key: a, Value: ''}]", steady, "update empty-value!"},
		{"empty label", absent, "Selectors: [{Labels: [{Key: a, Value: ''}]}]", steady, "create empty-value!"},
	})
}

func TestEachNamePropertyIsCreateOnly(t *testing.T) {
	for _, d := range dependents {
		s, _ := schema.Of(d.Type)
		assert.Subset(t, s.CreateOnly, slices.Concat(d.nameProperties, []string{d.clusterProperty}), d.Type)
	}
	assert.Nil(t, DependentOf(ClusterType))
}
