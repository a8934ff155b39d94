package status

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// resource is a resource of a stack and, if it comes from an event, what the event says.
type resource struct {
	Stack     string          `json:"stack"`
	LogicalID string          `json:"logicalId"`
	Type      string          `json:"type"`
	Status    cfn.StackStatus `json:"status"`
	Reason    string          `json:"reason"`
	Time      time.Time       `json:"time"`

	stackID, physicalID string
}

func (r resource) isTheStack() bool { return r.physicalID == r.stackID }

func (r resource) isNestedStack() bool {
	return r.Type == project.NestedStackType && r.physicalID != "" && !r.isTheStack()
}

func stackName(id string) string { return cfn.Event{StackID: id}.StackName() }

func (r *region) describeStack(ctx context.Context, nameOrID string) (types.Stack, error) {
	reply, err := r.cloudFormation.DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &nameOrID})
	if err != nil || len(reply.Stacks) == 0 {
		return types.Stack{}, cmp.Or(err, eksclient.ErrIncompleteReply)
	}
	return reply.Stacks[0], nil
}

// clustersOf returns the clusters of a stack and of its nested stacks, whichever type holds them.
func (r *region) clustersOf(ctx context.Context, stackID string) (clusters []resource, _ error) {
	pages := cloudformation.NewListStackResourcesPaginator(r.cloudFormation, &cloudformation.ListStackResourcesInput{StackName: &stackID})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, summary := range page.StackResourceSummaries {
			found := resource{
				Stack: stackName(stackID), LogicalID: aws.ToString(summary.LogicalResourceId), Type: aws.ToString(summary.ResourceType),
				Status: cfn.StackStatus(summary.ResourceStatus), stackID: stackID, physicalID: aws.ToString(summary.PhysicalResourceId),
			}
			switch kind, _ := spec.KindOf(found.Type); {
			case summary.ResourceStatus == types.ResourceStatusDeleteComplete:
			case found.isNestedStack():
				nested, err := r.clustersOf(ctx, found.physicalID)
				if err != nil {
					return nil, err
				}
				clusters = append(clusters, nested...)
			case (kind == spec.KindCluster || found.Type == native.ClusterType) && isClusterName(found.physicalID):
				clusters = append(clusters, found)
			}
		}
	}
	return clusters, nil
}

// The statuses with which a stack begins an operation, and with which it begins to undo one.
var (
	operationStarts = []cfn.StackStatus{"CREATE_IN_PROGRESS", "UPDATE_IN_PROGRESS", "DELETE_IN_PROGRESS", "IMPORT_IN_PROGRESS"}
	rollbackStarts  = []cfn.StackStatus{"ROLLBACK_IN_PROGRESS", "UPDATE_ROLLBACK_IN_PROGRESS", "IMPORT_ROLLBACK_IN_PROGRESS"}

	// cancelled is the reason of a resource that failed only because another had.
	cancelled = regexp.MustCompile(`^Resource \w+ cancell?ed`)
)

// explainsFailure includes the start of a rollback, whose reason is the only one if no resource failed.
func (r resource) explainsFailure() bool {
	isFailure := r.Status.HasFailed() || r.isTheStack() && slices.Contains(rollbackStarts, r.Status)
	return isFailure && r.Reason != "" && !cancelled.MatchString(r.Reason)
}

// firstFailure returns the first real reason since the stack last had one of some statuses, and when that was.
func (r *region) firstFailure(ctx context.Context, stackID string, since []cfn.StackStatus) (first *resource, began time.Time, _ error) {
	pages := cloudformation.NewDescribeStackEventsPaginator(r.cloudFormation, &cloudformation.DescribeStackEventsInput{StackName: &stackID})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, began, err
		}
		for _, e := range page.StackEvents { // The newest comes first.
			event := resource{
				Stack: stackName(stackID), LogicalID: aws.ToString(e.LogicalResourceId), Type: aws.ToString(e.ResourceType),
				Status: cfn.StackStatus(e.ResourceStatus), Reason: aws.ToString(e.ResourceStatusReason), Time: aws.ToTime(e.Timestamp),
				stackID: stackID, physicalID: aws.ToString(e.PhysicalResourceId),
			}
			if event.isTheStack() && slices.Contains(since, event.Status) {
				return first, event.Time, nil
			} else if event.explainsFailure() {
				first = &event
			}
		}
	}
	return first, began, nil
}

// rootCause follows a failure into nested stacks, of which a parent says only that they failed.
func (r *region) rootCause(ctx context.Context, stackID string, since []cfn.StackStatus, inRollback bool) (*resource, time.Time, error) {
	cause, began, err := r.firstFailure(ctx, stackID, since)
	if cause == nil || !cause.isNestedStack() {
		return cause, began, err
	}
	if !inRollback { // The rollback of a nested stack's creation is a later operation of its own, a deletion.
		since = []cfn.StackStatus{cfn.StackStatus(strings.Replace(string(cause.Status), "FAILED", "IN_PROGRESS", 1))}
	}
	inner, _, err := r.rootCause(ctx, cause.physicalID, since, inRollback)
	if inner == nil || inner.isTheStack() { // The parent's event repeats the nested stack's own reason.
		return cause, began, err
	}
	return inner, began, err
}
