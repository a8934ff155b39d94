package simulator_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

func TestClusterLifecycle(t *testing.T) {
	a := newAccount(t, simulator.Options{Region: "cn-north-1"})
	start := a.Now()
	require.NoError(t, a.create(""))
	assert.Equal(t, types.ClusterStatusCreating, a.described().Status)
	assert.Nil(t, a.described().Endpoint, "a cluster has no endpoint until it runs")
	assertAPIError(t, a.create(""), resourceInUse, "Cluster already exists with name: prod")

	require.True(t, a.AdvanceToNext())
	cluster := a.described()
	assert.Equal(t, types.ClusterStatusActive, cluster.Status)
	assert.Equal(t, "arn:aws-cn:eks:cn-north-1:123456789012:cluster/prod", *cluster.Arn)
	assert.True(t, start.Equal(*cluster.CreatedAt))
	assert.Greater(t, len(*cluster.CertificateAuthority.Data), 1400)
	assert.False(t, a.AdvanceToNext())

	require.NoError(t, a.delete())
	assert.Equal(t, types.ClusterStatusActive, a.described().Status, "the status lags")
	a.Advance(time.Minute)
	assert.Equal(t, types.ClusterStatusDeleting, a.described().Status)
	require.NoError(t, a.delete(), "deleting twice is harmless")
	a.Settle()
	assertAPIError(t, a.delete(), "ResourceNotFoundException", "No cluster found for name: prod")
	assert.Equal(t, []string{name}, a.Deleted())

	require.NoError(t, a.create(""))
	a.Settle()
	assert.NotEqual(t, *cluster.Endpoint, *a.described().Endpoint, "a namesake is another cluster")
}

func TestCreateKeepsEveryField(t *testing.T) {
	a := newAccount(t, simulator.Options{})
	require.NoError(t, a.create(join(apiMode, auditLog, `
		"version": "1.32",
		"resourcesVpcConfig": {"securityGroupIds": ["sg-1"], "endpointPublicAccess": false, "endpointPrivateAccess": true,
			"publicAccessCidrs": ["203.0.113.0/24"], "controlPlaneEgressMode": "CUSTOMER_ROUTED"},
		"kubernetesNetworkConfig": {"serviceIpv4Cidr": "10.1.0.0/16",
			"elasticLoadBalancing": {"enabled": true, "gatewayApi": {"crds": {"managed": true}}}},
		"computeConfig": {"enabled": true, "nodePools": ["system"], "nodeRoleArn": "node"},
		"storageConfig": {"blockStorage": {"enabled": true}},
		"encryptionConfig": [{"provider": {"keyArn": "key"}}],
		"upgradePolicy": {"supportType": "STANDARD"},
		"zonalShiftConfig": {"enabled": true},
		"remoteNetworkConfig": {"remoteNodeNetworks": [{"cidrs": ["10.2.0.0/16"]}], "remotePodNetworks": [{"cidrs": ["100.64.0.0/16"]}]},
		"deletionProtection": true,
		"controlPlaneScalingConfig": {"tier": "tier-xl"},
		"kubeApiServerConfig": {"eventTtl": "30m", "serviceNodePortRange": {"minPort": 20000, "maxPort": 21000}},
		"kubeSchedulerConfig": {"nodeResourcesFit": {"scoringStrategy": {"type": "MostAllocated", "resources": [{"name": "cpu", "weight": 5}]}}},
		"kubeControllerManagerConfig": {"horizontalPodAutoscalerControllerConfig": {"horizontalPodAutoscalerSyncPeriod": "10s"},
			"podGcControllerConfig": {"terminatedPodGcThreshold": 10000}},
		"outpostConfig": {"outpostArns": ["outpost"], "controlPlaneInstanceType": "m5.large", "etcdPlacement": {"spreadLevel": "rack"}},
		"tags": {"Team": "Plat form"}`)))

	cluster := a.described()
	assert.Equal(t, map[string]string{
		"version": "1.32", "logs": "audit", "public endpoint": "off", "private endpoint": "on", "public CIDRs": "203.0.113.0/24",
		"subnets": "subnet-a, subnet-b", "security groups": "sg-1", "egress": "CUSTOMER_ROUTED", "authentication": "API",
		"encryption key": "key", "Auto Mode": "on", "node pools": "system", "node role": "node", "managed Gateway API CRDs": "on",
		"remote node networks": "10.2.0.0/16", "remote pod networks": "100.64.0.0/16", "support": "STANDARD", "zonal shift": "on",
		"deletion protection": "on", "tier": "tier-xl", "event TTL": "30m", "node ports": "20000-21000",
		"scoring strategy": "MostAllocated", "scoring weights": "cpu=5", "autoscaler sync period": "10s", "pod GC threshold": "10000",
	}, settings(cluster))
	assert.Equal(t, "10.1.0.0/16", *cluster.KubernetesNetworkConfig.ServiceIpv4Cidr)
	assert.Equal(t, types.SpreadLevelRack, cluster.OutpostConfig.EtcdPlacement.SpreadLevel)
	assert.Equal(t, map[string]string{"Team": "Plat form"}, cluster.Tags)
	assert.Nil(t, cluster.AccessConfig.BootstrapClusterCreatorAdminPermissions, "it cannot be read back")
}

func TestCreateChoosesNetworkDefaults(t *testing.T) {
	dualStack := withCluster(t, `"kubernetesNetworkConfig": {"ipFamily": "ipv6"}`).described()
	assert.Equal(t, []string{"0.0.0.0/0", "::/0"}, dualStack.ResourcesVpcConfig.PublicAccessCidrs)
	assert.Nil(t, dualStack.KubernetesNetworkConfig.ServiceIpv4Cidr)

	hybrid := withCluster(t, join(apiMode, `"remoteNetworkConfig": {"remoteNodeNetworks": [{"cidrs": ["172.16.0.0/12"]}]}`)).described()
	assert.Equal(t, "10.100.0.0/16", *hybrid.KubernetesNetworkConfig.ServiceIpv4Cidr)
}

func TestCreateRejects(t *testing.T) {
	for reason, tc := range map[string]struct{ members, message string }{
		"a name starts with a letter or digit": {`"name": "-prod"`, "name parameter"},
		"a name has no dots":                   {`"name": "a.b"`, "name parameter"},
		"a role is required":                   {`"roleArn": ""`, "roleArn"},
		"a token has a least length":           {`"clientRequestToken": "short"`, "between 33 and 126"},
		"1.3 is not 1.30":                      {`"version": "1.3"`, "unsupported Kubernetes version"},
		"one subnet twice is one zone":         {`"resourcesVpcConfig": {"subnetIds": ["a", "a"]}`, "two different AZs"},
		"six security groups are too many":     {`"resourcesVpcConfig": {"securityGroupIds": ["a","b","c","d","e","f"]}`, "At most 5"},
		"some endpoint must be on":             {`"resourcesVpcConfig": {"endpointPublicAccess": false}`, "both be false"},
		"IPv6 ranges need an IPv6 cluster":     {`"resourcesVpcConfig": {"publicAccessCidrs": ["::/0"]}`, "CIDRs are invalid"},
		"services get a private range":         {`"kubernetesNetworkConfig": {"serviceIpv4Cidr": "8.8.0.0/16"}`, "private range"},
		"an IPv6 cluster has no IPv4 range":    {`"kubernetesNetworkConfig": {"ipFamily": "ipv6", "serviceIpv4Cidr": "10.1.0.0/16"}`, "ipv4"},
		"enums are case-sensitive":             {`"accessConfig": {"authenticationMode": "api"}`, "Invalid authentication mode"},
		"log types are an enum":                {`"logging": {"clusterLogging": [{"enabled": true, "types": ["kubelet"]}]}`, "logging type"},
		"CONFIG_MAP needs its creator":         {`"accessConfig": {"bootstrapClusterCreatorAdminPermissions": false}`, "must be true"},
		"Auto Mode is all or nothing":          {join(apiMode, `"computeConfig": {"enabled": true}`), "fully enabled or fully disabled"},
		"Auto Mode needs the API":              {join(autoModeOn, `"computeConfig": {"enabled": true}`), "authentication mode"},
		"Auto Mode brings its own add-ons":     {join(autoMode, `"bootstrapSelfManagedAddons": true`), "must be set to false"},
		"a node role needs pools":              {join(apiMode, autoModeOn, `"computeConfig": {"enabled": true, "nodeRoleArn": "r"}`), "nodePool value"},
		"pools need a node role":               {join(apiMode, autoModeOn, `"computeConfig": {"enabled": true, "nodePools": ["system"]}`), "nodeRoleArn must"},
		"remote networks need the API":         {`"remoteNetworkConfig": {"remoteNodeNetworks": [{"cidrs": ["10.2.0.0/16"]}]}`, "authentication mode"},
		"remote networks are private":          {join(apiMode, `"remoteNetworkConfig": {"remoteNodeNetworks": [{"cidrs": ["8.8.0.0/16"]}]}`), "not a private"},
		"the standard tier keeps 15s":          {fastHPA, "provisioned"},
		"events live at most an hour":          {`"kubeApiServerConfig": {"eventTtl": "2h"}`, "eventTtl"},
		"components need 1.31":                 {`"version": "1.30", "kubeApiServerConfig": {"eventTtl": "10m"}`, "1.31 or later"},
		"encryption needs a key":               {`"encryptionConfig": [{"resources": ["secrets"]}]`, "keyArn"},
		"an empty map is not no tags":          {`"tags": {}`, "at least one"},
	} {
		t.Run(reason, func(t *testing.T) {
			a := newAccount(t, simulator.Options{})
			assertAPIError(t, a.create(tc.members), invalidParameter, tc.message)
			assert.Empty(t, a.Clusters())
		})
	}
}

func TestDeleteIsBlocked(t *testing.T) {
	for reason, tc := range map[string]struct {
		arrange       func(account) error
		code, message string
		passes        bool
	}{
		"by a node group":          {func(a account) error { return a.AddNodegroup(name, "n") }, resourceInUse, "nodegroups attached", false},
		"by a draining node group": {func(a account) error { return a.DrainNodegroup(name, "n") }, resourceInUse, "nodegroups attached", true},
		"by a capability":          {func(a account) error { return a.AddCapability(name, "c") }, resourceInUse, "capabilities attached", false},
		"by a leaving capability":  {func(a account) error { return a.DrainCapability(name, "c") }, resourceInUse, "capabilities attached", true},
		"by a profile":             {func(a account) error { return a.SeedProfile(profile("p")) }, resourceInUse, "Fargate Profiles", false},
		"by maintenance":           {func(a account) error { return a.StartMaintenance(name) }, resourceInUse, "in progress", true},
		"by protection": {func(a account) error {
			return a.Drift(name, func(c *types.Cluster) { c.DeletionProtection = new(true) })
		}, invalidRequest, "deletion protection", false},
	} {
		t.Run(reason, func(t *testing.T) {
			a := withCluster(t, "")
			require.NoError(t, tc.arrange(a))
			assertAPIError(t, a.delete(), tc.code, tc.message)
			a.Settle()
			assert.Equal(t, tc.passes, a.delete() == nil)
		})
	}
}

func TestFailedClusterIsDeletableDespiteProtection(t *testing.T) {
	a := newAccount(t, simulator.Options{})
	a.FailNext(simulator.ClusterCreation)
	require.NoError(t, a.create(`"deletionProtection": true`))
	a.Settle()
	assert.Equal(t, types.ClusterStatusFailed, a.described().Status)
	assert.NotEmpty(t, a.described().Health.Issues)
	assert.NoError(t, a.delete())
}

func TestChildrenAreListedInPages(t *testing.T) {
	a := withCluster(t, "")
	require.NoError(t, a.AddNodegroup(name, "a"))
	require.NoError(t, a.DrainNodegroup(name, "b"))
	require.NoError(t, a.AddCapability(name, "argo"))

	var pages [][]string
	paginator := eks.NewListNodegroupsPaginator(a.client, &eks.ListNodegroupsInput{ClusterName: new(name), MaxResults: new(int32(1))})
	for paginator.HasMorePages() {
		page, err := paginator.NextPage(t.Context())
		require.NoError(t, err)
		pages = append(pages, page.Nodegroups)
	}
	assert.Equal(t, [][]string{{"a"}, {"b"}}, pages)

	group, err := a.client.DescribeNodegroup(t.Context(), &eks.DescribeNodegroupInput{ClusterName: new(name), NodegroupName: new("b")})
	require.NoError(t, err)
	assert.Equal(t, types.NodegroupStatusDeleting, group.Nodegroup.Status)

	capabilities, err := a.client.ListCapabilities(t.Context(), &eks.ListCapabilitiesInput{ClusterName: new(name)})
	require.NoError(t, err)
	assert.Equal(t, "argo", *capabilities.Capabilities[0].CapabilityName)
}

func TestConsole(t *testing.T) {
	a := withCluster(t, "")
	a.Cluster(name).Tags["stray"] = "x"
	require.NoError(t, a.Drift(name, func(c *types.Cluster) { c.Version = new("1.34") }))
	require.Error(t, a.Drift(name, func(c *types.Cluster) { c.ResourcesVpcConfig.EndpointPublicAccess = false }))
	assert.Empty(t, a.Calls())

	cluster := a.described()
	assert.Equal(t, "1.34", *cluster.Version)
	assert.True(t, cluster.ResourcesVpcConfig.EndpointPublicAccess, "refused drift changes nothing")
	assert.Empty(t, cluster.Tags, "Cluster returns a copy")

	require.NoError(t, a.Remove(name))
	assert.Nil(t, a.Cluster(name))
	assert.Empty(t, a.Deleted())
}

func TestClockFollowsElapsed(t *testing.T) {
	var elapsed time.Duration
	a := newAccount(t, simulator.Options{Elapsed: func() time.Duration { return elapsed }})
	require.NoError(t, a.create(""))
	elapsed = time.Hour
	assert.Equal(t, types.ClusterStatusActive, a.described().Status)
}

func BenchmarkDescribeCluster(b *testing.B) {
	a := withCluster(b, "")
	for b.Loop() {
		a.described()
		a.TakeCalls()
	}
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		simulator.New(simulator.Options{})
	}
}

func BenchmarkCluster(b *testing.B) {
	a := withCluster(b, "")
	for b.Loop() {
		a.Cluster(name)
	}
}
