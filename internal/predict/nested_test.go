package predict_test

import (
	"testing"

	"github.com/ekscfn/ekscfn/internal/command/cli"
)

const (
	eksStack = `  Eks: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: eks/eks.yaml, Parameters: {Role: !GetAtt Iam.Outputs.Arn}}}`
	iamStack = `  Iam: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: iam.yaml}}`
)

var nestedProject = files{
	"root.yaml":    "Conditions: {Wanted: !Equals [a, a]}\nResources:\n" + iamStack + "\n" + eksStack,
	"iam.yaml":     "Resources: {Role: {Type: AWS::IAM::Role, Properties: {RoleName: first}}}\nOutputs: {Arn: {Value: !GetAtt Role.Arn}}",
	"eks/eks.yaml": "Parameters: {Role: {Type: String}}\nResources:\n  Cluster:" + clusterResource("!Ref Role"),
}

func TestNestedStacks(t *testing.T) {
	var (
		newRole     = edit{"RoleName: first", "RoleName: second"}
		retained    = edit{"Eks: {", "Eks: {DeletionPolicy: Retain, "}
		eksInS3     = edit{"eks/eks.yaml", "s3://bucket/eks-1.yaml"}
		iamInS3     = edit{"iam.yaml", "s3://bucket/iam-1.yaml"}
		withoutEks  = edit{"\n  Eks: ", "\n  #Eks: "}
		otherEksURL = edit{"eks-1", "eks-2"}
	)
	planCases(t, nestedProject, "root.yaml", []projectCase{
		{reason: "nothing changes", actions: "Eks/Cluster: none"},
		{reason: "the nested file changes", change: edit{"1.35", "1.36"}, actions: "Eks/Cluster: update"},
		{reason: "a role comes up as an output and goes down as a parameter", change: newRole, status: cli.Destroys, actions: "Eks/Cluster: replace", says: "Iam/Role.Arn (replaced)"},
		{reason: "the stack is removed", change: withoutEks, status: cli.Destroys, actions: "Eks/Cluster: delete"},
		{reason: "the stack is renamed", change: edit{"  Eks:", "  Moved:"}, status: cli.Destroys, actions: "Moved/Cluster: create; Eks/Cluster: delete"},
		{reason: "its condition turns false", both: edit{"Eks: {", "Eks: {Condition: Wanted, "}, change: edit{"[a, a]", "[a, b]"}, status: cli.Destroys, actions: "Eks/Cluster: delete"},
		{reason: "a retained stack keeps its cluster", both: retained, change: withoutEks, actions: "Eks/Cluster: none"},
		{reason: "but not one that is taken out of it", both: retained, change: edit{"  Cluster:", "  Other:"}, status: cli.Destroys, actions: "Eks/Other: create; Eks/Cluster: delete"},
		{reason: "a cycle is an error", change: edit{"TemplateURL: iam.yaml", "TemplateURL: root.yaml"}, status: cli.Usage, says: "cycle"},
		{reason: "a nested template is invalid", change: edit{"#config", "names: a"}, status: cli.Invalid, actions: "Eks/Cluster: refuse", says: "eks.yaml"},

		{reason: "a file in S3 stays", both: eksInS3, says: "the contents of Eks"},
		{reason: "its URL changes", both: eksInS3, change: otherEksURL, status: cli.Unknown, actions: "Eks: unknown", says: "cannot look into it"},
		{reason: "its parameter changes", both: eksInS3, change: newRole, status: cli.Unknown, actions: "Eks: unknown"},
		{reason: "it is removed", both: eksInS3, change: withoutEks, status: cli.Unknown, actions: "Eks: unknown"},
		{reason: "it gains an undecided condition", both: eksInS3.and("[a, a]", "[a, !Ref 'AWS::Region']"), change: edit{"Eks: {", "Eks: {Condition: Wanted, "}, status: cli.Unknown, actions: "Eks: unknown"},
		{reason: "it is no longer retained", both: eksInS3.and(retained...), change: edit{"DeletionPolicy: Retain, ", ""}, flags: "--fail-on lifts-protection", status: cli.Unknown, actions: "Eks: none"},
		{reason: "it is removed and retained", both: append(eksInS3, retained...), change: withoutEks, actions: "Eks: none"},
		{reason: "it moves to S3", change: eksInS3, status: cli.Unknown, actions: "Eks: unknown"},
		{reason: "a missing file may have changed", both: edit{"eks/eks.yaml", "gone.yaml"}, status: cli.Unknown, actions: "Eks: unknown"},
		{reason: "the user vouches for it", both: eksInS3, change: otherEksURL, flags: "--skip Eks", actions: "Eks: none"},
		{reason: "its output may change", both: iamInS3, change: edit{"iam-1", "iam-2"}, status: cli.Unknown, actions: "Iam: unknown; Eks/Cluster: unknown"},
		{reason: "so may that of one that moves to S3", change: iamInS3, status: cli.Unknown, actions: "Iam: unknown; Eks/Cluster: unknown"},
		{reason: "unless the user vouches for it", change: iamInS3, flags: "--skip Iam", actions: "Iam: none; Eks/Cluster: none"},
		{reason: "vouching covers its outputs", both: iamInS3, change: edit{"iam-1", "iam-2"}, flags: "--skip Iam", actions: "Iam: none; Eks/Cluster: none"},
		{reason: "vouching hides no loss that is seen", change: withoutEks, flags: "--skip Eks,Cluster", status: cli.Destroys, actions: "Eks/Cluster: delete", says: "--skip Eks has no effect"},
	})
}

func TestTwoTemplatesInOneFolderShareTheirNestedFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	nestedProject.write(t, ".")
	files{"old.yaml": nestedProject["root.yaml"]}.write(t, ".")
	run(t, "old.yaml", "root.yaml").expect(t, cli.Unknown, "Iam: unknown; Eks: unknown; Eks/Cluster: none", "Both sides read")
	run(t, "old.yaml", "root.yaml", "--skip", "Iam,Eks").expect(t, cli.OK, "Iam: none; Eks: none; Eks/Cluster: none", "")
	run(t, "root.yaml", "root.yaml").expect(t, cli.OK, "Eks/Cluster: none", "")

	for _, resource := range []string{
		"{Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: 's3://bucket/iam.yaml'}}",
		"{Fn::Transform: {Name: AWS::Include, Parameters: {Location: iam.yaml}}}",
	} {
		files{"old.yaml": "Resources: {Part: " + resource + "}", rootFile: "Resources: {Part: " + resource + "}"}.write(t, ".")
		run(t, "old.yaml", rootFile).expect(t, cli.Unknown, "Part: unknown", "")
		run(t, rootFile, rootFile).expect(t, cli.OK, "", "")
	}
}

// Planning the cluster must not open the stack whose parameters are waiting for it.
func TestAKeyIsAddedToAClusterThatAnotherNestedStackUses(t *testing.T) {
	project := nestedProject.edited(t, edit{
		"#config\n", "#config\n  " + keyResource + "\nOutputs: {Name: {Value: !Ref Cluster}}",
		iamStack, "  Apps: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: iam.yaml, Parameters: {Name: !GetAtt Eks.Outputs.Name}}}\n" + iamStack,
	})
	planCases(t, project, rootFile, []projectCase{
		{reason: "the key is found", change: encryptedWith("!GetAtt Key.Arn"), status: cli.Invalid, actions: "Eks/Cluster: refuse", says: "Eks/Key"},
	})
}
