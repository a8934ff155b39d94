package status

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/handler"
)

// world is the cluster "shop", deployed by the real handlers, on one virtual clock with the command.
type world struct {
	*testing.T
	account *simulator.Simulator
	stack   *stack.Stack
	reader  *reader
}

func inWorld(t *testing.T, test func(world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(simulator.StartTime()))
		account := simulator.New(simulator.Options{Elapsed: func() time.Duration { return time.Since(simulator.StartTime()) }})
		provider := handler.New(eksclient.New(account.AWSConfig()), handler.Options{})
		w := world{t, account, stack.New(account, provider, stack.Options{Sleep: time.Sleep}), &reader{region: newRegion(account.AWSConfig(), ""), cluster: "shop"}}
		require.Empty(t, w.stack.Deploy(t.Context(), stack.Trouble{}, shop("1.35", nil)).Reason)
		require.NoError(t, account.PutAddon("shop", simulator.Addon{Name: "kube-proxy"}))
		test(w)
	})
}

func shop(version string, logTypes []any) stack.Resource {
	config := map[string]any{
		"name": "shop", "version": version, "roleArn": "arn:aws:iam::123456789012:role/cluster",
		"resourcesVpcConfig": map[string]any{"subnetIds": "subnet-0000000a,subnet-0000000b"},
	}
	if logTypes != nil {
		config["logging"] = map[string]any{"clusterLogging": []any{map[string]any{"enabled": "true", "types": logTypes}}}
	}
	return stack.Resource{
		LogicalID: "Cluster", Type: "Custom::EKSCluster",
		Properties: map[string]any{"Config": config, "VersionChanges": map[string]any{"Addons": "kube-proxy"}},
	}
}

// startUpgrade begins a deploy of three steps: logging, the version and an add-on.
func (w world) startUpgrade() (wait func()) {
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		w.stack.Deploy(w.Context(), stack.Trouble{}, shop("1.36", []any{"audit"}))
	}()
	time.Sleep(time.Second) // So that the command never reads at the very moment of a poll.
	return func() { <-finished }
}

func (w world) report() report {
	observed, err := w.reader.read(w.Context(), everything)
	require.NoError(w, err)
	return newReport(observed, time.Now())
}

func (w world) watch(ctx context.Context, out display) {
	require.NoError(w, watch(ctx, w.reader, out, 5*time.Second))
}

func (w world) assertInManual(text string) {
	manual, err := os.ReadFile("../../../docs/status.md")
	require.NoError(w, err)
	isShown := strings.Contains(string(manual), "```text\n"+text+"```")
	assert.True(w, isShown, "docs/status.md does not show:\n%s", text)
}

func TestADeployInProgress(t *testing.T) {
	inWorld(t, func(w world) {
		require.NoError(w, w.account.PutNodegroup("shop", simulator.Nodegroup{Name: "batch", Version: "1.33"}))
		defer w.startUpgrade()()
		time.Sleep(4*time.Minute - time.Second)
		w.assertInManual(w.report().text())
	})
}

func TestTheCauseOfARollbackIsStillShownAfterIt(t *testing.T) {
	inWorld(t, func(w world) {
		w.account.FailNext(simulator.AddonUpdate)
		w.startUpgrade()()
		assert.Regexp(w, `(?s)AddonUpdate of kube-proxy to v1.36.0-eksbuild.10 failed.*told to fail.*Stack app is UPDATE_ROLLBACK_COMPLETE`, w.report().text())
	})
}

func TestAFailedStepShowsItsErrorsWithoutListUpdates(t *testing.T) {
	inWorld(t, func(w world) {
		w.account.FailNext(simulator.VersionUpdate)
		w.stack.Deploy(w.Context(), stack.Trouble{WithoutRollback: stack.FromLastGood}, shop("1.36", []any{"audit"}))
		w.account.Deny("ListUpdates")
		assert.Regexp(w, `(?s)deploy failed at step 2 of 3.*told to fail.*note: .*ListUpdates`, w.report().text())
	})
}

func TestAnotherStackOfTheSameNameIsNotTheOwner(t *testing.T) {
	inWorld(t, func(w world) {
		w.account.SetStackStatus(w.account.NewStackID("app"), "UPDATE_IN_PROGRESS")
		assert.Empty(w, w.report().Owner.StackStatus)
	})
}

func TestWatchLogsEachChangeOnceAndFollowsTheRollback(t *testing.T) {
	inWorld(t, func(w world) {
		w.account.FailNext(simulator.AddonUpdate)
		defer w.startUpgrade()()
		var out strings.Builder
		w.watch(w.Context(), logDisplay{&out})
		assert.Regexp(w, `(?s)step 1 of 3, logging.*step 2 of 3, version → 1\.36.*step 3 of 3, addon kube-proxy.*`+
			`rollback is in progress[^\n]*AddonUpdate of kube-proxy.*which is UPDATE_ROLLBACK_COMPLETE.*told to fail.*Nothing blocks 1\.37`, out.String())
		assert.Less(w, strings.Count(out.String(), "and its stack is"), 12, out.String())
	})
}

func TestWatchRepeatsNeitherTheChecksNorUpdatesThatHaveEnded(t *testing.T) {
	inWorld(t, func(w world) {
		w.startUpgrade()()
		require.NoError(w, w.account.StartMaintenance("shop"))
		w.account.TakeCalls()
		w.watch(w.Context(), logDisplay{w.Output()})
		calls := map[string]int{}
		for _, call := range w.account.TakeCalls() {
			calls[call.Operation]++
		}
		assert.Equal(w, 2, calls["ListInsights"])
		assert.Less(w, calls["DescribeUpdate"], calls["DescribeCluster"]+4)
	})
}

func TestWatchOutlastsAnOutageAndPrintsJSON(t *testing.T) {
	inWorld(t, func(w world) {
		require.NoError(w, w.account.StartMaintenance("shop"))
		w.account.Inject(simulator.Fault{Operation: "DescribeCluster", Skip: 2, Times: 9, Err: simulator.Unavailable()})
		var out strings.Builder
		w.watch(w.Context(), jsonDisplay{&out})

		var reports []report
		for decoder := json.NewDecoder(strings.NewReader(out.String())); decoder.More(); {
			reports = append(reports, report{})
			require.NoError(w, decoder.Decode(&reports[len(reports)-1]))
		}
		require.Len(w, reports, 4, out.String())
		assert.Equal(w, types.UpdateStatusInProgress, reports[0].Updates[0].Status)
		assert.Contains(w, reports[1].Notes[0], "cannot read cluster")
		assert.Equal(w, ready, reports[3].NextVersion.Readiness)
	})
}

func TestWatchGivesUpOnAClusterThatStaysUnreadable(t *testing.T) {
	inWorld(t, func(w world) {
		require.NoError(w, w.account.StartMaintenance("shop"))
		w.account.Inject(simulator.Fault{Operation: "DescribeCluster", Skip: 1, Err: simulator.Unavailable()})
		var out strings.Builder
		assert.ErrorContains(w, watch(w.Context(), w.reader, &screenDisplay{out: &out}, time.Minute), "cannot read cluster")
		assert.Contains(w, out.String(), leaveAlternateScreen)
	})
}

func TestWatchEndsWhenTheClusterIsGone(t *testing.T) {
	inWorld(t, func(w world) {
		_, err := w.reader.eks.DeleteCluster(w.Context(), &eks.DeleteClusterInput{Name: new("shop")})
		require.NoError(w, err)
		time.Sleep(time.Minute) // EKS takes a moment to show DELETING.
		var out strings.Builder
		w.watch(w.Context(), logDisplay{&out})
		assert.Regexp(w, `(?s)shop is DELETING.*shop is DELETED\n$`, out.String())
	})
}

func TestAnInterruptedWatchGivesTheTerminalBack(t *testing.T) {
	inWorld(t, func(w world) {
		defer w.startUpgrade()()
		ctx, cancel := context.WithTimeout(w.Context(), 2*time.Minute+time.Second)
		defer cancel()
		var out strings.Builder
		w.watch(ctx, &screenDisplay{out: &out})

		frames, last, _ := strings.Cut(out.String(), leaveAlternateScreen)
		assert.Equal(w, 1, strings.Count(frames, enterAlternateScreen))
		assert.Equal(w, 25, strings.Count(frames, clearScreen))
		assert.Contains(w, last, "step 2 of 3")
	})
}

func TestAServiceThatDoesNotAnswerOnlyLeavesANote(t *testing.T) {
	inWorld(t, func(w world) {
		w.account.Inject(simulator.Fault{Service: simulator.CloudFormation, Hang: true})
		w.account.Inject(simulator.Fault{Operation: "ListInsights", Err: simulator.Throttled()})
		r := w.report()
		assert.Len(w, r.Notes, 2)
		assert.Equal(w, unknown, r.NextVersion.Readiness)
	})
}
