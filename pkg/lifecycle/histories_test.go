package lifecycle_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// These cases take several deploys, and come from the histories in internal/simulator/history.

func TestARollbackOfSeveralDeploysRestoresWhatTheFirstFound(t *testing.T) {
	w := deployed(t, cluster(named))
	w.drift(func(c *types.Cluster) {
		c.Logging.ClusterLogging = []types.LogSetup{{Enabled: new(true), Types: []types.LogType{"audit"}}}
	})
	w.sim.FailNext(simulator.LoggingUpdate)
	w.Deploy(t.Context(), stack.Trouble{WithoutRollback: stack.FromFailed}, cluster(named, apiLogs))

	w.rollsBack(stack.Trouble{SiblingFails: true}, with(cluster(named), `"AttributesRevision": "2"`))

	assert.Equal(t, "audit", w.settings()["logs"])
}

func TestARollbackThatKeepsItsClusterEndsTheAdoption(t *testing.T) {
	w := deployed(t, cluster(named))
	w.Deploy(t.Context(), stack.Trouble{SiblingFails: true, WithoutRollback: stack.FromLastGood}, with(cluster(named), observe))

	w.rollsBack(stack.Trouble{CancelAfter: time.Second}, cluster(named, apiLogs))

	assert.False(t, state.Read(w.sim.Cluster("prod").Tags).Request.Adopted, "a Delete would spare it once it has lost its owner tag")
}

func TestADeployFromBeforeTheRollbackChangesNoUntaggedCluster(t *testing.T) {
	w := newWorld(t, simulator.Options{RollbackMovesLastUpdated: true})
	w.succeeds(cluster(named))
	w.removeTags()

	w.rollsBack(stack.Trouble{CancelAfter: 20 * time.Second, DeliverAfter: 30 * time.Second, RollbackDelay: time.Minute}, cluster(named, apiLogs))

	assert.Empty(t, w.updates())
}

func TestARollbackAnswersOnceItsRecordShows(t *testing.T) {
	w := deployed(t, cluster(named))
	w.sim.FailNext(simulator.LoggingUpdate)
	require.Error(t, w.send(w.event(cfn.Update, updating, "prod", cluster(named, apiLogs), cluster(named))))
	w.sim.DelayTags(10 * time.Minute)
	began := w.sim.Now()

	require.NoError(t, w.send(w.event(cfn.Update, rollingBack, "prod", cluster(named), cluster(named, apiLogs))))

	assert.GreaterOrEqual(t, w.sim.Now().Sub(began), 10*time.Minute)
}

func TestTakingBackARefusedMoveToAnotherAccountReplacesNothing(t *testing.T) {
	w := deployed(t, cluster())
	require.NoError(t, w.sim.Age(w.name(), 48*time.Hour))
	there := with(cluster(newRole), `"AssumeRoleArn": "arn:aws:iam::`+simulator.OtherAccount+`:role/creation"`)
	w.Deploy(t.Context(), stack.Trouble{WithoutRollback: stack.FromFailed}, there)
	require.NoError(t, w.sim.RemoveTags(w.name(), "ekscfn:"))

	w.succeeds(cluster())

	assert.Len(t, w.sim.Created(), 1)
}

func TestOneStaleStatusDoesNotFailTheRollbackOfSeveralDeploys(t *testing.T) {
	first, second, third := cluster(named), cluster(named, tagged), cluster(named, tagged, apiLogs)
	w := deployed(t, first)
	for _, next := range []stack.Resource{second, third} {
		w.sim.Advance(time.Hour)
		w.Deploy(t.Context(), stack.Trouble{SiblingFails: true, WithoutRollback: stack.FromLastGood}, next)
	}
	w.sim.SetStackStatus(w.ID(), updating)
	w.sim.ChangeStack(w.ID(), func(s *simulator.Stack) { s.LastUpdated = s.LastUpdated.Add(-time.Minute) })
	rollback := w.event(cfn.Update, rollingBack, "prod", first, third)
	w.sim.Inject(simulator.Fault{Operation: "DescribeStacks", Stale: true, Times: 1})

	assert.NoError(t, w.send(rollback))
}

func TestADeployAfterATakeoverThatNeverHappenedIsRefused(t *testing.T) {
	owner := deployed(t, cluster(named))
	w := owner.through(owner.provider)
	w.succeeds(with(cluster(named), observe))

	err := w.send(w.event(cfn.Update, updating, "prod", cluster(named, apiLogs), with(cluster(named, apiLogs), takeOver)))

	assert.ErrorContains(t, err, "belongs to app/Cluster")
}

func TestARecordThatIsRemovedAsItFinishesIsWrittenAgainWhole(t *testing.T) {
	w := deployed(t, cluster(named))
	w.sim.FailNext(simulator.LoggingUpdate)
	w.sim.SetHooks(simulator.Hooks{After: func(_ context.Context, call simulator.Call) error {
		if strings.Contains(call.Body, "finished=true") {
			w.sim.SetHooks(simulator.Hooks{})
			w.removeTags()
		}
		return nil
	}})

	w.rollsBack(stack.Trouble{}, cluster(named, apiLogs))

	assert.True(t, state.Read(w.sim.Cluster("prod").Tags).IsFinished())
}

func TestADuplicateOfADeleteSparesTheCreateThatFollowedIt(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.succeeds()
	duplicate := w.signed(w.event(cfn.Delete, updating, madeUpID, cluster()))
	w.sim.Advance(time.Second)
	w.start(w.signed(w.event(cfn.Create, updating, "", cluster())))

	require.NoError(t, w.send(duplicate))

	assert.Empty(t, w.sim.Deleted())
}
