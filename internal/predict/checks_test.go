package predict_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ekscfn/ekscfn/internal/command/cli"
)

func TestChecksWithoutAWS(t *testing.T) {
	child := func(resourceType, properties string) edit {
		return edit{"#resource", "Child: {Type: AWS::EKS::" + resourceType + ", Properties: {ClusterName: !Ref Cluster, " + properties + "}}"}
	}
	var tags []string
	for i := range 50 {
		tags = append(tags, fmt.Sprintf("k%d: v", i))
	}
	const strict = "--fail-on warning"
	newRole := edit{"role/cluster", "role/other"}
	planCases(t, plainProject, rootFile, []projectCase{
		{reason: "a node group falls too far behind", both: child("Nodegroup", "Version: '1.32'"), change: upgrade, status: cli.Invalid, actions: "Cluster: refuse; Child: none", says: "Child"},
		{reason: "its release version says so", both: child("Nodegroup", "ReleaseVersion: 1.32.3-20260101"), change: upgrade, status: cli.Invalid, actions: "Cluster: refuse; Child: none"},
		{reason: "moving it afterwards is too late", both: child("Nodegroup", "Version: '1.32'"), change: append(edit{"1.32", "1.36"}, upgrade...), status: cli.Invalid, actions: "Cluster: refuse; Child: update"},
		{reason: "the check is waived", both: append(child("Nodegroup", "Version: '1.32'"), "#property", "VersionChanges: {SkipChecks: [nodes]}"), change: upgrade, actions: "Cluster: update; Child: none", says: "Waived"},
		{reason: "it is left behind", both: child("Nodegroup", "Version: '1.35'"), change: upgrade, flags: strict, status: cli.FailOn, actions: "Cluster: update; Child: none"},
		{reason: "it follows", both: child("Nodegroup", "Version: '1.35'"), change: edit{"1.35", "1.36"}, flags: strict, actions: "Cluster: update; Child: update"},
		{reason: "it gets ahead", both: child("Nodegroup", "Version: '1.35'"), change: append(edit{"'1.35'", "'1.37'"}, upgrade...), status: cli.Invalid, actions: "Cluster: update; Child: refuse", says: "ahead of its cluster"},
		{reason: "an add-on stays pinned", both: child("Addon", "AddonName: coredns, AddonVersion: v1.11.1-eksbuild.1"), change: upgrade, flags: strict, status: cli.FailOn, actions: "Cluster: update; Child: none", says: "coredns"},
		{reason: "add-ons follow", both: edit{"#property", "VersionChanges: {Addons: [coredns]}"}, change: upgrade, actions: "Cluster: update", says: "may be updated too"},
		{reason: "an upgrade would outlast its timeout", both: edit{"#property", "ServiceTimeout: 300"}, change: upgrade, status: cli.Invalid, actions: "Cluster: refuse", says: "ServiceTimeout"},
		{reason: "the tags do not fit", change: edit{"#config", "tags: {" + strings.Join(tags, ", ") + "}"}, status: cli.Invalid, actions: "Cluster: refuse", says: "tags"},

		{reason: "a node group shows that it is in use", both: child("Nodegroup", ""), change: newRole, status: cli.Invalid, actions: "Cluster: refuse", says: "ReplaceOnChanges"},
		{reason: "so does a profile", both: child("FargateProfile", ""), change: newRole, status: cli.Invalid, actions: "Cluster: refuse"},
		{
			reason: "so do hybrid nodes", both: edit{"#config", "accessConfig: {authenticationMode: API}\n        remoteNetworkConfig: {remoteNodeNetworks: [{cidrs: [10.2.0.0/16]}]}"},
			change: newRole, status: cli.Invalid, actions: "Cluster: refuse", says: "hybrid",
		},
		{reason: "the template consents", both: append(child("Nodegroup", ""), "#property", "ReplaceOnChanges: [roleArn]"), change: newRole, status: cli.Destroys, actions: "Cluster: replace; Child: replace"},
	})
}

func TestEachRiskCanFailAPlan(t *testing.T) {
	const (
		private  = "resourcesVpcConfig: {endpointPrivateAccess: true, endpointPublicAccess: false, "
		autoMode = `accessConfig: {authenticationMode: API}
        computeConfig: {enabled: true}
        storageConfig: {blockStorage: {enabled: true}}
        kubernetesNetworkConfig: {elasticLoadBalancing: {enabled: true}}`
	)
	risky := map[string]struct{ both, change edit }{
		"one-way":          {nil, edit{"1.35", "1.36"}},
		"widens-access":    {edit{"resourcesVpcConfig: {", private}, edit{"PublicAccess: false", "PublicAccess: true"}},
		"narrows-access":   {nil, edit{"resourcesVpcConfig: {", private}},
		"destroys-nodes":   {edit{"#config", autoMode}, edit{"enabled: true", "enabled: false"}},
		"lifts-protection": {edit{"#config", "deletionProtection: true"}, edit{"Protection: true", "Protection: false"}},
		"lowers-version":   {edit{"#property", "VersionChanges: {AllowDowngrade: true}"}, edit{"1.35", "1.34"}},
	}
	var cases []projectCase
	for name := range risky {
		// The JSON field of widens-access is widensAccess.
		first, second, _ := strings.Cut(name, "-")
		field := first + strings.ToUpper(second[:1]) + second[1:]
		cases = append(cases,
			projectCase{
				reason: name, both: risky[name].both, change: risky[name].change, flags: "--fail-on " + name,
				status: cli.FailOn, actions: "Cluster: update", says: `"` + field + `": true`,
			},
			projectCase{reason: "not " + name, change: edit{"#config", "tags: {a: b}"}, flags: "--fail-on " + name, actions: "Cluster: update"},
		)
	}
	planCases(t, plainProject, rootFile, cases)
}
