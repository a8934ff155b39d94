package gateway_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/lambda/gateway"
	"github.com/ekscfn/ekscfn/internal/lambda/gateway/gatewaytest"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// fixture is a gateway and its surroundings. It fails any test in which the
// URL's signature gets into a log, an error or a reason.
type fixture struct {
	*gatewaytest.Server
	t       *testing.T
	gateway *gateway.Gateway
}

func newFixture(t *testing.T, overrides map[string]string) *fixture {
	t.Helper()
	server := gatewaytest.NewServer()
	t.Cleanup(server.Close)
	environment := server.Environment()
	maps.Copy(environment, overrides)
	for name, value := range environment {
		t.Setenv(name, value)
	}
	var log bytes.Buffer
	t.Cleanup(func() { assert.NotContains(t, log.String(), gatewaytest.Signature) })
	return &fixture{server, t, gateway.New(t.Context(), os.Getenv, slog.New(slog.NewJSONHandler(&log, nil))).WithoutPauses()}
}

func (f *fixture) event(requestType cfn.RequestType, physicalID string) cfn.Event {
	return cfn.Event{
		RequestType:        requestType,
		RequestID:          "request-1",
		StackID:            "arn:aws:cloudformation:us-east-1:123456789012:stack/demo/1",
		LogicalResourceID:  "Cluster",
		ResponseURL:        f.ResponseURL(),
		ResourceProperties: map[string]any{"Config": map[string]any{"name": "prod"}},
		Started:            cfn.Started{PhysicalResourceID: physicalID},
	}
}

func (f *fixture) invoke(message any) error {
	_, err := f.gateway.Invoke(f.t.Context(), []byte(encode(f.t, message)))
	if err != nil {
		assert.NotContains(f.t, err.Error(), gatewaytest.Signature)
	}
	return err
}

// responseTo returns the one response that a message leads to.
func (f *fixture) responseTo(message any) cfn.Response {
	require.NoError(f.t, f.invoke(message))
	responses := f.TakeResponses()
	require.Len(f.t, responses, 1)
	assert.NotContains(f.t, responses[0].Reason, gatewaytest.Signature)
	return responses[0]
}

func encode(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func TestARequestStartsOneExecutionHoweverOftenItComes(t *testing.T) {
	f := newFixture(t, nil)
	event := f.event(cfn.Create, "")

	require.NoError(t, f.invoke(event))
	require.NoError(t, f.invoke(event))

	require.Len(t, f.Executions(), 1)
	assert.Empty(t, f.TakeResponses(), "only the waiter answers")
	var run gateway.ExecutionData
	require.NoError(t, json.Unmarshal([]byte(f.Executions()[0].Input), &run))
	assert.Equal(t, event.ResponseURL, run.ResponseURL)
	event.ResponseURL = ""
	assert.Equal(t, event, run.Event, "the handlers get all but the URL")
}

func TestDifferentRequestsGetDifferentValidNames(t *testing.T) {
	f := newFixture(t, nil)
	plain := f.event(cfn.Create, "")
	otherRequest, otherStack, odd := plain, plain, plain
	otherRequest.RequestID = "request-2"
	otherStack.StackID += "0"
	odd.StackID, odd.LogicalResourceID, odd.RequestType = strings.Repeat("é:", 200), strings.Repeat("<", 255), "Recreate"

	for _, event := range []cfn.Event{plain, otherRequest, otherStack, odd} {
		require.NoError(t, f.invoke(event))
	}

	require.Len(t, f.Executions(), 4)
	assert.Regexp(t, `^demo-Cluster-Create-`, f.Executions()[0].Name)
	for _, execution := range f.Executions() {
		assert.Regexp(t, `^[A-Za-z0-9-]{1,80}$`, execution.Name)
	}
}

func TestAThrottledStartIsRetried(t *testing.T) {
	f := newFixture(t, nil)
	f.Inject("StartExecution", 1, gatewaytest.Error(http.StatusBadRequest, "ThrottlingException"))

	require.NoError(t, f.invoke(f.event(cfn.Create, "")))

	assert.Len(t, f.Executions(), 1)
	assert.Empty(t, f.TakeResponses())
}

func TestAFailedStartIsAnswered(t *testing.T) {
	for requestType, ids := range map[cfn.RequestType]struct{ sent, want string }{
		cfn.Create: {"", gateway.NothingCreated},
		cfn.Update: {"prod", "prod"},
		cfn.Delete: {"prod", "prod"},
	} {
		f := newFixture(t, nil)
		f.Inject("StartExecution", 1, gatewaytest.Error(http.StatusBadRequest, "AccessDeniedException"))

		response := f.responseTo(f.event(requestType, ids.sent))

		assert.Equal(t, cfn.Failed, response.Status)
		assert.Equal(t, ids.want, response.PhysicalResourceID)
		assert.Regexp(t, "could not start its waiter: .*AccessDeniedException", response.Reason)
	}
}

func TestACreateWhoseExecutionMayHaveStartedIsNotReportedAsNothing(t *testing.T) {
	f := newFixture(t, nil)
	attempts := []http.HandlerFunc{
		gatewaytest.Error(http.StatusInternalServerError, "InternalError"),
		gatewaytest.Error(http.StatusBadRequest, "AccessDeniedException"),
	}
	f.Inject("StartExecution", 2, func(w http.ResponseWriter, r *http.Request) {
		attempts[0](w, r)
		attempts = attempts[1:]
	})

	assert.Regexp(t, madeUpID, f.responseTo(f.event(cfn.Create, "")).PhysicalResourceID)
}

func TestACreateThatNeverReachedStepFunctionsIsReportedAsNothing(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	untrusted.StartTLS() // The handshake fails, so no request is sent.
	defer untrusted.Close()
	f := newFixture(t, map[string]string{"AWS_ENDPOINT_URL_SFN": untrusted.URL, "AWS_MAX_ATTEMPTS": "1"})

	assert.Equal(t, gateway.NothingCreated, f.responseTo(f.event(cfn.Create, "")).PhysicalResourceID)
}

func TestBadSettingsFailTheRequestWithTheirReason(t *testing.T) {
	for name, value := range map[string]string{
		"EKSCFN_POLL_SECONDS": "soon",
		"EKSCFN_WAITER_ARN":   "",
		"https_proxy":         "ftp://localhost",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, map[string]string{name: value})

			response := f.responseTo(f.event(cfn.Create, ""))

			assert.Equal(t, cfn.Failed, response.Status)
			assert.Contains(t, response.Reason, "settings are invalid: "+name)
			assert.Empty(t, f.Executions())
			assert.Equal(t, cfn.Success, f.responseTo(f.event(cfn.Delete, response.PhysicalResourceID)).Status, "the rollback finishes")
		})
	}
}

func TestTheDeleteAfterACreateThatMadeNothingReachesTheHandlers(t *testing.T) {
	f := newFixture(t, nil)

	require.NoError(t, f.invoke(f.event(cfn.Delete, gateway.NothingCreated)))

	assert.Len(t, f.Executions(), 1)
	assert.Empty(t, f.TakeResponses())
}

func TestOnlyThatDeleteSucceedsWhateverTheHandlersSay(t *testing.T) {
	for _, tc := range []struct {
		requestType cfn.RequestType
		physicalID  string
		want        cfn.Status
	}{
		{cfn.Delete, gateway.NothingCreated, cfn.Success},
		{cfn.Update, gateway.NothingCreated, cfn.Failed},
		{cfn.Create, "", cfn.Failed},
		{cfn.Delete, "prod", cfn.Failed},
	} {
		f := newFixture(t, nil)

		response := f.responseTo(finished(executionData(f.event(tc.requestType, tc.physicalID), nil, refusal("no"))))

		assert.Equal(t, tc.want, response.Status, "%s(%s)", tc.requestType, tc.physicalID)
		assert.Equal(t, "no", response.Reason)
	}
}

func TestAMalformedRequestIsAnsweredIfItHasAURL(t *testing.T) {
	f := newFixture(t, nil)

	response := f.responseTo(map[string]any{"ResourceProperties": "text", "ResponseURL": f.ResponseURL(), "PhysicalResourceId": "prod"})

	assert.Equal(t, cfn.Failed, response.Status)
	assert.Equal(t, "prod", response.PhysicalResourceID)
	assert.Regexp(t, "malformed: .*ResourceProperties", response.Reason)
	assert.Empty(t, f.Executions())
}

func TestARequestThatCannotBeAnsweredStartsNothing(t *testing.T) {
	f := newFixture(t, nil)
	for _, payload := range []string{``, `{`, `[]`, `null`, `{"RequestType": "Create"}`, `{"Finished": {}}`, `{"detail": {}}`} {
		_, err := f.gateway.Invoke(t.Context(), []byte(payload))

		assert.Error(t, err, payload)
	}
	assert.Empty(t, f.Executions())
}

func TestARequestTooLargeForTheWaiterIsRefused(t *testing.T) {
	f := newFixture(t, nil)
	event := f.event(cfn.Create, "")
	event.ResourceProperties["Config"] = strings.Repeat("x", 300<<10)

	assert.Contains(t, f.responseTo(event).Reason, "take 300 KiB, and the limit is 200 KiB")
}

func TestTheRollbackOfTheLargestUpdateFitsToo(t *testing.T) {
	f := newFixture(t, nil)
	update := f.event(cfn.Update, "a")
	update.OldResourceProperties = map[string]any{"Config": ""}
	update.ResourceProperties = map[string]any{"Config": strings.Repeat("x", 200<<10-2*len(`{"Config":""}`))}
	rollback := f.event(cfn.Update, strings.Repeat("a", 100))
	rollback.RequestID += strings.Repeat("2", 100)
	rollback.ResourceProperties, rollback.OldResourceProperties = update.OldResourceProperties, update.ResourceProperties

	require.NoError(t, f.invoke(update))
	require.NoError(t, f.invoke(rollback))

	assert.Len(t, f.Executions(), 2)
}

func TestTheProxyCarriesTheStartAndTheAnswer(t *testing.T) {
	const unreachable = "http://aws.example.test"
	proxy := gatewaytest.NewServer()
	defer proxy.Close()
	f := newFixture(t, map[string]string{"http_proxy": proxy.URL, "no_proxy": "", "NO_PROXY": "", "AWS_ENDPOINT_URL": unreachable})

	event := f.event(cfn.Update, "prod")
	event.ResponseURL = unreachable + gatewaytest.ResponsePath

	require.NoError(t, f.invoke(event))
	require.NoError(t, f.invoke(completion(event)))

	assert.Len(t, proxy.Executions(), 1)
	assert.Len(t, proxy.TakeResponses(), 1)
}

func TestThePUTIsRetried(t *testing.T) {
	f := newFixture(t, nil)
	f.Inject(http.MethodPut, 2, gatewaytest.Error(http.StatusServiceUnavailable, "SlowDown"))

	assert.Equal(t, cfn.Success, f.responseTo(completion(f.event(cfn.Delete, "prod"))).Status)
}

func TestAPUTThatKeepsFailingIsAnError(t *testing.T) {
	for want, fault := range map[string]http.HandlerFunc{
		"403 Forbidden": gatewaytest.Error(http.StatusForbidden, "SignatureDoesNotMatch"),
		"EOF":           func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"307 Temporary Redirect": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.RequestURI, http.StatusTemporaryRedirect)
		},
	} {
		f := newFixture(t, nil)
		f.Inject(http.MethodPut, 4, fault)

		assert.ErrorContains(t, f.invoke(completion(f.event(cfn.Delete, "prod"))), want)
		assert.Empty(t, f.TakeResponses())
	}
}
