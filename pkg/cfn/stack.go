package cfn

import (
	"strings"
	"time"
)

// Stack is as much of a stack as a request needs to know.
type Stack struct {
	Status StackStatus
	// LastUpdated is when its latest update began, and zero if it has had none.
	LastUpdated time.Time
	// RootID is empty unless it is a nested stack, and ChangeSetID unless its latest update came from a change set.
	RootID, ChangeSetID string
}

// StackStatus is what CloudFormation says of a stack, such as UPDATE_IN_PROGRESS.
type StackStatus string

func (s StackStatus) says(word string) bool { return strings.Contains(string(s), word) }

// IsRollback reports whether the stack is rolling back, or has.
func (s StackStatus) IsRollback() bool { return s.says("ROLLBACK") }

// InProgress reports whether an operation on the stack is running.
func (s StackStatus) InProgress() bool { return s.says("IN_PROGRESS") }

// HasFailed reports whether the stack's last operation, or its rollback, stopped in failure.
func (s StackStatus) HasFailed() bool { return s.says("_FAILED") }

// IsUpdating reports whether the stack is being updated, or is deleting what that has removed.
func (s StackStatus) IsUpdating() bool { return s.says("UPDATE") && s.InProgress() && !s.IsRollback() }

// IsRollingBack reports whether a rollback is running.
func (s StackStatus) IsRollingBack() bool { return s.IsRollback() && s.InProgress() }

// MayAwait reports whether CloudFormation can be waiting for the answer to such a request.
func (s StackStatus) MayAwait(requestType RequestType) bool {
	switch {
	case !s.InProgress():
		return false
	case requestType == Delete:
		return true
	case s.says("CLEANUP"), s.says("DELETE"):
		return false
	}
	return requestType == Update || !s.IsRollback()
}
