package lifecycle

import (
	"slices"
	"time"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// weigh says what an Update is, from what the stack's latest status and the resource's tags each say.
// A status that the tags do not bear out may be stale. If the answer is not sure, the stack needs another look.
func weigh(byStatus, byHistory intent, looks int) (what intent, isSure bool) {
	switch {
	case byStatus == deployOrRollback:
		return byHistory, true
	case byStatus == byHistory, looks >= looksAtStack:
		return byStatus, true
	case byStatus == toRollBack:
		return toRollBack, byHistory != toDeploy
	}
	return deployOrRollback, true // Whether that is worth more looks depends on the plan.
}

// intentOfHistoryIn doubts a new deploy if the stack's update has already left its record. The reply may
// be stale then, and the request the rollback of several deploys.
func (r Request) intentOfHistoryIn(live resource, stack cfn.Stack) intent {
	isOfThisUpdate := !stack.LastUpdated.IsZero() && !live.record.Request.StartedAt.Before(stack.LastUpdated.Truncate(time.Second))
	if what := r.intentOfHistory(live); what != toDeploy || !isOfThisUpdate || stack.Status.IsRollback() {
		return what
	}
	return deployOrRollback
}

// intentOfHistory says whether an Update is a deploy or a rollback, as far as the resource's tags can tell.
func (r Request) intentOfHistory(live resource) intent {
	last := r.lastRequestTo(live)
	request, old, updated := last.Request, last.old, last.new
	switch {
	case r.hasMadeUpID():
		return toDeploy
	case request.To == old && request.From != updated && request.Kind != state.Create && !last.IsFinished():
		return deployOrRollback // It is the next deploy after a failure without a rollback, or the rollback of several.
	case r.oldWasNeverApplied(live):
		return toRollBack
	case !r.old.Allows(policy.Update), last.oldAsSent == last.newAsSent:
		// A pause leaves no record, so its end looks like its rollback. So does a retry with unchanged properties.
		return deployOrRollback
	case request.From == updated && request.To == old && old != updated, last.isReversed():
		return r.intentOfReversal(last)
	case request.Kind == state.Rollback && request.To == updated && old != updated:
		return toRollBack // It is being continued.
	// The retry of a replacement has the physical ID of the old resource, which is not the one that it created.
	case request.From == old && old != updated && request.Kind != state.Create, request.To == old && !last.leadsBackToSameMeaning():
		return toDeploy
	case request.To == updated:
		return toRollBack // Its deploy failed before it was recorded.
	}
	return deployOrRollback
}

// intentOfReversal is for an Update that goes back the way that the last request came.
func (r Request) intentOfReversal(last lastRequest) intent {
	switch kind := last.Request.Kind; {
	case kind == state.Rollback, kind == state.Create && r.new.cluster != nil:
		return toDeploy // The rollback of a replacement would have the physical ID of the old cluster.
	case kind == state.Create, last.IsFinished():
		return deployOrRollback
	}
	return toRollBack
}

// oldWasNeverApplied reports whether the old properties have policies that no deploy
// accepts, or a name that would have replaced the resource.
func (r Request) oldWasNeverApplied(live resource) bool {
	namesAnother := r.old.name != "" && r.old.name != live.ref.name() && r.old.Allows(policy.Update)
	return !r.old.PolicyIsReadable() || r.old.Validate(true) != nil || namesAnother
}

func (r Request) undoSteps(rollback work) []plan.Step {
	if rollback.request.ReadOnly {
		return nil
	}
	return r.new.planRollback(r.old, rollback.live, rollback.history()).Steps
}

func haveSameChanges(a, b plan.Step) bool { return slices.Equal(a.Changes, b.Changes) }

// wouldHarmAsRollback reports whether a deploy's plan would do harm if the Update were a rollback after all.
func (r Request) wouldHarmAsRollback(deploy plan.Plan, live resource) bool {
	rollback, _ := r.newRollback(live, r.lastRequestTo(live))
	undo := r.undoSteps(rollback)
	return deploy.SwitchesResource() || deploy.Adopts && live.ownership == anothers || slices.ContainsFunc(deploy.Steps, func(step plan.Step) bool {
		return step.Exposes() && !slices.ContainsFunc(undo, func(other plan.Step) bool { return haveSameChanges(step, other) })
	})
}

// isSameEitherWay reports whether it makes no difference if the Update is a deploy or a rollback.
// With one update at most, a deploy that is cancelled has nothing more to start either.
func (r Request) isSameEitherWay(deploy plan.Plan, live resource) bool {
	rollback, undone := r.newRollback(live, r.lastRequestTo(live))
	isSimpleDeploy := !deploy.SwitchesResource() && !deploy.Adopts && len(deploy.Updates()) <= 1 && !slices.ContainsFunc(deploy.Steps, plan.Step.Exposes)
	isSimpleRollback := !undone.SwitchesResource() && !r.givesBack(rollback) && rollback.request.Successor == "" && !rollback.step.Unverified
	return isSimpleDeploy && isSimpleRollback && slices.EqualFunc(deploy.Steps, r.undoSteps(rollback), haveSameChanges)
}
