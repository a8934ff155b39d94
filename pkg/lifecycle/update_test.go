package lifecycle_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
)

func TestEverySettingCanBeAddedChangedAndRemoved(t *testing.T) {
	const compute = `"storageConfig": {"blockStorage": {"enabled": true}}, "kubernetesNetworkConfig": {"elasticLoadBalancing": {"enabled": true, "gatewayApi": {"crds": {"managed": %s}}}},
		"computeConfig": {"enabled": true, "nodePools": "system", "nodeRoleArn": ` + roleB + `}`
	for _, tc := range [][3]string{
		{`"logging": {"clusterLogging": [{"types": %s, "enabled": true}]}`, `"api,audit"`, `"audit,scheduler"`},
		{`"resourcesVpcConfig": {%s}`, `"publicAccessCidrs": "1.2.3.4/32"`, `"endpointPrivateAccess": true, "publicAccessCidrs": "1.2.3.0/24"`},
		{`"resourcesVpcConfig": {%s}`, `"securityGroupIds": "sg-0a"`, `"subnetIds": "subnet-0a,subnet-0c"`},
		{`"upgradePolicy": {"supportType": %s}`, `"STANDARD"`, `"EXTENDED"`},
		{`"zonalShiftConfig": {"enabled": %s}`, `false`, `true`},
		{`"deletionProtection": %s`, `false`, `true`},
		{`"controlPlaneScalingConfig": {"tier": %s}`, `"tier-xl"`, `"tier-8xl"`},
		{`"kubeApiServerConfig": {%s}`, `"eventTtl": "10m"`, `"serviceNodePortRange": {"minPort": 20000, "maxPort": 21000}`},
		{`"kubeSchedulerConfig": {"nodeResourcesFit": {"scoringStrategy": {%s}}}`, `"type": "MostAllocated"`, `"resources": [{"name": "cpu", "weight": 9}]`},
		{
			`"controlPlaneScalingConfig": {"tier": "tier-xl"},
			"kubeControllerManagerConfig": {"horizontalPodAutoscalerControllerConfig": {"horizontalPodAutoscalerSyncPeriod": %s}}`, `"10s"`, `"12s"`,
		},
		{
			`"controlPlaneScalingConfig": {"tier": "tier-xl"},
			"kubeControllerManagerConfig": {"podGcControllerConfig": {"terminatedPodGcThreshold": %s}}`, `10000`, `11000`,
		},
		{`"remoteNetworkConfig": {"remoteNodeNetworks": [{"cidrs": "10.8.0.0/16"}], "remotePodNetworks": %s}`, `[{"cidrs": "10.9.0.0/16"}]`, `[]`},
		{compute, `true`, `false`},
		{`"tags": {%s}`, `"a": "1", "b": ""`, `"a": "2", "c": "true"`},
	} {
		w := deployed(t, cluster(apiMode))
		for _, members := range []string{fmt.Sprintf(tc[0], tc[1]), fmt.Sprintf(tc[0], tc[2]), ``} {
			w.succeeds(cluster(apiMode, members))

			fresh, got := deployed(t, cluster(apiMode, members)).settings(), w.settings()
			if got["Auto Mode"] == "off" { // EKS keeps these, to no effect.
				got["node pools"], got["node role"] = "none", "none"
			}
			assert.Equal(t, fresh, got, members)
		}
	}
}

func TestOneDeployWithinTheCDKsRole(t *testing.T) {
	w := deployed(t, cluster(named))
	w.sim.LimitToCDKRole()

	w.succeeds(with(cluster(named, `"version": "1.34"`, apiMode, private, apiLogs), `"VersionChanges": {"MaxMinorSteps": 2}`))

	assert.Equal(t, []simulator.Kind{
		simulator.LoggingUpdate, simulator.EndpointAccessUpdate,
		simulator.AccessConfigUpdate, simulator.AccessConfigUpdate, simulator.VersionUpdate, simulator.VersionUpdate,
	}, w.updates())
	assert.Empty(t, w.delete())
}

func TestSteadyPollsAreCheapAndNoneIsWasted(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.Stack = stack.New(w.sim, w.provider, stack.Options{})

	polls := w.succeeds(cluster()).Requests()[0].Polls
	assert.Equal(t, "AssumeRole DescribeStacks CreateCluster"+strings.Repeat(" DescribeCluster", polls)+
		" DescribeClusterVersions DescribeStacks DescribeStacks TagResource DescribeCluster",
		strings.Join(w.operations(), " "))

	w.succeeds(cluster(apiLogs, private))
	const (
		both   = ` (DescribeStacks DescribeCluster|DescribeCluster DescribeStacks)`
		steady = `( DescribeCluster DescribeUpdate)+`
		record = ` DescribeStacks TagResource`
	)
	assert.Regexp(t, `^(AssumeRole`+both+`|DescribeStacks AssumeRole DescribeCluster) TagResource UpdateClusterConfig`+steady+record+
		steady+` DescribeCluster`+record+both+` UpdateClusterConfig TagResource`+steady+` DescribeCluster`+record+` DescribeCluster$`, strings.Join(w.operations(), " "))
	steps := w.sim.Updates(w.name())
	assert.Less(t, steps[1].Started.Sub(steps[0].Finished).Seconds(), 10.0, "the poll that sees a step end starts the next")
}

func TestALibraryUpgradeWritesNothing(t *testing.T) {
	w := deployed(t, cluster())

	w.succeeds(with(cluster(`"kubernetesNetworkConfig": {"ipFamily": "ipv4"}, "accessConfig": {}`), `"AttributesRevision": "6"`))

	assert.False(t, w.hasWritten())
}

func TestAnUpgradePolicyThatEKSRejectsFollowsTheUpgrade(t *testing.T) {
	w := deployed(t, cluster())
	w.sim.Inject(simulator.Fault{Operation: "UpdateClusterConfig", Times: 1, Err: rejection("The version is in extended support")})

	w.succeeds(cluster(upgrade, `"upgradePolicy": {"supportType": "STANDARD"}`))

	assert.Equal(t, []simulator.Kind{simulator.VersionUpdate, simulator.UpgradePolicyUpdate}, w.updates())
}

func rejection(message string) *simulator.Error {
	return &simulator.Error{Status: 400, Code: "InvalidParameterException", Message: message}
}

func TestARenameWorksUnderARoleThatCoversOnlyTheNewName(t *testing.T) {
	w := deployed(t, cluster(named))
	w.sim.Inject(simulator.Fault{Cluster: "prod", Err: &simulator.Error{Status: 403, Code: "AccessDeniedException"}})

	refused := w.Deploy(t.Context(), stack.Trouble{WithoutRollback: stack.FromLastGood}, cluster(`"name": "next"`))
	assert.Contains(t, refused.Reason, "it could not be read")
	w.succeeds(with(cluster(`"name": "next"`), `"ReplaceOnChanges": ["name"]`))

	assert.Equal(t, "next", w.name())
}

func TestForceOverridesInsights(t *testing.T) {
	w := deployed(t, cluster())
	require.NoError(t, w.sim.BlockUpgrades(w.name()))

	w.fails("at step version (version=1.33): EKS UpdateClusterVersion: InvalidStateException: Upgrade readiness issues", cluster(upgrade))
	w.succeeds(with(cluster(upgrade), `"VersionChanges": {"Force": "true"}`))
}

func TestAVersionThatLostItsZeroGetsAHint(t *testing.T) {
	const hint, unquoted = `quote it as "1.30"`, `"version": "1.3"`
	newWorld(t, simulator.Options{}).fails(hint, cluster(unquoted))
	deployed(t, cluster()).fails(hint, cluster(unquoted))
}

func manyTags(count int) string {
	members := make([]string, count)
	for i := range members {
		members[i] = fmt.Sprintf(`"k%d": "v"`, i)
	}
	return `"tags": {` + strings.Join(members, ",") + `}`
}

func TestTheTagLimitIsMetBeforeAnyChange(t *testing.T) {
	newWorld(t, simulator.Options{}).fails("limit of 50", cluster(manyTags(48)))

	w := deployed(t, cluster(manyTags(46)))
	w.succeeds(cluster(manyTags(47), apiLogs))
	w.succeeds(cluster(manyTags(46), `"tags": {"swapped": "v"}`))
	w.fails("limit of 50", cluster(manyTags(48), private))
	assert.Len(t, w.updates(), 2)

	w = deployed(t, cluster())
	w.drift(func(c *types.Cluster) {
		for i := range 48 {
			c.Tags[fmt.Sprint("billing", i)] = ""
		}
	})
	w.fails("limit of 50", cluster(apiLogs))
	assert.Empty(t, w.updates())
}

func TestAResponseDropsOptionalAttributesToFit(t *testing.T) {
	w := deployed(t, cluster())
	withCertificate := func(size int) *stack.Operation {
		w.drift(func(c *types.Cluster) { c.CertificateAuthority.Data = new(strings.Repeat("A", size)) })
		return w.Deploy(t.Context(), stack.Trouble{}, with(cluster(), fmt.Sprintf(`"AttributesRevision": "%d"`, size)))
	}
	spare := 4096 - len(withCertificate(1000).Requests()[0].Response.Body())

	data := withCertificate(1000 + spare + 1).Requests()[0].Response.Data

	assert.Len(t, data["CertificateAuthorityData"], 1000+spare+1)
	assert.Len(t, data, 13)
	assert.NotContains(t, data, "PlatformVersion")
	assert.Contains(t, withCertificate(4000).Reason, "do not fit")
}
