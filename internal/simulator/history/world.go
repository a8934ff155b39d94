// Package history plays sequences of deploys against the simulator, with faults,
// and has package oracle judge them. Its tests do that for the real handlers: for
// every short history, and for many long random ones.
package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/smithy-go"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/history/oracle"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
)

// NewProvider returns the provider under test, which must call AWS with this
// configuration and read the time from this clock.
type NewProvider func(config aws.Config, now func() time.Time) stack.Provider

// World is a simulated account with the provider, one stack and an oracle that watches it.
type World struct {
	Sim    *simulator.Simulator
	Stack  *stack.Stack
	Oracle *oracle.Oracle
	// Provider is the provider without faults, for other stacks.
	Provider stack.Provider
	// Permissions, if set, limits the provider's roles before each step.
	Permissions func(*simulator.Simulator)
	// Console is what a ConsoleChange does to each cluster.
	Console func(*types.Cluster)

	options    Options
	injector   *injector
	recorder   *recorder
	transcript *transcript
	// requests are all that the stack has sent.
	requests []*stack.Request
	// earlier is how many of them earlier steps sent.
	earlier int
	ending  Ending
	// deployed is the template of the last deploy that succeeded.
	deployed []stack.Resource
	// startedCreation says, for each step so far, whether its deploy began to create a cluster or a profile.
	startedCreation []bool
	// waitersStillRun says that the last step left no time for its waiters to answer.
	waitersStillRun bool
}

// Options choose among the ways in which AWS may behave.
type Options struct {
	Account simulator.Options
	Stack   stack.Options
}

// NewWorld returns an empty account. A verbose one also puts every AWS call in its transcript.
func NewWorld(newProvider NewProvider, options Options, verbose bool) *World {
	sim := simulator.New(options.Account)
	w := &World{Sim: sim, Oracle: oracle.New(sim), options: options, transcript: &transcript{sim: sim, verbose: verbose}}
	config := withoutRetriesOfErrors(sim.AWSConfig())
	w.recorder = &recorder{client: config.HTTPClient}
	config.HTTPClient = w.recorder
	w.recorder.provider = stack.OverJSON(newProvider(config, sim.Now))
	w.Provider = w.recorder
	w.injector = newInjector(w)
	options.Stack.PollInterval, options.Stack.SkipAhead, options.Stack.Sleep, options.Stack.Observer = pollInterval, true, w.sleep, observer{w}
	w.Stack = stack.New(sim, w.injector, options.Stack)
	return w
}

const pollInterval = 30 * time.Second

// sleep leaves out no poll while tags are about to show, which the simulator has no event for.
func (w *World) sleep(duration time.Duration) {
	if w.Sim.Now().Before(w.injector.tagsShowAt) {
		duration = min(duration, pollInterval)
	}
	w.Sim.Advance(duration)
}

// withoutRetriesOfErrors lets one injected error stand for as many as the SDK
// would retry, so that it reaches the provider. A lost reply is still retried.
func withoutRetriesOfErrors(config aws.Config) aws.Config {
	retryer := config.Retryer()
	config.Retryer = func() aws.Retryer { return lostReplyRetryer{retryer} }
	return config
}

type lostReplyRetryer struct{ aws.Retryer }

func (r lostReplyRetryer) IsErrorRetryable(err error) bool {
	_, answered := errors.AsType[smithy.APIError](err)
	return !answered && r.Retryer.IsErrorRetryable(err)
}

// Template is a named set of resources, each after those it depends on.
type Template struct {
	Name      string
	Resources []stack.Resource
	// Edit, if set, makes the resources from those that the stack has by then.
	Edit func([]stack.Resource) []stack.Resource
}

// Step is a deploy, or the deletion of the stack, with all that follows from it.
type Step struct {
	// Template is nil to delete the stack.
	Template *Template
	Ending   Ending
	Faults   []Fault
}

// Outcome is what came of a step.
type Outcome struct {
	// Operations are the deploy or the deletion, and then any rollbacks that the user asked for.
	Operations []*stack.Operation
	// Moments are those at which a fault could have happened.
	Moments map[Moment]Situation
	// Started are the kinds of work that the deploy started in EKS, and Undone those of its rollback.
	Started, Undone []simulator.Kind
}

// Play takes one step. A rollback that fails is continued, as its user would.
func (w *World) Play(ctx context.Context, step Step) Outcome {
	w.transcript.begin(step)
	w.ending, w.earlier = step.Ending, len(w.requests)
	if w.Permissions != nil {
		w.Permissions(w.Sim)
	}
	w.injector.begin(step.Faults)
	outcome := Outcome{Operations: w.operate(ctx, step)}
	if w.waitersStillRun = step.Ending.NextAtOnce; !w.waitersStillRun {
		w.rest(ctx)
	} else {
		w.Sim.Advance(time.Second)
	}
	outcome.Moments = w.injector.end()
	outcome.Started, outcome.Undone = w.transcript.started, w.transcript.undone
	w.startedCreation = append(w.startedCreation,
		slices.Contains(outcome.Started, simulator.ClusterCreation) || slices.Contains(outcome.Started, simulator.ProfileCreation))
	w.Sim.ClearFaults()
	return outcome
}

func (w *World) operate(ctx context.Context, step Step) (operations []*stack.Operation) {
	finished := func(operation *stack.Operation) {
		operations = append(operations, operation)
		w.transcript.printf("  %s", operation.Status)
		w.Oracle.Finished(operation, w.Stack.Resources())
	}
	if step.Template == nil {
		finished(w.Stack.Delete(ctx, step.Ending.Trouble))
		return operations
	}
	// As in AWS, a rollback's request is never signed in the same second as its deploy's.
	step.Ending.RollbackDelay = max(step.Ending.RollbackDelay, time.Second)
	if step.Ending.Fails != "" {
		w.Sim.FailNext(step.Ending.Fails)
	}
	resources := step.Template.Resources
	if step.Template.Edit != nil {
		resources = step.Template.Edit(w.deployed)
	}
	w.Oracle.NoteTemplate(resources, w.options.Account.OldTemplateDuringUpdate && !w.options.Stack.ChangeSets)
	if finished(w.Stack.Deploy(ctx, step.Ending.Trouble, resources...)); operations[0].Reason == "" {
		w.deployed = resources
	}
	if step.Ending.RollbackStack && w.Stack.Unsettled() {
		finished(w.Stack.RollbackStack(ctx, stack.Trouble{}))
	}
	for tries := 0; tries < 3 && w.Stack.Status() == "UPDATE_ROLLBACK_FAILED"; tries++ {
		var skip []string
		if step.Ending.Skip {
			skip = append(skip, w.requests[len(w.requests)-1].Event.LogicalResourceID)
		}
		finished(w.Stack.ContinueRollback(ctx, stack.Trouble{}, skip...))
	}
	return operations
}

// rest lets everything end, the waiters that outlived their requests included. The
// next step starts at a whole hour, so that a delay alone makes no new state.
func (w *World) rest(ctx context.Context) {
	w.Stack.Drain(ctx)
	w.injector.atRest(ctx)
	w.Stack.Drain(ctx)
	w.Sim.Settle()
	w.Sim.Advance(w.Sim.Now().Truncate(time.Hour).Add(time.Hour).Sub(w.Sim.Now()))
	w.Oracle.CheckAtRest(w.Stack)
}

// ChangeInConsole changes each cluster that EKS lets someone change now.
func (w *World) ChangeInConsole(change func(*types.Cluster)) {
	for _, name := range w.Sim.Clusters() {
		w.Oracle.ChangeInConsole(name, change)
	}
}

// Note adds a line to the transcript.
func (w *World) Note(format string, args ...any) { w.transcript.printf(format, args...) }

// Transcript tells what has happened so far, and which rules that broke.
func (w *World) Transcript() string {
	var transcript strings.Builder
	transcript.WriteString(w.transcript.String())
	for _, violation := range w.Oracle.Violations() {
		fmt.Fprintln(&transcript, "BROKEN:", violation)
	}
	return transcript.String()
}

// observer passes the stack's events on to the oracle and the transcript.
type observer struct{ *World }

func (o observer) Sent(request *stack.Request) {
	for range o.injector.reach(Request) {
		o.ChangeInConsole(o.Console)
	}
	o.requests = append(o.requests, request)
	o.transcript.sent(len(o.requests), request)
	if o.ending.UndoFails != "" && !request.Deploys() {
		o.Sim.FailNext(o.ending.UndoFails)
		o.ending.UndoFails = ""
	}
	o.Oracle.Sent(request)
}

func (o observer) Invoked(request *stack.Request, err error) {
	o.transcript.invoked(slices.Index(o.requests, request)+1, request)
	o.Oracle.Invoked(request, err)
}

func (o observer) Ended(request *stack.Request) {
	o.transcript.ended(len(o.requests), request)
	o.Oracle.Ended(request)
}
