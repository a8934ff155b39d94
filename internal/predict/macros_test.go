package predict_test

import (
	"testing"

	"github.com/ekscfn/ekscfn/internal/command/cli"
)

func TestLoops(t *testing.T) {
	project := files{"t.yaml": `
Transform: AWS::LanguageExtensions
Parameters: {Teams: {Type: CommaDelimitedList, Default: "Web,Data"}}
Conditions: {Wanted: !Equals [a, a]}
Resources:
  Fn::ForEach::Teams:
    - Team
    - !Ref Teams
    - Role${Team}: {Type: AWS::IAM::Role, Properties: {RoleName: !Sub "first-${Team}"}}
      Cluster${Team}:
        Type: AWS::EKS::Cluster
        Condition: Wanted
        Properties: {RoleArn: !GetAtt [!Sub "Role${Team}", Arn], Version: "1.35"}
`}
	imported := edit{"!Ref Teams", "!Split [',', !ImportValue teams]"}
	planCases(t, project, "t.yaml", []projectCase{
		{reason: "the order changes", change: edit{"Web,Data", "Data,Web"}, actions: "ClusterData: none; ClusterWeb: none"},
		{reason: "an item goes", change: edit{"Web,Data", "Web"}, status: cli.Destroys, actions: "ClusterWeb: none; ClusterData: delete"},
		{reason: "a role in the loop is replaced", change: edit{"first-", "second-"}, status: cli.Destroys, actions: "ClusterWeb: replace; ClusterData: replace"},
		{reason: "a condition turns false", change: edit{"[a, a]", "[a, b]"}, status: cli.Destroys, actions: "ClusterWeb: delete; ClusterData: delete"},
		{reason: "an unknown collection stays", both: imported},
		{reason: "an unknown collection changes", both: imported, change: edit{"Value teams", "Value others"}, status: cli.Unknown, actions: "Fn::ForEach::Teams: unknown"},
		{reason: "a condition in such a loop turns false", both: imported, change: edit{"[a, a]", "[a, b]"}, status: cli.Unknown, actions: "Fn::ForEach::Teams: unknown"},
	})
}

func TestMacros(t *testing.T) {
	project := files{
		"t.yaml": `
#section
Parameters: {Size: {Type: String, Default: small}}
Resources:
  Topic: {Type: AWS::SNS::Topic, Properties: {TopicName: news}}
  #resource
  Cluster:` + clusterResource(someRole),
		"snippet.yaml": "Type: AWS::SNS::Topic #snippet",
	}
	include := func(location string) string {
		return "Fn::Transform: {Name: AWS::Include, Parameters: {Location: '" + location + "'}}"
	}
	var (
		included     = edit{"#resource", "Hidden: {" + include("s3://bucket/one.yaml") + "}"}
		otherSnippet = edit{"one.yaml", "two.yaml"}
		transformed  = edit{"#section", "Transform: Company"}
		stackSet     = edit{"#resource", "Fleet: {Type: AWS::CloudFormation::StackSet, Properties: {TemplateURL: one.yaml}}"}
	)
	planCases(t, project, "t.yaml", []projectCase{
		{reason: "an included resource stays", both: included, change: edit{"news", "sport"}, actions: "Cluster: none", says: "the output of the macro at Hidden"},
		{reason: "it changes", both: included, change: otherSnippet, status: cli.Unknown, actions: "Cluster: none; Hidden: unknown"},
		{reason: "it is removed", both: included, change: edit{"Hidden:", "#"}, status: cli.Unknown, actions: "Cluster: none; Hidden: unknown"},
		{reason: "a parameter that it may read changes", both: included, change: edit{"small", "large"}, status: cli.Unknown, actions: "Cluster: none; Hidden: unknown"},
		{reason: "a key that it may use is disabled", both: included.and("  Topic:", "  "+keyResource+"\n  Topic:"), change: keyDisabled, status: cli.Unknown, actions: "Cluster: none; Hidden: unknown"},
		{
			reason: "what its file refers to changes", both: edit{"#resource", "Hidden: {" + include("snippet.yaml") + "}", "#snippet", "\nProperties: {Name: !Ref Topic}"},
			change: edit{"news", "sport"}, status: cli.Unknown, actions: "Cluster: none; Hidden: unknown",
		},
		{
			reason: "a node group's file changes", both: edit{"#resource", "Nodes: {Type: AWS::EKS::Nodegroup, Properties: {" + include("snippet.yaml") + "}}"},
			change: edit{"#snippet", "#changed"}, flags: "--fail-on destroys-nodes", status: cli.Unknown, actions: "Cluster: none; Nodes: unknown",
		},
		{
			reason: "a loop of roles goes", both: edit{"#resource", "Fn::ForEach::Roles: [X, !ImportValue names, {R: {Type: AWS::IAM::Role}}]"},
			change: edit{"Fn::ForEach", "#"}, status: cli.Unknown, actions: "Cluster: none; Fn::ForEach::Roles: unknown",
		},
		{reason: "it is new", change: included, actions: "Cluster: none", says: "is new"},
		{reason: "the user vouches for it", both: included, change: otherSnippet, flags: "--skip Hidden", actions: "Cluster: none; Hidden: none"},
		{
			reason: "an included local file changes", both: edit{"#resource", "Hidden: {" + include("snippet.yaml") + "}"},
			change: edit{"#snippet", "#changed"}, status: cli.Unknown, actions: "Cluster: none; Hidden: unknown",
		},
		{
			reason: "a role comes from it", both: append(edit{someRole, "!GetAtt Hidden.Arn"}, included...), change: otherSnippet,
			status: cli.Unknown, actions: "Cluster: unknown; Hidden: unknown",
		},
		{
			reason: "it writes part of a role", both: edit{someRole, "!GetAtt Role.Arn", "#resource", "Role: {Type: AWS::IAM::Role, " + include("snippet.yaml") + "}"},
			change: edit{"#snippet", "#changed"}, status: cli.Unknown, actions: "Cluster: unknown",
		},
		{reason: "it writes part of a cluster", both: edit{"#config", include("s3://bucket/one.yaml")}, change: otherSnippet, status: cli.Unknown, actions: "Cluster: unknown"},
		{reason: "a transform of the template gets the same template", both: transformed, actions: "Cluster: none"},
		{reason: "it gets another", both: transformed, change: edit{"news", "sport"}, status: cli.Unknown, actions: "Cluster: none; Company: unknown"},
		{reason: "it is added", change: transformed, status: cli.Unknown, actions: "Cluster: none; Company: unknown"},
		{reason: "SAM leaves clusters alone", change: edit{"#section", "Transform: AWS::Serverless-2016-10-31"}, actions: "Cluster: none"},
		{reason: "a stack set changes", both: stackSet, change: otherSnippet, status: cli.Unknown, actions: "Fleet: unknown; Cluster: none"},
		{reason: "another provider's cluster goes", both: edit{"#resource", "Old: {Type: Custom::EksCluster}"}, change: edit{"Old:", "#"}, status: cli.Unknown, actions: "Cluster: none; Old: unknown"},
	})
}

func TestATransformOfAParentStack(t *testing.T) {
	project := nestedProject.edited(t, edit{
		"Conditions: {", "Transform: Company\nDescription: first\nParameters: {Size: {Type: String, Default: small}}\nConditions: {",
		"Parameters: {Role: !GetAtt", "Parameters: {Zone: placeholder, Role: !GetAtt",
		"Parameters: {Role: {", "Parameters: {Zone: {Type: String, AllowedValues: [a]}, Role: {", "#config", "tags: {zone: !Ref Zone}",
	})
	seen := edit{"iam.yaml}", "iam.yaml, TimeoutInMinutes: !Ref Size}"}
	const same, doubted = "Eks/Cluster: none", "Eks/Cluster: none; Company: unknown"
	planCases(t, project, rootFile, []projectCase{
		{reason: "it may rewrite a value that is not allowed", actions: same, says: "the output of the macro at Company"},
		{reason: "a text for people changes", change: edit{"Description: first", "Description: second"}, actions: same},
		{reason: "a condition is added", change: edit{"Conditions: {", "Conditions: {New: !Equals [a, b], "}, actions: same},
		{reason: "a nested stack that can be opened gets more", change: edit{"iam.yaml}", "iam.yaml, TimeoutInMinutes: 5}"}, actions: same},
		{reason: "it gets an attribute that only the macro knows", change: edit{"Iam: {", "Iam: {Count: 2, "}, status: cli.Unknown, actions: doubted},
		{reason: "a condition changes", change: edit{"[a, a]", "[a, b]"}, status: cli.Unknown, actions: doubted},
		{reason: "a parameter changes", change: edit{"small", "large"}, status: cli.Unknown, actions: doubted},
		{reason: "one whose every use is seen does not count", both: seen, change: edit{"small", "large"}, actions: same},
		{reason: "unless a text spells its name", both: seen.and("placeholder", "'~Size~'"), change: edit{"small", "large"}, status: cli.Unknown, actions: doubted},
		{reason: "even in a condition", both: seen.and("[a, a]", "[a, '~Size~']"), change: edit{"small", "large"}, status: cli.Unknown, actions: doubted},
		{reason: "or the macro has a type to expand", both: seen.and("  Iam:", "  Own: {Type: Company::Platform}\n  Iam:"), change: edit{"small", "large"}, status: cli.Unknown, actions: doubted},
		{reason: "a mapping goes", both: edit{"Description: first", "Mappings: {Prod: {a: {b: c}}}"}, change: edit{"Prod: {a: {b: c}}", ""}, status: cli.Unknown, actions: doubted},
		{reason: "a section of its own is added", change: edit{"Description: first", "Clusters: []"}, status: cli.Unknown, actions: doubted},
	})
}
