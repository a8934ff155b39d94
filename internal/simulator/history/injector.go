package history

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/history/oracle"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// tagLag outlasts one poll.
const tagLag = 40 * time.Second

// injector stands between the stack and the provider, and makes a step's faults happen.
type injector struct {
	world *World

	mu      sync.Mutex // A provider may make calls concurrently.
	pending []Fault
	counts  map[string]int
	moments map[Moment]Situation
	// lasting holds the faults that hit later calls too.
	lasting map[scope]*simulator.Fault
	// tagsShowAt is when the tags of a TagsLate fault's call show.
	tagsShowAt time.Time
}

// scope is the calls of one operation that serve one request or one invocation.
type scope struct {
	operation, requestID string
	invocation           *invocation
}

// invocation is one run of a function. Its calls carry it as their label.
type invocation struct {
	requestID string
	kill      context.CancelFunc
	// The rest is guarded by the injector's lock.
	// crash is what happens after the call that is under way, and crashed that it has.
	crash   FaultKind
	crashed bool
}

func newInjector(world *World) *injector {
	i := &injector{world: world, lasting: map[scope]*simulator.Fault{}, counts: map[string]int{}, moments: map[Moment]Situation{}}
	world.Sim.SetHooks(simulator.Hooks{Before: i.beforeCall, After: i.afterCall})
	return i
}

func (i *injector) begin(faults []Fault) {
	i.pending, i.counts, i.moments = slices.Clone(faults), map[string]int{}, map[Moment]Situation{}
	for _, fault := range i.reach(Throughout) {
		if fault.Kind == StackDenied {
			i.world.Sim.Deny("DescribeStacks")
		} else {
			i.world.Sim.Inject(simulator.Fault{Service: simulator.CloudFormation, TimeOut: true})
		}
	}
}

func (i *injector) atRest(ctx context.Context) {
	for _, fault := range i.reach(AtRest) {
		i.redeliver(ctx, fault.Request)
	}
}

func (i *injector) end() map[Moment]Situation {
	i.pending = nil
	return i.moments
}

// reach counts a moment, and returns the faults that are due at it.
func (i *injector) reach(operation string) (due []Fault) {
	i.mu.Lock()
	defer i.mu.Unlock()
	moment := Moment{Operation: operation}
	if operation != Throughout && operation != AtRest {
		i.counts[operation]++
		moment.Nth = i.counts[operation]
	}
	situation := Situation{Requests: len(i.world.requests), Invocations: len(i.world.recorder.all)}
	if situation.Requests > 0 {
		situation.Latest = i.world.requests[situation.Requests-1]
		situation.Age = i.world.Sim.Now().Sub(situation.Latest.Sent)
	}
	i.moments[moment] = situation
	i.pending = slices.DeleteFunc(i.pending, func(fault Fault) bool {
		if fault.At == moment && (fault.Kind != StaleStatus || len(situation.staleness()) > 0) {
			due = append(due, fault)
			i.world.transcript.printf("    fault: %s", fault)
		}
		return fault.At == moment
	})
	return due
}

// redeliver leaves out the duplicates that nothing tells from a new request. Without a date, and
// while the stack is at work, those are a request of an earlier step and a Delete that another request has followed.
func (i *injector) redeliver(ctx context.Context, number int) {
	w := i.world
	if number < 1 || number > len(w.requests) {
		return
	}
	request := w.requests[number-1]
	looksNew := number <= w.earlier || request.Event.RequestType == cfn.Delete && number < len(w.requests)
	if !w.options.Stack.UndatedURLs || !looksNew || request.StackIsAtRest() {
		w.Stack.Redeliver(ctx, request)
	}
}

func (i *injector) OnEvent(ctx context.Context, event cfn.Event) (cfn.Started, error) {
	return invoke(ctx, i, i.world.Provider.OnEvent, event)
}

func (i *injector) IsComplete(ctx context.Context, event cfn.Event) (cfn.Progress, error) {
	return invoke(ctx, i, i.world.Provider.IsComplete, event)
}

func invoke[T any](ctx context.Context, i *injector, function func(context.Context, cfn.Event) (T, error), event cfn.Event) (none T, _ error) {
	for _, fault := range i.reach(Invocation) {
		if fault.Kind == FatalCrash {
			return none, oracle.ErrCrashed
		}
		i.redeliver(ctx, fault.Request)
	}
	for {
		current := &invocation{requestID: event.RequestID}
		running, kill := context.WithCancel(simulator.WithLabel(ctx, current))
		current.kill = kill
		result, err := function(running, event)
		kill()
		switch {
		case !current.crashed:
			return result, err
		case current.crash == FatalCrash:
			return none, oracle.ErrCrashed
		}
	}
}

func (i *injector) beforeCall(ctx context.Context, call simulator.Call) error {
	current, isOurs := call.Label.(*invocation)
	if !isOurs {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, fault := range i.reach(call.Operation) {
		i.inject(ctx, fault.Kind, call, current)
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, within := range []scope{{call.Operation, "", current}, {call.Operation, current.requestID, nil}} {
		if fault := i.lasting[within]; fault != nil {
			i.injectOnce(call, *fault)
			if fault.Times--; fault.Times == 0 {
				delete(i.lasting, within)
			}
			break
		}
	}
	return nil
}

func (i *injector) injectOnce(call simulator.Call, fault simulator.Fault) {
	fault.Operation, fault.Times = call.Operation, 1
	i.world.Sim.Inject(fault)
}

func (i *injector) inject(ctx context.Context, kind FaultKind, call simulator.Call, current *invocation) {
	switch sim := i.world.Sim; kind {
	case ServerError:
		i.injectOnce(call, simulator.Fault{Err: simulator.ServerError()})
	case DeniedOnce:
		i.injectOnce(call, simulator.Fault{Deny: true})
	case StaleStatus:
		i.injectOnce(call, simulator.Fault{Stale: true})
	case LostReply, LostReplyReplayed:
		i.injectOnce(call, simulator.Fault{LoseReply: true})
	case TagsLate:
		i.tagsShowAt = sim.Now().Add(tagLag)
		i.world.Oracle.NoteTagsLate(i.tagsShowAt)
		sim.DelayTags(tagLag)
		sim.DelayCreationTags(tagLag)
	case TagsRemoved:
		i.world.RemoveProviderTags()
	case ConcurrentDuplicate:
		i.redeliver(ctx, 1+slices.IndexFunc(i.world.requests, func(r *stack.Request) bool { return r.Event.RequestID == current.requestID }))
	default:
		i.injectLasting(kind, call.Operation, current)
	}
}

func (i *injector) injectLasting(kind FaultKind, operation string, current *invocation) {
	i.mu.Lock()
	defer i.mu.Unlock()
	switch kind {
	case Throttled:
		i.lasting[scope{operation, "", current}] = &simulator.Fault{Err: simulator.Throttled()}
	case Denied:
		i.lasting[scope{operation, current.requestID, nil}] = &simulator.Fault{Deny: true}
	case StaleStatuses:
		i.lasting[scope{operation, "", current}] = &simulator.Fault{Stale: true, Times: 3}
	default:
		current.crash = kind
	}
}

func (i *injector) afterCall(_ context.Context, call simulator.Call) error {
	i.world.transcript.call(call)
	i.mu.Lock()
	defer i.mu.Unlock()
	if current, isOurs := call.Label.(*invocation); isOurs && current.crash != "" {
		current.crashed = true
		current.kill()
		return oracle.ErrCrashed
	}
	return nil
}

// RemoveProviderTags does what a tool that enforces a list of tags would.
func (w *World) RemoveProviderTags() {
	for _, name := range w.Sim.Clusters() {
		_ = w.Sim.RemoveTags(name, "ekscfn:") // The cluster exists.
	}
	w.Oracle.NoteTagsRemoved()
}
