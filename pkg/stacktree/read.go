package stacktree

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
)

// Read returns the tree of a root stack, whose update may come from a change set. It has
// templates only if a stack holds a cluster or a key. An error means that a later try may succeed.
func Read(ctx context.Context, account eksclient.AWS, rootID, changeSetID string) (Tree, error) {
	r := &reader{account: account}
	r.list(ctx, &Stack{ID: rootID})
	if slices.ContainsFunc(r.Stacks, func(s *Stack) bool { return len(s.Resources) > 0 }) {
		r.readTemplates(ctx, r.Stacks[0], changeSetID)
		for _, nested := range r.Stacks[1:] {
			r.readTemplates(ctx, nested, r.changeSetOf(ctx, nested))
		}
	}
	return r.Tree, r.tryLater
}

type reader struct {
	Tree
	account  eksclient.AWS
	tryLater error
}

// succeeded keeps a call's error as a reason to try later, or else as a gap.
func (r *reader) succeeded(err error) bool {
	switch {
	case eksclient.Classify(err) == eksclient.Transient:
		r.tryLater = err
	case err != nil:
		r.Gaps = append(r.Gaps, eksclient.Explain(err))
	}
	return err == nil && r.tryLater == nil
}

func (r *reader) list(ctx context.Context, stack *Stack) {
	r.Stacks = append(r.Stacks, stack)
	pages := cloudformation.NewListStackResourcesPaginator(r.account.CloudFormation(), &cloudformation.ListStackResourcesInput{StackName: &stack.ID})
	for pages.HasMorePages() && r.tryLater == nil {
		page, err := pages.NextPage(ctx)
		if !r.succeeded(err) {
			return
		}
		for _, summary := range page.StackResourceSummaries {
			r.add(ctx, stack, summary)
		}
	}
}

func (r *reader) add(ctx context.Context, stack *Stack, summary types.StackResourceSummary) {
	resource := Resource{aws.ToString(summary.LogicalResourceId), aws.ToString(summary.PhysicalResourceId), aws.ToString(summary.ResourceType)}
	status := summary.ResourceStatus
	switch {
	case resource.PhysicalID == "" || strings.HasPrefix(string(status), "DELETE"):
	case resource.Type == stackType:
		r.list(ctx, &Stack{ID: resource.PhysicalID, Parent: stack, LogicalID: resource.LogicalID})
	case status == types.ResourceStatusCreateInProgress || status == types.ResourceStatusCreateFailed: // Its ID may be made up.
	case resource.isCluster() || resource.isKey() || resource.Type == aliasType:
		stack.Resources = append(stack.Resources, resource)
	}
}

// changeSetOf leaves out the change set of an update that is over.
func (r *reader) changeSetOf(ctx context.Context, stack *Stack) string {
	if described, err := r.account.StackStatus(ctx, stack.ID); r.succeeded(err) && described.Status.InProgress() {
		return described.ChangeSetID
	}
	return ""
}

func (r *reader) readTemplates(ctx context.Context, stack *Stack, changeSetID string) {
	input := cloudformation.GetTemplateInput{StackName: &stack.ID, TemplateStage: types.TemplateStageProcessed}
	stack.Shown = r.getTemplate(ctx, input)
	if changeSetID != "" {
		input.ChangeSetName = &changeSetID
		stack.OfChangeSet = r.getTemplate(ctx, input)
	}
}

func (r *reader) getTemplate(ctx context.Context, input cloudformation.GetTemplateInput) Template {
	reply, err := r.account.CloudFormation().GetTemplate(ctx, &input)
	if !r.succeeded(err) {
		return nil
	}
	template, err := ParseTemplate(aws.ToString(reply.TemplateBody))
	if err != nil {
		r.Gaps = append(r.Gaps, "the template of "+*input.StackName+" cannot be read: "+err.Error())
		return nil
	}
	return template
}
