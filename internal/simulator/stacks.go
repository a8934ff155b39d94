package simulator

import (
	"slices"
	"strings"
	"time"
)

// Stack is a stack as CloudFormation describes it.
type Stack struct {
	// ID is the stack's ARN, from which its name is read.
	ID     string
	Status string
	// Template is that of the latest deploy, and OldTemplate the one that an update began with.
	Template, OldTemplate string
	// ChangeSetID is set if a change set made the latest deploy.
	ChangeSetID string
	// Mode is the deployment mode, such as EXPRESS.
	Mode       string
	Parameters map[string]string
	Outputs    map[string]string
	Resources  []StackResource
	// Events are listed oldest first.
	Events []StackEvent
	// ParentID and RootID are set for a nested stack. Its parent has a resource
	// whose physical ID is this stack's ID.
	ParentID, RootID string
	// LastUpdated is when its latest update began, and zero if it has had none.
	LastUpdated time.Time

	// stale is the stack as it was before its latest change of status.
	stale *Stack
}

// StackEvent is a change of status of a resource, or of the stack itself.
type StackEvent struct {
	StackResource
	At     time.Time `xml:"Timestamp"`
	Reason string    `xml:"ResourceStatusReason,omitempty"`
}

// StackResource is one deployed resource of a stack.
type StackResource struct {
	LogicalID  string `xml:"LogicalResourceId"`
	PhysicalID string `xml:"PhysicalResourceId"`
	Type       string `xml:"ResourceType"`
	Status     string `xml:"ResourceStatus,omitempty"`
}

// Name returns the name inside the stack's ARN, or all of an ID that is not an ARN.
func (s Stack) Name() string {
	if parts := strings.Split(s.ID, "/"); len(parts) == 3 {
		return parts[1]
	}
	return s.ID
}

// NewStackID returns the ARN for a new stack of this name.
func (s *Simulator) NewStackID(name string) string {
	return s.ARN(CloudFormation, "stack/"+name+"/"+s.NewID())
}

// PutStack adds a stack, or replaces the one with its ID.
func (s *Simulator) PutStack(stack Stack) {
	defer s.lock()()
	*s.stackWithID(stack.ID) = stack
}

// SetStackStatus sets the status of a stack, which it adds if need be.
func (s *Simulator) SetStackStatus(id, status string) {
	s.ChangeStack(id, func(stack *Stack) {
		if stack.Status != status && stack.Status != "" {
			stack.stale = nil // Only one earlier state is kept.
			stack.stale = new(*stack)
		}
		stack.Status = status
		if status == "UPDATE_IN_PROGRESS" || status == "UPDATE_ROLLBACK_IN_PROGRESS" && s.options.RollbackMovesLastUpdated {
			stack.LastUpdated = s.clock.now()
		}
	})
}

// ChangeStack edits a stack, which it adds if need be. The change must not use the simulator.
func (s *Simulator) ChangeStack(id string, change func(*Stack)) {
	defer s.lock()()
	change(s.stackWithID(id))
}

func (s *Simulator) stackWithID(id string) *Stack {
	if i := slices.IndexFunc(s.stacks, func(stack *Stack) bool { return stack.ID == id }); i >= 0 {
		return s.stacks[i]
	}
	s.stacks = append(s.stacks, &Stack{ID: id})
	return s.stacks[len(s.stacks)-1]
}

// findStack finds a deleted stack only by its ID.
func (s *Simulator) findStack(nameOrID string) *Stack {
	for _, stack := range slices.Backward(s.stacks) {
		if stack.ID == nameOrID || stack.Name() == nameOrID && stack.Status != "DELETE_COMPLETE" {
			return stack
		}
	}
	return nil
}
