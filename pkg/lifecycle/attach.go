package lifecycle

import (
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// attach makes the stack's resource stand for one that exists, and adopts that if the policies allow updates.
func (d *decision) attach(name string) *Action {
	if d.RequestType == cfn.Create { // Policies that attach never delete, so any name is safe as the physical ID.
		d.started.PhysicalResourceID, d.started.EksPending = name, cfn.Updating
	}
	if next := d.checkStackFirst(d.new.ref(name)); next != nil {
		return next
	}
	live, next := d.readResource(d.new.ref(name))
	d.report.Owner = live.record.Owner
	switch {
	case next != nil:
		return next
	case !live.exists():
		return refuse(refusal.New(refusal.NothingToAttachTo, live.ref.String()))
	case d.isSuperseded(live):
		return refuse(refusal.New(refusal.Superseded))
	}
	w, hasBegun := d.resume(live)
	if !hasBegun {
		w = d.newWork(live, state.Attach)
		_, next := d.planAndCheck(&w)
		if d.report.Plan.Attach = name; next != nil {
			return next
		}
	}
	d.started.PhysicalResourceID = name
	if !d.stage.isPoll() { // Were a step to fail in onEvent, no Delete would follow to give the resource back.
		return d.saveAndWait(w, "")
	}
	return d.carryOut(w)
}

// giveBackIfAttached undoes an adoption by a request that attached to the resource: its steps stop, and the earlier
// owner has the resource again. That owner's Delete then applies again too, so one that finished is undone only by its rollback.
func (d *decision) giveBackIfAttached(live resource) *Action {
	if !d.mayUndoAttachment(live) {
		return nil
	}
	if live.record.IsFinished() {
		if isRollingBack, next := d.isRollingBack(); !isRollingBack {
			return next
		}
	}
	w := d.newWork(live, state.Rollback)
	w.request.Adopted, w.request.PreviousOwner, w.step.Finished = true, live.record.Request.PreviousOwner, true
	return d.changeTagsIfAllowed(live.tagCall(d.recordFor(w, w.request.PreviousOwner)))
}
