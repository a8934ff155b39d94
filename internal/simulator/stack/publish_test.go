package stack_test

import (
	"context"
	"os"
	"path"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// reader is a provider that succeeds at once, and keeps what CloudFormation showed during the last Create.
type reader struct {
	t        *testing.T
	client   *cloudformation.Client
	event    cfn.Event
	template string
	listed   map[string]string
}

func (r *reader) OnEvent(ctx context.Context, event cfn.Event) (cfn.Started, error) {
	if event.RequestType == cfn.Create {
		r.event = event
		r.read(ctx, event.StackID)
	}
	return cfn.Started{}, nil
}

func (*reader) IsComplete(context.Context, cfn.Event) (cfn.Progress, error) {
	return cfn.Progress{IsComplete: true}, nil
}

func (r *reader) read(ctx context.Context, id string) {
	text, err := r.client.GetTemplate(ctx, &cloudformation.GetTemplateInput{StackName: &id})
	require.NoError(r.t, err)
	resources, err := r.client.ListStackResources(ctx, &cloudformation.ListStackResourcesInput{StackName: &id})
	require.NoError(r.t, err)
	r.template, r.listed = *text.TemplateBody, map[string]string{}
	for _, resource := range resources.StackResourceSummaries {
		r.listed[*resource.LogicalResourceId] = *resource.PhysicalResourceId
	}
}

func newReadStack(t *testing.T, options simulator.Options) (*stack.Stack, *reader) {
	t.Helper()
	sim := simulator.New(options)
	r := &reader{t: t, client: cloudformation.NewFromConfig(sim.AWSConfig())}
	return stack.New(sim, r, stack.Options{}), r
}

func TestARenamedResourceIsListedUntilTheCleanUp(t *testing.T) {
	for old, shown := range map[bool]string{false: `"New"`, true: `"Old"`} {
		s, r := newReadStack(t, simulator.Options{OldTemplateDuringUpdate: old})
		s.Deploy(t.Context(), stack.Trouble{}, stack.Resource{LogicalID: "Old", Type: "T"})
		s.Deploy(t.Context(), stack.Trouble{SiblingFails: true}, stack.Resource{LogicalID: "New", Type: "T"})
		assert.Contains(t, r.listed, "Old")
		assert.Contains(t, r.template, shown)

		r.read(t.Context(), s.ID())
		assert.Contains(t, r.template, `"Old"`, "the rollback brings the template back")
		assert.NotContains(t, r.listed, "New")
	}
}

func TestNestedStacksAndKeysAreShown(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("nested.yaml", []byte("Resources: {Inner: {Type: Custom::EKSCluster}}"), 0o600))
	require.NoError(t, os.WriteFile("root.yaml", []byte(`Resources:
  Key: {Type: AWS::KMS::Key}
  Eks: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: nested.yaml}}
  Cluster: {Type: Custom::EKSCluster, DependsOn: Eks, Properties: {keyArn: !GetAtt Key.Arn}}
`), 0o600))
	p, err := project.Load("root.yaml")
	require.NoError(t, err)
	s, r := newReadStack(t, simulator.Options{})
	prepared, err := s.Prepare(p.Stacks[0].Template, nil)
	require.NoError(t, err)
	require.Empty(t, s.DeployTemplate(t.Context(), stack.Trouble{}, prepared).Reason)

	keyARN, _ := r.event.ResourceProperties["keyArn"].(string)
	assert.Equal(t, path.Base(keyARN), r.listed["Key"])
	nested := r.listed["Eks"]
	r.read(t.Context(), nested)
	assert.Contains(t, r.listed, "Inner")
	assert.Contains(t, r.template, "Inner")
	described, err := r.client.DescribeStacks(t.Context(), &cloudformation.DescribeStacksInput{StackName: &nested})
	require.NoError(t, err)
	assert.Equal(t, []string{s.ID(), "CREATE_COMPLETE"}, []string{*described.Stacks[0].RootId, string(described.Stacks[0].StackStatus)})
}
