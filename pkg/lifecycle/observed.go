package lifecycle

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/stacktree"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// Operation is something that AWS can be asked.
type Operation string

// The operations that change nothing, and then those that do.
const (
	ReadStack     Operation = "read the stack"
	ReadStackTree Operation = "read the stacks' resources and templates"
	ReadResource  Operation = "read"
	ReadUpdate    Operation = "read an update"
	ReadInventory Operation = "read the inventory"
	// ListResources lists all clusters or, if the Ref names one, its profiles.
	ListResources Operation = "list"

	CreateResource Operation = "create"
	DeleteResource Operation = "delete"
	ChangeTags     Operation = "tag"
	StartUpdate    Operation = "update"
)

// Call is an operation and what it needs.
type Call struct {
	Operation Operation
	Ref       Ref
	// StackID is for ReadStackTree, with the ChangeSetID of its update, and for ReadStack unless that means the request's own.
	StackID, ChangeSetID string
	// UpdateID is for ReadUpdate, with Addon if it is an add-on's update.
	UpdateID, Addon string
	// Parts are for ReadInventory, which leaves out all but the Addons if any are named.
	Parts  inventory.Part
	Addons []string
	// Input is the SDK's, for CreateResource and StartUpdate. An update's lacks the cluster's name.
	Input any
	// ARN and Tags are for ChangeTags.
	ARN  string
	Tags plan.Retag

	// key tells apart calls that differ only in Input or Tags.
	key string
	// recordsRefusal keeps ChangeTags out of the next decision, which has to reach the same refusal.
	recordsRefusal bool
	// progress is where the request stood when it asked for StartUpdate.
	progress state.Step
}

// Result is a call's error, or the part of the reply that its operation has.
type Result struct {
	Call Call
	Err  error

	Stack     cfn.Stack
	Tree      stacktree.Tree
	Cluster   *types.Cluster
	Profile   *types.FargateProfile
	Update    *types.Update
	Inventory inventory.Inventory
	Names     []string
}

// Observed holds the results of the calls so far, in order.
type Observed []Result

// reply is a result and its position in Observed, from 1. It is zero for a call that has not been made.
type reply struct {
	Result
	position int
}

func (r reply) wasReceived() bool { return r.position > 0 }

// wasDenied includes an old role that cannot be assumed, which may be the very mistake that is being rolled back.
func (r Result) wasDenied() bool {
	class := eksclient.Classify(r.Err)
	return class == eksclient.Denied || class == eksclient.Propagating && r.Call.Ref.inOldAccount
}

func (c Call) isSameAs(other Call) bool {
	return c.Operation == other.Operation && c.Ref == other.Ref && c.StackID == other.StackID && c.UpdateID == other.UpdateID && c.Parts == other.Parts && c.key == other.key
}

// latest returns the last reply to a call that matches.
func (o Observed) latest(matches func(Call) bool) reply {
	for i := range slices.Backward(o) {
		if matches(o[i].Call) {
			return reply{o[i], i + 1}
		}
	}
	return reply{}
}

func (o Observed) replyTo(call Call) reply { return o.latest(call.isSameAs) }

// read asks for those of the calls that have not been made.
func (o Observed) read(calls ...Call) *Action { return o.readAfter(0, calls...) }

// readAfter asks for those of the calls that have not been made since a position.
func (o Observed) readAfter(position int, calls ...Call) *Action {
	calls = slices.DeleteFunc(calls, func(call Call) bool { return o.replyTo(call).position > position })
	if len(calls) == 0 {
		return nil
	}
	return &Action{Verb: Read, Calls: calls}
}

func (o Observed) repliesTo(call Call) (replies []Result) {
	for i := range o {
		if call.isSameAs(o[i].Call) {
			replies = append(replies, o[i])
		}
	}
	return replies
}

// shortPause gives AWS a moment to catch up.
const shortPause = 500 * time.Millisecond

// lookAgain repeats a read after a pause, until it has been made that often.
func (o Observed) lookAgain(call Call, looks int, pause time.Duration) *Action {
	if len(o.repliesTo(call)) >= looks {
		return nil
	}
	return &Action{Verb: Read, Calls: []Call{call}, Pause: pause}
}
