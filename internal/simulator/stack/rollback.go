package stack

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// RollbackStack takes a stack whose deploy failed without a rollback back to its
// last successful deploy, or deletes its resources if it has had none.
func (s *Stack) RollbackStack(ctx context.Context, trouble Trouble) *Operation {
	s.begin(trouble)
	if s.Unsettled() {
		s.operation.Reason = s.rollBack(ctx)
	} else {
		s.operation.Reason = fmt.Sprintf("the stack is in %s, so there is nothing to roll back", s.status)
	}
	return s.end()
}

// ContinueRollback tries again a rollback that ended in UPDATE_ROLLBACK_FAILED.
// The resources to skip get no request, and count as rolled back.
func (s *Stack) ContinueRollback(ctx context.Context, trouble Trouble, skip ...string) *Operation {
	s.begin(trouble)
	if s.status == types.StackStatusUpdateRollbackFailed {
		s.operation.Reason = s.rollBackUpdate(ctx, skip)
	} else {
		s.operation.Reason = fmt.Sprintf("the stack is in %s, so there is no rollback to continue", s.status)
	}
	return s.end()
}

func (s *Stack) rollBack(ctx context.Context) (failure string) {
	if s.created {
		return s.rollBackUpdate(ctx, nil)
	}
	s.enter(types.StackStatusRollbackInProgress)
	s.wait(ctx, s.trouble.RollbackDelay)
	if failure = s.deleteAll(ctx); failure != "" {
		s.enter(types.StackStatusRollbackFailed)
	} else {
		s.enter(types.StackStatusRollbackComplete)
	}
	return failure
}

// rollBackUpdate reverses the updates that kept their physical ID. What was
// created, replacements included, goes in the clean-up.
func (s *Stack) rollBackUpdate(ctx context.Context, skip []string) (failure string) {
	s.deploying = s.declared
	s.enter(types.StackStatusUpdateRollbackInProgress)
	s.wait(ctx, s.trouble.RollbackDelay)
	for i, earlier := range s.resources {
		latest, touched := findLast(s.unsettled, earlier.isSame)
		if !touched {
			continue
		}
		if slices.Contains(skip, earlier.LogicalID) {
			s.phase().Skipped = append(s.phase().Skipped, earlier)
		} else {
			restored, failure := s.put(ctx, latest, earlier.Resource)
			if failure != "" {
				s.enter(types.StackStatusUpdateRollbackFailed)
				return failure
			}
			s.resources[i] = restored
		}
		// A continued rollback leaves it alone, and the clean-up deletes it if this rollback replaced it.
		s.unsettled = append(s.unsettled, earlier)
	}
	s.enter(types.StackStatusUpdateRollbackCompleteCleanupInProgress)
	s.cleanUp(ctx, s.resources)
	s.unsettled = nil
	s.enter(types.StackStatusUpdateRollbackComplete)
	return ""
}
