package lifecycle_test

import (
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

const (
	office    = `"resourcesVpcConfig": {"publicAccessCidrs": "8.8.8.0/24"}`
	newOffice = `"resourcesVpcConfig": {"publicAccessCidrs": "9.9.9.0/24"}`
	typo      = `"loging": {}`
)

// inEveryReading runs a test under each reading of the times that AWS gives.
func inEveryReading(t *testing.T, test func(*testing.T, *world)) {
	t.Helper()
	for _, reading := range []string{"dated", "undated", "a rollback moves the time"} {
		t.Run(reading, func(t *testing.T) {
			w := newWorld(t, simulator.Options{RollbackMovesLastUpdated: reading == "a rollback moves the time"})
			w.Stack = stack.New(w.sim, w.provider, stack.Options{SkipAhead: true, UndatedURLs: reading == "undated"})
			test(t, w)
		})
	}
}

// lockDown has the console open the endpoint, and a deploy close it again.
func (w *world) lockDown() {
	w.succeeds(cluster(office))
	w.drift(func(c *types.Cluster) { c.ResourcesVpcConfig.PublicAccessCidrs = []string{"0.0.0.0/0"} })
	w.succeeds(cluster(newOffice))
}

func (w *world) denyOnce(operation string) {
	w.sim.Inject(simulator.Fault{Operation: operation, Times: 1, Err: errDenied})
}

func TestTheRollbackOfADeployThatChangedNothingChangesNothing(t *testing.T) {
	for reason, fail := range map[string]func(*world){
		"a typo":         func(w *world) { w.fails("loging", cluster(newOffice, typo)) },
		"a library bump": func(w *world) { w.rollsBack(siblingFails, with(cluster(newOffice), `"AttributesRevision": "9"`)) },
		"its first read": func(w *world) { w.denyOnce("DescribeCluster"); w.fails("Cannot read", cluster(newOffice, apiLogs)) },
		"a refusal":      func(w *world) { w.fails("1.35", cluster(newOffice, apiLogs, `"version": "1.35"`)) },
	} {
		t.Run(reason, func(t *testing.T) {
			inEveryReading(t, func(t *testing.T, w *world) {
				t.Helper()
				w.sim.DelayTags(time.Minute)
				w.lockDown()
				w.drift(func(c *types.Cluster) {
					c.Logging.ClusterLogging = []types.LogSetup{{Enabled: new(true), Types: []types.LogType{"api"}}}
				})
				before := w.settings()

				fail(w)

				w.sim.Advance(time.Hour)
				assert.Equal(t, before, w.settings())
				assert.NotContains(t, w.sim.Cluster(w.name()).Tags, state.MarkerTag)
			})
		})
	}
}

func TestTheRollbackOfARefusedDeployLeavesWhatTheConsoleHasChangedSince(t *testing.T) {
	w := deployed(t, cluster())
	w.failsWithoutRollback(stack.Trouble{}, stack.FromLastGood, cluster(tagged, `"version": "1.35"`))
	w.drift(func(c *types.Cluster) { c.Tags["a"] = "by hand" })

	assert.Empty(t, w.RollbackStack(t.Context(), stack.Trouble{}).Reason)

	assert.Equal(t, "=by hand", w.settings()["tag a"])
}

func TestDeploysThatMeanTheSameAreToldApart(t *testing.T) {
	first, second := cluster(private), with(cluster(private), `"AttributesRevision": "2"`)
	w := deployed(t, first)
	w.sim.FailNext(simulator.VersionUpdate)
	w.failsWithoutRollback(stack.Trouble{}, stack.FromLastGood, cluster(private, apiLogs, upgrade))
	w.succeeds(second) // It turns the logs off again.
	w.succeeds(first)
	w.drift(func(c *types.Cluster) {
		c.Logging.ClusterLogging = []types.LogSetup{{Enabled: new(true), Types: []types.LogType{"audit"}}}
	})

	w.rollsBack(siblingFails, second)

	assert.Equal(t, "audit", w.settings()["logs"])
}

func TestARollbackWaitsForItsDeploysRecordToShow(t *testing.T) {
	inEveryReading(t, func(t *testing.T, w *world) {
		t.Helper()
		w.succeeds(cluster(open))
		w.sim.DelayTags(5 * time.Minute)

		w.rollsBack(cancelledSoon(""), cluster(private))

		w.clustersAtRest()
		assert.Equal(t, "on", w.settings()["public endpoint"])
	})
}

func TestAStaleStatusMisleadsNoRequest(t *testing.T) {
	old, updated := cluster(), cluster(apiLogs, upgrade)
	for looks := 1; looks <= 3; looks++ {
		w := deployed(t, old)
		stale := simulator.Fault{Operation: "DescribeStacks", Stale: true, Times: looks}
		for _, event := range []func() cfn.Event{
			func() cfn.Event { return w.event(cfn.Update, updating, w.name(), updated, old) },
			func() cfn.Event { return w.event(cfn.Update, rollingBack, w.name(), old, updated) },
			func() cfn.Event { return w.event(cfn.Update, updating, w.name(), cluster(tagged), old) },
		} {
			w.sim.Inject(stale)
			require.NoError(t, w.send(event()), looks)
		}
		assert.Subset(t, w.settings(), map[string]string{"logs": "none", "version": "1.33", "tag a": "=b"}, looks)
	}
}

func TestAReversalThatIsTheSameEitherWayNeedsOneLookAndRunsInEitherStatus(t *testing.T) {
	w := deployed(t, cluster())
	w.succeeds(cluster(apiLogs))
	w.sim.TakeCalls()

	event := w.start(w.event(cfn.Update, updating, w.name(), cluster(), cluster(apiLogs)))

	assert.Equal(t, 1, strings.Count(strings.Join(w.operations(), " "), "DescribeStacks"))
	w.sim.SetStackStatus(w.ID(), rollingBack)
	require.NoError(t, w.finish(event))
	assert.Equal(t, "none", w.settings()["logs"])
}

func TestAnyOtherReversalGetsFourLooks(t *testing.T) {
	for reason, tc := range map[string]struct {
		drift  func(*types.Cluster)
		change []string
	}{
		"it has two steps":             {func(*types.Cluster) {}, []string{apiLogs, `"zonalShiftConfig": {"enabled": "true"}`}},
		"it opens the endpoint":        {func(*types.Cluster) {}, []string{private}},
		"a rollback would keep a tag":  {func(c *types.Cluster) { c.Tags["a"] = "by hand" }, []string{tagged}},
		"it is refused as a downgrade": {func(*types.Cluster) {}, []string{upgrade}},
	} {
		w := deployed(t, cluster())
		w.drift(tc.drift)
		w.succeeds(cluster(tc.change...))
		w.sim.TakeCalls()

		_, _ = w.provider.OnEvent(t.Context(), w.event(cfn.Update, updating, w.name(), cluster(), cluster(tc.change...)))

		assert.GreaterOrEqual(t, strings.Count(strings.Join(w.operations(), " "), "DescribeStacks"), 4, reason)
	}
}

func TestOneStaleStatusDoesNotMarkACancelledCreateAsReported(t *testing.T) {
	for skip := range 2 {
		w := newWorld(t, simulator.Options{})
		w.succeeds()
		event := w.start(w.event(cfn.Create, "CREATE_IN_PROGRESS", "", cluster()))
		w.sim.Settle()
		w.sim.SetStackStatus(w.ID(), "ROLLBACK_IN_PROGRESS")
		w.sim.Inject(simulator.Fault{Operation: "DescribeStacks", Stale: true, Skip: skip, Times: 1})

		require.ErrorContains(t, w.finish(event), "no longer waits")
		require.NoError(t, w.send(w.event(cfn.Delete, "ROLLBACK_IN_PROGRESS", madeUpID, cluster())))

		assert.Empty(t, w.sim.Clusters())
	}
}

func TestARollbackRidesOutDenialsWhileIAMCatchesUp(t *testing.T) {
	w := deployed(t, cluster())
	w.succeeds(cluster(apiLogs))
	w.sim.Inject(simulator.Fault{Operation: "DescribeCluster", Times: 5, Err: errDenied})
	require.NoError(t, w.send(w.event(cfn.Update, rollingBack, w.name(), cluster(), cluster(apiLogs))))

	w.start(w.event(cfn.Create, updating, "", cluster()))
	w.denyOnce("ListClusters")
	require.NoError(t, w.send(w.event(cfn.Delete, rollingBack, madeUpID, cluster())))
	assert.Len(t, w.sim.Clusters(), 1)

	for _, event := range []cfn.Event{
		w.event(cfn.Update, updating, w.name(), cluster(tagged), cluster()), w.event(cfn.Delete, updating, w.name(), cluster()),
	} {
		w.denyOnce("DescribeCluster")
		assert.ErrorContains(t, w.send(event), "AccessDenied", "only a rollback is tried again")
	}
}

func TestALeftoverTagThatMayNotBeRemovedBlocksNothing(t *testing.T) {
	w := deployed(t, cluster())
	w.drift(func(c *types.Cluster) { c.Tags["ekscfn:request-1"] = "old" })
	w.sim.Deny("UntagResource")

	w.succeeds(cluster(apiLogs))
}

func TestAnUpdateOfAnAddonThatIsRemovedIsNotWaitedFor(t *testing.T) {
	w := deployed(t, cluster(named))
	require.NoError(t, w.sim.PutAddon("prod", simulator.Addon{Name: "coredns"}))
	upgraded := with(cluster(named, upgrade), `"VersionChanges": {"Addons": ["*"]}`)
	event := w.start(w.event(cfn.Update, updating, "prod", upgraded, cluster(named)))
	for !strings.Contains(w.poll(event).WaitingFor, "coredns") {
		require.True(t, w.sim.AdvanceToNext())
	}

	require.NoError(t, w.sim.RemoveAddon("prod", "coredns"))

	assert.NoError(t, w.finish(event))
}

func TestACreateInExtendedSupportIsWarnedOf(t *testing.T) {
	assert.Contains(t, deployed(t, cluster()).log.String(), "extended support")
	assert.NotContains(t, deployed(t, cluster(`"version": "1.36"`)).log.String(), "extended support")

	w := newWorld(t, simulator.Options{})
	w.sim.Inject(simulator.Fault{Operation: "DescribeClusterVersions", Err: simulator.ServerError()})
	w.succeeds(cluster())
}

func TestCatchingUpWithAnUnrecordedDeployTurnsNoLogOff(t *testing.T) {
	w := deployed(t, cluster(apiLogs))

	require.NoError(t, w.send(w.event(cfn.Update, updating, w.name(), cluster(private, tagged), cluster(private))))

	assert.Subset(t, w.settings(), map[string]string{"logs": "api", "public endpoint": "off"})
}

func TestARollbackWithNothingToUndoOrFindWritesAndListsNothing(t *testing.T) {
	w := deployed(t, cluster())
	for _, failed := range []stack.Resource{with(cluster(), `"AttributesRevision": "2"`), cluster(apiLogs, typo)} {
		require.NoError(t, w.send(w.event(cfn.Update, rollingBack, w.name(), cluster(), failed)))

		assert.Subset(t, []string{"AssumeRole", "DescribeCluster", "DescribeStacks"}, w.operations())
	}
}

func TestAnAddonsUpdateThatDoesNotShowYetIsWaitedFor(t *testing.T) {
	w := deployed(t, cluster(named))
	require.NoError(t, w.sim.PutAddon("prod", simulator.Addon{Name: "coredns"}))
	event := w.start(w.event(cfn.Update, updating, "prod", with(cluster(named, upgrade), `"VersionChanges": {"Addons": ["*"]}`), cluster(named)))
	for !strings.Contains(w.poll(event).WaitingFor, "coredns") {
		require.True(t, w.sim.AdvanceToNext())
	}
	w.sim.Inject(simulator.Fault{Operation: "DescribeUpdate", Err: &simulator.Error{Status: 404, Code: "ResourceNotFoundException"}})
	w.sim.TakeCalls()

	assert.Contains(t, w.poll(event).WaitingFor, "coredns")
	assert.False(t, w.hasWritten())
}

func TestOnlyARejectedVersionGetsTheAdviceToQuoteIt(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.sim.Deny("CreateCluster")

	assert.NotContains(t, w.rollsBack(stack.Trouble{}, cluster(`"version": "1.3"`)).Reason, "quote")
}

func TestAddonsThatASettledDeployMovedAreNotMovedAgain(t *testing.T) {
	const follow = `"VersionChanges": {"Addons": ["*"]}`
	w := deployed(t, with(cluster(), follow))
	w.failsWithoutRollback(siblingFails, stack.FromLastGood, with(cluster(apiLogs), `"VersionChanges": {"Addons": ["coredns"]}`))
	w.sim.TakeCalls()

	w.start(w.event(cfn.Update, updating, w.name(), with(cluster(), follow), with(cluster(), follow)))

	assert.NotContains(t, w.operations(), "ListAddons")
}

func TestRestoringTheTemplateAfterARefusalChangesNothing(t *testing.T) {
	good := cluster(office)
	for reason, refused := range map[string]stack.Resource{
		"a misspelt key hid a setting": cluster(`"resourcesVpcConfig": {"publicAccessCidr": "8.8.8.0/24"}`),
		"a pause had a typo":           with(cluster(office, typo), `"ManagementPolicies": []`),
		"a change was too large":       cluster(newOffice, `"version": "1.35"`),
	} {
		w := deployed(t, good)
		w.drift(func(c *types.Cluster) { c.ResourcesVpcConfig.PublicAccessCidrs = []string{"8.8.8.8/32"} })
		w.failsWithoutRollback(stack.Trouble{}, stack.FromFailed, refused)

		w.succeeds(good)

		assert.Empty(t, w.updates(), reason)
	}
}

func TestNoDeployReplacesAClusterForWhatAnUnrecordedOneMayHaveLeft(t *testing.T) {
	const listed = `"ReplaceOnChanges": ["name", "resourcesVpcConfig.securityGroupIds", "bootstrapSelfManagedAddons"]`
	for reason, templates := range map[string][2]stack.Resource{
		"a group from the console": {cluster(tagged), cluster(tagged)},
		"a setting that EKS hides": {cluster(`"bootstrapSelfManagedAddons": "false"`), cluster(tagged)},
		"a name that never was":    {cluster(named), cluster()},
	} {
		w := deployed(t, with(cluster(), listed))
		w.drift(func(c *types.Cluster) { c.ResourcesVpcConfig.SecurityGroupIds = []string{"sg-0a"} })
		w.denyOnce("DescribeCluster")
		w.denyOnce("DescribeCluster")
		w.failsWithoutRollback(stack.Trouble{}, stack.FromFailed, with(templates[0], listed))
		w.sim.ClearFaults()

		w.succeeds(with(templates[1], listed))

		assert.Empty(t, w.sim.Deleted(), reason)
	}
}

func TestADeleteWithAMisspeltPolicyKeepsTheCluster(t *testing.T) {
	for isKept, resources := range map[bool][]stack.Resource{
		true:  {with(cluster(), `"DeletionPolcy": "Orphan"`), with(cluster(), `"managmentPolicies": []`), cluster(`"DeletionPolicy": "Orphan"`)},
		false: {cluster(`"deletionProtecton": "false"`)},
	} {
		for _, resource := range resources {
			w := deployed(t, cluster())

			require.NoError(t, w.send(w.event(cfn.Delete, "DELETE_IN_PROGRESS", w.name(), resource)))

			assert.Equal(t, isKept, len(w.sim.Deleted()) == 0, resource.Properties)
		}
	}
}

func TestARevertThatArrivesDuringItsOwnRollbackOpensNothing(t *testing.T) {
	for _, moves := range []bool{false, true} {
		w := newWorld(t, simulator.Options{RollbackMovesLastUpdated: moves})
		w.lockDown()
		w.sim.Advance(30 * 24 * time.Hour)
		revert := w.signed(w.event(cfn.Update, updating, w.name(), cluster(office), cluster(newOffice)))
		rollback := w.signed(w.event(cfn.Update, rollingBack, w.name(), cluster(newOffice), cluster(office)))

		require.NoError(t, w.send(revert))
		require.NoError(t, w.send(rollback))

		assert.Len(t, w.updates(), 1)
	}
}

func TestRestoringTheTemplateAfterAnUnrecordedDeployOpensNothing(t *testing.T) {
	w := deployed(t, cluster())
	w.drift(closeEndpoint)
	w.denyOnce("DescribeCluster")
	w.failsWithoutRollback(stack.Trouble{}, stack.FromFailed, cluster(private))

	w.succeeds(cluster())

	assert.Empty(t, w.updates())
}

func TestAnInvalidDeployIsRefusedThoughItReturnsFromARefusedOne(t *testing.T) {
	w := deployed(t, cluster())
	w.failsWithoutRollback(stack.Trouble{}, stack.FromFailed, cluster(`"version": "1.35"`))

	w.fails("loging", cluster(typo))
}

func TestReturningFromARefusalStillTakesUpTheWorkBeforeIt(t *testing.T) {
	w := deployed(t, cluster())
	w.sim.FailNext(simulator.VersionUpdate)
	w.failsWithoutRollback(stack.Trouble{}, stack.FromFailed, cluster(apiLogs, upgrade))
	w.failsWithoutRollback(stack.Trouble{}, stack.FromFailed, cluster(apiLogs, `"version": "1.35"`))

	w.succeeds(cluster())

	assert.Equal(t, "none", w.settings()["logs"])
}

func TestADeployThatArrivesDuringItsOwnRollbackDoesNotUndoTheOneBefore(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.lockDown()
	before := w.settings()
	w.sim.Advance(time.Hour)
	late := w.signed(w.event(cfn.Update, updating, w.name(), cluster(newOffice, tagged), cluster(newOffice)))
	rollback := w.signed(w.event(cfn.Update, rollingBack, w.name(), cluster(newOffice), cluster(newOffice, tagged)))

	require.NoError(t, w.send(late))
	require.NoError(t, w.send(rollback))

	assert.Equal(t, before, w.settings())
}

func TestRestoringTheTemplateAfterAFailedReplacementOnlyCleansUp(t *testing.T) {
	w := deployed(t, cluster(named))
	w.drift(closeEndpoint)
	w.failsWithoutRollback(cancelledSoon(""), stack.FromFailed, cluster(next, private))
	require.Len(t, w.clustersAtRest(), 2)

	require.NoError(t, w.send(w.event(cfn.Update, updating, "prod", cluster(named), cluster(next, private))))

	assert.Equal(t, []string{"prod"}, w.clustersAtRest())
	assert.Empty(t, w.sim.Updates("prod"))
}

func TestSettingsThatAreOffInBothTemplatesAreNotSentToAClusterThatHasThemOn(t *testing.T) {
	const pools = `"computeConfig": {"enabled": "false", "nodePools": ["system"]}`
	w := deployed(t, cluster(apiMode, private, office, pools))
	w.drift(func(c *types.Cluster) {
		c.ResourcesVpcConfig.EndpointPublicAccess, c.ResourcesVpcConfig.PublicAccessCidrs = true, []string{"8.8.8.0/24"}
		c.ComputeConfig = &types.ComputeConfigResponse{Enabled: new(true), NodePools: []string{"system"}, NodeRoleArn: new("arn:aws:iam::123456789012:role/n")}
	})

	w.succeeds(cluster(apiMode, private))

	assert.Empty(t, w.updates())
}

func TestNoRefusalWithoutRollbackMakesALaterDeployOpenTheEndpoint(t *testing.T) {
	refuse := func(w *world, refused stack.Resource) {
		w.failsWithoutRollback(stack.Trouble{}, stack.FromFailed, refused)
	}
	for reason, play := range map[string]func(*world){
		"it was restored, and then a deploy left no record": func(w *world) {
			refuse(w, cluster(named, office, `"version": "1.35"`))
			w.succeeds(cluster(named, open))
			w.denyOnce("DescribeCluster")
			refuse(w, cluster(named, private))
			w.succeeds(cluster(named, open))
		},
		"it was a pause with a typo, and the cluster has no tags": func(w *world) {
			w.removeTags()
			refuse(w, with(cluster(named, open, typo), `"ManagementPolicies": []`))
			w.succeeds(cluster(named, open))
		},
		"a replacement was rolled back, and then a deploy left no record": func(w *world) {
			w.rollsBack(siblingFails, cluster(next, open))
			w.denyOnce("DescribeCluster")
			refuse(w, cluster(named, private))
			w.succeeds(cluster(named, open))
		},
		"it was a pause with a role in another account": func(w *world) {
			w.denyOnce("DescribeCluster") // The simulator has one account, which that role would see too.
			refuse(w, with(cluster(named, open), `"ManagementPolicies": []`, otherAccount))
			w.succeeds(cluster(named, open))
		},
		"it observed another name": func(w *world) {
			refuse(w, with(cluster(next, open), observe))
			w.succeeds(cluster(named, open))
		},
		"it was a pause with a typo, and a tag follows": func(w *world) {
			refuse(w, with(cluster(named, open, typo), `"ManagementPolicies": []`))
			w.succeeds(cluster(named, open, tagged))
			assert.Equal(t, "=b", w.settings()["tag a"])
		},
	} {
		w := deployed(t, cluster(named, open))
		w.drift(closeEndpoint)

		play(w)

		assert.Empty(t, w.updates(), reason)
	}
}

func TestTheRetryOfARefusedResumeIsRefusedToo(t *testing.T) {
	resumed := with(cluster(`"resourcesVpcConfig": {"securityGroupIds": "sg-0a"}`), `"ReplaceOnChanges": ["resourcesVpcConfig.securityGroupIds"]`)
	w := deployed(t, resumed)
	w.succeeds(with(resumed, `"ManagementPolicies": []`))
	w.drift(func(c *types.Cluster) { c.ResourcesVpcConfig.SecurityGroupIds = []string{"sg-0b"} })
	w.failsWithoutRollback(stack.Trouble{}, stack.FromFailed, resumed)

	w.fails("would replace it", resumed)
}

func TestTheRetryOfAnUnrecordedDeployReplacesNoUntaggedCluster(t *testing.T) {
	w := deployed(t, cluster())
	w.removeTags()

	assert.ErrorContains(t, w.send(w.event(cfn.Update, updating, w.name(), cluster(newRole), cluster(newRole))), "would replace it")
}
