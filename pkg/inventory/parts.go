package inventory

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// readVersions lists all versions, since EKS does not document what a filter for an unknown one returns.
func (r *reader) readVersions(ctx context.Context) error {
	pages := eks.NewDescribeClusterVersionsPaginator(r.client, &eks.DescribeClusterVersionsInput{IncludeAll: new(true)})
	versions, err := allPages(ctx, pages, func(page *eks.DescribeClusterVersionsOutput) []types.ClusterVersionInformation {
		return page.ClusterVersions
	})
	for _, version := range versions {
		r.Versions = append(r.Versions, Version{
			Name:                 aws.ToString(version.ClusterVersion),
			Status:               version.VersionStatus,
			EndOfStandardSupport: aws.ToTime(version.EndOfStandardSupportDate),
			EndOfExtendedSupport: aws.ToTime(version.EndOfExtendedSupportDate),
		})
	}
	return r.unlessDenied(err, Versions, "eks:DescribeClusterVersions")
}

func (r *reader) readNodegroups(ctx context.Context) error {
	pages := eks.NewListNodegroupsPaginator(r.client, &eks.ListNodegroupsInput{ClusterName: r.cluster})
	names, err := allPages(ctx, pages, func(page *eks.ListNodegroupsOutput) []string { return page.Nodegroups })
	if err != nil {
		return r.unlessDenied(err, Nodegroups, "eks:ListNodegroups")
	}
	slices.Sort(names)
	r.Nodegroups, err = describeAll(ctx, names, r.describeNodegroup)
	return err
}

func (r *reader) describeNodegroup(ctx context.Context, name string) (Nodegroup, error) {
	reply, err := r.client.DescribeNodegroup(ctx, &eks.DescribeNodegroupInput{ClusterName: r.cluster, NodegroupName: &name}, outlastThrottling)
	if err != nil || reply.Nodegroup == nil {
		return Nodegroup{Name: name}, r.unlessDenied(cmp.Or(err, eksclient.ErrIncompleteReply), Nodegroups, "eks:DescribeNodegroup")
	}
	group := reply.Nodegroup
	described := Nodegroup{Name: name, Status: string(group.Status), Version: aws.ToString(group.Version), AMIType: string(group.AmiType)}
	for _, issue := range spec.OrZero(group.Health).Issues {
		described.Issues = append(described.Issues, DescribeIssue(issue.Code, issue.Message, issue.ResourceIds))
	}
	return described, nil
}

func (r *reader) readProfiles(ctx context.Context) error {
	names, err := Names(ctx, r.client, *r.cluster)
	if err != nil {
		return r.unlessDenied(err, ProfileNames, "eks:ListFargateProfiles")
	}
	slices.Sort(names)
	r.Profiles, err = describeAll(ctx, names, r.describeProfile)
	return err
}

func (r *reader) describeProfile(ctx context.Context, name string) (Child, error) {
	if r.Parts&profileStatuses == 0 {
		return Child{Name: name}, nil
	}
	reply, err := r.client.DescribeFargateProfile(ctx, &eks.DescribeFargateProfileInput{ClusterName: r.cluster, FargateProfileName: &name}, outlastThrottling)
	if err != nil || reply.FargateProfile == nil {
		return Child{Name: name}, r.unlessDenied(cmp.Or(err, eksclient.ErrIncompleteReply), profileStatuses, "eks:DescribeFargateProfile")
	}
	return Child{Name: name, Status: string(reply.FargateProfile.Status)}, nil
}

func (r *reader) readCapabilities(ctx context.Context) error {
	pages := eks.NewListCapabilitiesPaginator(r.client, &eks.ListCapabilitiesInput{ClusterName: r.cluster})
	capabilities, err := allPages(ctx, pages, func(page *eks.ListCapabilitiesOutput) []types.CapabilitySummary { return page.Capabilities })
	for _, capability := range capabilities {
		r.Capabilities = append(r.Capabilities, Child{Name: aws.ToString(capability.CapabilityName), Status: string(capability.Status)})
	}
	slices.SortFunc(r.Capabilities, func(a, b Child) int { return cmp.Compare(a.Name, b.Name) })
	return r.unlessDenied(err, Capabilities, "eks:ListCapabilities")
}
