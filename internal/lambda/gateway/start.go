package gateway

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// maxPropertiesBytes limits a request's old and new properties together. It leaves room
// for the handlers' results and an error's text in the 256 KiB that Step Functions passes
// from state to state. A rollback swaps the same two sets of properties, so it fits if its deploy did.
const maxPropertiesBytes = 200 << 10

// accept hands a request to the waiter, or else responds to it.
func (g *Gateway) accept(ctx context.Context, event cfn.Event) error {
	// No work starts unless its outcome can be reported.
	if err := g.checkResponseURL(ctx, event.ResponseURL); err != nil {
		return errors.Join(g.settingsErr, err)
	}
	mayHaveStarted, startErr := g.start(ctx, event)
	if startErr == nil {
		return nil
	}
	if mayHaveStarted {
		event = withUnconfirmedID(event)
	}
	if err := g.respond(ctx, event.ResponseURL, g.handleWithoutWaiter(ctx, event, startErr)); err != nil {
		return errors.Join(startErr, err)
	}
	return nil
}

// start starts the request's execution. mayHaveStarted can be true beside an error,
// because the reply may be lost after Step Functions has started the execution.
func (g *Gateway) start(ctx context.Context, event cfn.Event) (mayHaveStarted bool, err error) {
	if err := cmp.Or(g.settingsErr, g.settings.RequireWaiter(), checkSize(event)); err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, stepFunctionsTimeout)
	defer cancel()
	name, attempts := executionName(event), &attemptTracker{client: g.client}
	_, err = g.aws.stepFunctions.StartExecution(ctx, &sfn.StartExecutionInput{
		StateMachineArn: &g.settings.WaiterARN,
		Name:            &name,
		Input:           aws.String(string(encode(NewExecutionData(event, g.settings, time.Now())))),
	}, func(options *sfn.Options) { options.HTTPClient = attempts })
	_, duplicate := errors.AsType[*types.ExecutionAlreadyExists](err)
	if err != nil && !duplicate {
		return attempts.mayHaveSucceeded,
			fmt.Errorf("the provider could not start its waiter: %s", withoutSignature(err.Error(), event.ResponseURL))
	}
	g.logger.InfoContext(ctx, "the waiter has the request",
		slog.Any("request", event), slog.String("execution", name), slog.Bool("duplicate", duplicate))
	return true, nil
}

func checkSize(event cfn.Event) error {
	size := len(encode(event.ResourceProperties)) + len(encode(event.OldResourceProperties))
	if size > maxPropertiesBytes {
		return fmt.Errorf("the request's old and new properties take %d KiB, and the limit is %d KiB", size>>10, maxPropertiesBytes>>10)
	}
	return nil
}

// encode is for values that were decoded from JSON, which always encode again.
func encode(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}

// attemptTracker watches every attempt of one call, because the SDK reports only the last.
type attemptTracker struct {
	client *http.Client
	// mayHaveSucceeded is set once an attempt was sent and AWS did not reject it.
	mayHaveSucceeded bool
}

func (t *attemptTracker) Do(request *http.Request) (*http.Response, error) {
	var sent atomic.Bool
	trace := &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }}
	reply, err := t.client.Do(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	if rejected := err == nil && reply.StatusCode/100 == 4; sent.Load() && !rejected {
		t.mayHaveSucceeded = true
	}
	return reply, err
}

// executionName is the same for every delivery of a request, so Step Functions
// merges them. It starts with the stack's name for people to search by, and fits the limit of 80 characters.
func executionName(event cfn.Event) string {
	label := strings.Map(func(r rune) rune {
		if !unicode.In(r, unicode.Letter, unicode.Digit) || utf8.RuneLen(r) != 1 {
			return '-'
		}
		return r
	}, fmt.Sprintf("%.20s-%.19s-%.6s", event.StackName(), event.LogicalResourceID, event.RequestType))
	digest := requestDigest(event)
	return fmt.Sprintf("%s-%x", label, digest[:16])
}

func requestDigest(event cfn.Event) [sha256.Size]byte {
	return sha256.Sum256([]byte(event.StackID + "\n" + event.RequestID))
}
