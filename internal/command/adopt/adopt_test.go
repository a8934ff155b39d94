package adopt_test

import (
	"encoding/json"
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/command/adopt"
	"github.com/ekscfn/ekscfn/internal/command/merge"
	"github.com/ekscfn/ekscfn/internal/command/migration"
	"github.com/ekscfn/ekscfn/internal/command/simulate"
	"github.com/ekscfn/ekscfn/internal/lint"
	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/state"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

const role = "arn:aws:iam::123456789012:role/cluster"

func creation(t *testing.T, members string) *eks.CreateClusterInput {
	t.Helper()
	in := &eks.CreateClusterInput{
		Name:               new("prod"),
		RoleArn:            new(role),
		ResourcesVpcConfig: &types.VpcConfigRequest{SubnetIds: []string{"subnet-0000000a", "subnet-0000000b"}},
	}
	require.NoError(t, json.Unmarshal([]byte("{"+members+"}"), in))
	return in
}

func liveCluster(t *testing.T, members string) *types.Cluster {
	t.Helper()
	account := simulator.New(simulator.Options{})
	require.NoError(t, account.Seed(creation(t, members)))
	return account.Cluster("prod")
}

func load(t *testing.T, text string) *template.Document {
	t.Helper()
	doc, err := template.Load("test", strings.NewReader(text))
	require.NoError(t, err)
	return doc
}

func printed(t *testing.T, adoption *migration.Migration) string {
	t.Helper()
	text, err := adoption.Document.Encode()
	require.NoError(t, err)
	return string(text)
}

// assertTakeoverChangesNothing deploys a printed template, and then the same with
// full management, to an account that holds the cluster.
func assertTakeoverChangesNothing(t *testing.T, observing string, cluster *eks.CreateClusterInput) {
	t.Helper()
	assert.Empty(t, lint.Template(load(t, observing), nil).Problems)
	managing := strings.Replace(observing, "[Observe]", `["*"]`, 1)
	r, err := simulate.New(simulate.Source{Template: &project.Template{Document: load(t, observing)}}, simulate.Source{Template: &project.Template{Document: load(t, managing)}})
	require.NoError(t, err)
	require.NoError(t, r.Account.Seed(cluster))
	before := r.Account.Cluster("prod")

	require.Empty(t, r.Stack.DeployTemplate(t.Context(), stack.Trouble{}, r.Templates[0]).Reason)
	require.Equal(t, before, r.Account.Cluster("prod"), "observing writes nothing")

	require.Empty(t, r.Stack.DeployTemplate(t.Context(), stack.Trouble{}, r.Templates[1]).Reason)
	after := r.Account.Cluster("prod")
	assert.Contains(t, after.Tags, state.OwnerTag)
	maps.DeleteFunc(after.Tags, func(key, _ string) bool { return validation.IsReservedTag(key) })
	assert.Equal(t, before, after)
	assert.Empty(t, r.Account.History())
}

func TestTakingOverALiveClusterChangesNothing(t *testing.T) {
	for reason, members := range map[string]string{
		"all defaults":                     ``,
		"a version that YAML would round":  `"version": "1.30"`,
		"dual-stack, with its added range": `"kubernetesNetworkConfig": {"ipFamily": "ipv6"}`,
		"ranges that outlived public access": `"resourcesVpcConfig": {"endpointPublicAccess": false, "endpointPrivateAccess": true,
			"publicAccessCidrs": ["203.0.113.0/24"]}`,
		"settings that cannot be read back": `"bootstrapSelfManagedAddons": false,
			"accessConfig": {"authenticationMode": "API", "bootstrapClusterCreatorAdminPermissions": false}`,
		"tags that YAML would convert": `"tags": {"on": "yes", "007": "1.30", "null": "", "date": "2012-10-17", "a.b": "true",
			"True": "False", "y": "1e3", "time": "12:30", "é": " padded ", "key: value": "- x", "at": "@x"}`,
		"a lone tag named Ref":     `"tags": {"Ref": "x"}`,
		"a tag named like a macro": `"tags": {"Fn::Transform": "x", "a": "true"}`,
		"Auto Mode without pools": `"accessConfig": {"authenticationMode": "API"}, "computeConfig": {"enabled": true},
			"storageConfig": {"blockStorage": {"enabled": true}}, "kubernetesNetworkConfig": {"elasticLoadBalancing": {"enabled": true}}`,
		"an Outpost": `"outpostConfig": {"outpostArns": ["arn:aws:outposts:us-east-1:123456789012:outpost/op-0123456789abcdef0"],
			"controlPlaneInstanceType": "m5.large", "controlPlanePlacement": {"groupName": "g"}}`,
		"everything else": `"accessConfig": {"authenticationMode": "API_AND_CONFIG_MAP"},
			"resourcesVpcConfig": {"securityGroupIds": ["sg-0000000a"], "endpointPrivateAccess": true,
				"publicAccessCidrs": ["203.0.113.0/24"], "controlPlaneEgressMode": "CUSTOMER_ROUTED"},
			"kubernetesNetworkConfig": {"serviceIpv4Cidr": "10.1.0.0/16",
				"elasticLoadBalancing": {"enabled": true, "gatewayApi": {"crds": {"managed": true}}}},
			"computeConfig": {"enabled": true, "nodePools": ["system"], "nodeRoleArn": "` + role + `"},
			"storageConfig": {"blockStorage": {"enabled": true}},
			"logging": {"clusterLogging": [{"enabled": true, "types": ["api", "audit"]}]},
			"encryptionConfig": [{"provider": {"keyArn": "arn:aws:kms:us-east-1:123456789012:key/k"}}],
			"upgradePolicy": {"supportType": "STANDARD"}, "zonalShiftConfig": {"enabled": true}, "deletionProtection": true,
			"remoteNetworkConfig": {"remoteNodeNetworks": [{"cidrs": ["10.2.0.0/16"]}], "remotePodNetworks": [{"cidrs": ["10.3.0.0/16"]}]},
			"controlPlaneScalingConfig": {"tier": "tier-xl"},
			"kubeApiServerConfig": {"eventTtl": "30m", "serviceNodePortRange": {"minPort": 20000}},
			"kubeSchedulerConfig": {"nodeResourcesFit": {"scoringStrategy": {"type": "MostAllocated", "resources": [{"name": "cpu", "weight": 5}]}}},
			"kubeControllerManagerConfig": {"horizontalPodAutoscalerControllerConfig": {"horizontalPodAutoscalerSyncPeriod": "10s"},
				"podGcControllerConfig": {"terminatedPodGcThreshold": 11000}}`,
	} {
		t.Run(reason, func(t *testing.T) {
			adoption, err := adopt.Live(liveCluster(t, members), "Cluster", "ekscfn")
			require.NoError(t, err)
			assert.Empty(t, adoption.Notes)
			assertTakeoverChangesNothing(t, printed(t, adoption), creation(t, members))
		})
	}
}

func TestLiveAdvises(t *testing.T) {
	for reason, tc := range map[string]struct {
		change func(*types.Cluster)
		want   string
	}{
		"which stack has to retain it": {func(c *types.Cluster) {
			c.Tags = map[string]string{"aws:cloudformation:stack-name": "old", "aws:cloudformation:logical-id": "Eks"}
		}, "Retain on Eks in stack old"},
		"who owns it":         {func(c *types.Cluster) { c.Tags[state.OwnerTag] = "old/Eks@123" }, "Retain on old/Eks, which owns"},
		"that it is changing": {func(c *types.Cluster) { c.Status = types.ClusterStatusUpdating }, "about to change"},
		"that the provider's tags will not fit": {func(c *types.Cluster) {
			for i := range 49 {
				c.Tags[strconv.Itoa(i)] = ""
			}
		}, "would be refused"},
	} {
		t.Run(reason, func(t *testing.T) {
			cluster := liveCluster(t, "")
			tc.change(cluster)
			adoption, err := adopt.Live(cluster, "Cluster", "ekscfn")
			require.NoError(t, err)
			assert.Contains(t, strings.Join(append(adoption.Notes, adoption.Steps[0].Text), "\n"), tc.want)
			assert.NotRegexp(t, "aws:cloudformation|ekscfn:", printed(t, adoption), "reserved tags are not the template's")
		})
	}
}

func TestLiveRefuses(t *testing.T) {
	_, err := adopt.Live(&types.Cluster{Status: types.ClusterStatusDeleting}, "Cluster", "ekscfn")
	require.ErrorContains(t, err, "DELETING")
	_, err = adopt.Live(&types.Cluster{ConnectorConfig: &types.ConnectorConfigResponse{}}, "Cluster", "ekscfn")
	require.ErrorContains(t, err, "only registered")
}

const native = `
Metadata:
  Shared: &network
    SubnetIds: !Split [",", !Ref Subnets]
Parameters:
  Env: {Type: String, Default: prod}
  Subnets: {Type: String, Default: "subnet-0000000a,subnet-0000000b"}
  Unused: {Type: String}
Mappings:
  Logs: {prod: {Type: audit}}
Conditions:
  IsProd: !Equals [!Ref Env, prod]
  IsPrivate: !And [!Condition IsProd, {Condition: IsProd}]
Resources:
  Unrelated: {Type: AWS::S3::Bucket}
  Gateway: {Type: AWS::EC2::InternetGateway}
  Eks:
    Type: AWS::EKS::Cluster
    DependsOn: Gateway
    Properties:
      Name: !Sub ${Env}
      Version: 1.30
      Force: true
      RollbackConfig: {TimeoutMinutes: 120}
      RoleArn: ` + role + `
      ResourcesVpcConfig:
        <<: *network
        EndpointPrivateAccess: !If [IsPrivate, true, false]
      Logging:
        ClusterLogging:
          EnabledTypes: [{Type: !FindInMap [Logs, !Ref Env, Type]}]
      Tags: [{Key: team, Value: "007"}]
`

func TestTakingOverANativeClusterChangesNothing(t *testing.T) {
	for reason, text := range map[string]string{
		"as written":            native,
		"with CRLF and its BOM": "\uFEFF" + strings.ReplaceAll(native, "\n", "\r\n"),
	} {
		t.Run(reason, func(t *testing.T) {
			adoption, err := adopt.Native(load(t, text), nil, "ekscfn")
			require.NoError(t, err)
			output := printed(t, adoption)
			assertTakeoverChangesNothing(t, output, creation(t, `"version": "1.30", "tags": {"team": "007"},
				"resourcesVpcConfig": {"endpointPrivateAccess": true}, "logging": {"clusterLogging": [{"enabled": true, "types": ["audit"]}]}`))
			assert.NotRegexp(t, "Unused|Unrelated", output)
			assert.Contains(t, output, "  Gateway:")
			assert.Contains(t, output, "VersionChanges:\n        Force: true")
			assert.Equal(t, []string{"RollbackConfig of Eks is left out, since the provider does not manage it"}, adoption.Notes)

			merged, err := merge.Templates(load(t, text), load(t, output))
			require.NoError(t, err)
			assert.Empty(t, merged.Conflicts)
		})
	}
}

func TestNativeAsksForANameThatCloudFormationChose(t *testing.T) {
	for properties, want := range map[string]string{
		``: "Name:\n          Ref: EksName2",
		`, Properties: {Name: !If [Named, prod, !Ref AWS::NoValue]}`: "[Named, prod, {Ref: EksName2}]",
	} {
		adoption, err := adopt.Native(load(t, "Resources:\n  EksName: {Type: T}\n  Eks: {Type: AWS::EKS::Cluster"+properties+"}"), nil, "ekscfn")
		require.NoError(t, err)
		assert.Contains(t, printed(t, adoption), want)
		assert.Contains(t, printed(t, adoption), "Parameters:\n  EksName2:")
	}
}

func TestNativeFindsEveryReference(t *testing.T) {
	const text = `
Transform: AWS::LanguageExtensions
Parameters: {Base: {Type: String}, Unused: {Type: String}}
Resources:
  Fn::ForEach::Subnets: [Zone, [A, B], {"Subnet${Zone}": {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Vpc}}}]
  Vpc: {Type: AWS::EC2::VPC}
  Eks:
    Type: AWS::EKS::Cluster
    Properties:
      Name: prod
      RoleArn: !ImportValue {Fn::Sub: "${Base}-Role"}
      ResourcesVpcConfig: {SubnetIds: [!Ref SubnetA, !Ref SubnetB]}
  Launch: {Type: AWS::EC2::LaunchTemplate, Properties: {UserData: !Base64 {Fn::Sub: "join ${Eks}"}}}
  Literal: {Type: AWS::SNS::Topic, Properties: {a: !Sub "${!Eks}", b: !Sub ["${Eks}", {Eks: own}]}}
Outputs:
  Range: {Value: !GetAtt Eks.KubernetesNetworkConfig.ServiceIpv6Cidr}
  Id: {Value: !GetAtt Eks.Id}
`
	adoption, err := adopt.Native(load(t, text), nil, "ekscfn")
	require.NoError(t, err)
	output := printed(t, adoption)

	assert.Contains(t, adoption.Steps[2].Text, "in Resources.Launch, Outputs.Range, Outputs.Id.")
	assert.Regexp(t, "(?s)Eks.Id, and the provider has no such attribute.*which the provider calls ServiceIpv6Cidr", strings.Join(adoption.Notes, "\n"))
	assert.Contains(t, output, "ManagementPolicies: [Observe, LateInitialize]")
	assert.NotContains(t, output, "Unused")

	merged, err := merge.Templates(load(t, text), load(t, output))
	require.NoError(t, err)
	for _, result := range []string{output, string(merged.Text)} {
		assert.Empty(t, lint.Template(load(t, result), nil).Problems)
	}
	assert.Contains(t, output, "  Vpc:", "the loop needs it")
}

func TestAClusterWithAnOwnerIsTakenOverBeforeTheOwnerGoes(t *testing.T) {
	cluster := liveCluster(t, "")
	unowned, err := adopt.Live(cluster, "Cluster", "ekscfn")
	require.NoError(t, err)
	assert.NotContains(t, printed(t, unowned), "TakeOverFrom")

	cluster.Tags[state.OwnerTag] = "old/Eks@123"
	move, err := adopt.Live(cluster, "Cluster", "ekscfn")
	require.NoError(t, err)
	assert.Contains(t, printed(t, move), "TakeOverFrom: old/Eks\n")
	assert.Contains(t, move.Steps[2].Text, `["*"]`)
	assert.Contains(t, move.Steps[3].Text, "Remove old/Eks")
}
