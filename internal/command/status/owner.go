package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/state"
)

type owner struct {
	Stack       string `json:"stack"`
	LogicalID   string `json:"logicalId"`
	ManagedBy   string `json:"managedBy"`
	StackStatus string `json:"stackStatus,omitempty"`

	// stackID is empty if only the stack's name is known.
	stackID string
}

// What manages a cluster.
const (
	byProvider       = "ekscfn"
	byCloudFormation = "cloudformation"
	// byCustomResource is one that has not tagged the cluster, as the CDK's handler does not.
	byCustomResource = "custom-resource"
)

// ownerOf goes by the cluster's tags, and then by the resource through which it was found, if any.
func ownerOf(tags map[string]string, tagged state.Owner, holder resource) *owner {
	switch stack := tags["aws:cloudformation:stack-name"]; {
	case tagged != "" && holder.is(tagged):
		return &owner{Stack: holder.Stack, LogicalID: holder.LogicalID, ManagedBy: byProvider, stackID: holder.stackID}
	case tagged != "":
		stack, logicalID, _ := strings.Cut(tagged.Label(), "/")
		return &owner{Stack: stack, LogicalID: logicalID, ManagedBy: byProvider}
	case stack != "":
		return &owner{Stack: stack, LogicalID: tags["aws:cloudformation:logical-id"], ManagedBy: byCloudFormation, stackID: tags["aws:cloudformation:stack-id"]}
	case spec.IsOurs(holder.Type):
		return &owner{Stack: holder.Stack, LogicalID: holder.LogicalID, ManagedBy: byCustomResource, stackID: holder.stackID}
	case holder.Type != "":
		return &owner{Stack: holder.Stack, LogicalID: holder.LogicalID, ManagedBy: byCloudFormation, stackID: holder.stackID}
	}
	return nil
}

func (r resource) is(tagged state.Owner) bool {
	return tagged.Is(state.OwnerOf(cfn.Event{StackID: r.stackID, LogicalResourceID: r.LogicalID}))
}

// readOwner returns the owner, if there is one, and its stack's failure. With an error, it returns what it knows.
func (r *reader) readOwner(ctx context.Context, tags map[string]string, tagged state.Owner, depth depth) (*owner, *failure, error) {
	o := ownerOf(tags, tagged, r.holder)
	if o == nil {
		return nil, nil, nil
	}
	stack, err := r.describeStack(ctx, cmp.Or(o.stackID, o.Stack))
	if err != nil {
		return o, nil, err
	}
	// The owner may have been deleted, or be in another account, while another stack has its name here.
	if id := aws.ToString(stack.StackId); tagged != "" && !(resource{stackID: id, LogicalID: o.LogicalID}).is(tagged) {
		clusters, err := r.clustersOf(ctx, id) // The tag cuts a long logical ID short.
		i := slices.IndexFunc(clusters, func(cluster resource) bool { return cluster.is(tagged) })
		if i < 0 {
			return o, nil, cmp.Or(err, fmt.Errorf("the stack named %s in this account is not known to be the owner", o.Stack))
		}
		o.LogicalID, r.holder = clusters[i].LogicalID, clusters[i]
	}
	if o.StackStatus = string(stack.StackStatus); depth == progressOnly {
		return o, nil, nil
	}
	failure, err := r.diagnose(ctx, stack, o.ManagedBy != byCloudFormation)
	return o, failure, err
}
