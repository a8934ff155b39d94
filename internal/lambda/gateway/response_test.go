package gateway_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/lambda/environment"
	"github.com/ekscfn/ekscfn/internal/lambda/gateway"
	"github.com/ekscfn/ekscfn/internal/lambda/gateway/gatewaytest"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// executionData returns the waiter's data for an event, after onEvent returned started unless that is nil.
func executionData(event cfn.Event, started *cfn.Started, last gateway.LastCall) gateway.ExecutionData {
	r := gateway.NewExecutionData(event, environment.Settings{Timeout: time.Hour, PollInterval: 5 * time.Second}, time.Now())
	r.Last = last
	if started != nil {
		r.OnEvent = &gateway.OnEventResult{Started: *started}
	}
	return r
}

// madeUpID matches the IDs that CloudFormation gives a cancelled Create of the fixture's resource.
const madeUpID = `^demo-Cluster-[A-Z0-9]{12}$`

func finished(r gateway.ExecutionData) any { return map[string]any{"Finished": r} }

// completion is the waiter's message about a request that has succeeded.
func completion(event cfn.Event) any {
	return finished(executionData(event, &cfn.Started{}, gateway.LastCall{Progress: completed}))
}

func refusal(cause string) gateway.LastCall {
	return gateway.LastCall{Failure: &gateway.Failure{Error: cfn.VerdictErrorType, Cause: cause}}
}

func TestThePhysicalIDOfAFailure(t *testing.T) {
	for reason, tc := range map[string]struct {
		requestType cfn.RequestType
		sent        string
		started     *cfn.Started
		want        string
	}{
		"a Create that made nothing has nothing to delete": {cfn.Create, "", nil, gateway.NothingCreated},
		"a partly created cluster is to be deleted":        {cfn.Create, "", &cfn.Started{PhysicalResourceID: "new"}, "new"},
		"a refused update keeps its cluster":               {cfn.Update, "old", nil, "old"},
		"a failed step keeps its cluster":                  {cfn.Update, "old", &cfn.Started{EksUpdateID: "u"}, "old"},
		"a partly created replacement is handed over":      {cfn.Update, "old", &cfn.Started{PhysicalResourceID: "new"}, "new"},
		"a Delete never changes the ID":                    {cfn.Delete, "old", &cfn.Started{PhysicalResourceID: "new"}, "old"},
	} {
		t.Run(reason, func(t *testing.T) {
			f := newFixture(t, nil)

			response := f.responseTo(finished(executionData(f.event(tc.requestType, tc.sent), tc.started, refusal("no"))))

			assert.Equal(t, cfn.Failed, response.Status)
			assert.Equal(t, tc.want, response.PhysicalResourceID)
		})
	}
}

func TestTheDeleteAfterACrashedOnEventReachesTheHandlers(t *testing.T) {
	f := newFixture(t, nil)
	crashedThenRefused := refusal("no")
	crashedThenRefused.Crashes = 1

	response := f.responseTo(finished(executionData(f.event(cfn.Create, ""), nil, crashedThenRefused)))

	assert.Regexp(t, madeUpID, response.PhysicalResourceID)
	require.NoError(t, f.invoke(f.event(cfn.Delete, response.PhysicalResourceID)))
	assert.Len(t, f.Executions(), 1)
}

// This is the data of an execution that release 0.1.0 started, with a result from a later onEvent.
func TestAnExecutionOfAnotherReleaseIsAnswered(t *testing.T) {
	f := newFixture(t, nil)

	response := f.responseTo(json.RawMessage(`{"Finished": {
		"Event": {"RequestType": "Create", "RequestId": "r", "StackId": "s", "LogicalResourceId": "Cluster", "ResourceProperties": {}},
		"ResponseURL": "` + f.ResponseURL() + `",
		"Limits": {"TimeoutSeconds": 3600, "Deadline": "2030-01-01T12:58:30Z", "PauseSeconds": 5, "CallSeconds": 70, "Crashes": 30},
		"Pause": {"Seconds": 5},
		"OnEvent": {"Started": {"PhysicalResourceId": "prod", "EksPending": "create", "Unknown": {"to": ["this release"]}}},
		"Last": {"Progress": {"IsComplete": true, "Data": {"Name": "prod"}}, "Crashes": 0}
	}}`))

	assert.Equal(t, cfn.Success, response.Status)
	assert.Equal(t, "prod", response.PhysicalResourceID)
	assert.Equal(t, map[string]string{"Name": "prod"}, response.Data)
}

func TestTheReasonOfAFailure(t *testing.T) {
	started := &cfn.Started{}
	throttled := &gateway.Failure{Error: "Lambda.TooManyRequestsException", Cause: "Rate Exceeded."}
	for reason, tc := range map[string]struct {
		started *cfn.Started
		last    gateway.LastCall
		want    string
	}{
		"a handler's words stand alone": {nil, refusal(`{"errorMessage": "Config.name: too long", "errorType": "RequestFailed"}`), "Config.name: too long"},
		"a cause may be plain text":     {nil, refusal("no"), "no"},
		"a timeout names the step": {
			started, gateway.LastCall{Progress: cfn.Progress{WaitingFor: "step 2 of 3"}},
			"Ran out of the 3600 seconds allowed while waiting for step 2 of 3. EKS carries on with what it has started.",
		},
		"a timeout names what held it up": {
			started, gateway.LastCall{Failure: throttled},
			"Ran out of the 3600 seconds allowed while waiting for EKS to finish the Update. EKS carries on with what it has started." +
				" The last call failed with Lambda.TooManyRequestsException: Rate Exceeded.",
		},
		"a request may come too late to start": {
			nil, gateway.LastCall{},
			"The request reached the provider too late for the 3600 seconds allowed, so nothing was changed." +
				" Check whether Lambda is throttling the account, and deploy again.",
		},
		"a function may keep crashing": {
			nil, gateway.LastCall{Crashes: 30, Failure: &gateway.Failure{Error: "States.Timeout"}},
			"Gave up after 30 failed calls to the provider's functions before onEvent had succeeded." +
				" The last call failed with States.Timeout: no message",
		},
	} {
		t.Run(reason, func(t *testing.T) {
			f := newFixture(t, nil)

			assert.Equal(t, tc.want, f.responseTo(finished(executionData(f.event(cfn.Update, "prod"), tc.started, tc.last))).Reason)
		})
	}
}

func TestEveryAnswerFits(t *testing.T) {
	f := newFixture(t, nil)
	event, started := f.event(cfn.Create, ""), &cfn.Started{PhysicalResourceID: "new"}
	huge := cfn.Progress{IsComplete: true, Data: map[string]string{"CertificateAuthorityData": strings.Repeat("x", 5000)}}

	long := f.responseTo(finished(executionData(event, started, refusal(strings.Repeat("<", 30000)))))
	tooMuch := f.responseTo(finished(executionData(event, started, gateway.LastCall{Progress: huge})))

	assert.Regexp(t, `^<+\.\.\.$`, long.Reason)
	assert.Contains(t, tooMuch.Reason, "CloudFormation reads only 4096")
	assert.Equal(t, "new", tooMuch.PhysicalResourceID)
}

func TestAnInterruptedExecutionIsAnsweredFromItsHistory(t *testing.T) {
	f := newFixture(t, nil)
	event, started := f.event(cfn.Create, ""), &cfn.Started{PhysicalResourceID: "new"}
	input := encode(t, executionData(event, nil, gateway.LastCall{}))
	done := cfn.Progress{IsComplete: true, Data: map[string]string{"Name": "new"}}
	notice := map[string]any{"detail": map[string]string{"executionArn": "arn:e", "status": "ABORTED", "input": input, "cause": input}}

	f.SetHistory(input, encode(t, executionData(event, started, gateway.LastCall{})))
	midway := f.responseTo(notice)
	f.SetHistory(input, encode(t, executionData(event, started, gateway.LastCall{Progress: done})))
	afterTheWork := f.responseTo(notice)
	f.Inject("GetExecutionHistory", 1, gatewaytest.Error(http.StatusBadRequest, "AccessDeniedException"))
	withoutHistory := f.responseTo(notice)

	assert.Equal(t, "new", midway.PhysicalResourceID)
	assert.Contains(t, midway.Reason, "Execution arn:e ended as ABORTED while waiting for EKS to finish the Create")
	assert.Equal(t, event.With(*started).Succeeded(done.Data), afterTheWork)
	assert.Equal(t, cfn.Failed, withoutHistory.Status)
	assert.Regexp(t, madeUpID, withoutHistory.PhysicalResourceID, "the Delete has to look for the cluster")
}

func TestAnInterruptedExecutionIsAnsweredIfItsURLCanBeRead(t *testing.T) {
	f := newFixture(t, nil)
	notice := map[string]any{"detail": map[string]string{"executionArn": "arn:e", "status": "FAILED"}}
	input := encode(t, executionData(f.event(cfn.Update, "prod"), nil, gateway.LastCall{}))

	f.SetHistory(strings.Replace(input, `"Crashes":0`, `"Crashes":"none"`, 1))
	assert.Equal(t, cfn.Failed, f.responseTo(notice).Status)

	f.SetHistory("{")
	assert.ErrorContains(t, f.invoke(notice), "reading the data of execution arn:e")
}
