package predict_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ekscfn/ekscfn/internal/command/cli"
)

// stackArtifact is a manifest's entry for the stack whose template is NAME.yaml.
func stackArtifact(name, environment string, dependencies ...string) string {
	return fmt.Sprintf(`"%s": {"type": "aws:cloudformation:stack", "environment": "aws://%s", "dependencies": ["%s"], "properties": {"templateFile": "%[1]s.yaml"}}`,
		name, environment, strings.Join(dependencies, `", "`))
}

func manifest(artifacts ...string) string {
	return `{"missing": [], "artifacts": {` + strings.Join(artifacts, ", ") + "}}"
}

const anywhere = "unknown-account/unknown-region"

func TestAssemblies(t *testing.T) {
	app := stackArtifact("App", anywhere, "Iam")
	assembly := files{
		"manifest.json": manifest(app, stackArtifact("Iam", anywhere), `"Prod": {"type": "cdk:cloud-assembly", "properties": {"directoryName": "prod"}}`),
		"Iam.yaml":      nestedProject["iam.yaml"],
		"App.yaml":      "Resources:\n  Cluster:" + clusterResource("{Fn::GetStackOutput: {StackName: Iam, OutputName: Arn}}"),

		"prod/manifest.json": manifest(stackArtifact("Staged", "123456789012/eu-west-1")),
		"prod/Staged.yaml":   "Resources:\n  Cluster:" + clusterResource(someRole),
	}
	lookup := edit{`"missing": []`, `"missing": [{"key": "vpc-provider"}]`}
	planCases(t, assembly, ".", []projectCase{
		{reason: "nothing changes", actions: "App/Cluster: none; Staged/Cluster: none"},
		{reason: "a stage's cluster is replaced", change: edit{"role/cluster", "role/other"}, status: cli.Destroys, actions: "App/Cluster: none; Staged/Cluster: replace"},
		{reason: "another stack changes an output", change: edit{"RoleName: first", "RoleName: second"}, status: cli.Destroys, actions: "App/Cluster: replace; Staged/Cluster: none"},
		{
			reason: "a parameter names that stack", both: edit{"StackName: Iam", "StackName: !Ref From", "Resources:\n  Cluster:", "Parameters: {From: {Type: String}}\nResources:\n  Cluster:"},
			change: edit{"RoleName: first", "RoleName: second"}, status: cli.Unknown, actions: "App/Cluster: unknown; Staged/Cluster: none",
		},
		{reason: "a stack leaves the app", change: edit{app + ", ", ""}, status: cli.Destroys, actions: "Staged/Cluster: none; App/Cluster: delete"},
		{reason: "and stays deployed", change: edit{app + ", ", ""}, flags: "--skip App", actions: "Staged/Cluster: none"},
		{reason: "a stack in another Region is another stack", change: edit{"eu-west-1", "eu-west-2"}, status: cli.Destroys, actions: "App/Cluster: none; Staged/Cluster: create; Staged/Cluster: delete"},
		{reason: "both sides lack a lookup", both: lookup, actions: "App/Cluster: none; Staged/Cluster: none", says: "dummy values for vpc-provider"},
		{reason: "one side lacks a lookup", change: lookup, status: cli.Unknown, actions: "new: unknown; App/Cluster: none; Staged/Cluster: none"},
	})
}

func TestAnAliasThatTwoStacksWrite(t *testing.T) {
	stack := "Parameters: {Env: {Type: String}}\nResources:\n  " + keyResource + "\n  " + aliasResource + "\n  Cluster:" + clusterResource(someRole)
	assembly := files{
		"manifest.json": manifest(stackArtifact("A", anywhere), stackArtifact("B", anywhere)),
		"A.yaml":        stack,
		"B.yaml":        strings.Replace(stack, "Description: secrets", "Description: other", 1),
	}.edited(t, encryptedWith("!Sub '"+inKMS+"alias/${Env}'").and("alias/eks", "!Sub 'alias/${Env}'"))
	planCases(t, assembly, ".", []projectCase{
		{reason: "nothing changes", actions: "A/Cluster: none; B/Cluster: none"},
		{reason: "one target is disabled", change: keyDisabled, status: cli.Unknown, actions: "A/Cluster: none; A/Key: unknown; B/Cluster: none"},
	})
}

func TestAClusterInAnotherStackNeedsItsRoleWhereverThatStackIs(t *testing.T) {
	t.Chdir(t.TempDir())
	const iam = "Resources:\n  Role: {Type: AWS::IAM::Role, Properties: {RoleName: cluster}}\nOutputs:\n  Arn: {Value: !GetAtt Role.Arn}\n"
	iamStack := stackArtifact("Iam", "111122223333/us-east-1")
	files{
		"manifest.json": manifest(iamStack, stackArtifact("App", "444455556666/us-east-1", "Iam")), "Iam.yaml": iam,
		"App.yaml": "Resources:\n  Cluster:" + clusterResource("{Fn::GetStackOutput: {StackName: Iam, OutputName: Arn}}"),
	}.write(t, "old")
	files{"manifest.json": manifest(iamStack), "Iam.yaml": strings.Replace(iam, "RoleName: cluster", "RoleName: other", 1)}.write(t, "new")

	run(t, "old", "new", "--skip", "App").expect(t, cli.Destroys, "Iam/Role: replace", "")
}
