package lifecycle

import (
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// rollBack begins the way back from a deploy. Its old properties are that deploy's.
func (d *decision) rollBack(live resource) *Action {
	if _, next := d.readStack(); next != nil {
		return next
	}
	last := d.lastRequestTo(live)
	if d.mayBeCancelledDeploy(last, d.stack()) {
		return d.doNothing(live, state.Rollback)
	}
	w, deploy := d.newRollback(live, last.trustedByRollback(d.stack()))
	if !d.isRecordOfThisDeploy(last, d.stack()) {
		next := d.awaitLateRecord(w)
		if next == nil && deploy.SwitchesResource() {
			next = d.findSuccessor(&w)
		}
		if next != nil {
			return next
		}
	}
	if !w.request.ReadOnly {
		undo := d.new.planRollback(d.old, live, w.history())
		w.setPlan(undo)
		_ = d.fitRecord(&w, undo) // A rollback goes on without a record.
		d.note("the rollback's plan for %s: %s", live.ref, undo.Outline())
	}
	return d.carryOut(w)
}

// newRollback returns the work of a rollback, and what its deploy would still do to the resource as it is.
func (r Request) newRollback(live resource, last lastRequest) (work, plan.Plan) {
	w := r.newWork(live, state.Rollback)
	deploy := plan.Plan{Action: plan.Refuse}
	if r.old.invalid() == nil {
		deploy = r.old.planDeploy(r.new, live, plan.History{}, inventory.Inventory{})
	}
	mayHaveRun := deploy.Action != plan.Refuse && !deploy.SwitchesResource()

	relation := last.relationToRollback()
	switch relation {
	case itsDeploy, unsettled:
		w.takeUp(last.Record)
		mayHaveRun = true
		if last.changedNothing() {
			w.request.Found = plan.Found{}
		}
	case settled:
		mayHaveRun = mayHaveRun && last.old != last.new
	default: // The record was removed, so any step may have been sent.
		w.step.Tried, w.step.Unverified = deploy.UpdateKinds(), len(deploy.Steps) > 0
	}
	w.request.OnlyRecorded, w.request.Adopted = last.coversRollback(), r.givesBack(w)
	if w.request.Adopted { // Its settings are the earlier owner's concern again.
		w.request.Found, w.request.OnlyRecorded = plan.Found{}, true
	}
	w.request.ReadOnly = !mayHaveRun || !live.ownership.allowsChanges() || !r.new.Allows(policy.Update) && !r.givesBack(w)
	return w, deploy
}

// awaitLateRecord makes sure that no later record is still to show. EKS gives no bound for
// that, so the rollback writes a tag of its own: once that shows, so does all that came before.
func (d *decision) awaitLateRecord(w work) *Action {
	if w.request.ReadOnly || w.live.record.Request.ID == "" || w.live.shownMarker == d.id {
		return nil
	}
	call := w.live.tagCall(plan.Retag{Set: map[string]string{state.MarkerTag: d.id}})
	written := d.observed.replyTo(call)
	if !written.wasReceived() || written.Err != nil {
		return d.changeTagsIfAllowed(call)
	}
	return d.awaitTags(w.live, written)
}
