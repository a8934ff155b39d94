package lifecycle_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/handler"
	"github.com/ekscfn/ekscfn/pkg/state"
)

func TestObserveWritesNothing(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.fails(`cluster "prod" does not exist`, with(cluster(named), observe))
	w.existing(named)
	w.existing(`"name": "next"`)

	w.succeeds(with(cluster(named), observe))
	w.rollsBack(siblingFails, with(cluster(named, apiLogs, newRole), observe))
	w.succeeds(with(cluster(`"name": "next"`), observe))
	assert.Equal(t, "next", w.name())
	assert.Empty(t, w.delete())

	assert.False(t, w.hasWritten())
}

func TestAClusterMovesBetweenStacks(t *testing.T) {
	from := deployed(t, cluster(named, private))
	to := from.through(from.provider)

	to.succeeds(with(cluster(named, apiLogs), observe))
	to.succeeds(with(cluster(named, apiLogs), takeOver))
	assert.Empty(t, from.delete())

	assert.Subset(t, to.settings(), map[string]string{"logs": "api", "public endpoint": "off"})
	assert.Empty(t, to.delete())
	assert.Empty(t, to.sim.Clusters())
}

func TestRollingAnAdoptionBackStopsItAndGivesTheClusterBack(t *testing.T) {
	wanted := with(cluster(named, apiLogs, upgrade), takeOver)
	for way, adopt := range map[string]func(*world){
		"in two deploys": func(w *world) {
			w.succeeds(with(wanted, observe))
			w.rollsBack(stack.Trouble{CancelAfter: time.Second}, wanted)
		},
		"in one that is cancelled": func(w *world) {
			w.rollsBack(stack.Trouble{CancelAfter: time.Second}, with(wanted, `"ManagementPolicies": ["Observe", "Update"]`))
		},
		"in one": func(w *world) {
			w.sim.FailNext(simulator.LoggingUpdate)
			w.fails("failed with errors", with(wanted, `"ManagementPolicies": ["Observe", "Update"]`))
		},
	} {
		for _, tagged := range []bool{true, false} {
			owner := deployed(t, cluster(named))
			if !tagged {
				owner.drift(func(c *types.Cluster) { clear(c.Tags) })
			}
			before := owner.sim.Cluster("prod").Tags["ekscfn:owner"]
			adopter := owner.through(owner.provider)

			adopt(adopter)

			adopter.Drain(t.Context())
			assert.Equal(t, []simulator.Kind{simulator.LoggingUpdate}, owner.updates(), way)
			assert.Equal(t, before, owner.sim.Cluster("prod").Tags["ekscfn:owner"], way)
			assert.Empty(t, owner.sim.Deleted(), way)
		}
	}
}

func TestRollingBackAPauseAdoptsNothing(t *testing.T) {
	w := deployed(t, cluster(apiLogs))
	w.drift(func(c *types.Cluster) { c.Logging.ClusterLogging = nil })

	w.rollsBack(siblingFails, with(cluster(apiLogs), `"ManagementPolicies": []`))

	assert.Empty(t, w.updates())
}

func TestWithPoliciesOff(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	off := handler.New(eksclient.New(w.sim.AWSConfig()), handler.Options{PoliciesDisabled: true})
	kept := with(cluster(named), `"ManagementPolicies": ["Observe", "Create", "Update"]`)
	w.through(off).fails("management policies turned off", kept)

	event := w.succeeds(kept).Requests()[0].Event
	event.RequestType, event.PhysicalResourceID = "Delete", "prod"
	_, err := off.OnEvent(t.Context(), event)

	require.NoError(t, err)
	assert.Empty(t, w.sim.Deleted(), "the cluster was deployed while they were on")
}

func TestAnAttachmentThatOnEventCouldNotStartIsMadeByThePolls(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.existing(named)
	w.sim.Inject(outage("DescribeCluster"))

	w.succeeds(with(cluster(named, apiLogs), `"ManagementPolicies": ["Observe", "Update"]`))

	assert.Equal(t, "api", w.settingsOf("prod")["logs"])
}

func TestTheRollbackOfAnAttachmentToAnotherClusterGivesThatBack(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.existing(named)
	w.existing(next)
	w.succeeds(with(cluster(named), manages))

	w.rollsBack(stack.Trouble{CancelAfter: time.Second}, with(cluster(next, apiLogs), manages))

	assert.NotContains(t, w.sim.Cluster("next").Tags, state.OwnerTag)
}
