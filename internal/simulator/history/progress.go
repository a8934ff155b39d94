package history

import (
	"context"
	"slices"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/history/oracle"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
)

// The rules that only a comparison of histories can check. Without them, a provider
// that refused everything would keep all five invariants.
const (
	ValidIsDeployed     oracle.Rule = "a valid change is made, and any other is refused"
	FailureDoesNotBlock oracle.Rule = "a deploy that works before and after another also works when that one went wrong"
	BusyIsNotFailed     oracle.Rule = "a transient fault does not change how a step ends"
)

func checkValidIsDeployed(w *World, history History, outcome Outcome) {
	step := history.lastStep()
	if len(history.Steps) == 1 && step.Ending == (Ending{}) && history.Family.refuses(step.Template) == outcome.succeeded() && len(w.Oracle.Exceptions()) == 0 {
		w.Oracle.Report(ValidIsDeployed, "%s ended as %s", step, outcome.Operations[0].Status)
	}
}

func (s *search) checkFailureDoesNotBlock(ctx context.Context, w *World, history History, outcome Outcome) {
	step := history.lastStep()
	if len(history.Steps) != 2 || step.Template == nil || step.Ending != (Ending{}) || outcome.succeeded() ||
		history.Family.refuses(step.Template) || len(w.Oracle.Exceptions()) > 0 || history.hasFault(Denied) {
		return
	}
	pair := [2]*Template{history.Steps[0].Template, step.Template}
	if _, known := s.worksAfter[pair]; !known {
		_, plain, err := History{Family: history.Family, Steps: []Step{{Template: pair[0]}, step}}.play(ctx, s.NewProvider, false)
		s.worksAfter[pair] = err == nil && plain.succeeded()
	}
	if s.worksAfter[pair] && !s.isBlockedByLeftover(ctx, w, history) {
		w.Oracle.Report(FailureDoesNotBlock, "%s ended as %s", step, outcome.Operations[0].Status)
	}
}

// isBlockedByLeftover reports whether the first deploy rightly stops the second: it created something
// that the provider may neither take over nor delete, or a fault kept it from leaving a record. The second
// deploy's rollback has to end that, unless the tags that said whose the leftover is are gone.
func (s *search) isBlockedByLeftover(ctx context.Context, w *World, history History) bool {
	leftNoRecord := slices.ContainsFunc([]FaultKind{FatalCrash, Throttled, StackDenied, StackUnreachable}, history.hasFault)
	switch first := history.Steps[0]; {
	case !w.startedCreation[len(w.startedCreation)-2] && !leftNoRecord:
		return false
	case history.hasFault(TagsRemoved):
		return true
	case first.Ending.WithoutRollback == "":
		return false
	}
	_, retry, err := history.then(history.lastStep()).play(ctx, s.NewProvider, false)
	return err == nil && retry.succeeded()
}

func checkBusyIsNotFailed(w *World, history History, faultless, faulty Outcome) {
	step := history.lastStep()
	// onEvent cannot hand over a name that it has not confirmed, so it fails if it is throttled to the end.
	namesAResource := slices.ContainsFunc(faultless.Operations[0].Requests(), func(r *stack.Request) bool {
		return r.Response.PhysicalResourceID != r.Event.PhysicalResourceID
	})
	// Nor can a poll tell a profile's old DELETE_FAILED from a new one.
	needsOnEvent := namesAResource || history.Steps[0].Ending.UndoFails == simulator.ProfileDeletion
	kind := step.Faults[0].Kind
	mayFail := !kind.isTransient() || kind == Throttled && needsOnEvent || step.Ending.CancelAfter > 0
	if faultless.succeeded() && !faulty.succeeded() && !mayFail {
		w.Oracle.Report(BusyIsNotFailed, "%s ended as %s", step, faulty.Operations[0].Status)
	}
}

func (f *Family) refuses(template *Template) bool { return slices.Contains(f.Refused, template.Name) }

func (o Outcome) succeeded() bool { return o.Operations[0].Reason == "" }
