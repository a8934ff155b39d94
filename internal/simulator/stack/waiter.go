package stack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// NeverCreated is the physical ID that the CDK's waiter gives a Create that onEvent
// failed. Its Delete does not reach the provider.
const NeverCreated = "AWSCDK::CustomResourceProviderFramework::CREATE_FAILED"

// nothingCreated takes its place behind ekscfn's gateway.
const nothingCreated = "ekscfn:nothing-created"

// waiter is one delivery of a request: it calls onEvent, polls isComplete and
// answers, whether or not CloudFormation still listens.
type waiter struct {
	request   *Request
	event     cfn.Event
	arrives   time.Time
	resumes   time.Time // It does not poll before then.
	delivered bool
	answered  bool
}

// send delivers an event and waits for the first answer, or a cancellation.
// The waiters of earlier requests go on polling meanwhile.
func (s *Stack) send(ctx context.Context, event cfn.Event) *Request {
	now := s.sim.Now()
	request := &Request{Event: event, During: s.status, Sent: now, stack: s}
	s.phase().Requests = append(s.phase().Requests, request)
	s.publish()
	s.options.Observer.Sent(request)
	defer s.options.Observer.Ended(request)

	first := &waiter{request: request, event: event, arrives: now}
	if request.Deploys() {
		first.arrives = now.Add(s.trouble.DeliverAfter)
	}
	s.waiters = append(s.waiters, first)
	if s.trouble.Duplicate {
		s.waiters = append(s.waiters, &waiter{request: request, event: event, arrives: now.Add(s.trouble.DuplicateAfter)})
	}
	for s.poll(ctx); !request.ended(); s.poll(ctx) {
		s.sleep(time.Hour)
		if cancelAt, cancels := s.cancellation(); cancels && !s.sim.Now().Before(cancelAt) {
			request.Cancelled, request.Ended = true, s.sim.Now()
			first.resumes = request.Ended.Add(s.trouble.WaiterPause)
			break
		}
	}
	return request
}

// Redeliver hands the provider a duplicate of any earlier request, at once. It may
// be called from within the provider, and so at any moment of an operation.
func (s *Stack) Redeliver(ctx context.Context, request *Request) {
	duplicate := &waiter{request: request, event: request.Event, arrives: s.sim.Now()}
	if s.step(ctx, duplicate); !duplicate.answered {
		s.waiters = append(s.waiters, duplicate)
	}
}

// Drain lets time pass until the waiters that outlived their requests have answered.
func (s *Stack) Drain(ctx context.Context) {
	for len(s.waiters) > 0 {
		s.sleep(time.Hour)
		s.poll(ctx)
	}
}

// wait lets time pass, in which only the waiters of earlier requests act.
func (s *Stack) wait(ctx context.Context, duration time.Duration) {
	for end := s.sim.Now().Add(duration); s.sim.Now().Before(end); s.poll(ctx) {
		s.sleep(end.Sub(s.sim.Now()))
	}
}

func isDeploying(status Status) bool {
	return status == types.StackStatusCreateInProgress || status == types.StackStatusUpdateInProgress
}

// cancellation returns when the deploy is to be cancelled. A rollback cannot be.
func (s *Stack) cancellation() (time.Time, bool) {
	return s.operation.Started.Add(s.trouble.CancelAfter), isDeploying(s.status) && s.trouble.CancelAfter > 0
}

// sleep waits for the next poll, but not past the limit or anything else that is due.
func (s *Stack) sleep(limit time.Duration) {
	now, wait := s.sim.Now(), s.options.PollInterval
	if s.options.SkipAhead {
		next, _ := s.sim.UntilNext()
		wait = max(wait, (next + wait - 1).Truncate(wait)) // The first poll that would see it.
	}
	if cancelAt, cancels := s.cancellation(); cancels {
		wait = min(wait, cancelAt.Sub(now))
	}
	for _, w := range s.waiters {
		wait = min(wait, w.nextMoment(now).Sub(now))
	}
	s.options.Sleep(max(min(wait, limit), 0))
}

func (s *Stack) poll(ctx context.Context) {
	for _, w := range s.waiters {
		if now := s.sim.Now(); !now.Before(w.arrives) && !now.Before(w.resumes) {
			s.step(ctx, w)
		}
	}
	s.waiters = slices.DeleteFunc(s.waiters, func(w *waiter) bool { return w.answered })
}

func (s *Stack) step(ctx context.Context, w *waiter) {
	if response, done := w.step(ctx, observed{s.provider, s.options.Observer, w.request}, s.sim.Now()); done {
		w.answer(response, s.sim.Now())
	}
}

// nextMoment is when the waiter next starts, resumes or gives up.
func (w *waiter) nextMoment(now time.Time) time.Time {
	switch {
	case now.Before(w.resumes):
		return w.resumes
	case !w.delivered:
		return w.arrives
	}
	return w.arrives.Add(w.timeout())
}

func (w *waiter) timeout() time.Duration {
	text, _ := w.event.ResourceProperties["ServiceTimeout"].(string)
	if seconds, err := strconv.Atoi(text); err == nil && seconds > 0 && seconds < 3600 {
		return time.Duration(seconds) * time.Second
	}
	return time.Hour
}

// step polls once, after calling onEvent if this is the first time.
func (w *waiter) step(ctx context.Context, provider Provider, now time.Time) (response cfn.Response, done bool) {
	if !w.delivered {
		if err := w.deliver(ctx, provider); err != nil {
			return w.event.Failed(err.Error()), true
		}
	}
	w.request.Polls++
	switch progress, err := provider.IsComplete(ctx, w.event); {
	case cmp.Or(err, ctx.Err()) != nil:
		return w.event.Failed(cmp.Or(err, ctx.Err()).Error()), true
	case progress.IsComplete && w.event.Succeeded(progress.Data).Fits():
		return w.event.Succeeded(progress.Data), true
	case progress.IsComplete:
		return w.event.Failed("Response object is too long."), true
	case len(progress.Data) > 0:
		return w.event.Failed("isComplete returned Data before it was complete"), true
	case !now.Before(w.arrives.Add(w.timeout())):
		return w.event.Failed(fmt.Sprintf("timed out after %s waiting for %s", w.timeout(), cmp.Or(progress.WaitingFor, "EKS"))), true
	}
	return cfn.Response{}, false
}

// deliver calls onEvent, and leaves in the event the physical ID to answer with.
func (w *waiter) deliver(ctx context.Context, provider Provider) error {
	w.delivered = true
	started, err := provider.OnEvent(ctx, w.event)
	if err != nil {
		if w.request.stack.options.Gateway {
			w.event.PhysicalResourceID = cmp.Or(w.event.PhysicalResourceID, nothingCreated)
		}
		w.event.PhysicalResourceID = cmp.Or(w.event.PhysicalResourceID, NeverCreated)
		return err
	}
	event := w.event.With(started)
	if event.RequestType == cfn.Delete && event.PhysicalResourceID != w.event.PhysicalResourceID {
		return fmt.Errorf("a Delete cannot change the physical ID from %q to %q", w.event.PhysicalResourceID, event.PhysicalResourceID)
	}
	event.PhysicalResourceID = cmp.Or(event.PhysicalResourceID, event.RequestID)
	w.event = event
	return nil
}

func (w *waiter) answer(response cfn.Response, now time.Time) {
	w.answered = true
	if w.request.ended() {
		w.request.Late = append(w.request.Late, response)
	} else {
		w.request.Response, w.request.Ended = response, now
	}
}
