package lifecycle

import (
	"cmp"
	"slices"

	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// carryOut takes a deploy or a rollback one step further, from wherever it stands.
func (d *decision) carryOut(w work) *Action {
	w.step = d.latestProgress(w)
	d.handOver(w)
	if next := d.cleanUpSuccessor(w.live, w.request); next != nil {
		return cmp.Or(d.save(w), next)
	}
	if problem := w.live.unusable(); problem != nil {
		if !w.isRollback() {
			return refuse(problem)
		}
		d.warn("the rollback finishes regardless: %v", problem) // Failing would only leave the stack stuck.
		return d.complete(w.live)
	}
	if w.step.Finished {
		return cmp.Or(d.markReported(w.live), d.confirmFinished(w.live), d.complete(w.live))
	}

	isBusy, next := d.followUpdate(w)
	if next == nil && !w.request.ReadOnly {
		next = d.takeSteps(w, isBusy)
	}
	if next != nil {
		return next
	}
	if !d.stage.isPoll() {
		return d.saveAndWait(w, "")
	}
	if next := d.requireActive(w.live); next != nil && !w.isRollback() {
		return cmp.Or(d.save(w), next)
	}
	w.step.Finished, w.step.Unverified = true, false
	next = cmp.Or(d.saveIfPossible(w), d.markReported(w.live))
	if written := d.lastTagsWritten(); written.Call.Tags.Set[state.StepTag] == w.step.String() && written.Err == nil {
		next = cmp.Or(next, d.confirmFinished(w.live)) // It comes here again while EKS shows earlier tags.
	}
	return cmp.Or(next, d.complete(w.live))
}

// confirmFinished holds a success back until EKS shows the request as finished.
// The next request would otherwise take up work that is settled, or has been undone.
func (d *decision) confirmFinished(live resource) *Action {
	shown := live.shownRecord
	if shown.Request.ID == "" || shown.Request.ID == d.id && shown.IsFinished() {
		return nil
	}
	return d.awaitTags(live, d.lastTagsWritten())
}

// doNothing ends an Update that has nothing to change or to record.
func (d *decision) doNothing(live resource, kind state.Kind) *Action {
	w := d.newWork(live, kind)
	w.request.ReadOnly = true
	return d.carryOut(w)
}

// takeSteps returns nil once a fresh plan has nothing left to start. The cluster
// may be busy with an update that is none of this request's concern.
func (d *decision) takeSteps(w work, isBusy bool) *Action {
	remaining, next := d.remainingPlan(w)
	if next != nil {
		return next
	}
	if next := d.applyTags(w.live, remaining.Retag()); next != nil {
		return cmp.Or(d.save(w), next)
	}
	updates := remaining.Updates()
	if isBusy && len(updates) > 0 {
		return d.saveAndWait(w, describeProgress(w))
	}
	for i, update := range updates {
		number := max(len(w.request.Steps)-len(updates)+i, 0) + 1
		if next := d.startStep(w, update, number); next != nil {
			return next
		}
	}
	if !isBusy {
		if next := d.verifyNothingRuns(w); next != nil {
			return next
		}
	}
	for _, left := range remaining.Refusals {
		d.warn("the rollback leaves %s as it is: %s", left.Path(), left.Reason())
	}
	return nil
}

// planDeploy plans afresh, from the resource as it is now.
func (d *decision) planDeploy(w work) (plan.Plan, *Action) {
	addons, next := d.readAddons(w)
	return d.new.planDeploy(d.oldFor(w), w.live, w.history(), addons), next
}

// oldFor leaves out old properties that were never applied to this resource.
func (r Request) oldFor(w work) properties {
	switch {
	case w.request.Kind == state.Attach, r.adoptsAnyway(w):
		return properties{} // All that the new ones state is in play.
	case w.request.OnlyRecorded:
		return r.new
	}
	return r.old
}

func (d *decision) remainingPlan(w work) (plan.Plan, *Action) {
	if w.firstPlan != nil {
		return *w.firstPlan, nil
	}
	if w.isRollback() {
		return d.new.planRollback(d.old, w.live, w.history()), nil
	}
	deploy, next := d.planDeploy(w)
	switch {
	case next != nil:
	case deploy.Action == plan.Refuse:
		next = refuse(deploy.Refusals...)
	case deploy.SwitchesResource():
		next = refuse(refusal.New(refusal.ChangedOutside, w.live.ref.String()))
	}
	return deploy, next
}

// mayHaveToUndo reports whether a running update, of a kind that may be unknown, could be a step of the deploy that can be undone.
func (w work) mayHaveToUndo(kind string) bool {
	return slices.ContainsFunc(w.step.AllTried(), func(tried string) bool {
		entry, known := plan.KindNamed(tried)
		return known && !entry.OneWay && (kind == "" || kind == tried)
	})
}
