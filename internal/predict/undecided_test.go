package predict_test

import (
	"testing"

	"github.com/ekscfn/ekscfn/internal/command/cli"
)

func TestUndecidedParametersOfANestedStack(t *testing.T) {
	project := files{
		"root.yaml": undecided + "Resources:\n  " + keyResource + "\n  Eks: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: eks.yaml, Parameters: GIVEN}}",
		"eks.yaml":  "Parameters: {P: {Type: String, Default: first}, Other: {Type: String, Default: a}}\nResources:\n  Cluster:" + clusterResource(someRole),
	}
	named := func(given string) edit { return edit{"GIVEN", given, "#config", "name: !Ref P"} }
	newDefault := edit{"Default: first", "Default: second"}
	planCases(t, project, "root.yaml", []projectCase{
		{reason: "one may take its default", both: named("{P: !If [Maybe, prod, !Ref 'AWS::NoValue']}"), change: newDefault, status: cli.Unknown, actions: "Eks/Cluster: unknown"},
		{reason: "it never does", both: named("{P: !If [Maybe, prod, test]}"), change: newDefault, actions: "Eks/Cluster: none"},
		{reason: "one set leaves it out", both: named("!If [Maybe, {P: prod}, {}]"), change: newDefault, status: cli.Unknown, actions: "Eks/Cluster: unknown"},
		{reason: "both do", both: named("!If [Maybe, {Other: b}, {}]"), change: newDefault, status: cli.Destroys, actions: "Eks/Cluster: replace"},
		{reason: "another one changes", both: named("!If [Maybe, {P: prod, Other: b}, {}]"), change: edit{"Other: b", "Other: c"}, actions: "Eks/Cluster: none"},
		{
			reason: "one set passes a key", both: encryptedWith("!Ref P").and("GIVEN", "!If [Maybe, {P: !GetAtt Key.Arn}, {}]"),
			change: keyDisabled, status: cli.Unknown, actions: "Eks/Cluster: none; Key: unknown",
		},
	})
}

func TestRetainedClustersUnderUndecidedConditions(t *testing.T) {
	project := files{rootFile: "Conditions: {Here: !Equals [!Ref 'AWS::Region', eu-west-1], There: !Equals [!Ref 'AWS::Region', eu-west-2]}\nResources:" +
		"\n  Blue:\n    Condition: Here" + clusterResource(someRole) + "\n  Green:\n    Condition: There" + clusterResource(someRole)}
	planCases(t, project, rootFile, []projectCase{
		{reason: "one alone changes", both: retained, change: edit{"west-1", "west-3"}, actions: "Blue: unknown; Green: none"},
		{reason: "they swap", both: retained, change: edit{"west-1", "west-0", "west-2", "west-1", "west-0", "west-2"}, status: cli.Unknown, actions: "Blue: unknown; Green: unknown"},
	})
}

func TestEachNestedStackHasItsOwnName(t *testing.T) {
	project := plainProject.with("net.yaml", "Resources: {}\nOutputs: {Name: {Value: !Ref 'AWS::StackName'}}").
		edited(t, edit{"#resource", "Net: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: net.yaml}}", "#config", "name: !GetAtt Net.Outputs.Name"})
	planCases(t, project, rootFile, []projectCase{
		{reason: "it stays", actions: "Cluster: none"},
		{reason: "it is renamed", change: edit{"Net:", "Vpc:", "Net.", "Vpc."}, status: cli.Unknown, actions: "Cluster: unknown"},
		{reason: "the parent's takes its place", change: edit{"!GetAtt Net.Outputs.Name", "!Ref 'AWS::StackName'"}, status: cli.Unknown, actions: "Cluster: unknown"},
	})
}

func TestANumberAsTheLastKeyOfAnUndecidedLookup(t *testing.T) {
	planCases(t, files{rootFile: "Mappings: {Names: {eu-west-1: {1.30: first}}}\n" + plainProject[rootFile]}, rootFile, []projectCase{{
		reason: "its value changes", both: edit{"#config", "name: !FindInMap [Names, !Ref 'AWS::Region', 1.30]"},
		change: edit{"1.30: first", "1.30: second"}, status: cli.Unknown, actions: "Cluster: unknown",
	}})
}

func TestANewParameterHasNoPreviousValue(t *testing.T) {
	planCases(t, plainProject.with("given.json", `[{"ParameterKey": "Name", "ParameterValue": "prod"}]`), rootFile, []projectCase{{
		reason: "though the old file has a line for it", both: edit{"#config", "name: prod"}, flags: "--old-parameters old/given.json",
		change: edit{"name: prod", "name: !Ref Name", "Resources:\n", "Parameters: {Name: {Type: String, Default: dev}}\nResources:\n"},
		status: cli.Destroys, actions: "Cluster: replace",
	}})
}
