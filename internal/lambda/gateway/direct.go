package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/lambda"

	"github.com/ekscfn/ekscfn/pkg/cfn"
)

const (
	// handlerTimeout is a little longer than the Timeout of the handlers in template.yaml.
	handlerTimeout = 65 * time.Second
	// sendingTime is the part of the gateway's own timeout that is reserved for sending the response.
	sendingTime = 25 * time.Second
	// A stack's status can be stale, so an Update counts as a deploy only after several looks.
	statusLooks, statusPause = 4, 3 * time.Second
)

// handleWithoutWaiter returns the response to a request for which no execution was started.
// A deploy simply fails. The same cause would fail its rollback and leave the stack
// stuck, so a rollback or a Delete goes straight to the handlers. Only they can tell
// whether there is anything to undo or delete, and only they know the attributes.
func (g *Gateway) handleWithoutWaiter(ctx context.Context, event cfn.Event, startErr error) cfn.Response {
	if g.aws == nil {
		return failed(event, startErr.Error())
	}
	reason := cfn.Shorten(startErr.Error(), maxDetailBytes)
	switch mustFinish, err := g.isRollbackOrDelete(ctx, event); {
	case err != nil:
		return failed(event, fmt.Sprintf("%s. The provider could not tell whether this request is a rollback: %v", reason, err))
	case !mustFinish:
		return failed(event, reason)
	}

	g.logger.WarnContext(ctx, "calling the handlers without the waiter", slog.Any("request", event), slog.String("because", reason))
	data := NewExecutionData(event, g.settings, time.Now())
	if err := g.runHandlers(ctx, &data); err != nil {
		return failed(event, fmt.Sprintf("%s. The request could not be finished without the waiter either, "+
			"so fix that and then continue the rollback or delete again: %v", reason, err))
	}
	return data.response("")
}

func (g *Gateway) isRollbackOrDelete(ctx context.Context, event cfn.Event) (bool, error) {
	if event.RequestType != cfn.Update {
		return event.RequestType == cfn.Delete, nil
	}
	for range statusLooks {
		reply, err := g.aws.cloudFormation.DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &event.StackID})
		if err != nil || slices.ContainsFunc(reply.Stacks, isRollingBack) {
			return err == nil, err
		}
		time.Sleep(g.statusPause)
	}
	return false, nil
}

func isRollingBack(stack types.Stack) bool {
	return stack.StackStatus == types.StackStatusUpdateRollbackInProgress
}

// runHandlers does the waiter's job for as long as this invocation may last, and records
// the results in data. Unlike the waiter, it does not call a handler again after a crash.
func (g *Gateway) runHandlers(ctx context.Context, data *ExecutionData) error {
	ctx, cancel := context.WithDeadline(ctx, workDeadline(ctx, data.Limits))
	defer cancel()

	// onEvent's result is merged into the request that the polls get, as it is in the waiter.
	var request map[string]json.RawMessage
	if err := json.Unmarshal(encode(data.Event), &request); err != nil {
		return err
	}
	data.OnEvent = &OnEventResult{}
	if err := g.call(ctx, g.settings.OnEventARN, request, &request, &data.OnEvent.Started); err != nil {
		return err
	}
	for pause := 0; !data.Last.Progress.IsComplete; pause = min(pause+1, data.Limits.PauseSeconds) {
		select {
		case <-ctx.Done():
			return errors.New("time ran out " + data.progressClause())
		case <-time.After(time.Duration(pause) * time.Second):
		}
		data.Last = LastCall{}
		if err := g.call(ctx, g.settings.IsCompleteARN, request, &data.Last.Progress); err != nil {
			return err
		}
	}
	return nil
}

// workDeadline leaves time to respond before either CloudFormation or Lambda stops waiting.
func workDeadline(ctx context.Context, limits Limits) time.Time {
	if end, ok := ctx.Deadline(); ok && end.Add(-sendingTime).Before(limits.Deadline) {
		return end.Add(-sendingTime)
	}
	return limits.Deadline
}

// call invokes a handler and decodes what it returns into each of results.
func (g *Gateway) call(ctx context.Context, function string, request any, results ...any) error {
	reply, err := g.aws.lambda.Invoke(ctx, &lambda.InvokeInput{FunctionName: &function, Payload: encode(request)})
	if err != nil {
		return err
	}
	if reply.FunctionError != nil {
		return errors.New(Failure{Cause: string(reply.Payload)}.message())
	}
	for _, result := range results {
		if err := json.Unmarshal(reply.Payload, result); err != nil {
			return fmt.Errorf("reading the result of %s: %w", function, err)
		}
	}
	return nil
}
