package predict_test

import (
	"testing"

	"github.com/ekscfn/ekscfn/internal/command/cli"
)

func TestNestedStacksInS3WithTheirSources(t *testing.T) {
	inS3 := func(logicalID, path string) string {
		return "Parameters: {Prefix: {Type: String}}\nResources: {" + logicalID + ": {Type: AWS::CloudFormation::Stack, Properties: " +
			"{TemplateURL: !Sub 'https://bucket.${AWS::URLSuffix}/${Prefix}" + path + "', Parameters: {Prefix: !Ref Prefix}}}}"
	}
	project := files{
		"templates/root.yaml":   inS3("Middle", "templates/middle.yaml"),
		"templates/middle.yaml": inS3("Eks", "parts/eks/root.yaml") + " #comment",
		"parts/eks/root.yaml":   plainProject[rootFile],
	}
	const local = "--local-nested"
	renamed, inABranch := edit{"#config", "name: other"}, edit{"!Sub 'https://bucket.${AWS::URLSuffix}/${Prefix}templates/middle.yaml'", "!If [Maybe, 's3://a/middle.yaml', 's3://b/c']", "Resources: {Middle", undecided + "Resources: {Middle"}
	planCases(t, project, "templates/root.yaml", []projectCase{
		{reason: "the sources stay", change: edit{"#comment", "#other"}, says: "the contents of Middle"},
		{reason: "one changes", change: edit{"{Eks:", "{Moved:"}, status: cli.Unknown, actions: "Middle: unknown", says: local},
		{reason: "one further down changes", change: renamed, status: cli.Unknown, actions: "Middle: unknown"},
		{reason: "it can no longer be read", change: edit{"#config", "]"}, status: cli.Unknown, actions: "Middle: unknown"},
		{reason: "an undecided condition picks the URL", both: inABranch, change: renamed, status: cli.Unknown, actions: "Middle: unknown"},
		{
			reason: "one names a role that goes", both: edit{"Resources: {Middle", "Resources: {" + roleResource + ", Middle"}, change: roleRenamed,
			status: cli.Unknown, actions: "Role: unknown", says: "Any cluster in Middle",
		},
		{reason: "with the flag they are planned", change: renamed, flags: local, status: cli.Destroys, actions: "Middle/Eks/Cluster: replace"},
		{reason: "even if the URL changes", change: upgrade.and("bucket", "other"), flags: local, actions: "Middle/Eks/Cluster: update"},
		{reason: "a template is not its own source", both: edit{"templates/middle", "elsewhere/root"}, flags: local, says: "the contents of Middle"},
		{reason: "a URL leads out of no folder", both: edit{"templates/middle.yaml", "x/../../../old/parts/eks/root.yaml/.."}, flags: local, says: "the contents of Middle"},
	})
}

func TestLocalFilesOfStackSetsAndModules(t *testing.T) {
	project := plainProject.with("fleet.yaml", "Modules: {Inner: {Source: inner.yaml}} #fleet").with("inner.yaml", "Resources: {} #inner")
	var cases []projectCase
	for _, definition := range []string{
		"Type: AWS::CloudFormation::StackSet, Properties: {TemplateURL: fleet.yaml}",
		"Type: AWS::CloudFormation::StackSet, Properties: {TemplateURL: 'https://bucket/v1/fleet.yaml'}",
		"Type: AWS::CloudFormation::StackSet, Properties: {TemplateBody: !Rain::Embed fleet.yaml}",
		"Type: !Rain::Module fleet.yaml",
		"Type: LocalModule, Source: fleet.yaml",
	} {
		both := edit{"#resource", "Fleet: {" + definition + "}"}
		cases = append(cases,
			projectCase{reason: definition + " stays", both: both, actions: "Cluster: none"},
			projectCase{reason: definition + " changes", both: both, change: edit{"#fleet", "#other"}, status: cli.Unknown, actions: "Fleet: unknown; Cluster: none"},
			projectCase{reason: definition + " includes a change", both: both, change: edit{"#inner", "#other"}, status: cli.Unknown, actions: "Fleet: unknown; Cluster: none"},
		)
	}
	modules := edit{"Resources:\n", "Modules: {Fleet: {Source: ./fleet.yaml}}\nResources:\n"}
	planCases(t, project, rootFile, append(cases,
		projectCase{reason: "other paths are no templates", both: modules.and("Resources: {} #inner", "Source: web\nDescription: gone.yaml"), actions: "Cluster: none"},
		projectCase{reason: "the Modules section stays", both: modules, actions: "Cluster: none"},
		projectCase{reason: "its file changes", both: modules, change: edit{"#inner", "#other"}, status: cli.Unknown, actions: "Cluster: none; Modules: unknown"},
		projectCase{reason: "a file includes itself", both: modules.and("inner.yaml", "fleet.yaml"), actions: "Cluster: none"},
		projectCase{reason: "a file is missing", both: modules.and("inner.yaml", "gone.yaml"), status: cli.Unknown, actions: "Cluster: none; Modules: unknown"},
	))
}
