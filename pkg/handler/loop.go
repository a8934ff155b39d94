package handler

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/lifecycle"
)

const (
	// maxTries takes about 40 s at the default pause.
	maxTries = 24
	// maxDecisions is far more than any invocation needs.
	maxDecisions = 1000
)

var errTryAgain = errors.New("try again")

// invocation is one run of the loop.
type invocation struct {
	*Handler
	request lifecycle.Request
	// isPreview stops the loop before its first change.
	isPreview bool
	logged    []string
}

// run returns the action that ends an invocation. It starts over while that is worth
// it, but leaves a third of the remaining time for what has to follow.
func (h *Handler) run(ctx context.Context, event cfn.Event, phase lifecycle.Phase) (lifecycle.Action, error) {
	request, err := lifecycle.NewRequest(event, phase, h.options.Now(), h.options.PoliciesDisabled)
	if err != nil {
		return lifecycle.Action{}, err
	}
	limit := time.Minute
	if deadline, ok := ctx.Deadline(); ok {
		// Ending early leaves time to say why, where Lambda would only say that time ran out.
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-min(time.Until(deadline)/5, 3*time.Second)))
		defer cancel()
		limit = max(time.Until(deadline)*2/3, 1)
	}

	i := &invocation{Handler: h, request: request, isPreview: phase == lifecycle.Preview}
	pause := h.options.RetryPause
	pauses := &backoff.ExponentialBackOff{InitialInterval: pause, MaxInterval: 20 * pause, Multiplier: 2, RandomizationFactor: 0.3}
	// The last action says more than the context's error would, so only the limits end the tries.
	action, _ := backoff.Retry(context.WithoutCancel(ctx), func() (lifecycle.Action, error) {
		action := i.loop(ctx)
		if action.Retry && ctx.Err() == nil {
			i.request = i.request.Retrying(action)
			return action, errTryAgain
		}
		return action, nil
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(limit))
	return action, nil
}

// loop asks for a decision and makes its calls, until a decision has none.
func (i *invocation) loop(ctx context.Context) lifecycle.Action {
	var observed lifecycle.Observed
	for range maxDecisions {
		action := lifecycle.Decide(i.request, observed)
		if action.Verb != lifecycle.Read {
			i.logOnce(ctx, slog.LevelWarn, action.Warnings)
			i.logOnce(ctx, slog.LevelInfo, action.Notes)
		}
		if len(action.Calls) == 0 || i.isPreview && action.Verb == lifecycle.Do {
			return action
		}
		i.pause(ctx, action.Pause)
		if action.Verb == lifecycle.Read {
			observed = append(observed, i.readAll(ctx, action.Calls)...)
		} else {
			observed = append(observed, i.doInOrder(ctx, action.Calls)...)
		}
	}
	panic("the decisions go round in a circle") // Stopping here is safer than calling AWS until the deadline.
}

// pause shortens a pause as RetryPause shortens the others.
func (i *invocation) pause(ctx context.Context, length time.Duration) {
	if length == 0 || i.isPreview {
		return
	}
	scale := i.options.RetryPause.Seconds() / defaultRetryPause.Seconds()
	select {
	case <-time.After(time.Duration(scale * float64(length))):
	case <-ctx.Done():
	}
}

func (i *invocation) doInOrder(ctx context.Context, calls []lifecycle.Call) (results []lifecycle.Result) {
	for _, call := range calls {
		result := i.call(ctx, call)
		if results = append(results, result); result.Err != nil {
			break
		}
	}
	return results
}

// readAll makes the calls at the same time.
func (i *invocation) readAll(ctx context.Context, calls []lifecycle.Call) []lifecycle.Result {
	if len(calls) == 1 && calls[0].Operation == lifecycle.ReadStack && !i.isPreview {
		// A change is about to follow. Assuming the role now keeps that delay from coming
		// between the stack's status and the change, which reports any error.
		_ = i.aws.AssumeRole(ctx, i.request.RoleFor(lifecycle.Ref{}))
	}
	results := make([]lifecycle.Result, len(calls))
	var group sync.WaitGroup
	for n := 1; n < len(calls); n++ {
		group.Go(func() { results[n] = i.call(ctx, calls[n]) })
	}
	results[0] = i.call(ctx, calls[0])
	group.Wait()
	return results
}

// logOnce leaves out what an earlier decision of this invocation has said.
func (i *invocation) logOnce(ctx context.Context, level slog.Level, messages []string) {
	for _, message := range messages {
		if !slices.Contains(i.logged, message) {
			i.logged = append(i.logged, message)
			i.options.Logger.With("request", i.request.Event).Log(ctx, level, message)
		}
	}
}
