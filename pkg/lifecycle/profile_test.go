package lifecycle_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

const (
	web         = `"fargateProfileName": "web"`
	otherPods   = `"selectors": [{"namespace": "other"}]`
	nextCluster = `"clusterName": "next"`
)

func profile(members ...string) stack.Resource {
	const base = `"clusterName": "prod", "podExecutionRoleArn": ` + roleB + `, "selectors": [{"namespace": "default"}]`
	return resource("Profile", spec.CDKProfileType, merged(append([]string{base}, members...)...))
}

func withClusters(t *testing.T) *world {
	t.Helper()
	w := newWorld(t, simulator.Options{})
	w.existing(named)
	w.existing(`"name": "next"`)
	return w
}

func (w *world) profiles(cluster string) []string {
	return slices.Sorted(maps.Keys(w.sim.Profiles(cluster)))
}

func (w *world) existingProfile(members ...string) {
	properties, _ := spec.DecodeProfile(profile(members...).Properties)
	require.NoError(w.t, w.sim.SeedProfile(&properties.Config))
}

func TestAProfilesLifeWithinTheCDKsRole(t *testing.T) {
	w := withClusters(t)
	w.sim.LimitToCDKRole()
	twice := stack.Trouble{Duplicate: true}

	response := w.Deploy(t.Context(), twice, profile()).Requests()[0].Response
	require.Equal(t, []string{response.PhysicalResourceID}, w.profiles("prod"))
	assert.Equal(t, *w.sim.Profiles("prod")[response.PhysicalResourceID].FargateProfileArn, response.Data["fargateProfileArn"])

	assert.Empty(t, w.Deploy(t.Context(), twice, profile(otherPods, web)).Reason)
	assert.Equal(t, []string{"web"}, w.profiles("prod"))

	w.fails("grant the action", profile(otherPods, web, `"tags": {"a": "b"}`))
	assert.Empty(t, w.Delete(t.Context(), twice).Reason)
	assert.Empty(t, w.profiles("prod"))
}

func TestAProfileWaitsItsTurn(t *testing.T) {
	w := withClusters(t)
	require.NoError(t, w.sim.StartMaintenance("prod"))
	w.sim.Inject(simulator.Fault{Operation: "CreateFargateProfile", Skip: 2, Times: 2, Err: simulator.PodRoleNotReady()})
	w.succeeds(profile(web))
	assert.Equal(t, []string{"web"}, w.profiles("prod"))

	require.NoError(t, w.sim.StartMaintenance("prod"))
	assert.Empty(t, w.delete())
	assert.Empty(t, w.profiles("prod"))
}

func TestATakenProfileNameFailsAndSparesItsHolder(t *testing.T) {
	w := withClusters(t)
	w.existingProfile(web)
	require.NoError(t, w.sim.StartMaintenance("prod"))

	w.fails(`Fargate profile "web" already exists`, profile(web))

	assert.Equal(t, []string{"web"}, w.profiles("prod"))
}

func TestFailedAndCancelledProfilesAreCleanedUp(t *testing.T) {
	w := withClusters(t)
	w.sim.FailNext(simulator.ProfileCreation)
	w.fails("CREATE_FAILED", profile())
	w.rollsBack(stack.Trouble{CancelAfter: time.Second}, profile(web))

	require.NoError(t, w.sim.StartMaintenance("prod"))
	w.rollsBack(stack.Trouble{CancelAfter: time.Second}, profile())

	w.Drain(t.Context())
	assert.Empty(t, w.profiles("prod"))
}

func TestANamedProfileIsRetaggedButNotReplaced(t *testing.T) {
	w := withClusters(t)
	w.succeeds(profile(web, `"tags": {"a": "1", "b": "1"}`))

	w.succeeds(profile(web, `"tags": {"a": "2"}`))
	w.rollsBack(siblingFails, profile(web, `"tags": {"c": "3"}`))
	w.fails(`Cannot replace Fargate profile "web" since it has an explicit physical name`, profile(web, otherPods))

	tags := w.sim.Profiles("prod")["web"].Tags
	assert.Equal(t, []string{"2", "", ""}, []string{tags["a"], tags["b"], tags["c"]})
}

func TestANamedProfileFollowsItsCluster(t *testing.T) {
	w := withClusters(t)
	w.succeeds(profile(web))

	w.rollsBack(siblingFails, profile(web, nextCluster))
	assert.Empty(t, w.profiles("next"), "it would block the clean-up of a replacement")

	w.succeeds(profile(web, nextCluster))
	w.rollsBack(siblingFails, profile(web))
	assert.Equal(t, []string{"web"}, w.profiles("next"))

	w.succeeds(profile(web))
	assert.Equal(t, []string{"web"}, w.profiles("prod"))
}

func TestAProfileCanBeAdopted(t *testing.T) {
	w := withClusters(t)
	w.existingProfile(web)

	w.succeeds(with(profile(web), observe))
	assert.False(t, w.hasWritten())
	w.rollsBack(siblingFails, profile(web))
	assert.NotContains(t, w.sim.Profiles("prod")["web"].Tags, "ekscfn:owner")

	w.succeeds(profile(web))
	assert.Empty(t, w.delete())
	assert.Empty(t, w.profiles("prod"))
}

func TestAProfileIsCreatedUntaggedOnlyIfTheTemplateHasNoTags(t *testing.T) {
	denyOnce := simulator.Fault{Operation: "CreateFargateProfile", Times: 1, Err: errDenied}
	w := withClusters(t)
	w.sim.Inject(denyOnce)
	w.fails("grant the action", profile(web, tagged))

	w = withClusters(t)
	require.NoError(t, w.sim.StartMaintenance("prod"))
	event := w.start(w.through(w.provider).eventInNewStack(cfn.Create, profile(web)))
	w.sim.Settle()
	w.sim.Inject(denyOnce)
	require.NoError(t, w.finish(event), "its polls know it by its settings")
	assert.Empty(t, w.sim.Profiles("prod")["web"].Tags)

	w.sim.Inject(simulator.Fault{Operation: "CreateCluster", Times: 1, Err: errDenied})
	w.fails("grant the action", cluster())
}

// eventInNewStack is for a stack that has not been deployed, and so has no ID yet.
func (w *world) eventInNewStack(requestType cfn.RequestType, resource stack.Resource) cfn.Event {
	w.succeeds()
	return w.event(requestType, updating, "", resource)
}

func TestAProfileThatAppearsWhileACreateWaitsIsNotTakenForItsOwn(t *testing.T) {
	for _, appear := range []func(*world){
		func(w *world) { w.existingProfile(web, otherPods) },
		func(w *world) { w.through(w.provider).succeeds(profile(web)) },
	} {
		w := withClusters(t)
		require.NoError(t, w.sim.StartMaintenance("prod"))
		event := w.start(w.eventInNewStack(cfn.Create, profile(web)))
		w.sim.Settle()
		appear(w)

		require.ErrorContains(t, w.finish(event), "already exists")
		require.NoError(t, w.send(w.event(cfn.Delete, rollingBack, "web", profile(web))))

		assert.Equal(t, []string{"web"}, w.profiles("prod"))
	}
}

func TestAProfileThatIsKnownByItsTagsOrItsGeneratedNameIsDeletedWhateverTheConfigSays(t *testing.T) {
	for _, name := range []string{web, ``} {
		w := withClusters(t)
		id := w.succeeds(profile(name)).Requests()[0].Response.PhysicalResourceID
		if name == `` {
			require.NoError(t, w.sim.RemoveTags("prod", "ekscfn:"))
		}

		require.NoError(t, w.send(w.event(cfn.Delete, "DELETE_IN_PROGRESS", id, profile(name, otherPods))))

		assert.Empty(t, w.profiles("prod"))
	}
}

func TestAFailedDeletionOfAProfileIsReportedAndCanBeTriedAgain(t *testing.T) {
	w := withClusters(t)
	w.succeeds(profile(web))
	w.sim.FailNext(simulator.ProfileDeletion)

	assert.Contains(t, w.delete(), "DELETE_FAILED")
	assert.Empty(t, w.delete())
}

func TestAMoveThatOnEventCouldNotStartIsMadeByThePolls(t *testing.T) {
	for _, operation := range []string{"DescribeStacks", "DescribeFargateProfile"} {
		w := withClusters(t)
		w.succeeds(profile(web))
		w.sim.Inject(outage(operation))

		w.succeeds(profile(web, nextCluster))

		assert.Equal(t, []string{"web"}, w.profiles("next"), operation)
		assert.Contains(t, w.log.String(), "stays in its old cluster, prod")
	}
}

func TestAProfileThatMovesBackGetsTheTemplatesTagsOrIsRefused(t *testing.T) {
	w := withClusters(t)
	w.succeeds(profile(web, `"tags": {"a": "1", "b": "1"}`))
	w.succeeds(profile(web, nextCluster))

	w.fails("Cannot move the Fargate profile back", profile(web, otherPods))
	w.succeeds(profile(web, `"tags": {"a": "2"}`))

	tags := w.sim.Profiles("prod")["web"].Tags
	assert.Equal(t, []string{"2", ""}, []string{tags["a"], tags["b"]})
}

func TestAProfileThatMovesBackIsRecordedBeforeItsTagsChange(t *testing.T) {
	w := withClusters(t)
	w.succeeds(profile(web, `"tags": {"a": "1"}`))
	w.succeeds(profile(web, nextCluster))
	w.sim.TakeCalls()

	w.succeeds(profile(web))

	writes := slices.DeleteFunc(w.sim.Calls(), func(call simulator.Call) bool { return !call.Writes() || call.Cluster != "prod" })
	assert.Contains(t, writes[0].Body, "ekscfn:request")
	assert.NotContains(t, w.sim.Profiles("prod")["web"].Tags, "a")
}

func TestADeployFindsTheProfileOfAMoveThatNeverHappened(t *testing.T) {
	for reason, arrange := range map[string]func(*world){
		"as it was created": func(w *world) { w.succeeds(profile(web)) },
		"or without tags":   func(w *world) { w.existingProfile(web); w.succeeds() },
	} {
		w := withClusters(t)
		arrange(w)

		require.NoError(t, w.send(w.event(cfn.Update, updating, "web", profile(web, tagged), profile(web, nextCluster))), reason)

		assert.Equal(t, "b", w.sim.Profiles("prod")["web"].Tags["a"], reason)
		assert.NotContains(t, w.log.String(), "stays in its old cluster", reason)
	}
}

func TestAnUntaggedProfileIsDeletedWithThePropertiesOfADeployThatWasRefused(t *testing.T) {
	w := withClusters(t)
	w.succeeds(profile(web))
	require.NoError(t, w.sim.RemoveTags("prod", "ekscfn:"))
	w.failsWithoutRollback(stack.Trouble{}, stack.FromFailed, profile(web, otherPods))

	assert.Empty(t, w.delete())

	assert.Empty(t, w.profiles("prod"))
}

func TestARollbackThatCannotReadItsStackDoesNotRepeatAnEarlierReplacement(t *testing.T) {
	first, second := profile(`"subnets": ["subnet-0a"]`), profile()
	w := withClusters(t)
	w.succeeds(first)
	w.succeeds(second)
	w.sim.Deny("DescribeStacks")

	require.NoError(t, w.send(w.event(cfn.Update, rollingBack, w.Resources()[0].PhysicalID, second, first)))

	assert.Len(t, w.sim.Profiles("prod"), 1)
}
