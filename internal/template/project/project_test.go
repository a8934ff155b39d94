package project_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

type files map[string]string

// load writes the files to a new working folder, and loads a path in it.
func (f files) load(t *testing.T, path string) (*project.Project, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range f {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	return project.Load(path)
}

func (f files) tree(t *testing.T) *project.Tree {
	t.Helper()
	p, err := f.load(t, "root.yaml")
	require.NoError(t, err)
	return project.NewTree(p.Stacks[0].Template, project.Options{})
}

func nest(logicalID, properties string) string {
	return fmt.Sprintf("\n  %s: {Type: AWS::CloudFormation::Stack, Properties: {%s}}", logicalID, properties)
}

func paths(declarations []template.Declaration) (all []string) {
	for _, d := range declarations {
		all = append(all, d.LogicalID)
	}
	return all
}

func TestParametersGoDownAndOutputsUp(t *testing.T) {
	tree := files{
		"root.yaml": "Resources:" +
			nest("Eks", `TemplateURL: parts/eks.yaml, Parameters: {Role: !GetAtt Iam.Outputs.Arn, Parent: !Ref "AWS::StackName"}`) +
			"\n  Iam: {Type: AWS::Serverless::Application, Properties: {Location: 'parts\\iam.yaml'}}",
		"parts/iam.yaml": "Resources: {Role: {Type: AWS::IAM::Role}}\nOutputs: {Arn: {Value: !GetAtt Role.Arn}}",
		"parts/eks.yaml": `
Parameters: {Role: {Type: String}, Parent: {Type: String}, Size: {Type: String, Default: large}}
Resources:
  Cluster: {Type: T, Properties: {Role: !Ref Role, Size: !Ref Size, Parent: !Ref Parent, Own: !Ref "AWS::StackName"}}` +
			nest("Inner", "TemplateURL: iam.yaml"),
	}.tree(t)

	properties := tree.Resource("Eks/Cluster").Properties
	assert.Equal(t, "${Iam/Role.Arn}", properties.Get("Role").Text)
	assert.Equal(t, "large", properties.Get("Size").Text)
	assert.NotEqual(t, properties.Get("Parent").Fingerprint(), properties.Get("Own").Fingerprint())
	assert.Equal(t, []string{"Eks", "Eks/Cluster", "Eks/Inner", "Eks/Inner/Role", "Iam", "Iam/Role"}, paths(tree.Declarations()))
	order, err := tree.Order()
	require.NoError(t, err)
	assert.Equal(t, []string{"Iam", "Iam/Role", "Eks", "Eks/Cluster", "Eks/Inner", "Eks/Inner/Role"}, paths(order))
	assert.NoError(t, tree.Err())
}

func TestAResourceExistsOnlyWithItsStack(t *testing.T) {
	tree := files{
		"root.yaml": `
Conditions: {Never: !Equals [a, b], Maybe: !Equals [!Ref "AWS::Region", b]}
Resources:
  A: {Type: AWS::CloudFormation::Stack, Condition: Never, Properties: {TemplateURL: child.yaml}}
  B: {Type: AWS::CloudFormation::Stack, Condition: Maybe, Properties: {TemplateURL: child.yaml}}`,
		"child.yaml": "Resources: {Topic: {Type: T}}",
	}.tree(t)
	assert.Nil(t, tree.Resource("A/Topic"))
	assert.False(t, tree.Resource("B/Topic").Exists.Known())
}

func TestUnavailableTemplatesAreNoFault(t *testing.T) {
	text := "Resources:" + nest("Remote", "TemplateURL: 'https://bucket.example/child.yaml'") + nest("Gone", "TemplateURL: gone.yaml") + nest("Here", "TemplateURL: child.yaml")
	tree := files{"root.yaml": text, "child.yaml": "Resources: {}"}.tree(t)
	for _, path := range []string{"Remote", "Gone", "Gone/Inner"} {
		_, err := tree.Stack(path)
		assert.True(t, project.IsUnavailable(err), path)
	}
	require.NoError(t, tree.Err())

	piped, err := project.Read("<stdin>", strings.NewReader(text))
	require.NoError(t, err)
	_, err = project.NewTree(piped.Stacks[0].Template, project.Options{}).Stack("Here")
	assert.True(t, project.IsUnavailable(err), "the working folder may hold another revision")
}

func TestFaultsOfNestedStacks(t *testing.T) {
	root := "Resources:" + nest("A", "TemplateURL: a.yaml")
	wide := func(child string) (text string) {
		for i := range 20 {
			text += nest(fmt.Sprint("N", i), "TemplateURL: "+child)
		}
		return "Resources:" + text
	}
	for want, f := range map[string]files{
		"cycle: root.yaml nests a.yaml nests root.yaml": {"root.yaml": root, "a.yaml": "Resources:" + nest("B", "TemplateURL: ./root.yaml")},
		"a.yaml: not a template":                        {"root.yaml": root, "a.yaml": "name: value"},
		"limit of 3000 nested stacks":                   {"root.yaml": wide("a.yaml"), "a.yaml": wide("b.yaml"), "b.yaml": wide("c.yaml"), "c.yaml": "{}"},
		"needs its own outputs": {"a.yaml": "{}", "root.yaml": "Resources:" +
			nest("A", "TemplateURL: a.yaml, Parameters: {P: !GetAtt B.Outputs.O}") + nest("B", "TemplateURL: a.yaml, Parameters: {P: !GetAtt A.Outputs.O}")},
	} {
		t.Run(want, func(t *testing.T) {
			tree := f.tree(t)
			tree.Declarations()
			assert.ErrorContains(t, tree.Err(), want)
		})
	}
}

func TestAssembly(t *testing.T) {
	const stack = `"type": "aws:cloudformation:stack"`
	f := files{
		"out/manifest.json": "\ufeff" + `{"artifacts": {
			"App": {` + stack + `, "environment": "aws://unknown-account/unknown-region", "dependencies": ["Net", "App.assets"], "properties": {"templateFile": "empty.json"}},
			"Net": {` + stack + `, "properties": {"templateFile": "empty.json", "parameters": {"Size": "large"}}},
			"assembly-Prod": {"type": "cdk:cloud-assembly", "properties": {"directoryName": "prod"}}}}`,
		"out/empty.json": "{}",
		"out/prod/manifest.json": `{"artifacts": {"ProdEks": {` + stack + `, "environment": "aws://111122223333/eu-west-1",
			"displayName": "Prod/Eks (Prod-Eks)", "properties": {"templateFile": "eks.json", "stackName": "Prod-Eks"}}}}`,
		"out/prod/eks.assets.json": `{"files": {"abc": {"source": {"path": "child.json"}, "destinations": {"here": {"objectKey": "prefix/abc.json"}}}}}`,
		"out/prod/child.json":      `{"Resources": {"Cluster": {"Type": "T"}}}`,
		"out/prod/eks.json": "Resources:" + nest("Child", `TemplateURL: !Sub "https://s3.${AWS::URLSuffix}/bucket/prefix/abc.json"`) +
			"\n  Stale: {Type: AWS::CloudFormation::Stack, Metadata: {aws:asset:path: child.json}, Properties: {TemplateURL: 'https://s3/old.json'}}",
	}
	for _, path := range []string{"out", "out/manifest.json"} {
		p, err := f.load(t, path)
		require.NoError(t, err)
		require.Len(t, p.Stacks, 3)
		net, app, eks := p.Stacks[0], p.Stacks[1], p.Stacks[2]
		assert.Equal(t, []*project.Stack{net}, app.DependsOn)
		assert.Equal(t, "large", net.Parameters["Size"].Text)
		assert.Equal(t, map[string]string{"AWS::StackName": "App"}, app.Pseudo())
		assert.Equal(t, map[string]string{"AWS::StackName": "Prod-Eks", "AWS::AccountId": "111122223333", "AWS::Region": "eu-west-1"}, eks.Pseudo())
		assert.Equal(t, "Prod/Eks", eks.DisplayName)
		assert.Equal(t, []string{"Child", "Child/Cluster", "Stale"}, paths(project.NewTree(eks.Template, project.Options{}).Declarations()))
	}
}

func TestFaultsOfAssemblies(t *testing.T) {
	for want, manifest := range map[string]string{
		"has no stack":         `{"version": "1"}`,
		"stages form a cycle":  `{"artifacts": {"S": {"type": "cdk:cloud-assembly", "properties": {"directoryName": "."}}}}`,
		"depends on itself":    `{"artifacts": {"A": {"type": "aws:cloudformation:stack", "dependencies": ["A"]}}}`,
		"a.json: no such file": `{"artifacts": {"A": {"type": "aws:cloudformation:stack", "properties": {"templateFile": "a.json"}}}}`,
	} {
		_, err := files{"manifest.json": manifest}.load(t, ".")
		require.ErrorContains(t, err, want)
	}
	_, err := files{}.load(t, ".")
	assert.ErrorContains(t, err, "not a cloud assembly")
}

func TestGuessGivesAReplacedResourceNewStandIns(t *testing.T) {
	subnet := func(vpcProperties string) any {
		p, err := project.Read("t", strings.NewReader(`Resources:
  Vpc: {Type: AWS::EC2::VPC, Properties: {`+vpcProperties+`}}
  Subnet: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Vpc}}
  A: {Properties: {subnetIds: [!Ref Subnet]}}`))
		require.NoError(t, err)
		return project.NewTree(p.Stacks[0].Template, project.Options{Options: template.Options{Guess: true}}).Resource("A").Properties.Request(nil)
	}
	assert.Equal(t, subnet("CidrBlock: a"), subnet("CidrBlock: a, EnableDnsSupport: true"))
	assert.NotEqual(t, subnet("CidrBlock: a"), subnet("CidrBlock: b"))
}

func TestARegionTellsApartOnlyStacksOfOneName(t *testing.T) {
	p := project.Project{Stacks: []*project.Stack{
		{Name: "eks", DisplayName: "Prod/East", Region: "us-east-1"}, {Name: "eks", DisplayName: "Prod/West", Region: "eu-west-1"},
	}}
	for pattern, want := range map[string]int{"eks": 1, "Prod/*": 2} {
		selected, err := p.Select(pattern, "eu-west-1")
		require.NoError(t, err)
		assert.Len(t, selected, want, pattern)
	}
}
