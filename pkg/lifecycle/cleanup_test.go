package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

const (
	next   = `"name": "next"`
	orphan = `"DeletionPolicy": "Orphan"`
)

var cancelled = stack.Trouble{CancelAfter: time.Minute}

// left returns the clusters that remain once every waiter and EKS have finished.
func (w *world) left() []string {
	w.Drain(w.t.Context())
	w.sim.Settle()
	return w.sim.Clusters()
}

func TestACancelledCreateIsCleanedUp(t *testing.T) {
	for reason, tc := range map[string]struct {
		resource stack.Resource
		trouble  stack.Trouble
		arrange  func(*world)
	}{
		"by its generated name":     {cluster(), cancelled, func(*world) {}},
		"long after it is ACTIVE":   {cluster(), stack.Trouble{CancelAfter: time.Minute, RollbackDelay: time.Hour}, func(*world) {}},
		"under a role for one name": {cluster(named), cancelled, func(w *world) { w.sim.LimitToCDKRole("prod") }},
		"if AWS never confirmed it": {cluster(named), stack.Trouble{}, func(w *world) {
			w.sim.Inject(simulator.Fault{Operation: "CreateCluster", LoseReply: true})
			w.sim.Inject(simulator.Fault{Operation: "DescribeCluster", Skip: 1, Times: 100, Err: simulator.Throttled()})
		}},
	} {
		w := newWorld(t, simulator.Options{PageSize: 1, RefuseDeleteWhileCreating: true})
		w.existing(`"name": "Cluster-0"`)
		w.through(w.provider).failsWithoutRollback(cancelled, stack.FromLastGood, cluster()) // It is another stack's, and unreported too.
		others := w.sim.Clusters()
		tc.arrange(w)

		w.rollsBack(tc.trouble, tc.resource)

		assert.Len(t, w.sim.Deleted(), 1, reason)
		assert.Equal(t, others, w.left(), reason)
	}
}

func TestACancelledCreateThatCannotOrMayNotBeCleanedUp(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.rollsBack(cancelled, with(cluster(), orphan))
	assert.Len(t, w.left(), 1)

	w = newWorld(t, simulator.Options{})
	w.sim.Deny("ListClusters")
	w.rollsBack(cancelled, cluster())
	assert.Contains(t, w.log.String(), "may be left behind: EKS ListClusters")

	w = newWorld(t, simulator.Options{})
	w.sim.Inject(simulator.Fault{Operation: "ListClusters", Times: 1, Err: rejection("no")})
	assert.Contains(t, failures(w.Deploy(t.Context(), cancelled, cluster())), "Cannot look for a cluster")
}

func TestACreateSucceedsOnlyOnceItsMarkShows(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.sim.DelayTags(time.Minute)
	w.succeeds(cluster())

	require.NoError(t, w.send(w.event(cfn.Delete, "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS", madeUpID, cluster())))
	assert.Empty(t, w.sim.Deleted())

	w = newWorld(t, simulator.Options{})
	w.sim.Inject(simulator.Fault{Operation: "TagResource", Err: &simulator.Error{Status: 403, Code: "AccessDeniedException"}})
	w.fails("Cannot tag", cluster())
}

func TestAFailedCreateThatIsKeptIsNotTakenForACancelledOne(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	retained := cluster()
	retained.DeletionPolicy = "Retain"
	w.sim.FailNext(simulator.ClusterCreation)
	w.fails("FAILED status", retained)

	require.NoError(t, w.send(w.event(cfn.Delete, rollingBack, madeUpID, cluster())))

	assert.Empty(t, w.sim.Deleted())
}

func TestADeleteSparesAClusterThatIsNewerThanItself(t *testing.T) {
	for age, isDeleted := range map[time.Duration]bool{time.Minute: true, time.Minute + time.Second: false} {
		for _, physicalID := range []string{"prod", madeUpID} {
			w := deployed(t, cluster())
			create := w.signed(w.event(cfn.Create, "CREATE_IN_PROGRESS", "", cluster(named)))
			w.sim.Advance(2 * time.Minute) // EKS's clock is ahead.
			w.start(create)
			event := w.event(cfn.Delete, rollingBack, physicalID, cluster(named))
			event.ResponseURL = "https://example.com/?X-Amz-Date=" + w.sim.Cluster("prod").CreatedAt.Add(-age).UTC().Format("20060102T150405Z")

			require.NoError(t, w.send(event))

			assert.Equal(t, isDeleted, w.sim.Cluster("prod") == nil, "%s, %s", physicalID, age)
		}
	}
}

func TestADeleteThatFoundNothingIgnoresALaterNamesake(t *testing.T) {
	w := deployed(t, cluster())
	event := w.start(w.event(cfn.Delete, "DELETE_IN_PROGRESS", "prod", cluster(named)))
	w.existing(named)

	assert.True(t, w.poll(event).IsComplete)
	assert.Empty(t, w.sim.Deleted())
}

func TestANameThatLooksMadeUpIsStillDeleted(t *testing.T) {
	lookalike := cluster(`"name": "` + madeUpID + `"`)
	w := deployed(t, lookalike)
	w.sim.Inject(simulator.Fault{Operation: "DescribeCluster", Times: 1, Err: &simulator.Error{Status: 403, Code: "AccessDeniedException"}})
	require.ErrorContains(t, w.send(w.event(cfn.Delete, "DELETE_IN_PROGRESS", madeUpID, lookalike)), "grant the action")

	require.NoError(t, w.send(w.event(cfn.Delete, "DELETE_IN_PROGRESS", madeUpID, cluster())))

	assert.Empty(t, w.sim.Clusters())
}

func TestARollbackSparesARetainedClusterOfTheNewName(t *testing.T) {
	blue := cluster(named)
	blue.DeletionPolicy = "Retain"
	green := cluster(next)
	green.DeletionPolicy = "Retain"
	w := deployed(t, blue)
	w.succeeds(green)
	w.succeeds()
	w.succeeds(blue)

	w.fails("already exists", green)

	assert.Equal(t, []string{"next", "prod"}, w.left())
}

func TestACancelledReplacementIsCleanedUp(t *testing.T) {
	for _, replacement := range []stack.Resource{cluster(newRole), cluster(next)} {
		for _, removesTags := range []bool{false, true} {
			w := newWorld(t, simulator.Options{RefuseDeleteWhileCreating: removesTags})
			w.succeeds(cluster())
			w.start(w.event(cfn.Update, updating, w.name(), replacement, cluster()))
			if removesTags {
				w.removeTags()
			} else {
				w.sim.Deny("ListClusters")
			}

			require.NoError(t, w.send(w.event(cfn.Update, rollingBack, w.name(), cluster(), replacement)))

			assert.Equal(t, removesTags, len(w.sim.Deleted()) == 1 && w.sim.Now().Sub(*w.sim.Cluster(w.name()).CreatedAt) > 15*time.Minute, "it waits only to be allowed to")
			assert.Equal(t, []string{w.name()}, w.left())
		}
	}
}

func TestTheNextDeployCleansUpAReplacementThatWasNotRolledBack(t *testing.T) {
	for _, then := range []stack.Resource{cluster(apiLogs), cluster(next), cluster(newRole)} {
		w := deployed(t, cluster())
		w.failsWithoutRollback(cancelled, stack.FromLastGood, cluster(next))

		w.succeeds(then)

		assert.Equal(t, []string{w.name()}, w.left())
	}
}

func TestAReplacementThatCannotBeDeletedDoesNotHoldUpItsRollback(t *testing.T) {
	w := deployed(t, cluster())
	w.sim.Deny("DeleteCluster")

	w.rollsBack(cancelled, cluster(next))

	assert.Contains(t, w.log.String(), "is left behind: Cannot delete")

	w = deployed(t, with(cluster(), orphan))
	w.rollsBack(cancelled, with(cluster(next), orphan))
	assert.Len(t, w.left(), 2)
}

func TestAFailedCreateIsTriedAgainWithoutARollback(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.failsWithoutRollback(cancelled, stack.FromLastGood, cluster())

	retry := w.start(w.event(cfn.Update, updating, madeUpID, cluster(apiLogs), cluster()))
	require.NoError(t, w.finish(retry))
	require.NoError(t, w.send(w.event(cfn.Delete, "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS", madeUpID, cluster())))

	assert.Equal(t, []string{retry.PhysicalResourceID}, w.sim.Clusters())
}

func TestAReplacementThatOnEventCouldNotStartFails(t *testing.T) {
	for _, operation := range []string{"DescribeCluster", "CreateCluster"} {
		w := deployed(t, cluster())
		w.sim.Inject(outage(operation))

		w.fails("could not be started while AWS was busy", cluster(next))

		assert.Equal(t, []string{w.name()}, w.left())
	}
}

func TestAClusterInUseIsReplacedOnlyWithConsent(t *testing.T) {
	for sign, arrange := range map[string]func(*world) error{
		`node group "workers"`: func(w *world) error { return w.sim.AddNodegroup(w.name(), "workers") },
		"created 2 days ago":   func(w *world) error { return w.sim.Age(w.name(), 48*time.Hour) },
	} {
		w := deployed(t, cluster())
		require.NoError(t, arrange(w))

		reason := w.rollsBack(stack.Trouble{}, cluster(newRole)).Reason

		assert.Contains(t, reason, sign)
		assert.Contains(t, reason, "ReplaceOnChanges: [roleArn]")
		assert.Len(t, w.sim.Clusters(), 1)

		w.succeeds(with(cluster(newRole), `"ReplaceOnChanges": ["roleArn"]`))
		assert.Contains(t, w.log.String(), "for its new roleArn")
	}
}

func TestASuccessorThatAnUpdateHasNamedIsSparedByTheCleanUp(t *testing.T) {
	for _, policies := range []string{`"ManagementPolicies": ["*"]`, `"ManagementPolicies": ["Observe", "Create", "Delete"]`} {
		w := deployed(t, cluster(named))
		w.start(w.event(cfn.Update, updating, "prod", cluster(next), cluster(named))) // Its waiter times out, with the new name.
		w.sim.Settle()
		w.sim.DelayTags(time.Minute)

		require.NoError(t, w.send(w.event(cfn.Update, updating, "next", with(cluster(next), policies), cluster(next))))
		require.NoError(t, w.send(w.event(cfn.Delete, "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS", "prod", cluster(named))))

		assert.Equal(t, []string{"next"}, w.left(), policies)
	}
}

func TestACleanUpWaitsTwoMinutesForTheTagsOfANewCluster(t *testing.T) {
	w := deployed(t, cluster())
	w.start(w.event(cfn.Create, updating, "", cluster(named)))
	require.NoError(t, w.sim.RemoveTags("prod", "ekscfn:"))
	cleanUp := w.start(w.event(cfn.Delete, rollingBack, madeUpID, cluster(named)))

	w.sim.Advance(2*time.Minute - time.Second)
	assert.False(t, w.poll(cleanUp).IsComplete)
	w.sim.Advance(time.Second)
	assert.True(t, w.poll(cleanUp).IsComplete)
	assert.Empty(t, w.sim.Deleted())
}

func TestAReplacementDoesNotWaitForAnEarlierOneToGo(t *testing.T) {
	w := withClusters(t)
	w.succeeds(profile())
	w.failsWithoutRollback(stack.Trouble{CancelAfter: time.Second}, stack.FromLastGood, profile(otherPods))
	w.Drain(t.Context())

	w.succeeds(profile(web))

	assert.Equal(t, []string{"web"}, w.profiles("prod"))
}
