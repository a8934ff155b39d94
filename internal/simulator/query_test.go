package simulator_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

const role = "arn:aws:iam::123456789012:role/creator"

func (a account) as(session string) account {
	config := a.AWSConfig()
	config.Credentials = stscreds.NewAssumeRoleProvider(sts.NewFromConfig(config), role, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = session
	})
	a.client = eks.NewFromConfig(config)
	return a
}

func TestCallsCarryTheAssumedRole(t *testing.T) {
	a := newAccount(t, simulator.Options{})
	require.NoError(t, a.as("deploy").create(""))
	calls := a.Calls()
	require.Len(t, calls, 2)
	assert.Equal(t, []string{"AssumeRole", ""}, []string{calls[0].Operation, calls[0].Role})
	assert.Equal(t, []string{"CreateCluster", name, role, "deploy"}, []string{calls[1].Operation, calls[1].Cluster, calls[1].Role, calls[1].Session})

	for _, session := range []string{strings.Repeat("s", 65), "a b"} {
		assertAPIError(t, a.as(session).delete(), "ValidationError", "roleSessionName")
	}
}

func TestCDKRoleCannotListOrRetagProfiles(t *testing.T) {
	own := withCluster(t, "")
	require.NoError(t, own.SeedProfile(profile("p")))
	own.LimitToCDKRole()
	assumed := own.as("deploy")
	require.NoError(t, assumed.tag(map[string]string{"k": "v"}))

	retag := &eks.TagResourceInput{ResourceArn: own.Profiles(name)["p"].FargateProfileArn, Tags: map[string]string{"k": "v"}}
	_, err := assumed.client.TagResource(t.Context(), retag)
	assertAPIError(t, err, "AccessDeniedException", "eks:TagResource")
	_, err = assumed.client.ListUpdates(t.Context(), &eks.ListUpdatesInput{Name: new(name)})
	assertAPIError(t, err, "AccessDeniedException", "eks:ListUpdates")
	_, err = own.client.TagResource(t.Context(), retag)
	assert.NoError(t, err)
}

func TestStacks(t *testing.T) {
	sim := simulator.New(simulator.Options{})
	client := cloudformation.NewFromConfig(sim.AWSConfig())
	stack := simulator.Stack{ID: sim.NewStackID("app"), Template: "a: <b> & c\r\n", Parameters: map[string]string{"Version": "1.30"}}
	for i := range 101 {
		stack.Resources = append(stack.Resources, simulator.StackResource{LogicalID: "R" + strconv.Itoa(i), PhysicalID: "p", Type: "T"})
	}
	sim.PutStack(stack)
	sim.SetStackStatus(stack.ID, "UPDATE_ROLLBACK_IN_PROGRESS")

	described, err := client.DescribeStacks(t.Context(), &cloudformation.DescribeStacksInput{StackName: new("app")})
	require.NoError(t, err)
	assert.EqualValues(t, "UPDATE_ROLLBACK_IN_PROGRESS", described.Stacks[0].StackStatus)
	assert.Equal(t, "1.30", *described.Stacks[0].Parameters[0].ParameterValue)

	template, err := client.GetTemplate(t.Context(), &cloudformation.GetTemplateInput{StackName: &stack.ID})
	require.NoError(t, err)
	assert.Equal(t, stack.Template, *template.TemplateBody)

	rest, err := client.ListStackResources(t.Context(), &cloudformation.ListStackResourcesInput{StackName: &stack.ID, NextToken: new("100")})
	require.NoError(t, err)
	assert.Equal(t, "R100", *rest.StackResourceSummaries[0].LogicalResourceId)

	sim.SetStackStatus(stack.ID, "DELETE_COMPLETE")
	_, err = client.DescribeStacks(t.Context(), &cloudformation.DescribeStacksInput{StackName: new("app")})
	assertAPIError(t, err, "ValidationError", "does not exist")
	sim.Deny("DescribeStacks")
	_, err = client.DescribeStacks(t.Context(), &cloudformation.DescribeStacksInput{StackName: &stack.ID})
	assertAPIError(t, err, "AccessDenied", "cloudformation:DescribeStacks")
}

func TestUnknownStackStatus(t *testing.T) {
	sim := simulator.New(simulator.Options{UnknownStackStatus: "UPDATE_IN_PROGRESS"})
	out, err := cloudformation.NewFromConfig(sim.AWSConfig()).DescribeStacks(t.Context(), &cloudformation.DescribeStacksInput{StackName: new(sim.NewStackID("any"))})
	require.NoError(t, err)
	assert.EqualValues(t, "UPDATE_IN_PROGRESS", out.Stacks[0].StackStatus)
}

func TestANestedStackHasItsParentAndOutputs(t *testing.T) {
	sim := simulator.New(simulator.Options{})
	parent, child := sim.NewStackID("app"), sim.NewStackID("app-Network-1")
	sim.PutStack(simulator.Stack{ID: child, ParentID: parent, RootID: parent, Outputs: map[string]string{"Vpc": "vpc-1"}})
	out, err := cloudformation.NewFromConfig(sim.AWSConfig()).DescribeStacks(t.Context(), &cloudformation.DescribeStacksInput{StackName: &child})
	require.NoError(t, err)
	stack := out.Stacks[0]
	assert.Equal(t, []string{parent, "Vpc", "vpc-1"}, []string{*stack.ParentId, *stack.Outputs[0].OutputKey, *stack.Outputs[0].OutputValue})
}

func TestBothReadingsOfARunningUpdate(t *testing.T) {
	for other, want := range map[bool]string{false: "new ?", true: "old"} {
		sim := simulator.New(simulator.Options{OldTemplateDuringUpdate: other, RollbackMovesLastUpdated: other})
		client, id := cloudformation.NewFromConfig(sim.AWSConfig()), sim.NewStackID("app")
		sim.PutStack(simulator.Stack{ID: id, Template: "new é", OldTemplate: "old", ChangeSetID: "set", Mode: "EXPRESS"})
		sim.SetStackStatus(id, "UPDATE_IN_PROGRESS")
		for changeSet, want := range map[*string]string{nil: want, new("set"): "new ?"} {
			out, err := client.GetTemplate(t.Context(), &cloudformation.GetTemplateInput{StackName: &id, ChangeSetName: changeSet})
			require.NoError(t, err)
			assert.Equal(t, want, *out.TemplateBody)
		}
		_, err := client.GetTemplate(t.Context(), &cloudformation.GetTemplateInput{StackName: &id, ChangeSetName: new("other")})
		assertAPIError(t, err, "ChangeSetNotFound", "other")

		sim.Advance(time.Minute)
		sim.SetStackStatus(id, "UPDATE_ROLLBACK_IN_PROGRESS")
		sim.Inject(simulator.Fault{Operation: "DescribeStacks", Stale: true, Skip: 1, Times: 1})
		for _, status := range []string{"UPDATE_ROLLBACK_IN_PROGRESS", "UPDATE_IN_PROGRESS", "UPDATE_ROLLBACK_IN_PROGRESS"} {
			out, err := client.DescribeStacks(t.Context(), &cloudformation.DescribeStacksInput{StackName: &id})
			require.NoError(t, err)
			stack := out.Stacks[0]
			assert.Equal(t, []string{status, "set", "EXPRESS"}, []string{string(stack.StackStatus), *stack.ChangeSetId, string(stack.DeploymentConfig.Mode)})
			assert.Equal(t, other && status != "UPDATE_IN_PROGRESS", stack.LastUpdatedTime.Equal(sim.Now()))
		}
	}
}

func TestEventsComeNewestFirstAndWithinARateLimit(t *testing.T) {
	sim := simulator.New(simulator.Options{PageSize: 1})
	client, id := cloudformation.NewFromConfig(sim.AWSConfig()), sim.NewStackID("app")
	sim.PutStack(simulator.Stack{ID: id, Events: []simulator.StackEvent{{Reason: "first"}, {Reason: "second", StackResource: simulator.StackResource{LogicalID: "Cluster"}}}})
	sim.Inject(simulator.Fault{Operation: "DescribeStackEvents", PerSecond: 1, Err: simulator.Throttled()})
	pages := cloudformation.NewDescribeStackEventsPaginator(client, &cloudformation.DescribeStackEventsInput{StackName: &id})

	page, err := pages.NextPage(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"Cluster", "second"}, []string{*page.StackEvents[0].LogicalResourceId, *page.StackEvents[0].ResourceStatusReason})
	_, err = pages.NextPage(t.Context())
	assertAPIError(t, err, "ThrottlingException", "Rate exceeded")
	sim.Advance(time.Second)
	page, err = pages.NextPage(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "first", *page.StackEvents[0].ResourceStatusReason)
	assert.False(t, pages.HasMorePages())
}

func TestEachAccountSeesOnlyItsOwnClusters(t *testing.T) {
	own := newAccount(t, simulator.Options{})
	other, config := own, own.AWSConfig()
	config.Credentials = stscreds.NewAssumeRoleProvider(sts.NewFromConfig(config), "arn:aws:iam::"+simulator.OtherAccount+":role/creator")
	other.client = eks.NewFromConfig(config)
	require.NoError(t, other.create(""))

	assert.Contains(t, *other.described().Arn, simulator.OtherAccount)
	assertAPIError(t, errorOf(own.describe()), "ResourceNotFoundException", name)
	listed, err := own.client.ListClusters(t.Context(), &eks.ListClustersInput{})
	require.NoError(t, err)
	assert.Empty(t, listed.Clusters)
}
