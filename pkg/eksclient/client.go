// Package eksclient is the functions' one way to AWS: narrow interfaces, the
// credentials behind them, and what their errors mean.
package eksclient

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// AWS is all that the functions need.
type AWS interface {
	// EKS returns a client that acts as the role. It makes no call yet.
	EKS(role Role) EKS
	// AssumeRole gets the role's credentials now, if it has none, rather than at its first call.
	AssumeRole(ctx context.Context, role Role) error
	// StackStatus reads a stack's status as the function's own role.
	StackStatus(ctx context.Context, stackID string) (cfn.Stack, error)
	// CloudFormation returns a client that acts as the function's own role.
	CloudFormation() CloudFormation
}

// CloudFormation is the part of the SDK's client that reads what a stack holds.
type CloudFormation interface {
	cloudformation.ListStackResourcesAPIClient
	GetTemplate(context.Context, *cloudformation.GetTemplateInput, ...func(*cloudformation.Options)) (*cloudformation.GetTemplateOutput, error)
}

// Role says whom to act as. Without an ARN, that is the function's own role.
type Role struct {
	ARN, ExternalID, SessionName string
}

// EKS is the part of the SDK's client that the functions use.
type EKS interface {
	CreateCluster(context.Context, *eks.CreateClusterInput, ...func(*eks.Options)) (*eks.CreateClusterOutput, error)
	DescribeCluster(context.Context, *eks.DescribeClusterInput, ...func(*eks.Options)) (*eks.DescribeClusterOutput, error)
	DeleteCluster(context.Context, *eks.DeleteClusterInput, ...func(*eks.Options)) (*eks.DeleteClusterOutput, error)
	UpdateClusterConfig(context.Context, *eks.UpdateClusterConfigInput, ...func(*eks.Options)) (*eks.UpdateClusterConfigOutput, error)
	UpdateClusterVersion(context.Context, *eks.UpdateClusterVersionInput, ...func(*eks.Options)) (*eks.UpdateClusterVersionOutput, error)
	AssociateEncryptionConfig(context.Context, *eks.AssociateEncryptionConfigInput, ...func(*eks.Options)) (*eks.AssociateEncryptionConfigOutput, error)
	DescribeUpdate(context.Context, *eks.DescribeUpdateInput, ...func(*eks.Options)) (*eks.DescribeUpdateOutput, error)
	TagResource(context.Context, *eks.TagResourceInput, ...func(*eks.Options)) (*eks.TagResourceOutput, error)
	UntagResource(context.Context, *eks.UntagResourceInput, ...func(*eks.Options)) (*eks.UntagResourceOutput, error)

	CreateFargateProfile(context.Context, *eks.CreateFargateProfileInput, ...func(*eks.Options)) (*eks.CreateFargateProfileOutput, error)
	DeleteFargateProfile(context.Context, *eks.DeleteFargateProfileInput, ...func(*eks.Options)) (*eks.DeleteFargateProfileOutput, error)

	UpdateAddon(context.Context, *eks.UpdateAddonInput, ...func(*eks.Options)) (*eks.UpdateAddonOutput, error)

	Inventory
}

// Inventory is the part that reads what belongs to an account or a cluster.
type Inventory interface {
	eks.ListClustersAPIClient
	eks.DescribeClusterVersionsAPIClient
	eks.ListNodegroupsAPIClient
	eks.DescribeNodegroupAPIClient
	eks.ListFargateProfilesAPIClient
	eks.DescribeFargateProfileAPIClient
	eks.ListCapabilitiesAPIClient
	eks.ListInsightsAPIClient
	DescribeInsight(context.Context, *eks.DescribeInsightInput, ...func(*eks.Options)) (*eks.DescribeInsightOutput, error)
	eks.ListAddonsAPIClient
	eks.DescribeAddonAPIClient
	eks.DescribeAddonVersionsAPIClient
}
