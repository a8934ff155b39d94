// Package function runs one of the handler's two methods as a Lambda function.
package function

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambda/messages"

	"github.com/ekscfn/ekscfn/internal/lambda/environment"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/handler"
)

// Method is OnEvent or IsComplete.
type Method[Result any] func(*handler.Handler, context.Context, cfn.Event) (Result, error)

// Start serves invocations until the process ends.
func Start[Result any](method Method[Result]) {
	go warmUp()
	lambda.Start(New(savingMemory(method), os.Getenv, slog.New(slog.NewJSONHandler(os.Stderr, nil))))
}

// savingMemory collects garbage more often from the second invocation on, which saves
// over a megabyte. A collection during the first would slow the cold start.
func savingMemory[Result any](method Method[Result]) Method[Result] {
	var invocations atomic.Int64
	return func(h *handler.Handler, ctx context.Context, event cfn.Event) (Result, error) {
		if invocations.Add(1) == 2 {
			debug.SetGCPercent(50)
		}
		return method(h, ctx, event)
	}
}

// warmUp parses the root certificates, the largest part of a cold start, while the
// first event arrives. After that an invocation is one call after another, and a
// second processor would only spend Lambda's share of a core on handing work over.
func warmUp() {
	_, _ = x509.SystemCertPool() // The first handshake reports any error.
	runtime.GOMAXPROCS(1)
}

// New returns the function. Bad settings fail each request with their reason,
// where a crash at start would tell the user nothing.
func New[Result any](method Method[Result], getenv func(string) string, log *slog.Logger) lambda.Handler {
	h, err := newHandler(getenv, log)
	return function[Result]{method: method, handler: h, broken: err}
}

func newHandler(getenv func(string) string, log *slog.Logger) (*handler.Handler, error) {
	s, err := environment.Load(getenv)
	if err != nil {
		return nil, err
	}
	config, err := s.AWSConfig(context.Background())
	if err != nil {
		return nil, err
	}
	return handler.New(eksclient.New(config), handler.Options{Logger: log, PoliciesDisabled: s.PoliciesDisabled}), nil
}

type function[Result any] struct {
	method  Method[Result]
	handler *handler.Handler
	broken  error
}

// Invoke implements lambda.Handler.
func (f function[Result]) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	result, err := f.call(ctx, payload)
	if err != nil {
		return nil, messages.InvokeResponse_Error{Type: cfn.VerdictErrorType, Message: err.Error()}
	}
	return json.Marshal(result)
}

func (f function[Result]) call(ctx context.Context, payload []byte) (result Result, err error) {
	if f.broken != nil {
		return result, f.broken
	}
	var event cfn.Event
	if err := json.Unmarshal(payload, &event); err != nil {
		return result, fmt.Errorf("the event is not a custom resource request in JSON: %w", err)
	}
	return f.method(f.handler, ctx, event)
}
