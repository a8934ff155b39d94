package lifecycle

import (
	"cmp"
	"slices"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// work is a request that changes a resource in place: what it concluded, and how far it has got.
type work struct {
	live    resource
	request state.Request
	step    state.Step
	// oldMayNotBeApplied matters to the first plan only, whose settings the record then lists.
	oldMayNotBeApplied bool
	// firstPlan is set while the request begins, and saves planning twice.
	firstPlan *plan.Plan
}

func (w work) isRollback() bool { return w.request.Kind == state.Rollback }

func (w work) history() plan.History {
	return plan.History{
		Found: w.request.Found, Tried: w.step.AllTried(), OnlyRecorded: w.request.OnlyRecorded,
		OldMayNotBeApplied: w.oldMayNotBeApplied, TagsMayBeStale: w.step.Unverified,
	}
}

func (r Request) newRecord(kind state.Kind) state.Request {
	request := state.Request{ID: r.id, Writer: r.owner.AsWriter(), Kind: kind, StartedAt: r.sentAt(), To: r.new.fingerprint(), ToAsSent: r.new.asSent()}
	if r.RequestType == cfn.Update {
		request.From, request.FromAsSent = r.old.fingerprint(), r.old.asSent()
	}
	return request
}

func (r Request) newWork(live resource, kind state.Kind) work {
	return work{live: live, request: r.newRecord(kind).After(live.record.Request), step: state.Step{Request: r.id}}
}

// takeUp carries over what an earlier request found, did, and may still be doing.
func (w *work) takeUp(last state.Record) {
	earlier := last.Request
	w.request.Found, w.request.Adopted, w.request.PreviousOwner = earlier.Found, earlier.Adopted, earlier.PreviousOwner
	w.request.Successor, w.request.SuccessorBy = earlier.Successor, earlier.SuccessorBy
	if last.Step.Request != earlier.ID { // Its progress has been lost, so it may have got anywhere.
		last.Step = state.Step{Tried: earlier.Steps}
	}
	w.step.Tried, w.step.Unverified = last.Step.AllTried(), last.Step.Unverified
	if earlier.Kind != state.Refused && earlier.Kind != state.Replace {
		w.step.Unverified = !w.isRollback() || !last.IsFinished()
	}
	if !last.IsFinished() && last.Step.Addon == "" {
		w.step.Blocker = cmp.Or(last.Step.Blocker, last.Step.UpdateID)
	}
}

// setPlan records what the first plan found and sets out to do.
func (w *work) setPlan(p plan.Plan) {
	w.firstPlan, w.request.Steps = &p, p.UpdateKinds()
	if len(p.Found.Checksums) > 0 {
		w.request.Found = p.Found
	}
	if p.Adopts && !w.request.Adopted && !w.isRollback() {
		w.request.Adopted, w.request.PreviousOwner = true, w.live.record.Owner
	}
}

// resume returns the work that this request has begun, if it has. The tags say most,
// but they can be removed or show late, and then onEvent's fields say enough to carry on.
func (d *decision) resume(live resource) (w work, hasBegun bool) {
	w = work{live: live, request: live.record.Request, step: live.record.Step}
	if w.request.ID != d.id {
		w.request = d.handed.Request
	}
	switch {
	case w.step.Request == d.id:
	case d.handed.Step.Request != "":
		w.step = d.handed.Step
		if d.stage.isPoll() && live.record.Request.ID == "" { // Any of its steps may have run since.
			w.step.Tried = sortedUnion(w.step.Tried, w.request.Steps)
		}
	case w.request.ID == d.id && w.isRollback(): // Format version 1 kept the deploy's step until the rollback had one.
		w.step = state.Step{Request: d.id, Tried: w.step.AllTried(), Blocker: cmp.Or(w.step.Blocker, w.step.UpdateID), Unverified: true}
	default:
		w.step = state.Step{Request: d.id}
	}
	return w, w.request.ID == d.id
}

func sortedUnion(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// handOver gives the polls what they need if the tags fail them.
func (d *decision) handOver(w work) {
	d.started.EksPending, d.started.EksUpdateID = "", w.step.UpdateID
	d.started.EksRequest, d.started.EksStep = w.request.String(), w.step.String()
}
