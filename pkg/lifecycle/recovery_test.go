package lifecycle_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

const (
	open      = `"resourcesVpcConfig": {"endpointPublicAccess": "true", "endpointPrivateAccess": "true"}`
	tagged    = `"tags": {"a": "b"}`
	protected = `"deletionProtection": "true"`
)

var readings = []stack.Reading{stack.FromLastGood, stack.FromFailed}

func (w *world) failsWithoutRollback(trouble stack.Trouble, reading stack.Reading, resources ...stack.Resource) {
	w.t.Helper()
	trouble.WithoutRollback = reading
	require.Regexp(w.t, "^(CREATE|UPDATE)_FAILED$", w.Deploy(w.t.Context(), trouble, resources...).Status)
}

func TestTheNextDeployTakesUpWhatAFailedOneChanged(t *testing.T) {
	for _, reading := range readings {
		w := deployed(t, cluster(private))
		w.sim.FailNext(simulator.VersionUpdate)
		w.failsWithoutRollback(stack.Trouble{}, reading, cluster(open, upgrade, tagged))

		w.succeeds(cluster(private, apiLogs))

		assert.Equal(t, deployed(t, cluster(private, apiLogs)).settings(), w.settings(), reading)
	}
}

func TestTheNextDeployFinishesWhatAFailedOneDidNot(t *testing.T) {
	for reason, fail := range map[string]func(*world) string{
		"a step failed":  func(w *world) string { w.sim.FailNext(simulator.LoggingUpdate); return apiLogs },
		"it was refused": func(*world) string { return `"version": "1.35"` },
		"it was invalid": func(*world) string { return `"verzion": "1.33"` },
	} {
		w := deployed(t, cluster(private))
		w.failsWithoutRollback(stack.Trouble{}, stack.FromFailed, cluster(open, fail(w)))

		w.succeeds(cluster(open, tagged))

		assert.Equal(t, "on", w.settings()["public endpoint"], reason)
	}
}

func TestARefusedDeployLeavesNothingToTakeUpFromTheLastGoodProperties(t *testing.T) {
	w := deployed(t, cluster())
	w.drift(closeEndpoint)
	w.drift(func(c *types.Cluster) { c.ZonalShiftConfig = &types.ZonalShiftConfigResponse{Enabled: new(true)} })
	w.failsWithoutRollback(stack.Trouble{}, stack.FromLastGood, cluster(private, `"version": "1.35"`))

	w.succeeds(cluster(apiLogs))

	assert.Equal(t, []simulator.Kind{simulator.LoggingUpdate}, w.updates(), "the drift stays")
}

func TestADeployFromTheSameOldPropertiesTakesUpOneThatFinished(t *testing.T) {
	w := deployed(t, cluster(private))
	require.NoError(t, w.send(w.event(cfn.Update, updating, w.name(), cluster(open), cluster(private))))

	require.NoError(t, w.send(w.event(cfn.Update, updating, w.name(), cluster(private, apiLogs), cluster(private))))

	assert.Equal(t, "off", w.settings()["public endpoint"])
}

func TestADeployThatLeftNoRecordIsCaughtUpWithExceptToExpose(t *testing.T) {
	w := deployed(t, cluster(protected))
	unapplied := cluster(apiLogs)

	require.NoError(t, w.send(w.event(cfn.Update, updating, w.name(), cluster(apiLogs, tagged), unapplied)))

	assert.Equal(t, "api", w.settings()["logs"])
	assert.Equal(t, "on", w.settings()["deletion protection"])
}

func TestARollbackRestoresWhatTheFirstOfSeveralTriesFound(t *testing.T) {
	w := deployed(t, cluster())
	w.drift(func(c *types.Cluster) { c.ResourcesVpcConfig.PublicAccessCidrs = []string{"1.2.0.0/16"} })
	before, narrower := w.settings(), cluster(`"resourcesVpcConfig": {"publicAccessCidrs": "1.2.3.4/32"}`, upgrade)
	for range 2 {
		w.sim.FailNext(simulator.VersionUpdate)
		w.failsWithoutRollback(stack.Trouble{}, stack.FromLastGood, narrower)
	}

	assert.Empty(t, w.RollbackStack(t.Context(), stack.Trouble{}).Reason)

	assert.Equal(t, before, w.settings())
}

// EKS shows neither an update nor its effect at first, and onEvent does not record its ID.
func TestAnUpdateThatHasJustStartedIsNotOverlooked(t *testing.T) {
	for reason, tc := range map[string]struct {
		status      string
		old         stack.Resource
		removesTags bool
	}{
		"by a rollback":                  {rollingBack, cluster(open), false},
		"by a rollback without a record": {rollingBack, cluster(open), true},
		"by the next deploy":             {updating, cluster(private), false},
	} {
		w := deployed(t, cluster(private))
		w.start(w.event(cfn.Update, updating, w.name(), cluster(open), cluster(private)))
		if tc.removesTags {
			w.removeTags()
		}

		require.NoError(t, w.send(w.event(cfn.Update, tc.status, w.name(), cluster(private), tc.old)), reason)

		w.sim.Settle()
		assert.Equal(t, "off", w.settings()["public endpoint"], reason)
	}
}

func TestADeployCarriesOnWhileItsTagsAreRemoved(t *testing.T) {
	w := deployed(t, cluster())
	before, next := w.settings(), cluster(apiLogs, private, protected)
	deploy := w.start(w.event(cfn.Update, updating, w.name(), next, cluster()))
	for w.removeTags(); !w.poll(deploy).IsComplete; w.removeTags() {
		require.True(t, w.sim.AdvanceToNext())
	}
	assert.Equal(t, deployed(t, next).settings(), w.settings())

	w.poll(deploy) // It writes the record again.
	require.NoError(t, w.send(w.event(cfn.Update, rollingBack, w.name(), cluster(), next)))
	assert.Equal(t, before, w.settings())
}

func TestARollbackWithoutARecordExposesNothing(t *testing.T) {
	w := deployed(t, cluster())
	w.succeeds(cluster(apiLogs, private, protected))
	w.removeTags()

	require.NoError(t, w.send(w.event(cfn.Update, rollingBack, w.name(), cluster(), cluster(apiLogs, private, protected))))

	assert.Equal(t, deployed(t, cluster(private, protected)).settings(), w.settings())
	assert.Contains(t, w.log.String(), "the rollback leaves Config.deletionProtection as it is")
}

func TestARollbackWithoutARecordLeavesDriftIfItsDeployCannotHaveRun(t *testing.T) {
	for _, mistake := range []string{`"verzion": "1.33"`, `"version": "1.35"`, newRole} {
		w := deployed(t, cluster())
		w.removeTags()
		w.drift(func(c *types.Cluster) { c.Tags["a"] = "by hand" })

		require.NoError(t, w.send(w.event(cfn.Update, rollingBack, w.name(), cluster(), cluster(tagged, mistake))))

		assert.False(t, w.hasWritten(), mistake)
	}
}

func TestTagsThatShowLateOnlyDelay(t *testing.T) {
	w := deployed(t, cluster())
	before := w.settings()
	w.sim.DelayTags(3 * time.Minute)

	w.rollsBack(stack.Trouble{CancelAfter: time.Second}, cluster(tagged, apiLogs))
	w.sim.Advance(time.Hour)
	assert.Equal(t, before, w.settings())

	// The third step starts only once a rollback could see it.
	next := cluster(apiLogs, private, protected)
	deploy := w.start(w.event(cfn.Update, updating, w.name(), next, cluster()))
	w.sim.Settle()
	assert.Contains(t, w.poll(deploy).WaitingFor, "EKS to show the tags")
	require.NoError(t, w.finish(deploy))
	require.NoError(t, w.send(w.event(cfn.Update, rollingBack, w.name(), cluster(), next)))
	assert.Equal(t, before, w.settings())
}

func TestARequestThatTheStackDoesNotWaitForChangesNothing(t *testing.T) {
	for requestType, statuses := range map[cfn.RequestType][]string{
		cfn.Create: {"CREATE_COMPLETE", "ROLLBACK_IN_PROGRESS", rollingBack, "DELETE_IN_PROGRESS", "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS"},
		cfn.Update: {"UPDATE_COMPLETE", "UPDATE_FAILED", "DELETE_IN_PROGRESS", "UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS"},
		cfn.Delete: {"UPDATE_COMPLETE", "DELETE_FAILED"},
	} {
		for _, status := range statuses {
			w := deployed(t, cluster())

			assert.ErrorContains(t, w.send(w.event(requestType, status, w.name(), cluster(apiLogs), cluster())), "the stack is "+status)

			calls := w.sim.TakeCalls()
			assert.False(t, slices.ContainsFunc(calls, simulator.Call.Writes), status)
			assert.Len(t, slices.DeleteFunc(calls, func(c simulator.Call) bool { return c.Operation != "DescribeStacks" }), 4, "the status may be stale")
		}
	}
}

func TestADeployThatArrivesDuringItsRollbackChangesNothing(t *testing.T) {
	for _, isRollbackFirst := range []bool{false, true} {
		w := deployed(t, cluster())
		if isRollbackFirst {
			w.rollsBack(siblingFails, cluster(apiLogs))
			w.sim.TakeCalls()
		}

		require.NoError(t, w.send(w.event(cfn.Update, rollingBack, w.name(), cluster(apiLogs), cluster())))

		assert.False(t, w.hasWritten())
	}
}

func TestAWaiterStopsOnceTheStackRollsBackOrALaterRequestHasBegun(t *testing.T) {
	w := deployed(t, cluster())
	deploy := w.start(w.event(cfn.Update, updating, w.name(), cluster(apiLogs, upgrade), cluster()))
	w.sim.Settle()

	w.sim.SetStackStatus(w.ID(), rollingBack)
	assert.ErrorContains(t, w.finish(deploy), "no longer waits")

	w.removeTags()
	w.start(w.event(cfn.Update, updating, w.name(), cluster(tagged), cluster()))
	assert.ErrorContains(t, w.finish(deploy), "a later request has taken charge")
	assert.Len(t, w.updates(), 1)
}

func TestAStackThatCannotBeReachedIsTriedOnce(t *testing.T) {
	w := deployed(t, cluster())
	w.sim.Inject(simulator.Fault{Service: simulator.CloudFormation, TimeOut: true})
	w.sim.Inject(simulator.Fault{Operation: "TagResource", Times: 3, Err: simulator.Throttled()})

	w.succeeds(cluster(apiLogs, private))

	assert.Equal(t, 3, strings.Count(strings.Join(w.operations(), " "), "DescribeStacks"), "the SDK makes three attempts")
}

func TestAnUpdateWhoseStackWasThrottledIsDecidedByAPoll(t *testing.T) {
	for reason, tc := range map[string]struct {
		status, then, wantLogs string
		new, old               stack.Resource
	}{
		"a deploy":           {updating, updating, "none", cluster(tagged), cluster(apiLogs)},
		"a rollback":         {rollingBack, rollingBack, "none", cluster(), cluster(apiLogs)},
		"a cancelled deploy": {updating, rollingBack, "api", cluster(tagged), cluster(apiLogs)},
	} {
		w := deployed(t, cluster())
		w.succeeds(cluster(apiLogs))
		w.sim.Inject(simulator.Fault{Operation: "DescribeStacks", Err: simulator.Throttled()})
		event := w.start(w.event(cfn.Update, tc.status, w.name(), tc.new, tc.old))
		w.sim.ClearFaults()
		w.sim.SetStackStatus(w.ID(), tc.then)

		require.NoError(t, w.finish(event), reason)

		assert.Equal(t, tc.wantLogs, w.settings()["logs"], reason)
	}
}
