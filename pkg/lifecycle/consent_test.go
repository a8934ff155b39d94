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
	"github.com/ekscfn/ekscfn/pkg/state"
)

const (
	manages      = `"ManagementPolicies": ["Observe", "Update"]`
	otherAccount = `"AssumeRoleArn": "arn:aws:iam::444455556666:role/creation"`
)

func renamed(r stack.Resource) stack.Resource {
	r.LogicalID = "Renamed"
	return r
}

func (w *world) owner() string { return state.Read(w.sim.Cluster("prod").Tags).Owner.Label() }

func (w *world) rootID() string { return w.sim.ARN(simulator.CloudFormation, "stack/root/1") }

// nestIn gives the stack a root stack with this status.
func (w *world) nestIn(status string) {
	root := w.rootID()
	w.sim.SetStackStatus(root, status)
	w.sim.ChangeStack(w.ID(), func(s *simulator.Stack) { s.ParentID, s.RootID = root, root })
}

func TestANewLogicalIDDoesNotReplaceAClusterInUse(t *testing.T) {
	inUse := func(w *world) { require.NoError(t, w.sim.AddNodegroup("prod", "workers")) }
	for reason, tc := range map[string]struct {
		options simulator.Options
		stack   stack.Options
		arrange func(*world)
		new     stack.Resource
		refusal string
		log     string
	}{
		"it has nodes":                {arrange: inUse, refusal: "workers"},
		"ReplaceOnChanges is no help": {arrange: inUse, new: with(cluster(), `"ReplaceOnChanges": ["name"]`), refusal: "workers"},
		"the role cannot read it":     {arrange: func(w *world) { w.sim.LimitToClusters("next") }, new: cluster(next), refusal: "could not be read"},
		"nor can another account's":   {arrange: func(w *world) { require.NoError(t, w.sim.Remove("prod")) }, new: with(cluster(), otherAccount), refusal: "could not be read"},
		"one reply is too slow": {refusal: "workers", arrange: func(w *world) {
			inUse(w)
			w.sim.Inject(simulator.Fault{Operation: "DescribeStacks", Times: 3, TimeOut: true})
		}},
		"CloudFormation is throttled": {refusal: "workers", arrange: func(w *world) {
			inUse(w)
			w.sim.Inject(simulator.Fault{Operation: "ListStackResources", Times: 80, Err: simulator.Throttled()})
		}},
		"only the change set is new": {
			options: simulator.Options{OldTemplateDuringUpdate: true}, stack: stack.Options{ChangeSets: true}, arrange: inUse, refusal: "workers",
		},
		"it is new and empty": {arrange: func(*world) {}},
		"it is gone":          {arrange: func(w *world) { require.NoError(t, w.sim.Remove("prod")) }},
		"the template is old": {options: simulator.Options{OldTemplateDuringUpdate: true}, arrange: inUse, log: "does not show the new template"},
		"it may not be read":  {arrange: func(w *world) { inUse(w); w.sim.Deny("GetTemplate") }, log: "cloudformation:GetTemplate"},
		"nor may the stack":   {arrange: func(w *world) { inUse(w); w.sim.Deny("DescribeStacks") }, log: "the stack cannot be read"},
	} {
		t.Run(reason, func(t *testing.T) {
			w := newWorld(t, tc.options)
			tc.stack.SkipAhead = true
			w.Stack = stack.New(w.sim, w.provider, tc.stack)
			w.succeeds(cluster(named))
			tc.arrange(w)
			if tc.new.Type == "" {
				tc.new = cluster()
			}

			if tc.refusal == "" {
				assert.Empty(t, w.Deploy(t.Context(), stack.Trouble{}, renamed(tc.new)).Requests()[0].Failure())
				assert.Contains(t, w.log.String(), tc.log)
				return
			}
			w.fails(tc.refusal, renamed(tc.new))
			assert.Subset(t, []string{"prod"}, w.sim.Clusters())
		})
	}
}

func TestOnlyANewClusterInAnUpdateHasTheStacksContentsRead(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.succeeds(cluster(named))
	w.succeeds(cluster(named, apiLogs), profile())
	w.succeeds(cluster(named, apiLogs))
	w.succeeds(cluster(next, apiLogs))
	assert.NotContains(t, w.operations(), "ListStackResources")

	require.NoError(t, w.sim.AddNodegroup("next", "workers"))
	w.succeeds(cluster(next, apiLogs), renamed(cluster()))
	assert.Contains(t, w.operations(), "ListStackResources")
}

func TestAKeyThatARollbackWouldDeleteIsNotAdded(t *testing.T) {
	for template, want := range map[string]string{
		`{"Resources": {"Secrets": {}}}`:                           "Secrets",
		`{"Resources": {"Secrets": {"DeletionPolicy": "Retain"}}}`: "",
		`{"Resources": {}}`:                                        "",
	} {
		w := deployed(t, cluster())
		event := w.event(cfn.Update, updating, w.name(), cluster(`"encryptionConfig": [{"provider": {"keyArn": "arn:aws:kms:us-east-1:123456789012:key/k"}}]`), cluster())
		w.sim.ChangeStack(w.ID(), func(s *simulator.Stack) {
			s.Template, s.Resources = template, []simulator.StackResource{{LogicalID: "Secrets", PhysicalID: "k", Type: "AWS::KMS::Key"}}
		})

		if err := w.send(event); want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, want)
			assert.Empty(t, w.updates())
		}
		assert.Equal(t, template == `{"Resources": {}}`, strings.Contains(w.log.String(), "the key check was passed over"))
	}
}

func TestAClusterIsTakenFromItsOwnerOnlyByNamingThat(t *testing.T) {
	owner := deployed(t, cluster(named))
	other := owner.through(owner.provider)
	before := owner.sim.Cluster("prod").Tags

	other.fails("add TakeOverFrom: app/Cluster", renamed(with(cluster(named), manages)))
	other = owner.through(owner.provider)
	other.succeeds(renamed(with(cluster(named), observe)))
	other.fails("add TakeOverFrom: app/Cluster", renamed(cluster(named)))
	other.fails("add TakeOverFrom: app/Cluster", renamed(with(cluster(named), `"TakeOverFrom": "app/Other"`)))
	assert.Equal(t, before, owner.sim.Cluster("prod").Tags)

	other.succeeds(renamed(with(cluster(named), `"TakeOverFrom": "APP/cluster"`)))
	assert.Equal(t, "app/Renamed", owner.owner())
	other.fails("loging", renamed(with(cluster(named, typo), takeOver)))
	other.rollsBack(siblingFails, renamed(cluster(named, apiLogs)))
	assert.Equal(t, "app/Renamed", owner.owner(), "no later rollback gives it back")
}

func TestAFormerOwnerTakesAClusterBackOnlyByNewlyAsking(t *testing.T) {
	const back = `"TakeOverFrom": "app/Renamed"`
	first := deployed(t, cluster(named))
	second := first.through(first.provider)
	second.succeeds(renamed(with(cluster(named), manages, takeOver)))

	first.fails("now belongs to app/Renamed", cluster(named, apiLogs))
	first.rollsBack(siblingFails, with(cluster(named), back))
	assert.Equal(t, "app/Renamed", first.owner())
	first.succeeds(with(cluster(named), back))
	assert.Equal(t, "app/Cluster", first.owner())

	second.fails("now belongs to app/Cluster", renamed(with(cluster(named, apiLogs), manages, takeOver)))
	second.succeeds(renamed(with(cluster(named), observe)))
}

func TestOnlyARollbackGivesAnAttachedClusterBack(t *testing.T) {
	owner := deployed(t, cluster(named))
	attaching := renamed(with(cluster(named), manages, takeOver))
	owner.through(owner.provider).rollsBack(siblingFails, attaching)
	assert.Equal(t, "app/Cluster", owner.owner())

	other := owner.through(owner.provider)
	other.succeeds(attaching)
	assert.Empty(t, other.delete())
	assert.Empty(t, owner.delete())
	assert.Equal(t, "app/Renamed", owner.owner())
}

func TestAnObserverIsNotStoppedByTheOwnersDeploy(t *testing.T) {
	owner := deployed(t, cluster(named))
	observer := owner.through(owner.provider)
	observer.succeeds()
	event := observer.start(observer.signed(observer.event(cfn.Create, "CREATE_IN_PROGRESS", "", with(cluster(named), observe))))

	owner.succeeds(cluster(named, tagged))

	assert.NoError(t, observer.finish(event))
}

func TestANamesakeOfTheNativeTypeIsNeitherChangedNorDeleted(t *testing.T) {
	w := deployed(t, cluster(named))
	native := map[string]string{"aws:cloudformation:stack-id": w.sim.NewStackID("rebuilt"), "aws:cloudformation:logical-id": "ControlPlane"}
	w.drift(func(c *types.Cluster) { c.Tags = native })

	w.fails("now belongs to rebuilt/ControlPlane", cluster(named, apiLogs))
	assert.Empty(t, w.delete())
	assert.Equal(t, native, w.sim.Cluster("prod").Tags)

	w.through(w.provider).succeeds(with(cluster(named), manages))
	assert.Equal(t, "app/Cluster", w.owner(), "adopting it needs no TakeOverFrom")
}

// The simulator here has one account, so the role of the other sees the cluster as an untagged namesake.
func TestARoleInAnotherAccountShowsNothingAboutTheCluster(t *testing.T) {
	w := deployed(t, cluster())
	w.removeTags()
	require.NoError(t, w.sim.Age(w.name(), 48*time.Hour))

	w.fails("may be in use", with(cluster(newRole), otherAccount))
	w.removeTags()
	w.fails("is in account 123456789012", with(cluster(apiLogs), otherAccount))
	w.removeTags()
	w.fails("is in account 123456789012", with(cluster(apiLogs), otherAccount, manages))

	assert.Empty(t, w.updates())
	assert.NotContains(t, w.sim.Cluster(w.name()).Tags, state.OwnerTag)
}

func TestAStatedNameIsNeverTakenForAMadeUpID(t *testing.T) {
	w := deployed(t, cluster(`"name": "app-Cluster-blue"`))
	w.sim.LimitToClusters("app-Cluster-green")

	err := w.send(w.event(cfn.Update, updating, w.name(), cluster(`"name": "app-Cluster-green"`), cluster(`"name": "app-Cluster-blue"`)))

	assert.ErrorContains(t, err, "ReplaceOnChanges")
}

func TestProtectionIsLiftedOnlyInTheRollbackOfTheCreation(t *testing.T) {
	const rollback = "ROLLBACK_IN_PROGRESS"
	for reason, tc := range map[string]struct {
		status    string
		arrange   func(*world)
		stated    string
		isDeleted bool
	}{
		"a first create is rolled back": {rollback, func(*world) {}, protected, true},
		"its status is stale": {rollback, func(w *world) {
			w.sim.SetStackStatus(w.ID(), "CREATE_IN_PROGRESS")
			w.sim.Inject(simulator.Fault{Operation: "DescribeStacks", Stale: true, Times: 2})
		}, protected, true},
		"its root stack is rolling back":  {"DELETE_IN_PROGRESS", func(w *world) { w.nestIn(rollback) }, protected, true},
		"its root stack is being deleted": {"DELETE_IN_PROGRESS", func(w *world) { w.nestIn("DELETE_IN_PROGRESS") }, protected, false},
		"its root stack once rolled back": {"DELETE_IN_PROGRESS", func(w *world) { w.nestIn("UPDATE_ROLLBACK_COMPLETE") }, protected, false},
		"the stack is deleted":            {"DELETE_IN_PROGRESS", func(*world) {}, protected, false},
		"the stack cannot be read":        {rollback, func(w *world) { w.sim.Deny("DescribeStacks") }, protected, false},
		"the cluster is in use":           {rollback, func(w *world) { require.NoError(t, w.sim.Age("prod", 48*time.Hour)) }, protected, false},
		"a retry has updated it":          {rollback, func(w *world) { w.succeeds(cluster(named, protected, apiLogs)) }, protected, true},
		"a retry has adopted it": {rollback, func(w *world) {
			w.succeeds(with(cluster(named, protected), `"ManagementPolicies": ["Observe"]`))
			w.removeTags()
			w.succeeds(cluster(named, protected))
		}, protected, false},
		"it has lost its tags":       {rollback, (*world).removeTags, protected, true},
		"someone protected it since": {rollback, func(*world) {}, "", false},
	} {
		w := deployed(t, cluster(named, protected))
		tc.arrange(w)

		err := w.send(w.event(cfn.Delete, tc.status, "prod", cluster(named, tc.stated)))

		assert.Equal(t, tc.isDeleted, err == nil, "%s: %v", reason, err)
		if !tc.isDeleted {
			assert.Equal(t, "on", w.settings()["deletion protection"], reason)
		}
	}
}

func TestAClusterInUseOutlivesItsOldLogicalIDIfTheNewOneAttachesToIt(t *testing.T) {
	for age, isKept := range map[time.Duration]bool{48 * time.Hour: true, 0: false} {
		w := deployed(t, cluster(named))
		require.NoError(t, w.sim.Age("prod", age))

		w.succeeds(renamed(with(cluster(named), observe)))

		assert.Equal(t, isKept, w.sim.Cluster("prod") != nil)
	}

	w := deployed(t, cluster(named))
	require.NoError(t, w.sim.Age("prod", 48*time.Hour))
	w.succeeds(cluster(named), renamed(with(cluster(named), observe)))
	assert.Empty(t, w.delete())
	assert.Empty(t, w.sim.Clusters(), "it goes with its stack")
}

func TestAPauseLongAfterATakeoverGivesNothingBackAndOpensNothing(t *testing.T) {
	paused := renamed(with(cluster(named), `"ManagementPolicies": []`))
	managed := renamed(with(cluster(named), takeOver))
	for reason, then := range map[string]func(*world){
		"its end is rolled back": func(w *world) { w.succeeds(paused); w.rollsBack(siblingFails, renamed(cluster(named, private))) },
		"its end fails at once":  func(w *world) { w.succeeds(paused); w.denyOnce("DescribeCluster"); w.fails("Cannot read", managed) },
		"it is the first Observe again, and its end fails at once": func(w *world) {
			w.sim.Advance(25 * time.Hour)
			w.succeeds(renamed(with(cluster(named), observe)))
			w.denyOnce("DescribeCluster")
			w.fails("Cannot read", managed)
		},
		"it is the first Observe again, and another is rolled back": func(w *world) {
			w.succeeds(renamed(with(cluster(named), observe)))
			w.rollsBack(siblingFails, renamed(with(cluster(named, apiLogs), observe)))
		},
		"its rollback reads a stale status": func(w *world) {
			w.sim.SetStackStatus(w.ID(), updating)
			w.sim.Inject(simulator.Fault{Operation: "DescribeStacks", Stale: true, Times: 1})
			require.NoError(t, w.send(w.event(cfn.Update, rollingBack, "prod", managed, paused)))
		},
	} {
		owner := deployed(t, cluster(named))
		w := owner.through(owner.provider)
		w.succeeds(renamed(with(cluster(named), observe)))
		w.succeeds(managed)
		owner.drift(closeEndpoint)

		then(w)

		assert.Equal(t, "app/Renamed", w.owner(), reason)
		assert.Equal(t, "off", owner.settings()["public endpoint"], reason)
	}
}

func TestAnotherResourcesFailedAdoptionDoesNotMisleadTheOwner(t *testing.T) {
	for reason, fail := range map[string]func(*world){
		"it is refused":     func(w *world) { w.fails("loging", renamed(with(cluster(named, typo), takeOver))) },
		"it is rolled back": func(w *world) { w.rollsBack(siblingFails, renamed(with(cluster(named), takeOver))) },
	} {
		for _, isTagged := range []bool{true, false} {
			owner := deployed(t, cluster(named, apiLogs))
			if !isTagged {
				owner.removeTags()
			}
			other := owner.through(owner.provider)
			other.succeeds(renamed(with(cluster(named), observe)))
			fail(other)
			owner.drift(closeEndpoint)
			owner.drift(func(c *types.Cluster) { c.Logging.ClusterLogging = nil })

			owner.succeeds(cluster(named, apiLogs, tagged))

			assert.Subset(t, owner.settings(), map[string]string{"logs": "none", "public endpoint": "off"}, reason)
			assert.Empty(t, owner.delete())
			assert.Empty(t, owner.sim.Clusters(), reason)
		}
	}
}

func TestAnAdoptionThatFailedWithoutRollbackIsTakenUpOrRefused(t *testing.T) {
	wanted := renamed(with(cluster(named, apiLogs), takeOver))
	native := func(w *world) {
		w.drift(func(c *types.Cluster) { c.Tags = map[string]string{"aws:cloudformation:stack-name": "native"} })
	}
	for reason, tc := range map[string]struct {
		arrange func(*world)
		failed  stack.Resource
		refusal string
	}{
		"it lacked TakeOverFrom":      {func(*world) {}, renamed(cluster(named, apiLogs)), ""},
		"it had a typo":               {func(*world) {}, with(wanted, `"Typo": "1"`), "deploy [Observe] and then adopt it"},
		"the cluster has no owner":    {(*world).removeTags, renamed(cluster(named, apiLogs, newRole)), ""},
		"the native type made it":     {native, renamed(cluster(named, apiLogs, newRole)), ""},
		"it may be a line left there": {func(w *world) { w.denyOnce("TagResource") }, wanted, "deploy [Observe] and then adopt it"},
	} {
		owner := deployed(t, cluster(named))
		tc.arrange(owner)
		w := owner.through(owner.provider)
		w.succeeds(renamed(with(cluster(named), observe)))
		w.failsWithoutRollback(stack.Trouble{}, stack.FromFailed, tc.failed)

		if tc.refusal != "" {
			w.fails(tc.refusal, wanted)
			continue
		}
		w.succeeds(wanted)
		assert.Equal(t, "api", owner.settings()["logs"], reason)
		assert.Equal(t, "app/Renamed", w.owner(), reason)
	}
}

func TestAClusterWhoseAdoptionWasRefusedOutlivesTheStack(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.existing(named)
	w.succeeds(with(cluster(named), observe))
	w.failsWithoutRollback(stack.Trouble{}, stack.FromFailed, cluster(named, newRole))

	assert.Empty(t, w.delete())

	assert.Empty(t, w.sim.Deleted())
}

func TestAStaleStatusDoesNotHideAnotherResourceThatStandsForTheCluster(t *testing.T) {
	w := deployed(t, cluster(named))
	require.NoError(t, w.sim.Age("prod", 48*time.Hour))
	w.succeeds(cluster(named), renamed(with(cluster(named), observe)))

	require.NoError(t, w.send(w.event(cfn.Delete, updating, "prod", cluster(named))))

	assert.Empty(t, w.sim.Deleted())
}

func TestANestedStackCanBeUpdatedAndDeletedWhileItsRootRests(t *testing.T) {
	w := deployed(t, cluster(named))
	require.NoError(t, w.sim.Age("prod", 48*time.Hour))
	w.nestIn("UPDATE_COMPLETE")

	w.fails("Cannot create a cluster in the deploy that removes Cluster", renamed(cluster()))
	assert.Empty(t, w.delete())

	assert.Empty(t, w.sim.Clusters())
}

func TestTheRollbackOfATakeoverThatChangesNoSettingIsNotMisledByAStaleStatus(t *testing.T) {
	first := deployed(t, cluster(named))
	first.through(first.provider).succeeds(renamed(with(cluster(named), manages, takeOver)))
	back := with(cluster(named), `"TakeOverFrom": "app/Renamed"`)
	require.NoError(t, first.send(first.event(cfn.Update, updating, "prod", back, cluster(named))))
	first.sim.Inject(simulator.Fault{Operation: "DescribeStacks", Stale: true, Times: 1})

	require.NoError(t, first.send(first.event(cfn.Update, rollingBack, "prod", cluster(named), back)))

	assert.Equal(t, "app/Renamed", first.owner())
}

func TestTheRetryOfACancelledCreateReplacesTheClusterThatThatLeft(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.succeeds()
	w.start(w.event(cfn.Create, updating, "", cluster(named)))
	w.sim.Settle()

	require.NoError(t, w.send(w.event(cfn.Update, updating, madeUpID, cluster(named, apiLogs), cluster(named))))
	assert.Equal(t, "api", w.settingsOf("prod")["logs"])

	assert.ErrorContains(t, w.send(w.event(cfn.Update, updating, madeUpID, cluster(named), cluster(named))), "already exists")
}

func TestTheCleanUpOfARetryGivesNoClusterBack(t *testing.T) {
	owner := deployed(t, cluster(named))
	w, attaching := owner.through(owner.provider), renamed(with(cluster(named), manages, takeOver))
	w.succeeds(attaching)

	require.NoError(t, w.send(w.event(cfn.Delete, "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS", "app-Renamed-1A2B3C4D", attaching)))

	assert.Equal(t, "app/Renamed", w.owner())
}

func TestAClusterThatAPolicyKeptIsNoLeftover(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.succeeds()
	w.rollsBack(cancelledSoon(""), with(cluster(), orphan))
	kept := w.clustersAtRest()

	w.rollsBack(cancelledSoon(""), cluster())

	assert.Len(t, kept, 1)
	assert.Equal(t, kept, w.clustersAtRest())
}

func TestTheCleanUpLooksForOtherHoldersOnlyWhereThereMayBeAny(t *testing.T) {
	const cleanup, deletion = "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS", "DELETE_IN_PROGRESS"
	for reason, tc := range map[string]struct {
		status  string
		arrange func(*world)
		isKept  bool
	}{
		"its nested stack leaves": {deletion, func(w *world) {
			w.nestIn(cleanup)
			w.sim.ChangeStack(w.rootID(), func(s *simulator.Stack) {
				s.Template = `{"Resources": {"Seen": {}}}`
				s.Resources = []simulator.StackResource{{LogicalID: "Seen", PhysicalID: "prod", Type: "AWS::EKS::Cluster"}}
			})
		}, true},
		"its stack cleans up":       {cleanup, func(*world) {}, true},
		"its root stack is deleted": {deletion, func(*world) {}, false},
	} {
		w := deployed(t, cluster(named))
		w.succeeds(cluster(named), renamed(with(cluster(named), observe)))
		require.NoError(t, w.sim.Age("prod", 48*time.Hour))
		tc.arrange(w)
		w.sim.TakeCalls()

		require.NoError(t, w.send(w.event(cfn.Delete, tc.status, "prod", cluster(named))), reason)

		assert.Equal(t, tc.isKept, len(w.sim.Deleted()) == 0, reason)
		assert.Equal(t, tc.isKept, slices.Contains(w.operations(), "ListStackResources"), reason)
	}
}

func TestARejectedLiftOfProtectionFailsTheDeleteUnlessItWasNeedless(t *testing.T) {
	for message, fails := range map[string]bool{"not today": true, "No changes needed": false} {
		w := deployed(t, cluster(named, protected))
		w.sim.Inject(simulator.Fault{Operation: "UpdateClusterConfig", Times: 1, Err: rejection(message)})

		err := w.send(w.event(cfn.Delete, "ROLLBACK_IN_PROGRESS", "prod", cluster(named, protected)))

		assert.Equal(t, fails, err != nil, message)
	}
}

func TestADeleteAlsoRemovesAReplacementThatLeftNoRecord(t *testing.T) {
	w := deployed(t, cluster())
	w.start(w.event(cfn.Update, updating, w.name(), cluster(newRole), cluster()))
	w.removeTags()

	assert.Empty(t, w.delete())

	assert.Empty(t, w.clustersAtRest())
}

func TestADeleteSparesAnUntaggedClusterThatItsPropertiesCannotHaveMade(t *testing.T) {
	const deletesOnly, foreignRole = `"ManagementPolicies": ["Observe", "Create", "Delete"]`, `"roleArn": "arn:aws:iam::444455556666:role/a"`
	for reason, tc := range map[string]struct {
		resource stack.Resource
		isKept   bool
	}{
		"an observer was refused another name": {with(cluster(next), deletesOnly), true},
		"it has the stated name":               {with(cluster(named), deletesOnly), false},
		"a rename failed":                      {cluster(next), false},
		"its role is in another account":       {cluster(named, foreignRole), true},
		"the role is no ARN":                   {cluster(named, `"roleArn": "typo"`), false},
	} {
		w := deployed(t, cluster(named))
		w.removeTags()

		require.NoError(t, w.send(w.event(cfn.Delete, "DELETE_IN_PROGRESS", "prod", tc.resource)))

		assert.Equal(t, tc.isKept, len(w.sim.Deleted()) == 0, reason)
	}
}

func TestRestoringASpentTakeOverFromAfterARefusalTakesNothing(t *testing.T) {
	first := deployed(t, cluster(named))
	second, spent := first.through(first.provider), renamed(with(cluster(named), manages, takeOver))
	second.succeeds(spent)
	first.succeeds(with(cluster(named), `"TakeOverFrom": "app/Renamed"`))
	second.failsWithoutRollback(stack.Trouble{}, stack.FromFailed, with(spent, `"ManagementPolicies": ["Observ"]`))

	second.fails("now belongs to app/Cluster", spent)

	assert.Equal(t, "app/Cluster", first.owner())
}
