package lifecycle_test

import (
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
