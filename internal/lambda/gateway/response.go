package gateway

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// NothingCreated is the physical ID of a Create that failed before it created
// anything. No cluster can have this name. Its Delete still goes to the handlers, since a
// retry can come as an Update of this ID, create a cluster and then be cancelled.
const NothingCreated = "ekscfn:nothing-created"

// maxDetailBytes limits a quoted error, so that the rest of the reason still fits in the response.
const maxDetailBytes = 1000

// Failure is an error that the waiter caught.
type Failure struct {
	Error string
	Cause string
}

// message unpacks Cause, which is JSON where a function ran and plain text otherwise.
func (f Failure) message() string {
	var function struct{ ErrorMessage string }
	_ = json.Unmarshal([]byte(f.Cause), &function)
	return cmp.Or(function.ErrorMessage, f.Cause, "no message")
}

// response reports how the execution ended. interruption is empty unless it was cut short.
func (d ExecutionData) response(interruption string) cfn.Response {
	event := d.Event
	// The ID that onEvent returned goes with a failure too: CloudFormation then
	// sends the Delete that cleans up a partly created cluster or replacement.
	if d.OnEvent != nil && event.RequestType != cfn.Delete {
		event = event.With(d.OnEvent.Started)
	}
	if d.OnEvent == nil && (d.Last.Crashes > 0 || interruption != "") {
		event = withUnconfirmedID(event) // A call of onEvent may have run without returning.
	}
	if !d.Last.Progress.IsComplete {
		return failed(event, d.reason(interruption))
	}
	response := event.Succeeded(d.Last.Progress.Data)
	if !response.Fits() {
		return failed(event, fmt.Sprintf("The attributes make a response of %d bytes, and CloudFormation reads only %d",
			len(response.Body()), cfn.MaxResponseBytes))
	}
	return response
}

func failed(event cfn.Event, reason string) cfn.Response {
	event.PhysicalResourceID = cmp.Or(event.PhysicalResourceID, NothingCreated)
	response := event.Failed(reason)
	// Whatever failed the Create may fail its Delete too, which would leave the stack stuck over nothing.
	if event.RequestType == cfn.Delete && event.PhysicalResourceID == NothingCreated {
		response.Status = cfn.Success
	}
	return response
}

// withUnconfirmedID is for a Create that may have made a cluster whose name is unknown.
// It sets an ID of the form that CloudFormation makes up for a cancelled Create. On the
// Delete of such an ID, the handlers look for a cluster that CloudFormation never heard of.
func withUnconfirmedID(event cfn.Event) cfn.Event {
	digest := requestDigest(event)
	madeUp := event.MadeUpID(fmt.Sprintf("%X", digest[:6]))
	event.PhysicalResourceID = cmp.Or(event.PhysicalResourceID, madeUp)
	return event
}

func (d ExecutionData) reason(interruption string) string {
	failure := d.Last.Failure
	if failure != nil && failure.Error == cfn.VerdictErrorType {
		return failure.message()
	}

	var ending string
	switch {
	case interruption != "":
		ending = interruption
	case d.Last.Crashes >= d.Limits.Crashes:
		ending = fmt.Sprintf("Gave up after %d failed calls to the provider's functions", d.Last.Crashes)
	case d.OnEvent == nil && failure == nil:
		return fmt.Sprintf("The request reached the provider too late for the %d seconds allowed, so nothing was changed. "+
			"Check whether Lambda is throttling the account, and deploy again.", d.Limits.TimeoutSeconds)
	default:
		ending = fmt.Sprintf("Ran out of the %d seconds allowed", d.Limits.TimeoutSeconds)
	}
	reason := ending + " " + d.progressClause()
	if failure != nil {
		reason += fmt.Sprintf(" The last call failed with %s: %s", failure.Error, cfn.Shorten(failure.message(), maxDetailBytes))
	}
	return reason
}

// progressClause ends a sentence by saying how far the request got.
func (d ExecutionData) progressClause() string {
	if d.OnEvent == nil {
		return "before onEvent had succeeded."
	}
	step := cmp.Or(d.Last.Progress.WaitingFor, "EKS to finish the "+string(d.Event.RequestType))
	return "while waiting for " + step + ". EKS carries on with what it has started."
}
