//go:build integration

package integration

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/integration/provider"
	"github.com/ekscfn/ekscfn/internal/lambda/gateway/gatewaytest"
	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

func shippedEvent(tb testing.TB, name string) cfn.Event {
	tb.Helper()
	var event cfn.Event
	require.NoError(tb, json.Unmarshal([]byte(read(tb, "testdata/events/"+name+".json")), &event))
	return event
}

// next returns a later request for the same resource, with a copy of its properties.
func next(event cfn.Event, requestType cfn.RequestType) cfn.Event {
	properties, _ := json.Marshal(event.ResourceProperties)
	event.OldResourceProperties = nil
	if requestType == cfn.Update {
		event.OldResourceProperties = event.ResourceProperties
	}
	event.ResourceProperties = nil
	_ = json.Unmarshal(properties, &event.ResourceProperties)
	event.RequestType, event.RequestID = requestType, event.RequestID+"1"
	event.Started = cfn.Started{PhysicalResourceID: event.PhysicalResourceID}
	return event
}

func config(event cfn.Event) map[string]any {
	return event.ResourceProperties["Config"].(map[string]any)
}

// startServer runs a program that args tells where to listen.
func startServer(t *testing.T, program string, args func(address string) []string) *provider.Process {
	t.Helper()
	addresses, err := provider.FreeAddresses(t.Context(), 1)
	require.NoError(t, err)
	server, err := provider.StartProcess(t.Context(), addresses[0], nil, program, args(addresses[0])...)
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	return server
}

// handlers are the two functions as `sam local invoke` runs them.
type handlers struct {
	t                   *testing.T
	onEvent, isComplete *provider.Function
}

// startHandlers gives them the template's variables, then overrides, then SAM's own.
func startHandlers(t *testing.T, overrides map[string]string) handlers {
	t.Helper()
	start := func(logicalID, binary string) *provider.Function {
		environment := deploy(t, nil).environment(logicalID)
		maps.Copy(environment, overrides)
		maps.Copy(environment, map[string]string{
			"AWS_SAM_LOCAL": "true", "AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy",
		})
		function, err := provider.StartFunction(t.Context(), filepath.Join(root, "bin", binary), environment)
		require.NoError(t, err)
		t.Cleanup(function.Stop)
		return function
	}
	return handlers{t, start(provider.OnEvent, "onevent"), start(provider.IsComplete, "iscomplete")}
}

func (h handlers) start(event cfn.Event) (started cfn.Started, err error) {
	err = h.onEvent.Call(h.t.Context(), event, &started)
	return started, err
}

// await polls for up to a minute and returns the attributes.
func (h handlers) await(event cfn.Event) map[string]string {
	var progress cfn.Progress
	for range 600 {
		require.NoError(h.t, h.isComplete.Call(h.t.Context(), event, &progress))
		if progress.IsComplete {
			return progress.Data
		}
		time.Sleep(100 * time.Millisecond)
	}
	require.FailNow(h.t, "the request never completed", progress.WaitingFor)
	return nil
}

// stack is a running provider with one test's requests. It fails the test if
// the URL's signature reaches a handler, a log or a reason.
type stack struct {
	*provider.Provider
	t *testing.T
}

func newStack(t *testing.T, settings map[string]string) stack {
	t.Helper()
	p, err := provider.Start(t.Context(), root, settings)
	require.NoError(t, err)
	t.Cleanup(func() {
		for name, function := range p.Functions {
			assert.NotContains(t, function.Output(), gatewaytest.Signature, name)
		}
		p.Stop()
	})
	p.EKS.SetDuration(simulator.ClusterCreation, time.Minute)
	t.Parallel() // Only now, so that no two tests are handed the same free port.
	return stack{p, t}
}

func (s stack) event(name string) cfn.Event {
	event := shippedEvent(s.t, name)
	event.ResponseURL = s.Cloud.ResponseURL()
	return event
}

func (s stack) send(event cfn.Event, want cfn.Status) provider.Result {
	result, err := s.Send(s.t.Context(), event)
	require.NoError(s.t, err)
	require.Equal(s.t, want, result.Status, "%s %s", result.Reason, result.Error)
	assert.Equal(s.t, event.RequestID, result.RequestID)
	assert.NotContains(s.t, result.Reason, gatewaytest.Signature)
	for _, call := range result.Calls {
		if call.FunctionName != provider.Responder {
			assert.NotContains(s.t, string(call.Payload), gatewaytest.Signature)
		}
	}
	return result
}

// rollBack sends the Delete that follows a failed Create or replacement.
func (s stack) rollBack(event cfn.Event, failed provider.Result) {
	event.PhysicalResourceID = failed.PhysicalResourceID
	s.send(next(event, cfn.Delete), cfn.Success)
}

// rollBackUpdate sends the Update that undoes another.
func (s stack) rollBackUpdate(update cfn.Event) provider.Result {
	rollback := next(update, cfn.Update)
	rollback.ResourceProperties = update.OldResourceProperties
	s.EKS.SetStackStatus(update.StackID, "UPDATE_ROLLBACK_IN_PROGRESS")
	return s.send(rollback, cfn.Success)
}

// fail lets skip calls of a function through, gives the next ones these outcomes, and then stops.
func (s stack) fail(function string, skip int, outcomes ...provider.Outcome) {
	s.Intercept = func(call provider.Call) *provider.Outcome {
		if call.FunctionName != function {
			return nil
		}
		if skip--; skip >= 0 || len(outcomes) == 0 {
			return nil
		}
		outcome := outcomes[0]
		outcomes = outcomes[1:]
		return &outcome
	}
}

func always(outcome provider.Outcome) []provider.Outcome {
	return slices.Repeat([]provider.Outcome{outcome}, 10_000)
}
