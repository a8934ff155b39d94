package status

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// seed adds a cluster, which a stack owns if its ID is given.
func seed(tb testing.TB, account *simulator.Simulator, name, version, stackID, logicalID string) {
	tb.Helper()
	input := &eks.CreateClusterInput{
		Name: &name, Version: &version, RoleArn: new("arn:aws:iam::123456789012:role/cluster"),
		ResourcesVpcConfig: &types.VpcConfigRequest{SubnetIds: []string{"subnet-0000000a", "subnet-0000000b"}},
	}
	if stackID != "" {
		input.Tags = map[string]string{state.OwnerTag: string(state.OwnerOf(cfn.Event{StackID: stackID, LogicalResourceID: logicalID}))}
	}
	require.NoError(tb, account.Seed(input))
}

func (w world) fleet(others ...*region) *fleet {
	return readRegions(w.Context(), append(others, w.reader.region))
}

func TestTheManualsFleet(t *testing.T) {
	inWorld(t, func(w world) {
		seed(w, w.account, "batch", "1.34", "", "")
		require.NoError(w, w.account.PutNodegroup("batch", simulator.Nodegroup{Name: "gpu", Version: "1.31"}))
		id := w.account.NewStackID("web")
		w.account.SetStackStatus(id, "UPDATE_COMPLETE")
		seed(w, w.account, "web", "1.36", id, "Cluster")
		require.NoError(w, w.account.PutAddon("web", simulator.Addon{Name: "coredns", Status: types.AddonStatusDegraded}))
		defer w.startUpgrade()()
		time.Sleep(4 * time.Minute)
		w.assertInManual(w.fleet().table([]string{"us-east-1"}))
	})
}

func TestWhatCannotBeReadIsALineAndWhatHasGoneIsNot(t *testing.T) {
	inWorld(t, func(w world) {
		seed(w, w.account, "gone", "1.35", "", "")
		seed(w, w.account, "broken", "1.35", "", "")
		w.account.Inject(simulator.Fault{Operation: "DescribeCluster", Cluster: "broken", Err: simulator.Unavailable()})
		w.account.Inject(simulator.Fault{Operation: "DescribeCluster", Cluster: "gone", Err: &simulator.Error{Status: 404, Code: "ResourceNotFoundException"}})
		closed := simulator.New(simulator.Options{Region: "eu-west-1"})
		closed.Deny("ListClusters")

		f := w.fleet(newRegion(closed.AWSConfig(), ""))
		assert.Regexp(w, `^REGION +CLUSTER.*\nus-east-1 +shop .*\n✗ eu-west-1 could not be read: .*ListClusters.*\n✗ broken in us-east-1 could not be read: .*\n$`,
			f.table([]string{"eu-west-1", "us-east-1"}))
		assert.Equal(w, cli.Usage, statusOf(f.exit(nil)))

		w.account.Deny("ListInsights")
		assert.Regexp(w, `(?s)1\.36 unknown.*such as shop, could be read only in part`, w.fleet().table(nil))
	})
}

func statusOf(err error) cli.Status {
	if exit, ok := errors.AsType[*cli.ExitError](err); ok {
		return exit.Status
	}
	return cli.OK
}

func TestFailOn(t *testing.T) {
	in := func(days int) string { return date(now.AddDate(0, 0, days)) }
	standard := func(days int) *support {
		return &support{Status: types.VersionStatusStandardSupport, EndOfStandard: in(days), EndOfExtended: in(days + 365)}
	}
	extended := func(days int) *support {
		return &support{Status: types.VersionStatusExtendedSupport, EndOfStandard: in(days - 365), EndOfExtended: in(days)}
	}
	const all = "blocked extended-support support-ending"
	for name, test := range map[string]struct {
		support   *support
		readiness readiness
		failOn    string
		want      cli.Status
	}{
		"nothing holds":                   {standard(91), ready, all, cli.OK},
		"nothing was asked":               {extended(1), blocked, "", cli.OK},
		"standard support ends":           {standard(90), ready, "support-ending", cli.FailOn},
		"extended support ends":           {extended(90), ready, "support-ending", cli.FailOn},
		"extended support goes on":        {extended(91), ready, "support-ending", cli.OK},
		"extended support":                {extended(91), ready, "extended-support", cli.FailOn},
		"no support at all":               {&support{Status: types.VersionStatusUnsupported}, ready, "extended-support", cli.FailOn},
		"no date of an end":               {&support{Status: types.VersionStatusStandardSupport}, ready, all, cli.Unknown},
		"blocked":                         {standard(91), blocked, all, cli.FailOn},
		"degraded is not blocked":         {standard(91), degraded, all, cli.OK},
		"a check could not be made":       {standard(91), unknown, all, cli.Unknown},
		"that check was not asked for":    {standard(91), unknown, "support-ending", cli.OK},
		"the dates could not be read":     {nil, ready, "support-ending", cli.Unknown},
		"the support could not be read":   {nil, ready, "extended-support", cli.Unknown},
		"one holds whatever is not known": {nil, blocked, all, cli.FailOn},
	} {
		f := fleet{Clusters: []report{{Time: now, Support: test.support, NextVersion: &nextVersion{Readiness: test.readiness}}}}
		assert.Equal(t, test.want, statusOf(f.exit(strings.Fields(test.failOn))), name)
	}
}

func TestAClusterThatNoDeployCouldUpgradeIsBlocked(t *testing.T) {
	unhealthy := &types.Cluster{
		Status: types.ClusterStatusActive, Version: new("1.99"),
		Health: &types.ClusterHealth{Issues: []types.ClusterIssue{{Code: types.ClusterIssueCodeKmsKeyDisabled}}},
	}
	healthy := &types.Cluster{Status: types.ClusterStatusActive, Version: new("1.99")}
	listed := inventory.Inventory{Parts: inventory.Versions, Versions: []inventory.Version{{Name: "1.99"}}}
	for name, test := range map[string]struct {
		report report
		want   cli.Status
	}{
		"it has failed":                         {report{Status: types.ClusterStatusFailed}, cli.FailOn},
		"it is unhealthy at the newest version": {report{NextVersion: nextVersionOf(unhealthy, listed, now)}, cli.FailOn},
		"EKS no longer lists its version":       {report{NextVersion: nextVersionOf(healthy, inventory.Inventory{Parts: inventory.Versions}, now)}, cli.FailOn},
		"it is healthy there":                   {report{NextVersion: nextVersionOf(healthy, listed, now)}, cli.OK},
	} {
		f := fleet{Clusters: []report{test.report}}
		assert.Equal(t, test.want, statusOf(f.exit([]string{"blocked"})), name)
	}
}

func TestAnEmptyFailOnIsRefused(t *testing.T) {
	command := Command()
	command.SetArgs([]string{"--fail-on", ""})
	command.SilenceErrors, command.SilenceUsage = true, true
	assert.ErrorContains(t, command.Execute(), "--fail-on is empty")
}

// largeFleet has 100 clusters, each with a stack, two node groups and three add-ons. It takes
// 100 ms over each call, and reports the most calls of one operation that were made at once.
func largeFleet(tb testing.TB) (_ *simulator.Simulator, mostAtOnce *int) {
	tb.Helper()
	start := time.Now()
	account := simulator.New(simulator.Options{Elapsed: func() time.Duration { return time.Since(start) }})
	for i := range 100 {
		name := fmt.Sprint("cluster-", i)
		id := account.NewStackID(name)
		account.SetStackStatus(id, "UPDATE_COMPLETE")
		seed(tb, account, name, "1.35", id, "Cluster")
		require.NoError(tb, errors.Join(account.AddNodegroup(name, "system"), account.AddNodegroup(name, "apps")))
		for _, addon := range []string{"coredns", "kube-proxy", "vpc-cni"} {
			require.NoError(tb, account.PutAddon(name, simulator.Addon{Name: addon}))
		}
	}
	var mutex sync.Mutex
	running, most := map[string]int{}, 0
	count := func(operation string, change int) {
		mutex.Lock()
		defer mutex.Unlock()
		running[operation] += change
		most = max(most, running[operation])
	}
	account.SetHooks(simulator.Hooks{Before: func(_ context.Context, call simulator.Call) error {
		count(call.Operation, 1)
		defer count(call.Operation, -1)
		time.Sleep(100 * time.Millisecond)
		return nil
	}})
	return account, &most
}

func readAll(tb testing.TB, in *region) {
	tb.Helper()
	f := readRegions(tb.Context(), []*region{in})
	require.Empty(tb, f.Unreadable)
	require.Len(tb, f.Clusters, 100)
	for _, r := range f.Clusters {
		require.Empty(tb, r.Notes)
		require.Equal(tb, ready, r.NextVersion.Readiness)
	}
}

func TestAFleetIsReadAtABoundedPaceAndSharesTheCatalog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account, mostAtOnce := largeFleet(t)
		readAll(t, newRegion(account.AWSConfig(), ""))
		calls := map[string]int{}
		for _, call := range account.Calls() {
			calls[call.Operation]++
		}
		assert.Equal(t, callsAtOnce, *mostAtOnce)
		assert.Equal(t, 1, calls["DescribeClusterVersions"])
		assert.Equal(t, 3, calls["DescribeAddonVersions"])
		assert.Zero(t, calls["ListUpdates"])
	})
}

func TestAFleetIsReadInFullUnderARateLimit(t *testing.T) {
	for _, operation := range []string{"", "DescribeCluster", "DescribeNodegroup", "DescribeStacks"} {
		synctest.Test(t, func(t *testing.T) {
			account, _ := largeFleet(t)
			account.Inject(simulator.Fault{Operation: operation, PerSecond: 10, Err: simulator.Throttled()})
			config, start := account.AWSConfig(), time.Now()
			config.Retryer = nil // The SDK's own, with its pauses and its quota of retries.
			readAll(t, newRegion(config, ""))
			t.Log(operation, len(account.Calls()), "calls in", time.Since(start))
		})
	}
}

func TestAFleetThatStaysThrottledIsStillReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account, _ := largeFleet(t)
		account.Inject(simulator.Fault{Operation: "DescribeCluster", Cluster: "cluster-7", Err: simulator.Throttled()})
		f := readRegions(t.Context(), []*region{newRegion(account.AWSConfig(), "")})
		assert.Len(t, f.Clusters, 99)
		assert.Equal(t, []unreadable{{"us-east-1", "cluster-7", "EKS DescribeCluster: ThrottlingException: Rate exceeded"}}, f.Unreadable)
	})
}

func BenchmarkFleet(b *testing.B) {
	account, _ := largeFleet(b)
	for b.Loop() {
		readAll(b, newRegion(account.AWSConfig(), ""))
	}
	b.ReportMetric(float64(len(account.Calls()))/float64(b.N), "calls/op")
}
