package lifecycle

import (
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// rollBack begins the way back from a deploy. Its old properties are that deploy's.
func (d *decision) rollBack(live resource) *Action {
	w, last := d.newWork(live, state.Rollback), d.lastRequestTo(live)
	if d.mayBeCancelledDeploy(last, d.stack()) {
		return d.doNothing(live)
	}
	relation := last.relationToRollback()
	hasRecord := relation == itsDeploy || relation == unsettled
	if hasRecord {
		w.takeUp(last.Record)
	}
	if !hasRecord || d.mayBeFromEarlierUpdate(last.Request.StartedAt, d.stack()) {
		if next := d.assumeDeploy(&w); next != nil {
			return next
		}
		w.request.ReadOnly = w.request.ReadOnly && !hasRecord
	}
	if !live.ownership.allowsChanges() || !d.new.Allows(policy.Update) && !w.request.Adopted {
		w.request.ReadOnly = true
	}
	if !w.request.ReadOnly {
		undo := d.new.planRollback(d.old, live, w.history())
		w.setPlan(undo)
		_ = d.fitRecord(&w, undo) // A rollback goes on without a record.
		d.note("the rollback's plan for %s: %s", live.ref, undo.Outline())
	}
	return d.carryOut(w)
}

// assumeDeploy stands in for a record that was removed, does not show yet, or was
// never written. It works out what the deploy would have set out to do.
func (d *decision) assumeDeploy(w *work) *Action {
	deploy := d.old.planDeploy(d.new, w.live, plan.History{}, inventory.Inventory{})
	switch {
	case d.old.invalid() != nil, deploy.Action == plan.Refuse:
		w.request.ReadOnly = true
	case deploy.SwitchesResource():
		w.request.ReadOnly = true
		candidates, next := d.findCandidates(d.old)
		for _, candidate := range candidates {
			// An older one may be the stack's own, under a role that could not mark it as reported.
			isFromThisUpdate := candidate.ownership == unreported && !d.mayBeFromEarlierUpdate(candidate.createdAt, d.stack())
			if candidate.ref != w.live.ref && (isFromThisUpdate || deploy.Attach != "") {
				w.request.Successor = candidate.ref.path()
			}
		}
		return next
	default:
		w.step.Tried = sortedUnion(w.step.Tried, deploy.UpdateKinds())
		w.step.Unverified = w.step.Unverified || len(deploy.Steps) > 0
	}
	return nil
}
