package status

import (
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

const (
	appID    = "arn:aws:cloudformation:us-east-1:123456789012:stack/app/1"
	nestedID = "arn:aws:cloudformation:us-east-1:123456789012:stack/app-Nested-X/2"
)

// eventsOf reads lines of "SUBJECT STATUS REASON", oldest first. The subject "." is the stack itself.
func eventsOf(stackID string, at time.Time, lines string) (events []simulator.StackEvent) {
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		words := strings.Fields(line)
		subject := simulator.StackResource{LogicalID: words[0], Type: spec.ClusterType, PhysicalID: "shop", Status: words[1]}
		switch subject.LogicalID {
		case ".":
			subject.LogicalID, subject.Type, subject.PhysicalID = stackName(stackID), project.NestedStackType, stackID
		case "Nested":
			subject.Type, subject.PhysicalID = project.NestedStackType, nestedID
		}
		events = append(events, simulator.StackEvent{StackResource: subject, At: at, Reason: strings.Join(words[2:], " ")})
	}
	return events
}

// failedStack has the cluster "shop" in a nested stack, and gives two events a page. Its status is that of its last event.
func failedStack(t *testing.T, mode, events, nestedEvents string) (*simulator.Simulator, *region) {
	t.Helper()
	account, all := simulator.New(simulator.Options{PageSize: 2}), eventsOf(appID, now, events)
	account.PutStack(simulator.Stack{
		ID: appID, Status: all[len(all)-1].Status, Mode: mode, Events: all,
		Resources: []simulator.StackResource{{LogicalID: "A"}, {LogicalID: "B"}, {LogicalID: "Nested", Type: project.NestedStackType, PhysicalID: nestedID}},
	})
	account.PutStack(simulator.Stack{
		ID: nestedID, RootID: appID, ParentID: appID, Status: "UPDATE_COMPLETE", Events: eventsOf(nestedID, now, nestedEvents),
		Resources: []simulator.StackResource{{LogicalID: "Cluster", Type: spec.ClusterType, PhysicalID: "shop"}},
	})
	seed(t, account, "shop", "1.35", nestedID, "Cluster")
	return account, newRegion(account.AWSConfig(), "")
}

func reportOn(t *testing.T, in *region, cluster string) report {
	t.Helper()
	observed, err := (&reader{region: in, cluster: cluster}).read(t.Context(), everything)
	require.NoError(t, err)
	return newReport(observed, now)
}

func stackReport(t *testing.T, in *region) *fleet {
	t.Helper()
	f, readers, err := findInStack(t.Context(), in, "app")
	require.NoError(t, err)
	f.read(t.Context(), readers, everything)
	return f
}

func TestTheCauseIsTheLastOperationsFirstRealReason(t *testing.T) {
	const earlier = ". UPDATE_IN_PROGRESS \n Cluster UPDATE_FAILED old \n . UPDATE_ROLLBACK_COMPLETE \n"
	for name, test := range map[string]struct{ events, nested, cause, inRollback string }{
		"not one that was cancelled, nor a later one": {cause: "real", events: `. UPDATE_IN_PROGRESS User Initiated
			Topic CREATE_FAILED Resource creation cancelled
			Cluster UPDATE_FAILED real
			Queue UPDATE_FAILED later
			. UPDATE_ROLLBACK_IN_PROGRESS The following resource(s) failed
			Topic DELETE_FAILED in the clean-up
			. UPDATE_ROLLBACK_COMPLETE`},
		"the stack's own if no resource failed": {cause: "No export named x", events: `. UPDATE_IN_PROGRESS User Initiated
			Cluster UPDATE_FAILED Resource update cancelled
			. UPDATE_ROLLBACK_IN_PROGRESS No export named x
			. UPDATE_ROLLBACK_COMPLETE`},
		"the latest try at the rollback": {cause: "real", inRollback: "second", events: `. UPDATE_IN_PROGRESS
			Cluster UPDATE_FAILED real
			. UPDATE_ROLLBACK_IN_PROGRESS
			Cluster UPDATE_FAILED first
			. UPDATE_ROLLBACK_FAILED
			. UPDATE_ROLLBACK_IN_PROGRESS User Initiated
			Cluster UPDATE_FAILED second
			. UPDATE_ROLLBACK_FAILED The following resource(s) failed`},
		"a deletion": {cause: "real", events: ". DELETE_IN_PROGRESS \n Cluster DELETE_FAILED real \n . DELETE_FAILED summary"},
		"in a nested stack": {
			cause: "real", inRollback: "undo",
			events: ". UPDATE_IN_PROGRESS \n Nested UPDATE_FAILED Embedded \n . UPDATE_ROLLBACK_IN_PROGRESS \n Nested UPDATE_FAILED Embedded \n . UPDATE_ROLLBACK_FAILED",
			nested: earlier + ". UPDATE_IN_PROGRESS \n Cluster UPDATE_FAILED real \n . UPDATE_ROLLBACK_IN_PROGRESS \n Cluster UPDATE_FAILED undo",
		},
		"in a nested stack that the rollback deleted": {
			cause: "real", events: ". UPDATE_IN_PROGRESS \n Nested CREATE_FAILED Embedded \n . UPDATE_ROLLBACK_COMPLETE",
			nested: ". CREATE_IN_PROGRESS \n Cluster CREATE_FAILED real \n . DELETE_IN_PROGRESS \n . DELETE_COMPLETE",
		},
		"of a nested stack in which no resource failed": {
			cause: "No export named x", events: ". UPDATE_IN_PROGRESS \n Nested UPDATE_FAILED No export named x \n . UPDATE_ROLLBACK_COMPLETE",
			nested: ". UPDATE_IN_PROGRESS \n . UPDATE_ROLLBACK_IN_PROGRESS Initiated by parent stack",
		},
		"of a nested stack without events": {cause: "S3 error", events: ". UPDATE_IN_PROGRESS \n Nested UPDATE_FAILED S3 error \n . UPDATE_FAILED"},
	} {
		t.Run(name, func(t *testing.T) {
			_, in := failedStack(t, "", earlier+test.events, test.nested)
			f := reportOn(t, in, "shop").Failure
			assert.Equal(t, test.cause, f.Cause.Reason)
			assert.Equal(t, test.inRollback, spec.OrZero(f.RollbackCause).Reason)
			assert.Equal(t, f, stackReport(t, in).Failure)
		})
	}
}

func TestTheCommandThatGoesOn(t *testing.T) {
	for stackIs, want := range map[string]string{
		"UPDATE_ROLLBACK_FAILED":      "continue-update-rollback",
		"UPDATE_FAILED":               "rollback-stack",
		"CREATE_FAILED":               "rollback-stack",
		"UPDATE_FAILED EXPRESS":       "update-stack --template-body file://TEMPLATE --deployment-config Mode=EXPRESS",
		"CREATE_FAILED EXPRESS":       "update-stack --template-body file://TEMPLATE --deployment-config Mode=EXPRESS",
		"ROLLBACK_COMPLETE":           "delete-stack",
		"ROLLBACK_FAILED":             "delete-stack",
		"DELETE_FAILED":               "delete-stack",
		"DELETE_FAILED EXPRESS":       "delete-stack --deployment-config Mode=EXPRESS",
		"UPDATE_ROLLBACK_COMPLETE":    "",
		"UPDATE_ROLLBACK_IN_PROGRESS": "",
	} {
		status, mode, _ := strings.Cut(stackIs, " ")
		_, in := failedStack(t, mode, ". "+status, "")
		in.profile = "$(team) a"
		if want != "" {
			want = "aws cloudformation " + want + " --stack-name app --region us-east-1 --profile '$(team) a'"
		}
		assert.Equal(t, want, reportOn(t, in, "shop").Failure.Command, stackIs)
	}
}

func TestAStackThatSucceededHasNoFailure(t *testing.T) {
	account, in := failedStack(t, "", "Topic DELETE_FAILED in the clean-up \n . UPDATE_COMPLETE", "")
	account.Deny("DescribeStackEvents")
	r := reportOn(t, in, "shop")
	assert.Nil(t, r.Failure)
	assert.Empty(t, r.Notes)
}

func TestTheCommandNeedsNoEvents(t *testing.T) {
	account, in := failedStack(t, "", ". UPDATE_ROLLBACK_FAILED", "")
	account.Deny("DescribeStackEvents")
	assert.Regexp(t, "(?s)note: .*DescribeStackEvents.*continue-update-rollback", reportOn(t, in, "shop").text())
	assert.Contains(t, stackReport(t, in).Notes[0], "DescribeStackEvents")
}

func TestAStackGivesEachKindOfClusterAndItsFailureOnce(t *testing.T) {
	account, in := failedStack(t, "", ". UPDATE_IN_PROGRESS \n Cluster UPDATE_FAILED real\x1b[2J \n . UPDATE_FAILED", "")
	seed(t, account, "cdk", "1.35", "", "")
	seed(t, account, "native", "1.35", "", "")
	account.ChangeStack(appID, func(s *simulator.Stack) {
		s.Resources = append(s.Resources,
			simulator.StackResource{LogicalID: "Cdk", Type: spec.CDKClusterType, PhysicalID: "cdk"},
			simulator.StackResource{LogicalID: "Native", Type: "AWS::EKS::Cluster", PhysicalID: "native"},
			simulator.StackResource{LogicalID: "Profile", Type: spec.ProfileType, PhysicalID: "apps"},
			simulator.StackResource{LogicalID: "New", Type: spec.ClusterType},
			simulator.StackResource{LogicalID: "Failed", Type: spec.ClusterType, PhysicalID: "app-Failed-X", Status: "CREATE_FAILED"},
			simulator.StackResource{LogicalID: "Deleted", Type: spec.ClusterType, PhysicalID: "old", Status: "DELETE_COMPLETE"},
			simulator.StackResource{LogicalID: "Lost", Type: spec.ClusterType, PhysicalID: "lost"},
		)
	})
	f := stackReport(t, in)
	var owners []string
	for _, r := range f.Clusters {
		owners = append(owners, r.Name+" "+r.Owner.LogicalID+" "+r.Owner.ManagedBy)
	}
	assert.Equal(t, []string{"cdk Cdk custom-resource", "native Native cloudformation", "shop Cluster ekscfn"}, owners)
	require.Len(t, f.Unreadable, 1)
	assert.Equal(t, "lost", f.Unreadable[0].Name)
	assert.Empty(t, f.Clusters[1].Failure.Logs, "an AWS::EKS::Cluster has no functions")
	assert.Equal(t, 1, strings.Count(f.reports(), "rollback-stack"))
	assert.Contains(t, f.reports(), "ProviderLogGroup")
}

func TestAStackWhoseCreationFailedHasAFailureButNoCluster(t *testing.T) {
	account, in := failedStack(t, "", ". CREATE_IN_PROGRESS \n Cluster CREATE_FAILED real \n . ROLLBACK_COMPLETE", "")
	account.ChangeStack(appID, func(s *simulator.Stack) { s.Resources = nil })
	assert.Regexp(t, "(?s)^Stack app is ROLLBACK_COMPLETE.*real.*delete-stack", stackReport(t, in).reports())

	account.SetStackStatus(appID, "CREATE_COMPLETE")
	_, _, err := findInStack(t.Context(), in, "app")
	assert.ErrorContains(t, err, "has no EKS cluster")
}

func TestAnOwnerWhoseTagIsCutShortIsStillFound(t *testing.T) {
	account, in := failedStack(t, "", ". UPDATE_COMPLETE", "")
	long := strings.Repeat("Cluster", 12)
	seed(t, account, "long", "1.35", appID, long)
	account.ChangeStack(appID, func(s *simulator.Stack) {
		s.Resources = append(s.Resources, simulator.StackResource{LogicalID: long, Type: spec.ClusterType, PhysicalID: "long"})
	})
	assert.Equal(t, &owner{Stack: "app", LogicalID: long, ManagedBy: byProvider, StackStatus: "UPDATE_COMPLETE"}, reportOn(t, in, "long").Owner)
}

func TestANativeClustersStackIsFoundByItsTags(t *testing.T) {
	_, in := failedStack(t, "", ". UPDATE_ROLLBACK_FAILED", "")
	tags := map[string]string{"aws:cloudformation:stack-name": "app", "aws:cloudformation:stack-id": appID, "aws:cloudformation:logical-id": "Native"}
	o, f, err := (&reader{region: in}).readOwner(t.Context(), tags, "", everything)
	require.NoError(t, err)
	assert.Equal(t, "Native, an AWS::EKS::Cluster, in stack app, which is UPDATE_ROLLBACK_FAILED", o.text())
	assert.Contains(t, f.Command, "continue-update-rollback")
}

// fail gives the world's stack the events of an operation that has just ended.
func (w world) fail(events string) {
	described, err := w.reader.describeStack(w.Context(), "app")
	require.NoError(w, err)
	w.account.ChangeStack(*described.StackId, func(s *simulator.Stack) {
		s.Events = eventsOf(s.ID, time.Now().Truncate(time.Second), events)
		s.Status = s.Events[len(s.Events)-1].Status
	})
	time.Sleep(time.Minute)
}

func TestAFailedDeletionShowsWhatIsInItsWayAndNoEarlierTrouble(t *testing.T) {
	inWorld(t, func(w world) {
		w.account.FailNext(simulator.VersionUpdate)
		w.stack.Deploy(w.Context(), stack.Trouble{}, shop("1.36", []any{"audit"}))
		require.Contains(w, w.report().text(), "told to fail")
		require.NoError(w, w.account.AddNodegroup("shop", "gpu"))
		time.Sleep(time.Hour)
		w.fail(`. DELETE_IN_PROGRESS
			Cluster DELETE_FAILED Cannot delete cluster "shop": it still has node group "gpu".
			. DELETE_FAILED`)
		w.assertInManual(w.report().text())
		assert.Nil(w, w.report().Deploy)

		require.NoError(w, w.account.AddCapability("shop", "argo"))
		_, err := w.reader.eks.UpdateClusterConfig(w.Context(), &eks.UpdateClusterConfigInput{Name: new("shop"), DeletionProtection: new(true)})
		require.NoError(w, err)
		time.Sleep(time.Hour)
		w.account.Deny("ListFargateProfiles")
		assert.Equal(w, []string{`node group "gpu"`, `capability "argo"`, "deletion protection"}, w.report().BlocksDeletion)
		assert.Contains(w, w.report().Notes, "more may be in the way of a deletion; to see it, allow eks:ListFargateProfiles")
	})
}

func TestAFinishedRollbackIsNotShownBesideAFailureWhoseEventsCannotBeRead(t *testing.T) {
	observed := atSecondStep()
	observed.record.Request.Kind, observed.record.Step.Finished = "rollback", true
	assert.Contains(t, newReport(observed, now).text(), "The rollback finished")
	observed.failure = &failure{Stack: "app", StackStatus: "DELETE_FAILED"}
	assert.NotContains(t, newReport(observed, now).text(), "The rollback finished")
}

func TestDegradedChildrenAreShownWithTheirIssuesAtAnyVersion(t *testing.T) {
	account := simulator.New(simulator.Options{})
	for version, want := range map[string]readiness{"1.35": degraded, "1.37": notOffered} {
		name := string(want)
		seed(t, account, name, version, "", "")
		require.NoError(t, account.PutNodegroup(name, simulator.Nodegroup{
			Name: "gpu", Status: "DEGRADED", Issues: []types.Issue{{Code: "AsgInstanceLaunchFailures", ResourceIds: []string{"asg-1"}}},
		}))
		require.NoError(t, account.PutAddon(name, simulator.Addon{
			Name: "coredns", Status: "DEGRADED", Issues: []types.AddonIssue{{Code: "InsufficientNumberOfReplicas", Message: new("Unscheduled\x1b[2J")}},
		}))
		r := reportOn(t, newRegion(account.AWSConfig(), ""), name)
		assert.Equal(t, want, r.NextVersion.Readiness)
		assert.Regexp(t, `(?s)gpu.*AsgInstanceLaunchFailures\s+\(asg-1\).*coredns.*InsufficientNumberOfReplicas:\s+Unscheduled\\x1b`, r.text())
		assert.Contains(t, r.NextVersion.brief(), "; degraded: node group gpu and 1 more")
		assert.Contains(t, r.text(), "The cluster is degraded")
	}
}

func TestEventsAndNamesCannotSteerTheTerminal(t *testing.T) {
	const escape = "\x1b[2J\r\t"
	cause := &resource{Stack: escape, LogicalID: escape, Status: escape, Reason: escape + "x", stackID: "a"}
	f := fleet{
		Clusters:   []report{{Name: escape, Owner: &owner{Stack: escape, StackStatus: escape}, BlocksDeletion: []string{escape}}},
		Unreadable: []unreadable{{escape, escape, escape}},
		Failure:    &failure{Stack: "app", Cause: cause, Command: escape},
	}
	assert.NotRegexp(t, "[\x1b\r\t]", f.reports()+f.table(nil))
}

func TestBothCausesAreShownWithoutAStackTrace(t *testing.T) {
	cause := &resource{Stack: "app-Nested-X", LogicalID: "Nodes", Status: "UPDATE_FAILED", Reason: "No capacity", Time: ago(9), stackID: nestedID}
	undo := &resource{Stack: "app", LogicalID: "Cluster", Status: "UPDATE_FAILED", Reason: "Denied\n\n    at invoke (framework.js:2:6)", Time: ago(1), stackID: appID}
	var p page
	p.failure(&failure{Stack: "app", StackStatus: "UPDATE_ROLLBACK_FAILED", Cause: cause, RollbackCause: undo}, now)
	assert.Equal(t, `
Stack app is UPDATE_ROLLBACK_FAILED
  ✗ Nodes in nested stack app-Nested-X was UPDATE_FAILED (9m0s ago)
      No capacity
  ✗ In the rollback, Cluster was UPDATE_FAILED (1m0s ago)
      Denied
`, p.String())
}
