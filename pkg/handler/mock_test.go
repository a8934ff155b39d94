package handler_test

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/smithy-go/middleware"
	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/handler"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/spec/spectest"
)

const (
	mockID       = "physical-resource-id"
	mockRole     = "assume:role:arn"
	mockUpdateID = "MockEksUpdateStatusId"
)

type object = spectest.Object

var parse = spectest.Parse

// mockAWS is a testify mock of AWS. Its SDK clients hand each operation's input to the mock, and send nothing.
type mockAWS struct{ mock.Mock }

func (m *mockAWS) EKS(role eksclient.Role) eksclient.EKS {
	m.Called(role)
	return eks.New(eks.Options{APIOptions: []func(*middleware.Stack) error{m.intercept}})
}

func (m *mockAWS) CloudFormation() eksclient.CloudFormation {
	return cloudformation.New(cloudformation.Options{APIOptions: []func(*middleware.Stack) error{m.intercept}})
}

func (m *mockAWS) AssumeRole(context.Context, eksclient.Role) error { return nil }

func (m *mockAWS) StackStatus(_ context.Context, stackID string) (cfn.Stack, error) {
	results := m.Called(stackID)
	return cfn.Stack{Status: cfn.StackStatus(results.String(0))}, results.Error(1)
}

func (m *mockAWS) intercept(operation *middleware.Stack) error {
	answer := func(_ context.Context, in middleware.InitializeInput, _ middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		results := m.MethodCalled(operation.ID(), in.Parameters)
		return middleware.InitializeOutput{Result: results.Get(0)}, middleware.Metadata{}, results.Error(1)
	}
	return operation.Initialize.Add(middleware.InitializeMiddlewareFunc("mock", answer), middleware.Before)
}

// mocked is a handler whose AWS accepts every call and never changes.
type mocked struct {
	*handler.Handler
	aws *mockAWS
	// cluster is what DescribeCluster returns, and update what DescribeUpdate does.
	cluster *types.Cluster
	update  *types.Update
}

// newMocked returns a handler for which the cluster is as the event's old properties say.
func newMocked(t *testing.T, event cfn.Event) *mocked {
	t.Helper()
	m := &mocked{aws: &mockAWS{}, update: &types.Update{}, cluster: &types.Cluster{
		Name: new(mockID), Version: new("1.0"), Arn: new("arn:cluster-arn"), Endpoint: new("http://endpoint"),
		CertificateAuthority: &types.Certificate{Data: new("certificateAuthority-data")}, Status: types.ClusterStatusActive,
	}}
	old, _ := spec.DecodeCluster(event.OldResourceProperties)
	settings := spec.Flatten(&old.Config)
	settings[spec.PublicAccess] = cmp.Or(settings[spec.PublicAccess], "true")
	settings.Fill(m.cluster)

	m.aws.Test(t)
	started := &types.Update{Id: new(mockUpdateID)}
	m.aws.On("EKS", mock.Anything)
	m.aws.On("StackStatus", event.StackID).Return("UPDATE_IN_PROGRESS", nil)
	for method, reply := range map[string]any{
		"ListStackResources":   &cloudformation.ListStackResourcesOutput{},
		"CreateCluster":        &eks.CreateClusterOutput{},
		"ListNodegroups":       &eks.ListNodegroupsOutput{},
		"ListFargateProfiles":  &eks.ListFargateProfilesOutput{},
		"DeleteCluster":        &eks.DeleteClusterOutput{},
		"DescribeUpdate":       &eks.DescribeUpdateOutput{Update: m.update},
		"UpdateClusterConfig":  &eks.UpdateClusterConfigOutput{Update: started},
		"UpdateClusterVersion": &eks.UpdateClusterVersionOutput{Update: started},
		"TagResource":          &eks.TagResourceOutput{},
	} {
		m.aws.On(method, mock.Anything).Return(reply, nil)
	}
	m.aws.On("DescribeCluster", &eks.DescribeClusterInput{Name: new(mockID)}).Return(&eks.DescribeClusterOutput{Cluster: m.cluster}, nil)
	m.aws.On("DescribeCluster", mock.Anything).Return(nil, &types.ResourceNotFoundException{})
	for _, method := range []string{"DescribeClusterVersions", "ListInsights", "ListAddons"} { // The CDK's role lacks these.
		m.aws.On(method, mock.Anything).Return(nil, &types.AccessDeniedException{})
	}
	m.Handler = handler.New(m.aws, handler.Options{RetryPause: time.Nanosecond})
	return m
}

func (m *mocked) answers(method string, reply any, err error) {
	m.aws.ExpectedCalls = slices.DeleteFunc(m.aws.ExpectedCalls, func(call *mock.Call) bool { return call.Method == method })
	m.aws.On(method, mock.Anything).Return(reply, err)
}

// inputs returns what a method was called with, less the provider's own tags.
func (m *mocked) inputs(method string) []any {
	var inputs []any
	for _, call := range m.aws.Calls {
		if call.Method != method {
			continue
		}
		if create, ok := call.Arguments[0].(*eks.CreateClusterInput); ok {
			if maps.DeleteFunc(create.Tags, func(key, _ string) bool { return strings.HasPrefix(key, "ekscfn:") }); len(create.Tags) == 0 {
				create.Tags = nil
			}
		}
		inputs = append(inputs, call.Arguments[0])
	}
	return inputs
}

func (m *mocked) created(t *testing.T) *eks.CreateClusterInput {
	t.Helper()
	inputs := m.inputs("CreateCluster")
	require.Len(t, inputs, 1)
	return inputs[0].(*eks.CreateClusterInput)
}

// changes returns the inputs of all calls that create, update or delete a cluster.
func (m *mocked) changes() []any {
	var inputs []any
	for _, method := range []string{"CreateCluster", "UpdateClusterConfig", "UpdateClusterVersion", "DeleteCluster"} {
		inputs = append(inputs, m.inputs(method)...)
	}
	return inputs
}

// cdkFields leaves out of onEvent's result what the CDK's handler does not return.
func cdkFields(started cfn.Started) cfn.Started {
	return cfn.Started{PhysicalResourceID: started.PhysicalResourceID, EksUpdateID: started.EksUpdateID}
}

func mockEvent(requestType cfn.RequestType, config, oldConfig object, beside ...string) cfn.Event {
	beside = append(beside, `"AssumeRoleArn": "`+mockRole+`"`)
	return cfn.Event{
		RequestType: requestType, RequestID: "fake-request-id", StackID: "fake-stack-id", ResourceType: spec.ClusterType,
		LogicalResourceID: "MyResourceId", ResponseURL: "http://response-url", Started: cfn.Started{PhysicalResourceID: mockID},
		ResourceProperties: spectest.Properties(config, beside...), OldResourceProperties: spectest.Properties(oldConfig, beside...),
	}
}
