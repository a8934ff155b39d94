package predict_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ekscfn/ekscfn/internal/command/cli"
)

const (
	workers = `
  Workers:
    Type: AWS::EKS::Nodegroup
    #nodeAttribute
    Properties:
      ClusterName: !Ref Cluster
      Version: !GetAtt Cluster.Version
      NodeRole: !GetAtt NodeRole.Arn
      LaunchTemplate: {Id: !Ref Launch, Version: !GetAtt Launch.LatestVersionNumber}
      ScalingConfig: {MinSize: 1, MaxSize: 3}
      #nodeProperty
  NodeRole: {Type: AWS::IAM::Role, Properties: {RoleName: nodes, Description: first}}
  Launch: {Type: AWS::EC2::LaunchTemplate, Properties: {LaunchTemplateData: {ImageId: ami-1}, TagSpecifications: [one]}}
`
	undecided = "Conditions: {Maybe: !Equals [!Ref 'AWS::Region', eu-west-1]}\n"
	anyRisk   = "--fail-on destroys-nodes,rolls-nodes,narrows-access,warning"
)

var upgrade = edit{`"1.35"`, `"1.36"`}

func (e edit) and(others ...string) edit {
	return slices.Concat(e, others)
}

func TestNodeGroups(t *testing.T) {
	project := files{rootFile: undecided + plainProject[rootFile] + workers}
	var (
		removed  = edit{"Workers:\n    Type: AWS::EKS::Nodegroup", "Other:\n    Type: Custom::Other"}
		scaled   = edit{"MaxSize: 3", "MaxSize: 9"}
		named    = edit{"#nodeProperty", "NodegroupName: workers"}
		newRole  = edit{"RoleName: nodes", "RoleName: other"}
		maybe    = edit{"#nodeAttribute", "Condition: Maybe"}
		destroys = "--fail-on destroys-nodes"
	)
	planCases(t, project, rootFile, []projectCase{
		{reason: "one that stays is a count", flags: "--fail-on change", actions: "Cluster: none", says: `"unchangedDependents": 1`},
		{reason: "it is removed", change: removed, flags: destroys, status: cli.FailOn, actions: "Cluster: none; Workers: delete"},
		{reason: "but retained", both: edit{"#nodeAttribute", "DeletionPolicy: Retain"}, change: removed, flags: anyRisk, actions: "Cluster: none; Workers: none", says: "keeps the node group"},
		{reason: "it is scaled", change: scaled, flags: anyRisk, actions: "Cluster: none; Workers: update", says: "ScalingConfig.MaxSize"},
		{reason: "its role is replaced", change: newRole, flags: destroys, status: cli.FailOn, actions: "Cluster: none; Workers: replace", says: "NodeRole.Arn (replaced)"},
		{reason: "its role changes in place", change: edit{"first", "second"}, flags: anyRisk, actions: "Cluster: none"},
		{reason: "its role may change", change: edit{"!GetAtt NodeRole.Arn", "!ImportValue role"}, actions: "Cluster: none; Workers: unknown"},
		{reason: "which may destroy nodes", change: edit{"!GetAtt NodeRole.Arn", "!ImportValue role"}, flags: destroys, status: cli.Unknown, actions: "Cluster: none; Workers: unknown"},
		{reason: "its launch template gets a version", change: edit{"ami-1", "ami-2"}, flags: "--fail-on rolls-nodes", status: cli.FailOn, actions: "Cluster: none; Workers: update"},
		{reason: "or may", change: edit{"ami-1", "!ImportValue ami"}, flags: "--fail-on rolls-nodes", status: cli.Unknown, actions: "Cluster: none; Workers: unknown"},
		{reason: "or only tags", change: edit{"[one]", "[two]"}, flags: anyRisk, actions: "Cluster: none"},
		{reason: "it follows an upgrade", change: upgrade, flags: "--fail-on rolls-nodes", status: cli.FailOn, actions: "Cluster: update; Workers: update"},
		{reason: "with no warning", change: upgrade, flags: "--fail-on warning", actions: "Cluster: update; Workers: update"},
		{reason: "another update leaves it alone", change: edit{"#config", "tags: {a: b}"}, actions: "Cluster: update"},
		{reason: "it cannot be scaled in an upgrade", change: upgrade.and(scaled...), status: cli.Invalid, actions: "Cluster: update; Workers: refuse", says: "ScalingConfig"},
		{reason: "a named one cannot be replaced", both: named, change: newRole, status: cli.Invalid, actions: "Cluster: none; Workers: refuse", says: "NodegroupName"},
		{reason: "nor get a new logical ID", both: named, change: edit{"  Workers:", "  Moved:"}, status: cli.Invalid, actions: "Cluster: none; Moved: refuse; Workers: delete"},
		{reason: "nothing is sure under an undecided condition", both: named.and(maybe...), change: newRole, actions: "Cluster: none; Workers: unknown", says: "NodegroupName"},
		{reason: "such a condition may remove it", change: maybe, flags: destroys, status: cli.Unknown, actions: "Cluster: none; Workers: unknown"},
		{reason: "unless it stays the same", both: maybe, flags: anyRisk, actions: "Cluster: none"},
		{
			reason: "a loop that cannot be expanded may hold some", flags: destroys, status: cli.Unknown, actions: "Cluster: none; Fn::ForEach::Nodes: unknown",
			both:   edit{"Conditions:", "Transform: AWS::LanguageExtensions\nConditions:", "#resource", "Fn::ForEach::Nodes: [X, !ImportValue one, {N: {Type: AWS::EKS::Nodegroup}}]"},
			change: edit{"Value one", "Value two"}, says: `"mayFailOn"`,
		},
	})
}

func TestAccessAndAddons(t *testing.T) {
	var (
		admin  = edit{"#resource", "Admin: {Type: AWS::EKS::AccessEntry, Properties: {ClusterName: !Ref Cluster, PrincipalArn: me}}"}
		cni    = edit{"#resource", "Cni: {Type: AWS::EKS::Addon, Properties: {ClusterName: !Ref Cluster, AddonName: vpc-cni}}"}
		pinned = cni.and("vpc-cni", "vpc-cni, AddonVersion: v1.20.0-eksbuild.1")
		pods   = edit{"#resource", strings.TrimSpace(profile)}
		mode   = func(name string) edit { return edit{"#config", "accessConfig: {authenticationMode: " + name + "}"} }
	)
	const narrows = "--fail-on narrows-access"
	planCases(t, plainProject, rootFile, []projectCase{
		{reason: "an access entry needs the mode", change: admin, status: cli.Invalid, actions: "Cluster: none; Admin: refuse", says: "authenticationMode"},
		{reason: "which may come with it", change: admin.and(mode("API_AND_CONFIG_MAP")...), flags: narrows, actions: "Cluster: update; Admin: create"},
		{reason: "or be unresolved", both: mode("!ImportValue mode"), change: admin, actions: "Cluster: none; Admin: create"},
		{reason: "or be another stack's to set", both: edit{"#property", "ManagementPolicies: [Observe]", "#config", "name: prod"}, change: admin, actions: "Cluster: none; Admin: create"},
		{reason: "the administrator goes", both: admin.and(mode("API")...), change: edit{"Admin:", "#"}, flags: narrows, status: cli.FailOn, actions: "Cluster: none; Admin: delete"},
		{reason: "the mode API ends aws-auth", change: mode("API"), flags: narrows, status: cli.FailOn, actions: "Cluster: update", says: "aws-auth"},
		{reason: "an add-on goes with its pods", both: cni, change: edit{"Cni:", "#"}, flags: "--fail-on warning", status: cli.FailOn, actions: "Cluster: none; Cni: delete", says: "PreserveOnDelete"},
		{reason: "a pinned and listed add-on is not refused", both: pinned, change: edit{"#property", "VersionChanges: {Addons: [vpc-cni]}"}, actions: "Cluster: none; Cni: none", says: "undo each other"},
		{reason: "a profile is removed", both: pods, change: edit{"EKSFargateProfile", "Other", "Profile:", "Gone:"}, flags: anyRisk, status: cli.FailOn, actions: "Cluster: none; Profile: delete"},
		{reason: "a profile may be replaced", both: pods, change: edit{"Value pods", "Value other"}, flags: "--fail-on destroys-nodes", status: cli.Unknown, actions: "Profile: unknown; Cluster: none"},
		{reason: "which loses no cluster", both: pods, change: edit{"Value pods", "Value other"}, actions: "Profile: unknown; Cluster: none"},
	})
}

// The stack of the nodes sorts before the cluster's, and does not say that it depends on it.
func TestDependentsInAnotherStack(t *testing.T) {
	const nodes = "Resources:\n  Workers: {Type: AWS::EKS::Nodegroup, Properties: {ClusterName: !ImportValue name, Version: '1.35'}}"
	assembly := files{
		"manifest.json": manifest(stackArtifact("Apps", anywhere), stackArtifact("Eks", anywhere)),
		"Apps.yaml":     nodes,
		"Eks.yaml":      plainProject[rootFile] + "Outputs: {Name: {Value: !Ref Cluster, Export: {Name: name}}}",
	}
	elsewhere := edit{`"Apps": {"type": "aws:cloudformation:stack", "environment": "aws://` + anywhere, `"Apps": {"type": "aws:cloudformation:stack", "environment": "aws://1/eu-west-1`, anywhere, "1/us-east-1"}
	planCases(t, assembly, ".", []projectCase{
		{reason: "an upgrade leaves them behind", change: upgrade, actions: "Apps/Workers: none; Eks/Cluster: update", says: "stays at 1.35"},
		{reason: "too far", both: edit{"'1.35'", "'1.32'"}, change: upgrade, status: cli.Invalid, actions: "Apps/Workers: none; Eks/Cluster: refuse"},
		{reason: "they cannot get ahead", change: edit{"'1.35'", "'1.36'"}, status: cli.Invalid, actions: "Apps/Workers: refuse; Eks/Cluster: none"},
		{reason: "they show that the cluster is in use", change: edit{"role/cluster", "role/other"}, status: cli.Invalid, actions: "Eks/Cluster: refuse"},
		{
			reason: "a name that another stack keeps", both: edit{"Version: '1.35'", "NodegroupName: a"},
			change: edit{"#resource", "Twin: {Type: AWS::EKS::Nodegroup, Properties: {ClusterName: !Ref Cluster, NodegroupName: a}}"},
			status: cli.Invalid, actions: "Eks/Cluster: none; Eks/Twin: refuse", says: "Apps/Workers",
		},
		{reason: "an export in another Region is another", both: elsewhere, change: upgrade, actions: "Eks/Cluster: update"},
	})
	planCases(t, nestedProject.edited(t, edit{
		"#config\n", "#config\nOutputs: {Name: {Value: !Ref Cluster}}",
		iamStack, iamStack + "\n  Apps: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: apps.yaml, Parameters: {Name: !GetAtt Eks.Outputs.Name}}}",
	}).with("apps.yaml", "Parameters: {Name: {Type: String}}\n"+strings.Replace(nodes, "!ImportValue name", "!Ref Name", 1)), rootFile, []projectCase{
		{reason: "in a nested stack", change: upgrade, actions: "Eks/Cluster: update; Apps/Workers: none", says: "stays at 1.35"},
	})
}

func TestDependentsOfAClusterThatOnlyEKSShows(t *testing.T) {
	account := deploy(t, plainProject.edited(t, edit{"#config", "name: prod"})).Account
	resource := func(resourceType, properties string) {
		files{"apps.yaml": "Resources: {New: {Type: AWS::EKS::" + resourceType + ", Properties: {ClusterName: prod, " + properties + "}}}"}.write(t, ".")
	}
	for _, c := range []struct {
		resourceType, properties string
		status                   cli.Status
		actions                  string
	}{
		{"Nodegroup", "Version: '1.35'", cli.OK, "New: create"},
		{"Nodegroup", "Version: '1.36'", cli.Invalid, "New: refuse"},
		{"AccessEntry", "PrincipalArn: me", cli.Invalid, "New: refuse"},
		{"Addon", "AddonName: coredns, AddonVersion: " + account.DefaultAddonVersion("coredns", "1.35"), cli.OK, "New: create"},
		{"Addon", "AddonName: coredns, AddonVersion: v0.0.1-eksbuild.1", cli.Invalid, "New: refuse"},
	} {
		resource(c.resourceType, c.properties)
		run(t, "--stack", "apps", "apps.yaml").expect(t, c.status, c.actions, "")
	}
	account.Deny("DescribeAddonVersions")
	run(t, "--stack", "apps", "apps.yaml").expect(t, cli.OK, "New: create", "")
}
