// Package handler is the loop of the two functions: observe, decide, act. It makes
// the AWS calls that package lifecycle asks for, and no decisions.
package handler

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/lifecycle"
	"github.com/ekscfn/ekscfn/pkg/refusal"
)

// Options configure a Handler. The zero value is fine.
type Options struct {
	Logger *slog.Logger
	// PoliciesDisabled accepts only the default management policies.
	PoliciesDisabled bool
	// Now is time.Now if nil.
	Now func() time.Time
	// StackTimeout is how long CloudFormation gets to answer, 5 s if zero.
	StackTimeout time.Duration
	// RetryPause is the first pause before an invocation tries again, 100 ms if zero.
	// Later pauses grow to twenty times that, and those between two reads keep in proportion.
	RetryPause time.Duration
}

const defaultRetryPause = 100 * time.Millisecond

// Handler serves both functions. It is safe for concurrent use.
type Handler struct {
	aws     eksclient.AWS
	options Options
}

// New returns a Handler that acts through aws.
func New(aws eksclient.AWS, options Options) *Handler {
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	options.StackTimeout = cmp.Or(options.StackTimeout, 5*time.Second)
	options.RetryPause = cmp.Or(options.RetryPause, defaultRetryPause)
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Handler{aws: aws, options: options}
}

// OnEvent decides what a request does, and starts it.
func (h *Handler) OnEvent(ctx context.Context, event cfn.Event) (cfn.Started, error) {
	action, err := h.answer(ctx, event, lifecycle.OnEvent)
	if err != nil {
		return cfn.Started{}, err
	}
	h.options.Logger.InfoContext(ctx, "started", "request", event, "physicalId", action.Started.PhysicalResourceID, "waitingFor", action.WaitingFor)
	return action.Started, nil
}

// IsComplete carries a request on, and says whether it is done.
func (h *Handler) IsComplete(ctx context.Context, event cfn.Event) (cfn.Progress, error) {
	action, err := h.answer(ctx, event, lifecycle.Poll)
	if err != nil || action.Verb != lifecycle.Done {
		return cfn.Progress{WaitingFor: cfn.Shorten(action.WaitingFor, maxReason)}, err
	}
	h.options.Logger.InfoContext(ctx, "complete", "request", event)
	return cfn.Progress{IsComplete: true, Data: action.Data}, nil
}

// Preview returns what onEvent would decide if the event came with a deploy. It only
// reads. A refusal is part of the result; the error is for a decision that could not be made.
func (h *Handler) Preview(ctx context.Context, event cfn.Event) (lifecycle.Action, error) {
	action, err := h.run(ctx, event, lifecycle.Preview)
	if len(action.Refusals) > 0 {
		action.Verb = lifecycle.Refuse
	}
	if err == nil && action.Cause != nil {
		err = &failure{reason: cmp.Or(action.WaitingFor, reasonOf(action)), cause: action.Cause}
	}
	return action, err
}

// answer turns a refusal into an error, and logs it.
func (h *Handler) answer(ctx context.Context, event cfn.Event, phase lifecycle.Phase) (lifecycle.Action, error) {
	action, err := h.run(ctx, event, phase)
	if err == nil && action.Verb == lifecycle.Refuse {
		err = &failure{reason: reasonOf(action), cause: cmp.Or(action.Cause, refusal.Join(action.Refusals))}
	}
	if err != nil {
		h.options.Logger.With("request", event).ErrorContext(ctx, "failed", "reason", cmp.Or(reasonOf(action), err.Error()))
	}
	return action, err
}

// maxReason leaves room in the response for the stack trace that the CDK's framework adds.
const maxReason = 2400

// failure is a request's end, worded for the stack's events.
type failure struct {
	reason string
	cause  error
}

func (f *failure) Error() string { return cfn.Shorten(f.reason, maxReason) }
func (f *failure) Unwrap() error { return f.cause }

func reasonOf(action lifecycle.Action) string {
	if err := refusal.Join(action.Refusals); err != nil {
		return err.Error()
	}
	return ""
}
