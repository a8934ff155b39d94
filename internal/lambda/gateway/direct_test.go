package gateway_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/lambda/gateway/gatewaytest"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

const rollingBack = "UPDATE_ROLLBACK_IN_PROGRESS"

var completed = cfn.Progress{IsComplete: true, Data: map[string]string{"Name": "prod"}}

// setHandlers makes onEvent return started and isComplete return progress. It returns the payloads that they get.
func (f *fixture) setHandlers(started any, progress cfn.Progress) *[]string {
	payloads := new([]string)
	for name, result := range map[string]any{gatewaytest.OnEvent: started, gatewaytest.IsComplete: progress} {
		f.SetFunction(name, func(payload json.RawMessage) (any, error) {
			assert.NotContains(f.t, string(payload), gatewaytest.Signature)
			*payloads = append(*payloads, string(payload))
			return result, nil
		})
	}
	return payloads
}

func withoutWaiter(t *testing.T) *fixture {
	t.Helper()
	return newFixture(t, map[string]string{"EKSCFN_WAITER_ARN": ""})
}

func TestWhatStopsADeployDoesNotStopItsRollbackOrADelete(t *testing.T) {
	for cause, tc := range map[string]struct {
		settings     map[string]string
		padding      int
		deniedStarts int
	}{
		"the properties are too large":      {padding: 300 << 10},
		"a setting is invalid":              {settings: map[string]string{"EKSCFN_POLL_SECONDS": "soon"}},
		"the timeout is too short for work": {settings: map[string]string{"EKSCFN_TIMEOUT_SECONDS": "1"}},
		"no waiter is configured":           {settings: map[string]string{"EKSCFN_WAITER_ARN": ""}},
		"the waiter cannot be started":      {deniedStarts: 4},
	} {
		t.Run(cause, func(t *testing.T) {
			f := newFixture(t, tc.settings)
			f.Inject("StartExecution", tc.deniedStarts, gatewaytest.Error(http.StatusBadRequest, "AccessDeniedException"))
			payloads := f.setHandlers(struct{}{}, completed)
			request := func(requestType cfn.RequestType, physicalID string) cfn.Event {
				event := f.event(requestType, physicalID)
				event.ResourceProperties["Padding"] = strings.Repeat("x", tc.padding)
				return event
			}
			update := request(cfn.Update, "prod")

			assert.Equal(t, cfn.Failed, f.responseTo(update).Status)
			f.SetStackStatus(rollingBack)
			assert.Equal(t, cfn.Failed, f.responseTo(request(cfn.Create, "")).Status)
			assert.Empty(t, *payloads, "a deploy starts no work that the waiter could not follow")

			assert.Equal(t, update.Succeeded(completed.Data), f.responseTo(update))
			assert.Equal(t, cfn.Success, f.responseTo(request(cfn.Delete, "prod")).Status)
			assert.Empty(t, f.Executions())
		})
	}
}

func TestStaleStatusesDoNotFailARollback(t *testing.T) {
	f := withoutWaiter(t)
	f.setHandlers(struct{}{}, completed)
	f.SetStackStatus(rollingBack)
	f.Inject("DescribeStacks", 3, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<DescribeStacksResponse><DescribeStacksResult><Stacks><member>
			<StackStatus>UPDATE_IN_PROGRESS</StackStatus></member></Stacks></DescribeStacksResult></DescribeStacksResponse>`)
	})

	assert.Equal(t, cfn.Success, f.responseTo(f.event(cfn.Update, "prod")).Status)
}

func TestIsCompleteGetsAllThatOnEventReturned(t *testing.T) {
	f := withoutWaiter(t)
	event, state := f.event(cfn.Delete, "prod"), strings.Repeat("x", 8<<10)
	payloads := f.setHandlers(map[string]any{"EksUpdateId": "u", "Unknown": []string{state}}, completed)

	f.responseTo(event)

	require.Len(t, *payloads, 2)
	want := strings.Replace((*payloads)[0], "{", `{"EksUpdateId": "u", "Unknown": ["`+state+`"],`, 1)
	assert.JSONEq(t, want, (*payloads)[1])
}

func TestUnfinishedWorkIsNeverReportedAsDone(t *testing.T) {
	refuse := func(json.RawMessage) (any, error) { return nil, errors.New("the cluster has node groups") }
	for want, injectFault := range map[string]func(*fixture){
		"time ran out while waiting for step 2 of 3": func(f *fixture) {
			f.setHandlers(struct{}{}, cfn.Progress{WaitingFor: "step 2 of 3"})
		},
		": the cluster has node groups": func(f *fixture) { f.SetFunction(gatewaytest.OnEvent, refuse) },
		"the cluster has node groups":   func(f *fixture) { f.SetFunction(gatewaytest.IsComplete, refuse) },
		"AccessDeniedException": func(f *fixture) {
			f.Inject("Invoke", 1, gatewaytest.Error(http.StatusForbidden, "AccessDeniedException"))
		},
		"could not tell whether this request is a rollback": func(f *fixture) {
			f.Inject("DescribeStacks", 1, gatewaytest.Error(http.StatusForbidden, "AccessDenied"))
		},
	} {
		t.Run(want, func(t *testing.T) {
			f := withoutWaiter(t)
			f.SetStackStatus(rollingBack)
			f.setHandlers(struct{}{}, completed)
			injectFault(f)
			// The gateway keeps 25 of these seconds for its response.
			ctx, cancel := context.WithTimeout(t.Context(), 25900*time.Millisecond)
			defer cancel()

			_, err := f.gateway.Invoke(ctx, []byte(encode(t, f.event(cfn.Update, "prod"))))

			require.NoError(t, err)
			responses := f.TakeResponses()
			require.Len(t, responses, 1)
			assert.Equal(t, cfn.Failed, responses[0].Status)
			assert.Equal(t, "prod", responses[0].PhysicalResourceID)
			assert.Regexp(t, "EKSCFN_WAITER_ARN.*"+want, responses[0].Reason)
		})
	}
}

func TestNoCallBypassesAnInvalidProxy(t *testing.T) {
	f := newFixture(t, map[string]string{"https_proxy": "ftp://localhost"})
	payloads := f.setHandlers(struct{}{}, completed)

	response := f.responseTo(f.event(cfn.Delete, "prod"))

	assert.Contains(t, response.Reason, "settings are invalid: https_proxy")
	assert.Empty(t, *payloads)
}
