package lifecycle

import (
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/refusal"
)

// unknownStatus is the status of a stack that may not be read, or cannot be reached.
const unknownStatus cfn.StackStatus = ""

var stackCall = Call{Operation: ReadStack}

// stack returns the latest reply about the stack, which is empty if there is none.
func (d *decision) stack() cfn.Stack { return d.observed.replyTo(stackCall).Stack }

func (d *decision) readStack() (cfn.StackStatus, *Action) {
	switch reply := d.observed.replyTo(stackCall); {
	case d.stage == previewed:
		return "UPDATE_IN_PROGRESS", nil
	case d.EksStackUnreadable:
	case !reply.wasReceived():
		return unknownStatus, d.observed.read(stackCall)
	case reply.Err == nil:
		return reply.Stack.Status, nil
	case eksclient.AsksToTryLater(reply.Err):
		return unknownStatus, d.failed("read the stack's status", reply.Err)
	}
	d.started.EksStackUnreadable = true
	return unknownStatus, nil
}

// refuseIfLate stops a request that CloudFormation has given up on, or is a duplicate
// of one that it has had an answer to. The status may lag, so it gets a second look.
func (d *decision) refuseIfLate() *Action {
	status, next := d.readStack()
	if d.stage == arrived && d.wasSentBefore(d.stack().LastUpdated) {
		return refuse(refusal.New(refusal.Superseded))
	}
	if status == unknownStatus || d.intent.isAwaitedIn(status, d.RequestType) {
		return next
	}
	if next := d.observed.lookAgain(stackCall, 2); next != nil {
		return next
	}
	return refuse(refusal.New(refusal.Late, string(status)))
}

// checkStackFirst is how onEvent begins: it reads the stack, and the resource at the
// same time. A poll reads the stack only before it changes something.
func (d *decision) checkStackFirst(ref Ref) *Action {
	if d.stage != arrived {
		return nil
	}
	if next := d.readStackAndResourceAfter(0, ref); next != nil {
		return next
	}
	return d.refuseIfLate()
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
