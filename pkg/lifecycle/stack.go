package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/refusal"
)

// unknownStatus is the status of a stack that may not be read, or cannot be reached.
const unknownStatus cfn.StackStatus = ""

// A stack's status can be stale, and can go backwards. One that surprises is believed after four looks in ten seconds.
const (
	looksAtStack      = 4
	pauseBetweenLooks = 10 * time.Second / (looksAtStack - 1)
)

var stackCall = Call{Operation: ReadStack}

// stack returns the latest reply about the stack, which is empty if there is none.
func (d *decision) stack() cfn.Stack { return d.observed.replyTo(stackCall).Stack }

func (d *decision) readStack() (cfn.StackStatus, *Action) {
	switch reply := d.observed.replyTo(stackCall); {
	case d.EksStackUnreadable:
	case !reply.wasReceived():
		return unknownStatus, d.observed.read(stackCall)
	case reply.Err == nil:
		return reply.Stack.Status, nil
	case eksclient.AsksToTryLater(reply.Err), len(d.stackStatuses()) > 0: // It could be read a moment ago.
		return unknownStatus, d.failed("read the stack's status", reply.Err)
	case meansNotYet(reply.Err) && d.RequestType != cfn.Update: // One slow reply must not turn off the checks on a new logical ID.
		if next := d.observed.lookAgain(stackCall, 2, 0); next != nil {
			return unknownStatus, next
		}
	}
	d.started.EksStackUnreadable = true
	return unknownStatus, nil
}

// stackStatuses returns the statuses that the stack has been seen in, in order.
func (d *decision) stackStatuses() (statuses []cfn.StackStatus) {
	for _, reply := range d.observed.repliesTo(stackCall) {
		if reply.Err == nil {
			statuses = append(statuses, reply.Stack.Status)
		}
	}
	return statuses
}

// lookAtStackAgain returns nil once the stack has had all its looks.
func (d *decision) lookAtStackAgain() *Action {
	return d.observed.lookAgain(stackCall, looksAtStack, pauseBetweenLooks)
}

// refuseIfLate stops a request that CloudFormation has given up on, or is a duplicate of one that it has had an answer to.
func (d *decision) refuseIfLate() *Action {
	if status, next := d.readStack(); status == unknownStatus {
		return next
	}
	seen := d.stackStatuses()
	isAwaited := func(status cfn.StackStatus) bool { return d.intent.isAwaitedIn(status, d.RequestType) }
	against := slices.DeleteFunc(slices.Clone(seen), isAwaited)
	switch last := len(seen) - 1; {
	case d.wasSentBefore(d.stack().LastUpdated):
		return refuse(refusal.New(refusal.Superseded))
	case len(against) == 0, isAwaited(seen[last]) && isAwaited(seen[last-1]):
		return nil
	case isAwaited(seen[last]) || len(against) < looksAtStack:
		return &Action{Verb: Read, Calls: []Call{stackCall}, Pause: pauseBetweenLooks}
	}
	return refuse(refusal.New(refusal.Late, string(d.stack().Status)))
}

// refuseIfLateTwice comes before a change that no later request puts right.
func (d *decision) refuseIfLateTwice() *Action {
	if d.stack().Status == unknownStatus {
		return d.refuseIfLate()
	}
	return cmp.Or(d.refuseIfLate(), d.observed.lookAgain(stackCall, 2, shortPause))
}

// lookAtRoot returns the root stack, once its status is as expected or has had all its looks.
// That is the request's own unless it is nested. It is empty if it cannot be read.
func (d *decision) lookAtRoot(isExpected func(cfn.StackStatus) bool) (cfn.Stack, *Action) {
	if status, next := d.readStack(); status == unknownStatus {
		return cfn.Stack{}, next
	}
	call := Call{Operation: ReadStack, StackID: d.stack().RootID}
	switch root := d.observed.replyTo(call); {
	case !root.wasReceived():
		return root.Stack, d.observed.read(call)
	case eksclient.AsksToTryLater(root.Err):
		return root.Stack, d.failed("read the root stack's status", root.Err)
	case root.Err != nil || isExpected(root.Stack.Status):
		return root.Stack, nil
	default:
		return root.Stack, d.observed.lookAgain(call, looksAtStack, pauseBetweenLooks)
	}
}

// isRollingBack tells the Delete of a rollback from any other. It is false if the stack cannot be read.
// A root stack rolls back a nested stack that it has created by deleting it, so the root's status counts too.
func (d *decision) isRollingBack() (bool, *Action) {
	if d.stack().Status.IsRollingBack() {
		return true, nil
	}
	root, next := d.lookAtRoot(cfn.StackStatus.IsRollingBack)
	return root.Status.IsRollingBack(), next
}

// checkStackFirst is how onEvent begins: it reads the stack, and the resource at the
// same time. A poll reads the stack only before it changes something.
func (d *decision) checkStackFirst(ref Ref) *Action {
	if d.stage.isPoll() {
		return nil
	}
	return cmp.Or(d.readStackAndResourceAfter(0, ref), d.refuseIfLate())
}

func (d *decision) readStackAndResourceAfter(position int, ref Ref) *Action {
	var calls []Call
	if ref.canExist() { // It comes first because it takes longer, with a role to assume.
		calls = append(calls, ref.readCall())
	}
	if !d.EksStackUnreadable && !d.started.EksStackUnreadable {
		calls = append(calls, stackCall)
	}
	return d.observed.readAfter(position, calls...)
}

// stackUnreadable explains a refusal that was made without the stack's status.
func (d *decision) stackUnreadable() *refusal.Refusal {
	cause := "the stack could not be read"
	if err := d.observed.replyTo(stackCall).Err; err != nil {
		cause = eksclient.Explain(err)
	}
	return refusal.New(refusal.StackUnreadable, cause)
}
