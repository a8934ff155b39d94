package predict

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/deployed"
	"github.com/ekscfn/ekscfn/pkg/plan"
)

// job is one root stack to plan.
type job struct {
	// name is the stack's name in CloudFormation, if it is known.
	name string
	// label is how the plan names the stack. It is empty unless the stack is from a cloud assembly.
	label   string
	purpose purpose
	read    func(context.Context) (deploy, error)

	// after holds the earlier jobs that it depends on, and running is done when this one has run.
	after   []*job
	running sync.WaitGroup
	// prefix tells the stack's paths from those of other stacks, if there are any.
	prefix string
	view   *changeset.View
	// plan and err are the outcome of the last run.
	plan stackPlan
	err  error
}

type purpose int

const (
	toDeploy purpose = iota
	// toDelete is for a stack that the new assembly lacks, since deleting it is the usual next step.
	toDelete
	// toInspect deploys nothing, so nothing is refused.
	toInspect
	// toConsult is for a stack that is not deployed now, but whose clusters may need a key or role of one that is.
	toConsult
)

// deploy is a root stack, and what is deployed to it.
type deploy struct {
	snapshot *deployed.Snapshot
	updated  changeset.Side
}

// run plans the stack, again and again until it has read all that it asks of AWS and of itself.
func (j *job) run(ctx context.Context, options Options) (stackPlan, error) {
	d, err := j.read(ctx)
	if other, ok := errors.AsType[*deployed.OtherAccountError](err); ok {
		return stackPlan{Result: j.unreachable(other, slices.Contains(options.Skip, j.name))}, nil
	} else if err != nil {
		return stackPlan{}, err
	}
	for _, other := range j.after { // Planning it before them would mean reading it twice.
		other.running.Wait()
	}
	if j.purpose == toConsult {
		p := j.planStack(d, options)
		return stackPlan{Result: j.plan.Result, needs: p.needs}, p.changes.Err()
	}
	for range maxPasses {
		p := j.planStack(d, options)
		j.view.Publish()
		if !j.view.IsStale() && !d.snapshot.HasQuestions() || p.changes.Err() != nil {
			if planned, err := p.finish(); err != nil || !d.snapshot.HasQuestions() {
				j.explain(&planned.Result, d.snapshot)
				return planned, err
			}
		}
		if err := d.snapshot.ReadMore(ctx); err != nil {
			return stackPlan{}, err
		}
	}
	return stackPlan{}, errUnsettled
}

// maxPasses ends the planning of values that are computed from themselves.
const maxPasses = 30

var errUnsettled = fmt.Errorf("exports or Parameter Store values depend on themselves, or on a chain of more than %d others", maxPasses)

// unreachable is the plan for a stack that the credentials do not reach.
func (j *job) unreachable(reason error, isSkipped bool) Result {
	entry := stackEntry(j.name)
	entry.note("It cannot be read: %v.", reason)
	if isSkipped {
		entry.note(vouched)
		return Result{Resources: []Resource{entry}, Skipped: []string{j.name}}
	}
	entry.cannotTell()
	entry.note("Plan it with --stack %s and credentials for its account, and add --skip %[1]s here.", j.name)
	return Result{Resources: []Resource{entry}}
}

// explain adds what concerns the stack as a whole.
func (j *job) explain(result *Result, snapshot *deployed.Snapshot) {
	switch readiness, reason := snapshot.Readiness(); {
	case j.purpose == toInspect:
		result.Resources = slices.DeleteFunc(result.Resources, func(r Resource) bool { return r.Kind == kindStack })
		if readiness != deployed.Ready {
			result.note("the stack is in %s", snapshot.Status)
		}
	case j.purpose == toDelete && len(result.Resources) > 0:
		result.note("the stack is no longer in the app, so this is what deleting it does; cdk deploy leaves it, and if you do too, add --skip %s", j.name)
	case snapshot.IsOnline() && snapshot.ID == "":
		result.note("the stack %s does not exist in %s, or was never created successfully, so this is its first deploy", j.name, snapshot.Pseudo["AWS::Region"])
	case readiness != deployed.Ready:
		result.Resources = slices.Insert(result.Resources, 0, j.statusEntry(readiness, reason, len(result.Resources)+result.Unchanged > 0))
	}
}

func (j *job) statusEntry(readiness deployed.Readiness, reason string, hasEntries bool) Resource {
	entry := stackEntry(j.name)
	if readiness == deployed.Blocked {
		entry.Action, entry.Notes = plan.Refuse, []string{reason}
		return entry
	}
	// A stack without clusters has none to lose while its state is unsettled.
	if entry.Warnings = []string{reason}; readiness == deployed.Unsettled && hasEntries {
		entry.cannotTell()
	}
	return entry
}
