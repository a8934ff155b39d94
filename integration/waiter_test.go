//go:build integration

package integration

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/integration/provider"
	"github.com/ekscfn/ekscfn/internal/lambda/gateway"
	"github.com/ekscfn/ekscfn/internal/lambda/gateway/gatewaytest"
	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// These are the ways in which a call fails without a result from the handler, as Step Functions reports them.
var (
	throttled = provider.Outcome{Error: "Lambda.TooManyRequestsException", Cause: "Rate Exceeded."}
	timedOut  = provider.Outcome{Error: "Sandbox.Timedout", Cause: `{"errorMessage": "Task timed out after 60.00 seconds"}`, TakesMs: 60_000}
	panicked  = provider.Outcome{Error: "boundsError", Cause: `{"errorMessage": "index out of range"}`}
	hung      = provider.Outcome{Payload: []byte("{}"), TakesMs: 900_000}
)

func TestCreateUpdateAndDelete(t *testing.T) {
	s := newStack(t, nil)

	created := s.send(s.event("create"), cfn.Success)
	assert.Equal(t, "local", created.PhysicalResourceID)
	assert.Equal(t, *s.EKS.Cluster("local").CertificateAuthority.Data, created.Data["CertificateAuthorityData"])

	updated := s.send(s.event("update"), cfn.Success)
	assert.Equal(t, "local", updated.PhysicalResourceID)
	assert.Equal(t, "1.36", updated.Data["Version"])
	assert.Len(t, s.EKS.Updates("local"), 3)

	assert.Equal(t, "local", s.send(s.event("delete"), cfn.Success).PhysicalResourceID)
	assert.Empty(t, s.EKS.Clusters())
}

func TestPollsComeAtOnceThenSoonAndAtMostTenSecondsApart(t *testing.T) {
	s := newStack(t, map[string]string{"EKSCFN_POLL_SECONDS": "9"})
	s.EKS.SetDuration(simulator.ClusterCreation, 60*time.Second)

	calls := s.send(s.event("create"), cfn.Success).Calls

	var pauses []float64
	for i, call := range calls[1:] {
		pauses = append(pauses, (call.At - calls[i].At - provider.CallTime).Seconds())
	}
	assert.Equal(t, []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 0}, pauses, "the last call is the response")
}

func TestADuplicateMergesWithItsOriginal(t *testing.T) {
	s := newStack(t, nil)
	require.NoError(t, s.Deliver(t.Context(), s.event("create")))
	require.NoError(t, s.Deliver(t.Context(), s.event("create")))

	_, err := s.Execute(t.Context(), s.Cloud.Executions()[0])
	require.NoError(t, err)
	require.NoError(t, s.Deliver(t.Context(), s.event("create")))

	assert.Len(t, s.Cloud.Executions(), 1)
	assert.Len(t, s.Cloud.TakeResponses(), 1)
}

func TestARefusedCreateFailsAtOnceAndItsDeleteTouchesNothing(t *testing.T) {
	s := newStack(t, nil)
	s.send(s.event("create"), cfn.Success)
	s.EKS.TakeCalls()

	failed := s.send(s.event("invalid"), cfn.Failed) // It names the cluster that exists.
	s.rollBack(s.event("invalid"), failed)

	assert.Equal(t, gateway.NothingCreated, failed.PhysicalResourceID)
	assert.Contains(t, failed.Reason, "Config.versions")
	assert.NotContains(t, failed.Reason, "errorMessage")
	assert.Len(t, failed.Calls, 2)
	assert.False(t, slices.ContainsFunc(s.EKS.Calls(), simulator.Call.Writes))
}

func TestACreateThatFailsInEKSIsCleanedUp(t *testing.T) {
	s := newStack(t, nil)
	s.EKS.FailNext(simulator.ClusterCreation)

	failed := s.send(s.event("create"), cfn.Failed)
	s.rollBack(s.event("create"), failed)

	assert.Less(t, failed.Took, 70*time.Second, "a handler's error is not retried")
	assert.Equal(t, []string{"local"}, s.EKS.Deleted())
}

func TestAFailedUpdateKeepsItsIDUnlessThereIsAReplacementToCleanUp(t *testing.T) {
	s := newStack(t, nil)
	s.send(s.event("create"), cfn.Success)
	refused, replacing := next(s.event("create-poll"), cfn.Update), next(next(s.event("create-poll"), cfn.Update), cfn.Update)
	config(refused)["version"] = "1.34"
	config(replacing)["name"], replacing.ResourceProperties["ReplaceOnChanges"] = "other", []string{"name"}
	s.EKS.FailNext(simulator.LoggingUpdate)
	s.EKS.FailNext(simulator.ClusterCreation)

	assert.Equal(t, "local", s.send(refused, cfn.Failed).PhysicalResourceID)
	assert.Equal(t, "local", s.send(s.event("update"), cfn.Failed).PhysicalResourceID)
	failed := s.send(replacing, cfn.Failed)
	require.Equal(t, "other", failed.PhysicalResourceID, failed.Reason)
	s.rollBack(replacing, failed)

	assert.Equal(t, []string{"other"}, s.EKS.Deleted())
}

func TestABriefOutageDoesNotFailADeploy(t *testing.T) {
	for _, function := range []string{provider.OnEvent, provider.IsComplete, provider.Responder} {
		t.Run(function, func(t *testing.T) {
			s := newStack(t, nil)
			s.fail(function, 0, append([]provider.Outcome{timedOut, panicked, hung}, always(throttled)[:40]...)...)

			assert.Equal(t, "local", s.send(s.event("create"), cfn.Success).PhysicalResourceID)
		})
	}
}

func TestOnlyCrashesInARowCount(t *testing.T) {
	s := newStack(t, nil)
	crashes := always(panicked)[:29]
	s.fail(provider.IsComplete, 0, slices.Concat(crashes, []provider.Outcome{{Payload: []byte(`{"IsComplete": false}`)}}, crashes)...)

	s.send(s.event("create"), cfn.Success)
}

func TestAnOnEventWhoseReplyIsLostMakesOneCluster(t *testing.T) {
	s := newStack(t, nil)
	s.Intercept = func(call provider.Call) *provider.Outcome {
		s.Intercept = nil
		assert.NoError(t, s.Functions[call.FunctionName].Call(t.Context(), call.Payload, nil))
		return new(timedOut)
	}

	assert.Equal(t, "local", s.send(s.event("create"), cfn.Success).PhysicalResourceID)
	assert.Len(t, s.EKS.History(), 1)
}

func TestAClusterIsDeletedThoughNoCallOfOnEventReturned(t *testing.T) {
	s := newStack(t, nil)
	s.Intercept = func(call provider.Call) *provider.Outcome {
		if call.FunctionName != provider.OnEvent {
			return nil
		}
		assert.NoError(t, s.Functions[call.FunctionName].Call(t.Context(), call.Payload, nil))
		return new(timedOut)
	}
	failed := s.send(s.event("create"), cfn.Failed)

	s.Intercept = nil
	s.rollBack(s.event("create"), failed)

	assert.Equal(t, []string{"local"}, s.EKS.Deleted())
}

func TestEveryPollGetsAllThatOnEventReturned(t *testing.T) {
	s := newStack(t, nil)
	state := `"State":{"steps":["` + strings.Repeat("x", 16<<10) + `"]}`
	s.Intercept = func(call provider.Call) *provider.Outcome {
		return map[string]*provider.Outcome{
			provider.OnEvent:    {Payload: []byte(`{"PhysicalResourceId":"local",` + state + `}`)},
			provider.IsComplete: {Payload: fmt.Appendf(nil, `{"IsComplete":%t}`, call.At > 10*time.Second)},
		}[call.FunctionName]
	}

	calls := s.send(s.event("create"), cfn.Success).Calls

	require.Greater(t, len(calls), 4)
	for _, call := range calls[1:] {
		assert.Contains(t, string(call.Payload), state)
	}
}

func TestAFunctionThatKeepsCrashingFailsTheRequestInMinutes(t *testing.T) {
	for function, wantID := range map[string]string{provider.OnEvent: `-Cluster-[A-Z0-9]{12}$`, provider.IsComplete: `^local$`} {
		t.Run(function, func(t *testing.T) {
			s := newStack(t, nil)
			s.fail(function, 0, always(panicked)...)

			failed := s.send(s.event("create"), cfn.Failed)

			assert.Regexp(t, wantID, failed.PhysicalResourceID)
			assert.Regexp(t, "Gave up after 30 failed calls.*boundsError: index out of range", failed.Reason)
			assert.Less(t, failed.Took, 3*time.Minute)
		})
	}
}

func TestTheResponseComesBeforeServiceTimeoutAndNamesTheStep(t *testing.T) {
	for name, polls := range map[string][]provider.Outcome{"slow EKS": nil, "throttled polls": always(throttled), "hung polls": always(hung)} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t, nil)
			s.send(s.event("create"), cfn.Success)
			upgrade := next(s.event("create-poll"), cfn.Update)
			config(upgrade)["version"], upgrade.ResourceProperties["ServiceTimeout"] = "1.36", "400"
			upgrade.ResourceProperties["VersionChanges"] = map[string]any{"SkipChecks": []string{"time"}}
			s.fail(provider.IsComplete, 1, polls...)

			failed := s.send(upgrade, cfn.Failed)

			assert.Equal(t, "local", failed.PhysicalResourceID)
			assert.Regexp(t, "^Ran out of the 400 seconds allowed while waiting for step 1 of 1.*version", failed.Reason)
			assert.Greater(t, failed.Took, 300*time.Second)
			assert.Less(t, failed.Took, 390*time.Second)
		})
	}
}

func TestTheLongestExecutionFitsItsHistory(t *testing.T) {
	const eventsPerState, eventsPerCall, maxEvents = 2, 3, 25_000
	s := newStack(t, map[string]string{"EKSCFN_POLL_SECONDS": "3"})
	instant := throttled
	instant.TakesMs = 1
	s.fail(provider.IsComplete, 0, always(instant)...)

	failed := s.send(s.event("create"), cfn.Failed)

	assert.Contains(t, failed.Reason, "Ran out of the 3600 seconds")
	assert.Less(t, failed.Took, time.Hour)
	assert.Less(t, eventsPerState*len(failed.Inputs)+eventsPerCall*len(failed.Calls), maxEvents)
}

func TestARequestThatArrivesTooLateStartsNoWork(t *testing.T) {
	s := newStack(t, nil)
	late := s.event("create")
	late.ResponseURL += "&X-Amz-Date=" + time.Now().UTC().Add(-time.Hour).Format("20060102T150405Z")

	assert.Equal(t, gateway.NothingCreated, s.send(late, cfn.Failed).PhysicalResourceID)
	assert.Empty(t, s.EKS.Calls())
}

func TestAnExecutionThatEndsEarlyIsStillAnswered(t *testing.T) {
	for status, outcome := range map[string]provider.Outcome{
		"ABORTED": {Abort: true, Payload: []byte(`{"IsComplete": false}`)},
		"FAILED":  {Payload: []byte(`{}`)}, // The missing field is a States.Runtime, which nothing can catch.
	} {
		t.Run(status, func(t *testing.T) {
			s := newStack(t, nil)
			s.fail(provider.IsComplete, 2, outcome)

			failed := s.send(s.event("create"), cfn.Failed)

			assert.Contains(t, failed.Reason, "ended as "+status)
			assert.Equal(t, "local", failed.PhysicalResourceID, "the rollback deletes the cluster")
		})
	}
}

func TestSuccessSurvivesAnOutageOfS3OrOfTheResponder(t *testing.T) {
	s := newStack(t, nil)

	s.Cloud.Inject(http.MethodPut, 5, gatewaytest.Error(http.StatusInternalServerError, "InternalError"))
	assert.Equal(t, "ExecutionSucceeded", s.send(s.event("create"), cfn.Success).Ending)

	s.fail(provider.Responder, 0, always(throttled)...)
	assert.Equal(t, "ExecutionFailed", s.send(s.event("delete"), cfn.Success).Ending)
}

func TestAnExecutionThatCannotStartIsAnswered(t *testing.T) {
	s := newStack(t, nil)
	s.Cloud.Inject("StartExecution", 1, gatewaytest.Error(http.StatusBadRequest, "StateMachineDoesNotExist"))

	assert.Contains(t, s.send(s.event("create"), cfn.Failed).Reason, "StateMachineDoesNotExist")
}

func TestTheRollbackOfAnOversizedUpdateFinishesWithTheAttributes(t *testing.T) {
	s := newStack(t, nil)
	created := s.send(s.event("create"), cfn.Success)
	oversized := next(s.event("create-poll"), cfn.Update)
	config(oversized)["tags"] = map[string]any{"notes": strings.Repeat("x", 300<<10)}

	assert.Contains(t, s.send(oversized, cfn.Failed).Reason, "the limit is 200 KiB")

	assert.Equal(t, created.Data, s.rollBackUpdate(oversized).Data)
	assert.Empty(t, s.EKS.Updates("local"))
}

func TestARollbackAndADeleteDoTheirWorkThoughTheWaiterIsGone(t *testing.T) {
	s := newStack(t, nil)
	s.send(s.event("create"), cfn.Success)
	protect := next(s.event("create-poll"), cfn.Update)
	config(protect)["deletionProtection"] = "true"
	s.send(protect, cfn.Success)
	s.Cloud.Inject("StartExecution", 2, gatewaytest.Error(http.StatusBadRequest, "StateMachineDoesNotExist"))

	s.rollBackUpdate(protect)
	assert.False(t, *s.EKS.Cluster("local").DeletionProtection)

	s.EKS.SetStackStatus(protect.StackID, "DELETE_IN_PROGRESS")
	s.send(s.event("delete"), cfn.Success)
	assert.Empty(t, s.EKS.Clusters())
}

func TestABadSettingIsTheReason(t *testing.T) {
	s := newStack(t, map[string]string{"EKSCFN_MANAGEMENT_POLICIES": "off"})

	assert.Contains(t, s.send(s.event("create"), cfn.Failed).Reason, `EKSCFN_MANAGEMENT_POLICIES: Unsupported value: "off"`)
}
