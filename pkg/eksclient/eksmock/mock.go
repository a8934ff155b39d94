// Package eksmock is a testify mock of eksclient's interfaces.
package eksmock

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/stretchr/testify/mock"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
)

// AWS mocks eksclient.AWS and the EKS clients that it hands out. Each method
// records its one input, without the context or options.
type AWS struct {
	mock.Mock
}

// EKS records the role and returns the mock itself.
func (m *AWS) EKS(role eksclient.Role) eksclient.EKS {
	m.Called(role)
	return client{&m.Mock}
}

// AssumeRole does nothing, since EKS has recorded the role.
func (m *AWS) AssumeRole(context.Context, eksclient.Role) error { return nil }

// StackStatus returns what the test has set up.
func (m *AWS) StackStatus(_ context.Context, stackID string) (cfn.Stack, error) {
	results := m.Called(stackID)
	return cfn.Stack{Status: cfn.StackStatus(results.String(0))}, results.Error(1)
}

// CloudFormation returns a client whose calls the test sets up like those of EKS.
func (m *AWS) CloudFormation() eksclient.CloudFormation { return client{&m.Mock} }

type client struct {
	calls *mock.Mock
}

func call[Output any](c client, method string, input any) (*Output, error) {
	results := c.calls.MethodCalled(method, input)
	output, _ := results.Get(0).(*Output)
	return output, results.Error(1)
}

func (c client) ListStackResources(_ context.Context, in *cloudformation.ListStackResourcesInput, _ ...func(*cloudformation.Options)) (*cloudformation.ListStackResourcesOutput, error) {
	return call[cloudformation.ListStackResourcesOutput](c, "ListStackResources", in)
}

func (c client) GetTemplate(_ context.Context, in *cloudformation.GetTemplateInput, _ ...func(*cloudformation.Options)) (*cloudformation.GetTemplateOutput, error) {
	return call[cloudformation.GetTemplateOutput](c, "GetTemplate", in)
}

func (c client) CreateCluster(_ context.Context, in *eks.CreateClusterInput, _ ...func(*eks.Options)) (*eks.CreateClusterOutput, error) {
	return call[eks.CreateClusterOutput](c, "CreateCluster", in)
}

func (c client) DescribeCluster(_ context.Context, in *eks.DescribeClusterInput, _ ...func(*eks.Options)) (*eks.DescribeClusterOutput, error) {
	return call[eks.DescribeClusterOutput](c, "DescribeCluster", in)
}

func (c client) DeleteCluster(_ context.Context, in *eks.DeleteClusterInput, _ ...func(*eks.Options)) (*eks.DeleteClusterOutput, error) {
	return call[eks.DeleteClusterOutput](c, "DeleteCluster", in)
}

func (c client) UpdateClusterConfig(_ context.Context, in *eks.UpdateClusterConfigInput, _ ...func(*eks.Options)) (*eks.UpdateClusterConfigOutput, error) {
	return call[eks.UpdateClusterConfigOutput](c, "UpdateClusterConfig", in)
}

func (c client) UpdateClusterVersion(_ context.Context, in *eks.UpdateClusterVersionInput, _ ...func(*eks.Options)) (*eks.UpdateClusterVersionOutput, error) {
	return call[eks.UpdateClusterVersionOutput](c, "UpdateClusterVersion", in)
}

func (c client) AssociateEncryptionConfig(_ context.Context, in *eks.AssociateEncryptionConfigInput, _ ...func(*eks.Options)) (*eks.AssociateEncryptionConfigOutput, error) {
	return call[eks.AssociateEncryptionConfigOutput](c, "AssociateEncryptionConfig", in)
}

func (c client) DescribeUpdate(_ context.Context, in *eks.DescribeUpdateInput, _ ...func(*eks.Options)) (*eks.DescribeUpdateOutput, error) {
	return call[eks.DescribeUpdateOutput](c, "DescribeUpdate", in)
}

func (c client) TagResource(_ context.Context, in *eks.TagResourceInput, _ ...func(*eks.Options)) (*eks.TagResourceOutput, error) {
	return call[eks.TagResourceOutput](c, "TagResource", in)
}

func (c client) UntagResource(_ context.Context, in *eks.UntagResourceInput, _ ...func(*eks.Options)) (*eks.UntagResourceOutput, error) {
	return call[eks.UntagResourceOutput](c, "UntagResource", in)
}

func (c client) CreateFargateProfile(_ context.Context, in *eks.CreateFargateProfileInput, _ ...func(*eks.Options)) (*eks.CreateFargateProfileOutput, error) {
	return call[eks.CreateFargateProfileOutput](c, "CreateFargateProfile", in)
}

func (c client) DescribeFargateProfile(_ context.Context, in *eks.DescribeFargateProfileInput, _ ...func(*eks.Options)) (*eks.DescribeFargateProfileOutput, error) {
	return call[eks.DescribeFargateProfileOutput](c, "DescribeFargateProfile", in)
}

func (c client) DeleteFargateProfile(_ context.Context, in *eks.DeleteFargateProfileInput, _ ...func(*eks.Options)) (*eks.DeleteFargateProfileOutput, error) {
	return call[eks.DeleteFargateProfileOutput](c, "DeleteFargateProfile", in)
}

func (c client) ListNodegroups(_ context.Context, in *eks.ListNodegroupsInput, _ ...func(*eks.Options)) (*eks.ListNodegroupsOutput, error) {
	return call[eks.ListNodegroupsOutput](c, "ListNodegroups", in)
}

func (c client) DescribeNodegroup(_ context.Context, in *eks.DescribeNodegroupInput, _ ...func(*eks.Options)) (*eks.DescribeNodegroupOutput, error) {
	return call[eks.DescribeNodegroupOutput](c, "DescribeNodegroup", in)
}

func (c client) ListFargateProfiles(_ context.Context, in *eks.ListFargateProfilesInput, _ ...func(*eks.Options)) (*eks.ListFargateProfilesOutput, error) {
	return call[eks.ListFargateProfilesOutput](c, "ListFargateProfiles", in)
}

func (c client) ListCapabilities(_ context.Context, in *eks.ListCapabilitiesInput, _ ...func(*eks.Options)) (*eks.ListCapabilitiesOutput, error) {
	return call[eks.ListCapabilitiesOutput](c, "ListCapabilities", in)
}

func (c client) UpdateAddon(_ context.Context, in *eks.UpdateAddonInput, _ ...func(*eks.Options)) (*eks.UpdateAddonOutput, error) {
	return call[eks.UpdateAddonOutput](c, "UpdateAddon", in)
}

func (c client) ListClusters(_ context.Context, in *eks.ListClustersInput, _ ...func(*eks.Options)) (*eks.ListClustersOutput, error) {
	return call[eks.ListClustersOutput](c, "ListClusters", in)
}

func (c client) DescribeClusterVersions(_ context.Context, in *eks.DescribeClusterVersionsInput, _ ...func(*eks.Options)) (*eks.DescribeClusterVersionsOutput, error) {
	return call[eks.DescribeClusterVersionsOutput](c, "DescribeClusterVersions", in)
}

func (c client) ListInsights(_ context.Context, in *eks.ListInsightsInput, _ ...func(*eks.Options)) (*eks.ListInsightsOutput, error) {
	return call[eks.ListInsightsOutput](c, "ListInsights", in)
}

func (c client) DescribeInsight(_ context.Context, in *eks.DescribeInsightInput, _ ...func(*eks.Options)) (*eks.DescribeInsightOutput, error) {
	return call[eks.DescribeInsightOutput](c, "DescribeInsight", in)
}

func (c client) ListAddons(_ context.Context, in *eks.ListAddonsInput, _ ...func(*eks.Options)) (*eks.ListAddonsOutput, error) {
	return call[eks.ListAddonsOutput](c, "ListAddons", in)
}

func (c client) DescribeAddon(_ context.Context, in *eks.DescribeAddonInput, _ ...func(*eks.Options)) (*eks.DescribeAddonOutput, error) {
	return call[eks.DescribeAddonOutput](c, "DescribeAddon", in)
}

func (c client) DescribeAddonVersions(_ context.Context, in *eks.DescribeAddonVersionsInput, _ ...func(*eks.Options)) (*eks.DescribeAddonVersionsOutput, error) {
	return call[eks.DescribeAddonVersionsOutput](c, "DescribeAddonVersions", in)
}
