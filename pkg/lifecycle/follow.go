package lifecycle

import (
	"cmp"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/state"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// latestProgress adds to the recorded step what EKS has answered since.
func (d *decision) latestProgress(w work) state.Step {
	sent := d.lastStepSent()
	if !sent.wasReceived() {
		// onEvent saves a call by leaving it to the first poll to record the update's ID.
		isFirstStep := d.stage == startedByOlderHandler || d.handed.Step.Key == w.step.Key
		if isFirstStep && d.EksUpdateID != "" && w.step.UpdateID == "" && w.step.Blocker == "" {
			w.step.UpdateID, w.step.Unverified = d.EksUpdateID, false
		}
		return w.step
	}
	step := sent.Call.progress
	switch {
	case sent.Err == nil:
		step.UpdateID, step.MayBeSent, step.Unverified = aws.ToString(spec.OrZero(sent.Update).Id), step.Kind != "", false
	case eksclient.HadNoEffect(sent.Err):
		step.Blocker = eksclient.RunningUpdate(sent.Err)
	default:
		step.MayBeSent = step.Kind != ""
	}
	return step
}

func (d *decision) lastStepSent() reply {
	return d.observed.latest(func(call Call) bool { return call.progress.Request != "" })
}

// followUpdate waits for the step's update, or for one that is in its way. It reports whether
// an update is running that the request need not wait for, unless it has a step to start.
func (d *decision) followUpdate(w work) (isBusy bool, next *Action) {
	id, isOwn := cmp.Or(w.step.Blocker, w.step.UpdateID), w.step.Blocker == ""
	if id == "" {
		return false, nil
	}
	if sent := d.lastStepSent(); sent.wasReceived() && sent.Err == nil {
		d.note("started %s", describeProgress(w))
		if !d.stage.isPoll() {
			return true, wait(describeProgress(w))
		}
		return true, d.saveAndWait(w, describeProgress(w))
	}

	call := Call{Operation: ReadUpdate, Ref: w.live.ref, UpdateID: id}
	if isOwn {
		call.Addon = w.step.Addon
	}
	read := d.observed.replyTo(call)
	switch isMissing := eksclient.Classify(read.Err) == eksclient.NotFound; {
	case !read.wasReceived():
		return false, d.observed.read(call)
	case isMissing && isOwn:
		return false, d.awaitUnseenUpdate(w)
	case isMissing:
		return false, nil
	case read.Update == nil:
		return false, d.failed("follow "+describeProgress(w), cmp.Or(read.Err, eksclient.ErrIncompleteReply))
	}
	return d.weighUpdate(w, read)
}

// awaitUnseenUpdate waits for an update that EKS does not show yet. EKS
// forgets an add-on's updates when the add-on is removed, and that ends the wait.
func (d *decision) awaitUnseenUpdate(w work) *Action {
	if w.step.Addon != "" {
		if addons, next := d.readAddons(w); !addons.IsUpdatingAddon(w.step.Addon) {
			return next
		}
	}
	return d.saveAndWait(w, describeProgress(w))
}

// weighUpdate is followUpdate for an update that has been read.
func (d *decision) weighUpdate(w work, read reply) (isBusy bool, next *Action) {
	// An update that is in the way may be the step's own, if a duplicate sent it or the reply that had its ID was lost.
	kind := plan.StepOf(read.Update.Type)
	if kind == w.step.Kind && !aws.ToTime(read.Update.CreatedAt).Before(w.request.StartedAt) {
		w.step.MayBeSent = true
	}
	isOwn := w.step.Blocker == "" || w.step.MayBeSent && kind == w.step.Kind
	switch read.Update.Status {
	case types.UpdateStatusSuccessful:
	case types.UpdateStatusFailed, types.UpdateStatusCancelled:
		if isOwn {
			return false, cmp.Or(d.saveIfPossible(w), refuse(validation.FailedUpdate(read.Call.UpdateID, read.Update, w.step.Name())))
		}
	default:
		if w.isRollback() && !isOwn && !w.mayHaveToUndo(kind) {
			return true, nil
		}
		return true, d.saveAndWait(w, describeProgress(w))
	}
	return false, d.observed.readAfter(read.position, w.live.ref.readCall())
}

func describeProgress(w work) string {
	switch step := w.step; {
	case step.Blocker != "":
		return fmt.Sprintf("update %s, which was running already", step.Blocker)
	case step.Kind == "":
		return "update " + step.UpdateID
	case step.Number == 0:
		return fmt.Sprintf("step %s (update %s)", step.Name(), step.UpdateID)
	default:
		return fmt.Sprintf("step %d of %d, %s (update %s)", step.Number, max(step.Number, len(w.request.Steps)), step.Name(), step.UpdateID)
	}
}
