package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ekscfn/ekscfn/internal/simulator/stack"
)

// Moment is a point in a step: its nth call of an AWS operation, or its nth invocation of a function.
type Moment struct {
	Operation string
	Nth       int
}

// The moments that are no AWS call.
const (
	// Invocation is the start of an invocation of either function.
	Invocation = "invocation"
	// Request is just before CloudFormation sends one.
	Request = "request"
	// Throughout is the whole step.
	Throughout = "throughout"
	// AtRest is after the step, when every waiter has answered.
	AtRest = "rest"
)

// Situation is how far a history has got by some moment.
type Situation struct {
	Requests, Invocations int
	// Latest is the latest request, and Age the time since it was sent.
	Latest *stack.Request
	Age    time.Duration
}

func compareMoments(a, b Moment) int {
	return cmp.Or(cmp.Compare(a.Operation, b.Operation), cmp.Compare(a.Nth, b.Nth))
}

// FaultKind is one way for things to go wrong.
type FaultKind string

// The kinds of fault.
const (
	// Throttled fails the operation from that call until the invocation ends.
	Throttled FaultKind = "throttled"
	// ServerError fails the call after the SDK's own retries.
	ServerError FaultKind = "server-error"
	// LostReply carries the call out and drops the connection.
	LostReply FaultKind = "lost-reply"
	// LostReplyReplayed is LostReply in an account whose EKS replays request tokens.
	LostReplyReplayed FaultKind = "lost-reply-replayed"
	// Crash kills the function after the call, and the waiter invokes it again.
	Crash FaultKind = "crash"
	// FatalCrash kills the function, and the waiter fails the request, as the CDK's does.
	FatalCrash FaultKind = "fatal-crash"
	// TagsRemoved removes the provider's tags from every cluster and profile just before the call.
	TagsRemoved FaultKind = "tags-removed"
	// TagsLate makes the tags that this call and later ones write show late.
	TagsLate FaultKind = "tags-late"
	// ConcurrentDuplicate runs a duplicate of the request just before the call.
	ConcurrentDuplicate FaultKind = "concurrent-duplicate"
	// Duplicate delivers a request again.
	Duplicate FaultKind = "duplicate"
	// ConsoleChange has someone change the clusters in the console.
	ConsoleChange FaultKind = "console-change"
	// StaleStatus answers the call with the stack's previous status, and StaleStatuses the invocation's next two as well.
	StaleStatus   FaultKind = "stale-status"
	StaleStatuses FaultKind = "stale-statuses"
	// Denied denies the operation for the rest of the request, and DeniedOnce only that call, as while a policy propagates.
	Denied     FaultKind = "denied"
	DeniedOnce FaultKind = "denied-once"
	// StackDenied and StackUnreachable keep the provider from reading the stack's status.
	StackDenied      FaultKind = "stack-denied"
	StackUnreachable FaultKind = "stack-unreachable"
)

// isTransient reports whether the fault may delay a step but not change how it ends.
func (k FaultKind) isTransient() bool {
	return !slices.Contains([]FaultKind{FatalCrash, TagsRemoved, ConsoleChange, Denied, StackDenied, StackUnreachable}, k)
}

// Fault is something that goes wrong once in a step.
type Fault struct {
	Kind FaultKind
	At   Moment
	// Request is the one that a Duplicate repeats, counting all of the stack's from 1.
	Request int
}

func (f Fault) String() string {
	text := string(f.Kind)
	if f.Kind == Duplicate {
		text += fmt.Sprint("-of-", f.Request)
	}
	if f.At.Nth == 0 {
		return text + "@" + f.At.Operation
	}
	return fmt.Sprintf("%s@%s.%d", text, f.At.Operation, f.At.Nth)
}

// Faults returns every single fault that could have happened in the step. It leaves
// out those with the same effect as another: a crash or a lost reply at a call that
// changes nothing, and the removal of tags before a call that does not read them.
func (o Outcome) Faults() []Fault {
	var faults []Fault
	// Concurrent calls come in any order, so the moments are sorted by name.
	for _, moment := range slices.SortedFunc(maps.Keys(o.Moments), compareMoments) {
		for _, kind := range kindsAt(moment.Operation, o.Moments[moment]) {
			faults = append(faults, Fault{Kind: kind, At: moment})
		}
		if moment.Operation == Invocation || moment.Operation == AtRest {
			for request := range o.Moments[moment].Requests {
				faults = append(faults, Fault{Kind: Duplicate, At: moment, Request: request + 1})
			}
		}
	}
	return faults
}

func kindsAt(operation string, situation Situation) []FaultKind {
	switch operation {
	case Throughout:
		return []FaultKind{StackDenied, StackUnreachable}
	case AtRest:
		return nil
	case Request:
		return []FaultKind{ConsoleChange}
	case Invocation:
		return []FaultKind{FatalCrash}
	case "DescribeStacks":
		return append(situation.staleness(), Throttled, ServerError)
	}
	kinds := append(kindsAtCall(operation), Throttled, ServerError)
	if situation.Latest.During == "UPDATE_ROLLBACK_IN_PROGRESS" {
		kinds = append(kinds, DeniedOnce)
	}
	return kinds
}

// staleness allows stale statuses for a minute after a request, and several only where a deploy begins.
func (s Situation) staleness() []FaultKind {
	switch {
	case s.Age > time.Minute:
		return nil
	case s.Latest.Deploys() && s.Age == 0:
		return []FaultKind{StaleStatus, StaleStatuses}
	}
	return []FaultKind{StaleStatus}
}

func kindsAtCall(operation string) []FaultKind {
	atWrite := []FaultKind{LostReply, Crash, FatalCrash, ConcurrentDuplicate}
	switch {
	case operation == "DescribeCluster", operation == "DescribeFargateProfile":
		return []FaultKind{TagsRemoved}
	case operation == "GetTemplate", strings.HasPrefix(operation, "List"):
		return []FaultKind{Denied}
	case operation == "AssumeRole", strings.HasPrefix(operation, "Describe"):
		return nil
	case operation == "TagResource", operation == "UntagResource":
		return append(atWrite, TagsLate)
	case strings.HasPrefix(operation, "Create"):
		return append(atWrite, TagsLate, LostReplyReplayed)
	case strings.HasPrefix(operation, "Delete"):
		return atWrite
	}
	return append(atWrite, LostReplyReplayed)
}
