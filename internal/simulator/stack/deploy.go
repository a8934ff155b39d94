package stack

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// Deploy creates or updates the stack so that it holds these resources, each
// listed after those it depends on, and rolls back if that fails. A stack whose
// creation was rolled back is created anew, as the CDK's CLI does.
func (s *Stack) Deploy(ctx context.Context, trouble Trouble, resources ...Resource) *Operation {
	return s.deploy(ctx, trouble, declare(resources), func(yield func(Resource, error) bool) {
		for _, resource := range resources {
			if resource.Type != KeyType && !yield(resource, nil) {
				return
			}
		}
	})
}

// deploy takes each resource only when its turn comes, since its properties may
// depend on the attributes of those before it.
func (s *Stack) deploy(ctx context.Context, trouble Trouble, declared declarations, resources iter.Seq2[Resource, error]) *Operation {
	s.begin(trouble)
	switch {
	case s.Stuck():
		s.operation.Reason = fmt.Sprintf("the stack is in %s and cannot be updated", s.status)
		return s.end()
	case s.Exists():
		s.deploying = declared
		s.enter(types.StackStatusUpdateInProgress)
	default:
		s.id, s.created, s.deploying = s.sim.NewStackID(s.options.Name), false, declared
		s.enter(types.StackStatusCreateInProgress)
	}
	if s.operation.Reason = s.attempt(ctx, resources); s.operation.Reason == "" {
		s.complete(ctx)
	} else {
		s.fail(ctx)
	}
	return s.end()
}

func (s *Stack) complete(ctx context.Context) {
	final := types.StackStatusCreateComplete
	if s.status == types.StackStatusUpdateInProgress {
		final = types.StackStatusUpdateComplete
		s.enter(types.StackStatusUpdateCompleteCleanupInProgress)
		s.cleanUp(ctx, s.attempted)
	}
	s.resources, s.attempted, s.unsettled, s.created = s.attempted, nil, nil, true
	s.declared = s.deploying
	s.enter(final)
}

func (s *Stack) fail(ctx context.Context) {
	s.unsettled, s.attempted = append(s.unsettled, s.attempted...), nil
	switch s.reading = s.trouble.WithoutRollback; {
	case s.reading == "":
		s.rollBack(ctx)
	case s.status == types.StackStatusCreateInProgress:
		s.enter(types.StackStatusCreateFailed)
	default:
		s.enter(types.StackStatusUpdateFailed)
	}
}

// attempt creates and updates resources until one fails, and returns why it did.
func (s *Stack) attempt(ctx context.Context, resources iter.Seq2[Resource, error]) string {
	for resource, err := range resources {
		if err != nil {
			return err.Error()
		}
		current, failure := s.startingPoint(ctx, resource.LogicalID)
		if failure != "" {
			return failure
		}
		if fixed := fixedChange(current.Resource, resource); current.PhysicalID != "" && fixed != "" {
			return fmt.Sprintf("%s: CloudFormation cannot change the %s of a resource", resource.LogicalID, fixed)
		}
		result, failure := s.put(ctx, current, resource)
		if s.attempted = append(s.attempted, result); failure != "" {
			return failure
		}
	}
	if s.trouble.SiblingFails {
		return SiblingFailed
	}
	return ""
}

// startingPoint returns the resource that a deploy is to update, or zero if it is
// to create one. That may take deleting what a failed Create left.
func (s *Stack) startingPoint(ctx context.Context, logicalID string) (_ Deployed, failure string) {
	known := slices.Concat(s.resources, s.unsettled)
	last, _ := findLast(known, func(d Deployed) bool { return d.LogicalID == logicalID })
	switch {
	case last.madeUpID && s.reading == FromFailed:
		return Deployed{}, ""
	case !last.failed, s.reading == FromFailed:
		return last, ""
	}
	if good, found := findLast(known, func(d Deployed) bool { return d.LogicalID == logicalID && !d.failed }); found {
		good.failed = true // A resource that failed gets an Update even if its properties are the same.
		return good, ""
	}
	if failure = s.remove(ctx, last, last.DeletionPolicy); failure == "" {
		s.forget(last)
		s.wait(ctx, time.Second) // As in AWS, the Create is not signed in the same second.
	}
	return Deployed{}, failure
}

// fixedChange names what an update changes although it never may, if anything.
func fixedChange(from, to Resource) string {
	before, _ := from.Properties[serviceToken].(string)
	after, _ := to.Properties[serviceToken].(string)
	switch {
	case from.Type != to.Type:
		return "type"
	case before != after && before != "" && after != "":
		return serviceToken
	}
	return ""
}

// put takes a resource, which is zero if it is new, to what is wanted. Even a
// failure leaves something to roll back.
func (s *Stack) put(ctx context.Context, current Deployed, want Resource) (result Deployed, failure string) {
	result = Deployed{Resource: want, PhysicalID: current.PhysicalID, Attributes: current.Attributes}
	event := s.event(cfn.Create, result)
	if current.PhysicalID != "" {
		if !current.failed && reflect.DeepEqual(current.Properties, want.Properties) {
			return result, ""
		}
		event.RequestType, event.OldResourceProperties = cfn.Update, current.Properties
	}
	request := s.send(ctx, event)
	result.PhysicalID = cmp.Or(request.Response.PhysicalResourceID, current.PhysicalID)
	if result.madeUpID = result.PhysicalID == ""; result.madeUpID {
		result.PhysicalID = fmt.Sprintf("%s-%s-%s", s.options.Name, want.LogicalID, strings.ToUpper(event.RequestID[len(event.RequestID)-12:]))
	}
	result.Attributes, result.failed = request.Response.Data, request.Failure() != ""
	return result, request.Failure()
}

// responseURL is never called. Like CloudFormation's, it says when it was signed.
func (s *Stack) responseURL() string {
	const address = "https://responses.invalid/"
	if s.options.UndatedURLs {
		return address
	}
	return address + "?X-Amz-Date=" + s.sim.Now().UTC().Format("20060102T150405Z")
}

func (s *Stack) event(requestType cfn.RequestType, resource Deployed) cfn.Event {
	return cfn.Event{
		RequestType:        requestType,
		RequestID:          s.sim.NewID(),
		StackID:            s.id,
		ResponseURL:        s.responseURL(),
		ResourceType:       resource.Type,
		LogicalResourceID:  resource.LogicalID,
		ResourceProperties: resource.Properties,
		Started:            cfn.Started{PhysicalResourceID: resource.PhysicalID},
	}
}
