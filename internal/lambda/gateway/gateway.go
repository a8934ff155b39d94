// Package gateway connects CloudFormation to the waiter, the state machine in
// waiter.asl.json that calls onEvent and polls isComplete. It starts one
// execution for each request, and sends the response however that execution ends. If no
// execution can be started for a rollback or a Delete, it calls the two handlers itself.
package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/sfn"

	"github.com/ekscfn/ekscfn/internal/lambda/environment"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

const (
	// stepFunctionsTimeout covers all attempts of one call. The responder has 60
	// seconds, so this leaves time to report that Step Functions could not be reached.
	stepFunctionsTimeout = 30 * time.Second
	maxAttempts          = 8
	attemptTimeout       = 5 * time.Second
)

// StepFunctions is the part of that service that the gateway calls.
type StepFunctions interface {
	StartExecution(context.Context, *sfn.StartExecutionInput, ...func(*sfn.Options)) (*sfn.StartExecutionOutput, error)
	GetExecutionHistory(context.Context, *sfn.GetExecutionHistoryInput, ...func(*sfn.Options)) (*sfn.GetExecutionHistoryOutput, error)
}

// Lambda is the part of that service that the gateway calls.
type Lambda interface {
	Invoke(context.Context, *lambda.InvokeInput, ...func(*lambda.Options)) (*lambda.InvokeOutput, error)
}

// CloudFormation is the part of that service that the gateway calls.
type CloudFormation interface {
	DescribeStacks(context.Context, *cloudformation.DescribeStacksInput, ...func(*cloudformation.Options)) (*cloudformation.DescribeStacksOutput, error)
}

// Gateway is a Lambda handler.
type Gateway struct {
	settings environment.Settings
	// settingsErr keeps executions from starting. Responses are still sent.
	settingsErr error
	// aws is nil if the settings do not say where to send AWS calls.
	aws         *clients
	client      *http.Client
	logger      *slog.Logger
	statusPause time.Duration
}

type clients struct {
	stepFunctions  StepFunctions
	lambda         Lambda
	cloudFormation CloudFormation
}

// New never fails, since a function that exits at start leaves CloudFormation
// waiting for an hour. Invalid settings fail each request with their reason instead.
func New(ctx context.Context, getenv func(string) string, logger *slog.Logger) *Gateway {
	settings, err := environment.Load(getenv)
	g := &Gateway{settings: settings, settingsErr: err, client: settings.HTTPClient(attemptTimeout), logger: logger, statusPause: statusPause}
	g.aws, err = g.connect(ctx)
	g.settingsErr = cmp.Or(g.settingsErr, err)
	return g
}

func (g *Gateway) connect(ctx context.Context) (*clients, error) {
	cfg, err := g.settings.AWSConfig(ctx)
	if err != nil {
		return nil, err
	}
	cfg.HTTPClient = g.client
	cfg.Retryer = func() aws.Retryer {
		return retry.AddWithMaxAttempts(retry.AddWithMaxBackoffDelay(retry.NewStandard(), attemptTimeout), maxAttempts)
	}
	return &clients{
		stepFunctions:  sfn.NewFromConfig(cfg),
		cloudFormation: cloudformation.NewFromConfig(cfg),
		lambda: lambda.NewFromConfig(cfg, func(options *lambda.Options) {
			options.HTTPClient = g.settings.HTTPClient(handlerTimeout)
		}),
	}, nil
}

// invocation is a message from CloudFormation, the waiter or EventBridge.
type invocation struct {
	// Event comes from CloudFormation.
	cfn.Event
	// Finished comes from the waiter's last state.
	Finished *ExecutionData `json:"Finished"`
	// Interrupted comes from EventBridge, when an execution ends without a response.
	Interrupted *interruption `json:"detail"`
}

// Invoke handles one message. An error means that no response was sent
// and no execution is known to have started, so the caller may safely try again.
func (g *Gateway) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	var message invocation
	err := json.Unmarshal(payload, &message)
	switch {
	case message.Finished != nil:
		// A decoding error can only be in a handler's result, and the other fields are enough to respond.
		err = g.respond(ctx, message.Finished.ResponseURL, message.Finished.response(""))
	case message.Interrupted != nil:
		err = g.respondAfterInterruption(ctx, *message.Interrupted)
	case err != nil:
		// A field of the wrong type leaves the others decoded, the URL among them.
		err = g.respond(ctx, message.ResponseURL, failed(message.Event, "the request is malformed: "+err.Error()))
	default:
		err = g.accept(ctx, message.Event)
	}
	return []byte("{}"), err
}
