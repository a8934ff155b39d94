package lifecycle

import (
	"cmp"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// startStep starts an EKS update. It returns nil if the step turns out to be needless, or has to come later.
func (d *decision) startStep(w work, step plan.Step, number int) *Action {
	call := Call{Operation: StartUpdate, Ref: w.live.ref, Input: step.Request, key: state.KeyOf(step.String())}
	sent := d.observed.replyTo(call)
	if !sent.wasReceived() {
		if w.step.Key == call.key && w.step.UpdateID != "" && w.live.status != active {
			return d.requireActive(w.live) // The update has ended, but the cluster does not show it yet.
		}
		w.step = announce(w.step, step, number)
		call.progress = w.step
		call.progress.MayBeSent = d.wasAnnouncedEarlier(w)
		d.handOver(w)
		saving := d.save(w)
		if saving != nil && saving.Verb == Do && d.isFirstWrite(saving.Calls[0]) {
			saving.Calls = append(saving.Calls, call) // Nothing has to be decided in between.
		}
		return cmp.Or(saving, d.confirmAnnouncement(w), d.do(call))
	}

	switch eksclient.Classify(sent.Err) {
	case eksclient.NoOp:
		return nil
	case eksclient.NotFound:
		return wait(vanished(w.live))
	case eksclient.Rejected:
		// An update that has just ended may have made the step needless, and then it is not planned again.
		if next := d.observed.readAfter(sent.position, w.live.ref.readCall()); next != nil || step.MayWaitForUpgrade {
			return next
		}
	default:
	}
	return cmp.Or(d.saveIfPossible(w), d.failed(fmt.Sprintf("update %s at step %s", w.live.ref, step), sent.Err))
}

// announce returns the progress that is recorded before a step is sent, so that a
// rollback knows what may be running even if this invocation dies without the update's ID.
func announce(progress state.Step, step plan.Step, number int) state.Step {
	announced := state.Step{
		Request: progress.Request, Kind: step.Name, Number: number, Key: state.KeyOf(step.String()),
		MayBeSent: true, Tried: progress.AllTried(), Unverified: progress.Unverified,
	}
	if progress.Key == announced.Key {
		announced.Tried = progress.Tried
	}
	if input, isAddon := step.Request.(*eks.UpdateAddonInput); isAddon {
		announced.Addon = aws.ToString(input.AddonName)
	}
	return announced
}

// wasAnnouncedEarlier reports whether another invocation, or another try of this one, may have sent the step.
func (d *decision) wasAnnouncedEarlier(w work) bool {
	firstRead := d.observed.repliesTo(w.live.ref.readCall())[0]
	isThisStep := func(step state.Step) bool { return step.Request == d.id && step.Key == w.step.Key && step.MayBeSent }
	return isThisStep(resourceIn(firstRead).shownRecord.Step) || isThisStep(d.handed.Step)
}

// isFirstWrite reports whether onEvent announces a step along with the request's record.
// That needs no confirmation, since a rollback that sees neither assumes every step.
func (d *decision) isFirstWrite(call Call) bool {
	return !d.stage.isPoll() && call.Tags.Set[state.OwnerTag] != ""
}

// confirmAnnouncement holds a step back until EKS shows the announcement, and
// reads the stack once more. A rollback then either sees the step, or is seen here.
func (d *decision) confirmAnnouncement(w work) *Action {
	written := d.observed.latest(func(call Call) bool { return call.Tags.Set[state.StepTag] != "" })
	if d.isFirstWrite(written.Call) || !written.wasReceived() || written.Err != nil {
		return nil
	}
	if next := d.readStackAndResourceAfter(written.position, w.live.ref); next != nil {
		return next
	}
	// Without any record, another tool removes the tags, and waiting for them would never end.
	if shown := w.live.shownRecord; shown.Request.ID != "" && (shown.Step.Request != d.id || shown.Step.Key != w.step.Key || !shown.Step.MayBeSent) {
		return wait(tagsToShow(w.live))
	}
	return nil
}

// verifyNothingRuns finds an update that an earlier request may have started without
// recording it. The cluster shows neither the update nor its effect at first, so a plan can look empty too early.
func (d *decision) verifyNothingRuns(w work) *Action {
	if !w.step.Unverified || w.live.cluster == nil || !d.stage.isPoll() || w.isRollback() && !w.mayHaveToUndo("") {
		return nil
	}
	progress := state.Step{Request: d.id, Tried: w.step.AllTried(), Unverified: true}
	call := Call{Operation: StartUpdate, Ref: w.live.ref, Input: plan.NoChangeRequest(w.live.cluster), key: "no change", progress: progress}
	sent := d.observed.replyTo(call)
	switch {
	case !sent.wasReceived():
		return d.do(call)
	case meansNotYet(sent.Err):
		return cmp.Or(d.save(w), d.failed("make sure that no earlier update of "+w.live.ref.String()+" is running", sent.Err))
	}
	return d.observed.readAfter(sent.position, w.live.ref.readCall())
}
