package handler

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/lifecycle"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/stacktree"
)

// call makes one call. Its error is part of the result, for the next decision to weigh.
func (i *invocation) call(ctx context.Context, call lifecycle.Call) lifecycle.Result {
	if i.isPreview && (call.Operation == lifecycle.ReadStack || call.Operation == lifecycle.ReadStackTree) {
		// The deploy has not started, so only the caller has its template, and makes the checks that need it.
		return lifecycle.Result{Call: call, Stack: cfn.Stack{Status: "UPDATE_IN_PROGRESS"}}
	}
	r, client := lifecycle.Result{Call: call}, i.aws.EKS(i.request.RoleFor(call.Ref))
	switch call.Operation {
	case lifecycle.ReadStack:
		ctx, cancel := context.WithTimeout(ctx, i.options.StackTimeout)
		defer cancel()
		r.Stack, r.Err = i.aws.StackStatus(ctx, cmp.Or(call.StackID, i.request.StackID))
	case lifecycle.ReadStackTree:
		r.Tree, r.Err = stacktree.Read(ctx, i.aws, call.StackID, call.ChangeSetID)
	case lifecycle.ReadResource:
		r.Cluster, r.Profile, r.Err = describe(ctx, client, call.Ref)
	case lifecycle.ReadUpdate:
		r.Update, r.Err = describeUpdate(ctx, client, call)
	case lifecycle.ReadInventory:
		r.Inventory, r.Err = inventory.Read(ctx, client, call.Ref.Cluster, call.Parts, call.Addons...)
	case lifecycle.ListResources:
		r.Names, r.Err = inventory.Names(ctx, client, call.Ref.Cluster)
	case lifecycle.CreateResource, lifecycle.StartUpdate:
		r.Update, r.Err = eksclient.Send(ctx, client, call.Ref.Cluster, call.Input)
	case lifecycle.DeleteResource:
		r.Err = deleteResource(ctx, client, call.Ref)
	case lifecycle.ChangeTags:
		r.Err = changeTags(ctx, client, call)
	}
	return r
}

func describe(ctx context.Context, client eksclient.EKS, ref lifecycle.Ref) (*types.Cluster, *types.FargateProfile, error) {
	if ref.Profile == "" {
		reply, err := client.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &ref.Cluster})
		return spec.OrZero(reply).Cluster, nil, err
	}
	reply, err := client.DescribeFargateProfile(ctx, &eks.DescribeFargateProfileInput{ClusterName: &ref.Cluster, FargateProfileName: &ref.Profile})
	return nil, spec.OrZero(reply).FargateProfile, err
}

func describeUpdate(ctx context.Context, client eksclient.EKS, call lifecycle.Call) (*types.Update, error) {
	input := &eks.DescribeUpdateInput{Name: &call.Ref.Cluster, UpdateId: &call.UpdateID}
	if call.Addon != "" {
		input.AddonName = &call.Addon
	}
	reply, err := client.DescribeUpdate(ctx, input)
	return spec.OrZero(reply).Update, err
}

func deleteResource(ctx context.Context, client eksclient.EKS, ref lifecycle.Ref) (err error) {
	if ref.Profile == "" {
		_, err = client.DeleteCluster(ctx, &eks.DeleteClusterInput{Name: &ref.Cluster})
	} else {
		_, err = client.DeleteFargateProfile(ctx, &eks.DeleteFargateProfileInput{ClusterName: &ref.Cluster, FargateProfileName: &ref.Profile})
	}
	return err
}

// changeTags removes before it sets, which keeps the count within EKS's limit.
func changeTags(ctx context.Context, client eksclient.EKS, call lifecycle.Call) (err error) {
	if len(call.Tags.Tidy) > 0 {
		_, _ = client.UntagResource(ctx, &eks.UntagResourceInput{ResourceArn: &call.ARN, TagKeys: call.Tags.Tidy})
	}
	if len(call.Tags.Remove) > 0 {
		_, err = client.UntagResource(ctx, &eks.UntagResourceInput{ResourceArn: &call.ARN, TagKeys: call.Tags.Remove})
	}
	if err == nil && len(call.Tags.Set) > 0 {
		_, err = client.TagResource(ctx, &eks.TagResourceInput{ResourceArn: &call.ARN, Tags: call.Tags.Set})
	}
	return err
}
