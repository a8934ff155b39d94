package predict_test

import (
	"testing"

	"github.com/ekscfn/ekscfn/internal/command/cli"
)

func TestNativeClusters(t *testing.T) {
	project := files{"t.yaml": `
Resources:
  #resource
  Native:
    Type: AWS::EKS::Cluster
    #attribute
    Properties:
      Version: "1.35"
      RoleArn: ` + someRole + `
      ResourcesVpcConfig: {SubnetIds: [subnet-0000000a, subnet-0000000b]}
      #property
`}
	removed := edit{"  Native:\n    Type: AWS::EKS::Cluster", "  Topic:\n    Type: AWS::SNS::Topic"}
	cases := []projectCase{
		{reason: "it is removed", change: removed, status: cli.Destroys, actions: "Native: delete"},
		{reason: "it is retained", both: edit{"#attribute", "DeletionPolicy: Retain"}, change: removed, actions: "Native: none"},
		{reason: "Retain comes too late", change: append(edit{"#attribute", "DeletionPolicy: Retain"}, removed...), status: cli.Destroys, actions: "Native: delete"},
		{reason: "the role changes", change: edit{"role/cluster", "role/other"}, status: cli.Destroys, actions: "Native: replace"},
		{reason: "the role may change", change: edit{someRole, "!ImportValue role"}, status: cli.Unknown, actions: "Native: unknown"},
		{reason: "a named one cannot be replaced", both: edit{"#property", "Name: prod"}, change: edit{"role/cluster", "role/other"}, status: cli.Destroys, actions: "Native: replace", says: "likely to fail first"},
		{reason: "the subnets change in place", change: edit{"0000000b", "0000000c"}, actions: "Native: update"},
		{reason: "the authentication mode changes in place", change: edit{"#property", "AccessConfig: {AuthenticationMode: API_AND_CONFIG_MAP}"}, actions: "Native: update"},
		{reason: "skipping a mode may fail", change: edit{"#property", "AccessConfig: {AuthenticationMode: API}"}, flags: "--fail-on warning", status: cli.FailOn, actions: "Native: update", says: "in stages"},
		{reason: "a property that Config lacks changes nothing", change: edit{"#property", "Force: true"}, actions: "Native: none"},
		{reason: "what ekscfn would refuse is a warning", change: edit{"1.35", "1.37"}, flags: "--fail-on warning", status: cli.FailOn, actions: "Native: update", says: "likely to fail"},
		{
			reason: "so is a finding of a check", both: edit{"#resource", `Nodes: {Type: AWS::EKS::Nodegroup, Properties: {ClusterName: !Ref Native, Version: "1.32"}}`},
			change: edit{"1.35", "1.36"}, flags: "--fail-on warning", status: cli.FailOn, actions: "Native: update; Nodes: none", says: "Nodes",
		},
		{reason: "a downgrade is marked", change: edit{"1.35", "1.34"}, flags: "--fail-on lowers-version", status: cli.FailOn, actions: "Native: update", says: "7 days"},
	}
	// These are the schema's createOnlyProperties, even where they state the default.
	for _, property := range []string{
		"Name: prod", "BootstrapSelfManagedAddons: true", "AccessConfig: {BootstrapClusterCreatorAdminPermissions: true}",
		"KubernetesNetworkConfig: {IpFamily: ipv4}", "KubernetesNetworkConfig: {ServiceIpv4Cidr: 10.100.0.0/16}",
		"EncryptionConfig: [{Provider: {KeyArn: key}}]", "OutpostConfig: {OutpostArns: [outpost]}",
	} {
		cases = append(cases, projectCase{reason: property, change: edit{"#property", property}, status: cli.Destroys, actions: "Native: replace"})
	}
	planCases(t, project, "t.yaml", cases)
}

// cdkProviderStack is the logical ID that the CDK gives its provider stack.
const cdkProviderStack = "awscdkawseksClusterResourceProviderNestedStackawscdkawseksClusterResourceProviderNestedStackResource9827C454"

func TestTheHandlersOfACDKCluster(t *testing.T) {
	project := files{
		"t.yaml": "Resources:\n  " + cdkProviderStack + ": {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: provider.yaml}}\n  Cluster:" +
			clusterResource(someRole),
		"provider.yaml": "Resources: {OnEventHandler42BEBAE0: {Type: AWS::Lambda::Function, Properties: {Runtime: nodejs22.x}}}",
	}.edited(t, edit{"Custom::EKSCluster", "Custom::AWSCDK-EKS-Cluster", "!ImportValue token", "!GetAtt " + cdkProviderStack + ".Outputs.OnEvent"})
	var (
		orphan     = edit{"#property", "DeletionPolicy: Orphan"}
		swapped    = edit{"nodejs22.x", "provided.al2023"}
		inS3       = edit{"provider.yaml", "s3://bucket/provider-1.yaml"}
		removed    = edit{"  Cluster:\n    Type: Custom::AWSCDK-EKS-Cluster", "  Topic:\n    Type: AWS::SNS::Topic"}
		spelledOut = edit{"#config", "accessConfig: {bootstrapClusterCreatorAdminPermissions: true}"}
		newSubnet  = edit{"0000000b", "0000000c"}
	)
	planCases(t, project, "t.yaml", []projectCase{
		{reason: "Node's ignore Orphan", both: orphan, change: removed, status: cli.Destroys, actions: "Cluster: delete", says: "ignore the property DeletionPolicy"},
		{reason: "ekscfn's honour it", both: append(orphan, swapped...), change: removed, actions: "Cluster: none"},
		{reason: "unless the same deploy swaps them back", both: append(orphan, swapped...), change: append(edit{"provided.al2023", "nodejs22.x"}, removed...), status: cli.Destroys, actions: "Cluster: delete"},
		{reason: "unseen handlers may be Node's", both: append(orphan, inS3...), change: removed, status: cli.Unknown, actions: "Cluster: unknown"},
		{
			reason: "unseen handlers may replace a cluster in use", change: edit{"role/cluster", "role/other"}, status: cli.Destroys, actions: "Cluster: replace; Nodes: replace",
			both: append(edit{"\n  Cluster:", "\n  Nodes: {Type: AWS::EKS::Nodegroup, Properties: {ClusterName: !Ref Cluster}}\n  Cluster:"}, inS3...),
		},
		{reason: "Node's ignore ReplaceOnChanges", both: edit{"#property", "ReplaceOnChanges: []"}, change: edit{"role/cluster", "role/other"}, status: cli.Destroys, actions: "Cluster: replace"},
		{reason: "Node's may replace a cluster for a new subnet", change: newSubnet, status: cli.Unknown, actions: "Cluster: unknown"},
		{reason: "or for another order", change: edit{"subnet-0000000a, subnet-0000000b", "subnet-0000000b, subnet-0000000a"}, status: cli.Unknown, actions: "Cluster: unknown"},
		{reason: "or for a default that is spelled out", change: spelledOut, status: cli.Unknown, actions: "Cluster: unknown"},
		{reason: "so may unseen handlers", both: inS3, change: spelledOut, status: cli.Unknown, actions: "Cluster: unknown"},
		{reason: "ekscfn's do not", both: swapped, change: spelledOut, actions: "Cluster: none"},
		{reason: "unless the user knows better", change: newSubnet, flags: "--skip Cluster", actions: "Cluster: update"},
		{
			reason: "a name may be left out", both: edit{"Resources:\n", undecided + "Resources:\n", "#config", "name: !If [Maybe, prod, !Ref 'AWS::NoValue']"},
			change: newSubnet, status: cli.Unknown, actions: "Cluster: unknown",
		},
		{reason: "they replace no named cluster", both: edit{"#config", "name: prod"}, change: newSubnet, actions: "Cluster: update", says: "refuse a change to"},
		{reason: "they add no encryption", change: edit{"#config", "encryptionConfig: [{provider: {keyArn: key}}]"}, actions: "Cluster: update", says: "refuse any change"},
		{reason: "ekscfn's change subnets in place", both: swapped, change: newSubnet, actions: "Cluster: update"},
		{reason: "Node's make one update at a time", change: edit{"1.35", "1.36", "#config", "deletionProtection: true"}, actions: "Cluster: update", says: "one EKS update in a deploy"},
		{reason: "a swap alone is fine", change: swapped, flags: "--fail-on warning", actions: "Cluster: none", says: "swaps its handlers"},
		{reason: "a swap with a change is not", change: append(swapped, "1.35", "1.36"), flags: "--fail-on warning", status: cli.FailOn, actions: "Cluster: update", says: "both swaps the handlers"},
		{reason: "the provider stack needs no --skip", both: inS3, change: edit{"provider-1", "provider-2"}, actions: "Cluster: none"},
	})
}
