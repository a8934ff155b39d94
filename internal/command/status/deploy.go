package status

import (
	"cmp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// longestRequest is how long CloudFormation waits for a custom resource at most.
const longestRequest = time.Hour

// progress is the state of a deploy or of one of its steps.
type progress string

const (
	waiting progress = "waiting"
	running progress = "running"
	done    progress = "done"
	failed  progress = "failed"
	// stopped is a deploy that did not finish and that nothing carries on, or a step that it never got to.
	stopped progress = "stopped"
)

// deploy is the last request that the provider recorded on the cluster.
type deploy struct {
	Kind      state.Kind `json:"kind"`
	State     progress   `json:"state"`
	StartedAt time.Time  `json:"startedAt,omitzero"`
	// Step is the place in Steps, from 1, of the step that it is at or ended at.
	Step  int    `json:"step,omitempty"`
	Steps []step `json:"steps"`
	// OnlyCurrentStep is set if the tags do not list the planned steps, as those of release 0.1 do not.
	OnlyCurrentStep bool `json:"onlyCurrentStep,omitempty"`
	// ReplacedBy names the cluster that a replacement creates.
	ReplacedBy string `json:"replacedBy,omitempty"`
	// Spent and Remaining are set while it runs.
	Spent     seconds `json:"spentSeconds,omitempty"`
	Remaining seconds `json:"remainingSeconds,omitempty"`
}

type step struct {
	Name     string   `json:"name"`
	State    progress `json:"state"`
	Expected seconds  `json:"expectedSeconds"`
	// The rest is known only for the step that the deploy is at.
	Addon  string  `json:"addon,omitempty"`
	Spent  seconds `json:"spentSeconds,omitempty"`
	Update *update `json:"update,omitempty"`
	// WaitsFor is the ID of another update that has to end first.
	WaitsFor string `json:"waitsFor,omitempty"`
}

type seconds int

func secondsOf(d time.Duration) seconds { return seconds(max(d, 0) / time.Second) }

// since returns 0 if the start is not known.
func since(start, now time.Time) seconds {
	if start.IsZero() {
		return 0
	}
	return secondsOf(now.Sub(start))
}

// deployOf returns nil for a cluster on which the provider has recorded nothing.
func deployOf(o observation, now time.Time) *deploy {
	request := o.record.Request
	if request.ID == "" {
		return nil
	}
	d := &deploy{Kind: request.Kind, StartedAt: request.StartedAt, Steps: []step{}, OnlyCurrentStep: request.Version == 1}
	if request.Kind == state.Replace {
		d.ReplacedBy = request.Successor
	}
	for _, name := range request.Steps {
		d.Steps = append(d.Steps, newStep(name))
	}
	if recorded := o.record.Step; recorded.Request == request.ID && recorded.Kind != "" && !recorded.Finished {
		d.markCurrentStep(recorded, o.updates, now)
	}
	d.setState(d.stateFrom(o, now), now)
	return d
}

func newStep(name string) step {
	return step{Name: name, State: waiting, Expected: secondsOf(plan.TypicalDuration(name))}
}

// markCurrentStep makes the recorded step the current one, and marks those before it as done.
func (d *deploy) markCurrentStep(recorded state.Step, updates []update, now time.Time) {
	// The step is not among the planned ones if the cluster has drifted since, or if release 0.1 wrote the tags.
	d.Step = min(max(recorded.Number, 1), len(d.Steps)+1)
	if d.Step > len(d.Steps) || d.Steps[d.Step-1].Name != recorded.Kind {
		d.Steps = slices.Insert(d.Steps, d.Step-1, newStep(recorded.Kind))
	}
	for i := range d.Step - 1 {
		d.Steps[i].State = done
	}
	current := &d.Steps[d.Step-1]
	current.Addon, current.WaitsFor = recorded.Addon, recorded.Blocker
	u, isKnown := findUpdate(updates, recorded.UpdateID)
	if isKnown {
		current.Update = &u
	}
	switch {
	case u.isRunning():
		current.State, current.Spent = running, since(u.StartedAt, now)
	case u.hasFailed():
		current.State = failed
	case isKnown:
		current.State = done
	case recorded.Blocker == "":
		current.State = running
	}
}

func (d *deploy) stateFrom(o observation, now time.Time) progress {
	// The tags cannot say that a deploy was cancelled or ran out of time, but the stack and the clock can.
	isOver := isPastItsUpdates(spec.OrZero(o.owner).StackStatus) || !d.StartedAt.IsZero() && now.Sub(d.StartedAt) > longestRequest
	switch {
	case d.Kind == state.Create:
		byStatus := map[types.ClusterStatus]progress{types.ClusterStatusCreating: running, types.ClusterStatusFailed: failed}
		return cmp.Or(byStatus[o.cluster.Status], done)
	case d.Kind == state.Refused:
		return failed
	case o.record.IsFinished(), d.Kind == state.Replace && isOver:
		return done
	case slices.ContainsFunc(d.Steps, func(s step) bool { return s.State == failed }):
		return failed
	case isOver:
		return stopped
	}
	return running
}

// isPastItsUpdates reports whether a stack is known to be at rest, or to be only deleting.
func isPastItsUpdates(stackStatus string) bool {
	return stackStatus != "" && !cfn.StackStatus(stackStatus).MayAwait(cfn.Update)
}

// setState also sets what follows from the state for the steps and the times.
func (d *deploy) setState(outcome progress, now time.Time) {
	d.State = outcome
	for i := range d.Steps {
		switch s := &d.Steps[i]; {
		case outcome == done:
			s.State = done
		case outcome != running && s.State != done && s.Update == nil:
			s.State = stopped
		case outcome == running && s.State != done && !d.OnlyCurrentStep:
			d.Remaining += max(s.Expected-s.Spent, 0)
		}
	}
	if outcome != running {
		return
	}
	d.Spent = since(d.StartedAt, now)
	if d.Kind == state.Create || d.Kind == state.Replace {
		d.Remaining = max(secondsOf(plan.Plan{Action: plan.Create}.Duration())-d.Spent, 0)
	}
}

// hasStep reports whether an update is one of the deploy's steps. The deploy may be nil.
func (d *deploy) hasStep(u update) bool {
	return d != nil && slices.ContainsFunc(d.Steps, func(s step) bool { return s.Update != nil && s.Update.ID == u.ID })
}

func (d *deploy) hasRunningStep() bool {
	return slices.ContainsFunc(d.Steps, func(s step) bool { return s.State == running })
}
