// Package lifecycle decides what a request does next. It is pure: the request and
// the replies from AWS so far go in, and one action comes out.
//
// The caller performs the action, adds the reply to what was observed, and asks
// again, until the answer is to wait, to finish or to refuse. Every decision starts
// from the top and remembers nothing, so an invocation may die between any two calls.
//
// Four judgements can lose a cluster, so each has a type and a file of its own: what
// the request is (intent.go), whose the resource is (ownership.go), what the stored
// record is to the request (relation.go), and why something may be deleted
// (reasons.go). They are functions of a Request and of values that have been read.
// The methods of decision ask for those values, and act on the answers.
//
// Within the package, a function that returns a nil *Action has nothing to ask
// for, and its caller carries on.
package lifecycle

import (
	"fmt"
	"time"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// Decide returns the next action for a request.
func Decide(request Request, observed Observed) Action {
	d := &decision{Request: request, observed: observed, intent: request.intentOfEvent()}
	action := *d.next()
	if again := d.repeatDeniedCall(); again != nil {
		return *again
	}
	action.Started, action.Report = d.started, d.report
	return action
}

// Verb says what kind of action it is.
type Verb string

// The verbs. The last three end an invocation.
const (
	// Read asks for calls that change nothing. They may be made at the same time.
	Read Verb = "read"
	// Do asks for changes, in order. None is made once one has failed.
	Do Verb = "do"
	// Wait leaves the rest to the next poll.
	Wait   Verb = "wait"
	Done   Verb = "done"
	Refuse Verb = "refuse"
)

// Action is what to do next.
type Action struct {
	Verb  Verb
	Calls []Call
	// Pause comes before the calls.
	Pause time.Duration
	// Retry says that a Wait or a Refuse only stands once there is no time left to start over.
	Retry bool

	// WaitingFor is empty for a plain create or delete.
	WaitingFor string
	// Data holds the attributes of a Create or an Update that is done.
	Data map[string]string
	// Refusals are those of a Refuse, or of a Do that records them first.
	Refusals []*refusal.Refusal
	// Cause is the error from AWS behind a Wait or a Refuse, if there is one.
	Cause error

	// Started is what onEvent hands to the polls.
	Started cfn.Started
	Report
}

// Report is what was found out on the way to an action, for the log and for ekscfn plan.
type Report struct {
	Plan plan.Plan
	// Owner is the one that the resource is tagged with.
	Owner state.Owner
	// Findings are those of the checks, and Inventory is what the checks read.
	Findings        preflight.Findings
	Inventory       inventory.Inventory
	Notes, Warnings []string
}

// decision holds what one call of Decide has worked out so far.
type decision struct {
	Request
	observed Observed
	intent   intent
	started  cfn.Started
	report   Report
}

func (d *decision) next() *Action {
	switch {
	case d.intent == toDoNothing:
		return &Action{Verb: Done}
	case d.intent == toDelete:
		return d.delete()
	case d.RequestType == cfn.Update:
		return d.update()
	case d.stage.isPoll():
		return d.pollCreate()
	}
	return d.createOrAttach()
}

// do asks for a change, provided that CloudFormation still waits for the request.
// Every change goes through here.
func (d *decision) do(call Call) *Action {
	if next := d.refuseIfLate(); next != nil {
		return next
	}
	return &Action{Verb: Do, Calls: []Call{call}}
}

func wait(reason string) *Action {
	return &Action{Verb: Wait, WaitingFor: reason}
}

func refuse(refusals ...*refusal.Refusal) *Action {
	return &Action{Verb: Refuse, Refusals: refusals}
}

func (d *decision) note(format string, args ...any) {
	d.report.Notes = append(d.report.Notes, fmt.Sprintf(format, args...))
}

func (d *decision) warn(format string, args ...any) {
	d.report.Warnings = append(d.report.Warnings, fmt.Sprintf(format, args...))
}
