package inventory_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/inventory"
)

const (
	cluster = "prod"
	role    = "arn:aws:iam::123456789012:role/any"

	everything = inventory.Versions | inventory.Nodegroups | inventory.Profiles | inventory.Capabilities |
		inventory.Insights | inventory.Addons | inventory.AddonVersions
)

// newAccount has a cluster with two of everything, and an insight that is passing.
func newAccount(tb testing.TB, options simulator.Options) (*simulator.Simulator, *eks.Client) {
	tb.Helper()
	account := simulator.New(options)
	require.NoError(tb, account.Seed(&eks.CreateClusterInput{
		Name: new(cluster), Version: new("1.35"), RoleArn: new(role),
		ResourcesVpcConfig: &types.VpcConfigRequest{SubnetIds: []string{"subnet-0000000a", "subnet-0000000b"}},
	}))
	for _, name := range []string{"b", "a"} {
		require.NoError(tb, account.PutNodegroup(cluster, simulator.Nodegroup{Name: name, Version: "1.32", AMIType: types.AMITypesAl2Arm64}))
		require.NoError(tb, account.AddCapability(cluster, name))
		require.NoError(tb, account.SeedProfile(&eks.CreateFargateProfileInput{
			ClusterName: new(cluster), FargateProfileName: &name, PodExecutionRoleArn: new(role),
			Selectors: []types.FargateProfileSelector{{Namespace: &name}},
		}))
	}
	account.SetAddonVersions("coredns", simulator.AddonVersion{Version: "v1.1.0", Compatible: []string{"1.35", "1.36"}, DefaultFor: []string{"1.35"}})
	require.NoError(tb, account.PutAddon(cluster, simulator.Addon{Name: "coredns", ServiceAccountRoleARN: role}))
	require.NoError(tb, account.PutAddon(cluster, simulator.Addon{Name: "withdrawn", Version: "v0.1.0", Status: types.AddonStatusDegraded}))
	otherCategory := simulator.NewInsight("Certificates", "", types.InsightStatusValueError)
	otherCategory.Category = types.CategoryMisconfiguration
	require.NoError(tb, account.SetInsights(cluster,
		simulator.AddonInsight("1.36", types.InsightStatusValueWarning, "coredns"),
		simulator.DeprecatedAPIInsight("1.36", types.InsightStatusValueError, "/apis/old", "helm"),
		simulator.NewInsight("Kubelet version skew", "1.36", types.InsightStatusValuePassing),
		otherCategory,
	))
	return account, eks.NewFromConfig(account.AWSConfig())
}

func operations(account *simulator.Simulator) (names []string) {
	for _, call := range account.TakeCalls() {
		names = append(names, call.Operation)
	}
	slices.Sort(names)
	return names
}

func TestReadsEveryPartFromEveryPage(t *testing.T) {
	_, client := newAccount(t, simulator.Options{PageSize: 1})
	inv, err := inventory.Read(t.Context(), client, cluster, everything)
	require.NoError(t, err)

	assert.True(t, inv.Has(everything))
	assert.Equal(t, []inventory.Nodegroup{
		{Name: "a", Status: "ACTIVE", Version: "1.32", AMIType: "AL2_ARM_64"},
		{Name: "b", Status: "ACTIVE", Version: "1.32", AMIType: "AL2_ARM_64"},
	}, inv.Nodegroups)
	children := []inventory.Child{{Name: "a", Status: "ACTIVE"}, {Name: "b", Status: "ACTIVE"}}
	assert.Equal(t, children, inv.Profiles)
	assert.Equal(t, children, inv.Capabilities)
	assert.Equal(t, []inventory.Addon{
		{
			Name: "coredns", Status: "ACTIVE", Version: "v1.1.0", RoleARN: role,
			Offered: []inventory.AddonVersion{{Name: "v1.1.0", CompatibleWith: []string{"1.35", "1.36"}, DefaultFor: []string{"1.35"}}},
		},
		{Name: "withdrawn", Status: "DEGRADED", Version: "v0.1.0"},
	}, inv.Addons)

	require.Len(t, inv.Insights, 2)
	deprecated := inv.Insights[0]
	assert.Equal(t, types.InsightStatusValueError, deprecated.Status)
	assert.Equal(t, "1.36", deprecated.KubernetesVersion)
	assert.Equal(t, []inventory.Caller{{UserAgent: "helm", API: "/apis/old", LastRequest: simulator.StartTime().AddDate(0, 0, -1)}}, deprecated.Callers)
	assert.Equal(t, []string{"coredns"}, inv.Insights[1].IncompatibleAddons)

	for name, want := range map[string]types.VersionStatus{"1.29": "UNSUPPORTED", "1.34": "EXTENDED_SUPPORT", "1.37": "STANDARD_SUPPORT"} {
		version, _ := inv.Version(name)
		assert.Equal(t, want, version.Status, name)
		assert.True(t, version.EndOfExtendedSupport.After(version.EndOfStandardSupport), name)
	}
}

func TestMakesOnlyTheCallsThatItNeeds(t *testing.T) {
	for name, test := range map[string]struct {
		parts  inventory.Part
		addons []string
		want   []string
	}{
		"nothing":                       {},
		"insights that are not passing": {parts: inventory.Insights, want: []string{"DescribeInsight", "DescribeInsight", "ListInsights"}},
		"the names of profiles":         {parts: inventory.ProfileNames, want: []string{"ListFargateProfiles"}},
		"all add-ons":                   {parts: inventory.Addons, addons: []string{"*"}, want: []string{"DescribeAddon", "DescribeAddon", "ListAddons"}},
		"one add-on's versions": {
			parts: inventory.AddonVersions, addons: []string{"coredns", "absent"}, want: []string{"DescribeAddon", "DescribeAddonVersions", "ListAddons"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			account, client := newAccount(t, simulator.Options{})
			inv, err := inventory.Read(t.Context(), client, cluster, test.parts, test.addons...)
			require.NoError(t, err)
			assert.Equal(t, test.want, operations(account))
			assert.False(t, inv.Has(inventory.Nodegroups))
		})
	}
}

// calls holds every call that Read makes, with the part that it serves.
var calls = map[string]inventory.Part{
	"DescribeClusterVersions": inventory.Versions,
	"ListNodegroups":          inventory.Nodegroups, "DescribeNodegroup": inventory.Nodegroups,
	"ListFargateProfiles": inventory.Profiles, "DescribeFargateProfile": inventory.Profiles,
	"ListCapabilities": inventory.Capabilities,
	"ListInsights":     inventory.Insights, "DescribeInsight": inventory.Insights,
	"ListAddons": inventory.Addons, "DescribeAddon": inventory.Addons,
	"DescribeAddonVersions": inventory.AddonVersions,
}

func TestAMissingPermissionIsRecorded(t *testing.T) {
	for operation, part := range calls {
		account, client := newAccount(t, simulator.Options{})
		account.Deny(operation)
		inv, err := inventory.Read(t.Context(), client, cluster, everything)
		require.NoError(t, err, operation)
		assert.Equal(t, []string{"eks:" + operation}, inv.MissingActions(everything))
		assert.False(t, inv.Has(part), operation)
		assert.True(t, inv.Has(everything&^part), operation)
	}
}

func TestWhatWasListedStaysWhenItCannotBeDescribed(t *testing.T) {
	account, client := newAccount(t, simulator.Options{})
	account.Deny("DescribeNodegroup", "DescribeFargateProfile", "DescribeInsight")
	inv, err := inventory.Read(t.Context(), client, cluster, everything)
	require.NoError(t, err)
	assert.Equal(t, []inventory.Nodegroup{{Name: "a"}, {Name: "b"}}, inv.Nodegroups)
	assert.Equal(t, []inventory.Child{{Name: "a"}, {Name: "b"}}, inv.Profiles)
	require.Len(t, inv.Insights, 2)
	assert.Equal(t, types.InsightStatusValueError, inv.Insights[0].Status)
}

func TestAThrottledCallIsRepeatedAlone(t *testing.T) {
	account, client := newAccount(t, simulator.Options{})
	want, err := inventory.Read(t.Context(), client, cluster, everything)
	require.NoError(t, err)
	usual := operations(account)
	for operation := range calls {
		account.Inject(simulator.Fault{Operation: operation, Times: 10, Err: simulator.Throttled()})
		inv, err := inventory.Read(t.Context(), client, cluster, everything)
		require.NoError(t, err, operation)
		assert.Equal(t, want, inv, operation)
		assert.ElementsMatch(t, slices.Concat(usual, slices.Repeat([]string{operation}, 10)), operations(account))
	}
}

func TestRequestLimitExceededIsThrottlingToo(t *testing.T) {
	account, client := newAccount(t, simulator.Options{})
	account.Inject(simulator.Fault{Times: 10, Err: &simulator.Error{Status: 400, Code: "InvalidRequestException", Message: "Request limit exceeded."}})
	_, err := inventory.Read(t.Context(), client, cluster, inventory.Versions)
	assert.NoError(t, err)
}

func TestOtherErrorsGetOnlyTheUsualAttempts(t *testing.T) {
	account, client := newAccount(t, simulator.Options{})
	account.Inject(simulator.Fault{Err: simulator.Unavailable()})
	_, err := inventory.Read(t.Context(), client, cluster, inventory.Versions)
	assert.True(t, eksclient.AsksToTryLater(err))
	assert.Len(t, operations(account), 3)
}

// rateLimited has the functions' own client, and describes ten node groups a second by the test's clock.
func rateLimited(t *testing.T, groups int) (*simulator.Simulator, eksclient.EKS) {
	t.Helper()
	start := time.Now()
	account, _ := newAccount(t, simulator.Options{Elapsed: func() time.Duration { return time.Since(start) }})
	for i := 2; i < groups; i++ {
		require.NoError(t, account.AddNodegroup(cluster, fmt.Sprint("group-", i)))
	}
	account.Inject(simulator.Fault{Operation: "DescribeNodegroup", PerSecond: 10, Err: simulator.Throttled()})
	config := account.AWSConfig()
	config.Retryer = nil
	return account, eksclient.New(config).EKS(eksclient.Role{})
}

func TestManyNodeGroupsAreReadWithinARateLimit(t *testing.T) {
	for _, groups := range []int{30, 100} {
		synctest.Test(t, func(t *testing.T) {
			account, client := rateLimited(t, groups)
			start := time.Now()
			inv, err := inventory.Read(t.Context(), client, cluster, inventory.Nodegroups)
			require.NoError(t, err)
			assert.Len(t, inv.Nodegroups, groups)
			made := len(operations(account))
			assert.Less(t, made, 10*groups)
			t.Log(groups, "node groups took", made, "calls and", time.Since(start))
		})
	}
}

func TestTheDeadlineEndsTheTries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, client := rateLimited(t, 100)
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		start := time.Now()
		_, err := inventory.Read(ctx, client, cluster, inventory.Nodegroups)
		assert.Equal(t, eksclient.Transient, eksclient.Classify(err))
		assert.Equal(t, 2*time.Second, time.Since(start))
	})
}

func TestOnlyAnInstalledAddonIsUpdating(t *testing.T) {
	inv := inventory.Inventory{Addons: []inventory.Addon{{Name: "a", Status: "UPDATING"}, {Name: "reinstalled", Status: "ACTIVE"}}}
	assert.True(t, inv.IsUpdatingAddon("a"))
	assert.False(t, inv.IsUpdatingAddon("reinstalled"))
	assert.False(t, inv.IsUpdatingAddon("removed"))
}

func TestThrottlingThatLastsIsAnError(t *testing.T) {
	for operation := range calls {
		account, client := newAccount(t, simulator.Options{})
		account.Inject(simulator.Fault{Operation: operation, Err: simulator.Throttled()})
		inv, err := inventory.Read(t.Context(), client, cluster, everything)
		assert.Equal(t, eksclient.Transient, eksclient.Classify(err), operation)
		assert.Zero(t, inv, operation)
	}
}

func TestAMissingClusterIsAnError(t *testing.T) {
	_, client := newAccount(t, simulator.Options{})
	_, err := inventory.Read(t.Context(), client, "other", inventory.Nodegroups)
	assert.Equal(t, eksclient.NotFound, eksclient.Classify(err))
}

func TestWhatIsDeletedAfterItWasListedIsLeftOut(t *testing.T) {
	account, client := newAccount(t, simulator.Options{})
	account.SetHooks(simulator.Hooks{After: func(_ context.Context, call simulator.Call) error {
		if call.Operation == "ListAddons" {
			return account.RemoveAddon(cluster, "coredns")
		}
		return nil
	}})
	inv, err := inventory.Read(t.Context(), client, cluster, inventory.AddonVersions)
	require.NoError(t, err)
	require.Len(t, inv.Addons, 1)
	assert.Equal(t, "withdrawn", inv.Addons[0].Name)
}

// largeAndSlow has 30 node groups and 15 add-ons, and takes 100 ms over each call.
func largeAndSlow(tb testing.TB) *eks.Client {
	tb.Helper()
	account, client := newAccount(tb, simulator.Options{})
	for i := 2; i < 30; i++ {
		require.NoError(tb, account.AddNodegroup(cluster, fmt.Sprint("group-", i)))
	}
	for i := 2; i < 15; i++ {
		require.NoError(tb, account.PutAddon(cluster, simulator.Addon{Name: fmt.Sprint("addon-", i), Version: "v1.0.0"}))
	}
	account.SetHooks(simulator.Hooks{Before: func(context.Context, simulator.Call) error {
		time.Sleep(100 * time.Millisecond)
		return nil
	}})
	return client
}

// The clock here is virtual, so this counts the calls that wait for one another.
func TestALargeClusterTakesFiveCallsInARow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, start := largeAndSlow(t), time.Now()
		inv, err := inventory.Read(t.Context(), client, cluster, everything)
		require.NoError(t, err)
		assert.Len(t, inv.Nodegroups, 30)
		assert.Len(t, inv.Addons, 15)
		assert.Equal(t, 500*time.Millisecond, time.Since(start))
	})
}

func BenchmarkReadALargeCluster(b *testing.B) {
	client := largeAndSlow(b)
	for b.Loop() {
		_, err := inventory.Read(b.Context(), client, cluster, everything)
		require.NoError(b, err)
	}
}

func TestAListedInsightCountsThoughItsDetailsAreNotFound(t *testing.T) {
	account, client := newAccount(t, simulator.Options{})
	account.Inject(simulator.Fault{Operation: "DescribeInsight", Err: &simulator.Error{Status: 404, Code: "ResourceNotFoundException"}})
	inv, err := inventory.Read(t.Context(), client, cluster, inventory.Insights)
	require.NoError(t, err)
	assert.Len(t, inv.Insights, 2)
}
