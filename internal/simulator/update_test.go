package simulator_test

import (
	"maps"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

func TestUpdateChangesOnlyWhatItSends(t *testing.T) {
	const hybrid = apiMode + `, "remoteNetworkConfig": {"remoteNodeNetworks": [{"cidrs": ["10.2.0.0/16"]}], "remotePodNetworks": [{"cidrs": ["10.3.0.0/16"]}]}`
	for reason, tc := range map[string]struct {
		start, request string
		kind           types.UpdateType
		want           map[string]string
	}{
		"log types stay on until sent as off": {
			auditLog, `"logging": {"clusterLogging": [{"enabled": true, "types": ["api"]}]}`,
			types.UpdateTypeLoggingUpdate, map[string]string{"logs": "api, audit"},
		},
		"CIDRs outlive public access": {
			`"resourcesVpcConfig": {"publicAccessCidrs": ["203.0.113.0/24"]}`,
			`"resourcesVpcConfig": {"endpointPublicAccess": false, "endpointPrivateAccess": true, "publicAccessCidrs": []}`,
			types.UpdateTypeEndpointAccessUpdate, map[string]string{"public endpoint": "off", "private endpoint": "on"},
		},
		"security groups can be emptied": {
			`"resourcesVpcConfig": {"securityGroupIds": ["sg-1"]}`, `"resourcesVpcConfig": {"securityGroupIds": []}`,
			types.UpdateTypeVpcConfigUpdate, map[string]string{"security groups": "none"},
		},
		"egress": {
			"", `"resourcesVpcConfig": {"controlPlaneEgressMode": "CUSTOMER_ROUTED"}`,
			types.UpdateTypeControlPlaneEgressUpdate, map[string]string{"egress": "CUSTOMER_ROUTED"},
		},
		"authentication goes one step forward": {
			"", `"accessConfig": {"authenticationMode": "API_AND_CONFIG_MAP"}`,
			types.UpdateTypeAccessConfigUpdate, map[string]string{"authentication": "API_AND_CONFIG_MAP"},
		},
		"Auto Mode goes on": {
			apiMode, join(autoModeOn, `"computeConfig": {"enabled": true}`),
			types.UpdateTypeAutoModeUpdate, map[string]string{"Auto Mode": "on"},
		},
		"Auto Mode takes its pools with it": {
			autoMode, autoModeOff,
			types.UpdateTypeAutoModeUpdate, map[string]string{"Auto Mode": "off", "node pools": "none", "node role": "none"},
		},
		"components merge by field and share a call": {
			`"controlPlaneScalingConfig": {"tier": "tier-xl"}, "kubeApiServerConfig": {"eventTtl": "10m"}`,
			join(fastHPA, `"kubeApiServerConfig": {"serviceNodePortRange": {"minPort": 20000}}`),
			types.UpdateTypeControlPlaneComponentConfigUpdate, map[string]string{"node ports": "20000-32767", "autoscaler sync period": "10s"},
		},
		"an empty list clears one remote network": {
			hybrid, `"remoteNetworkConfig": {"remotePodNetworks": []}`,
			types.UpdateTypeRemoteNetworkConfigUpdate, map[string]string{"remote pod networks": "none"},
		},
		"support":     {"", `"upgradePolicy": {"supportType": "STANDARD"}`, types.UpdateTypeUpgradePolicyUpdate, map[string]string{"support": "STANDARD"}},
		"zonal shift": {"", `"zonalShiftConfig": {"enabled": true}`, types.UpdateTypeZonalShiftConfigUpdate, map[string]string{"zonal shift": "on"}},
		"protection":  {"", `"deletionProtection": true`, types.UpdateTypeDeletionProtectionUpdate, map[string]string{"deletion protection": "on"}},
		"tier": {
			"", `"controlPlaneScalingConfig": {"tier": "tier-2xl"}`,
			types.UpdateTypeControlPlaneScalingConfigUpdate, map[string]string{"tier": "tier-2xl"},
		},
	} {
		t.Run(reason, func(t *testing.T) {
			a := withCluster(t, tc.start)
			want := settings(a.described())
			update, err := a.configure(tc.request)
			require.NoError(t, err)
			assert.Equal(t, tc.kind, update.Type)
			assert.Equal(t, want, settings(a.described()), "nothing shows until the update ends")

			a.Settle()
			maps.Copy(want, tc.want)
			assert.Equal(t, want, settings(a.described()))
			assert.Equal(t, types.UpdateStatusSuccessful, a.followed(update).Status)
			assert.Len(t, a.Updates(name)[0].Changes, len(tc.want))

			_, err = a.configure(tc.request)
			assert.Error(t, err, "a repeat changes nothing, so it fails")
		})
	}
}

func TestUpdateRejects(t *testing.T) {
	for reason, tc := range map[string]struct{ start, request, code, message string }{
		"an empty request": {"", "", invalidParameter, "type for cluster update was not provided"},
		"two types, though one is unchanged": {
			"", join(auditLog, `"resourcesVpcConfig": {"endpointPublicAccess": true}`), invalidParameter, "Only one type",
		},
		"endpoint with subnets": {
			"", `"resourcesVpcConfig": {"endpointPrivateAccess": true, "subnetIds": ["a", "b"]}`, invalidParameter, "Only one type",
		},
		"the same logging": {auditLog, auditLog, invalidParameter, "No changes needed for the logging config"},
		"clearing the CIDRs": {
			"", `"resourcesVpcConfig": {"publicAccessCidrs": []}`, invalidParameter,
			"endpointPrivateAccess: false , endpointPublicAccess: true, and Public Endpoint Restrictions: [0.0.0.0/0]",
		},
		"subnets in another order":    {"", `"resourcesVpcConfig": {"subnetIds": ["subnet-b", "subnet-a"]}`, invalidParameter, "No changes"},
		"turning off what is absent":  {"", `"zonalShiftConfig": {"enabled": false}`, invalidParameter, "No changes"},
		"skipping a mode":             {"", apiMode, invalidParameter, "from CONFIG_MAP to API"},
		"going back a mode":           {apiMode, `"accessConfig": {"authenticationMode": "API_AND_CONFIG_MAP"}`, invalidParameter, "from API to"},
		"disabling absent Auto Mode":  {"", autoModeOff, invalidRequest, "Auto Mode is not enabled"},
		"a part of the disabled trio": {autoMode, `"computeConfig": {"enabled": false}`, invalidParameter, "was not provided"},
		"another node role": {
			autoMode, join(autoModeOn, `"computeConfig": {"enabled": true, "nodePools": ["system"], "nodeRoleArn": "other"}`),
			invalidParameter, "cannot be changed",
		},
		"leaving routed egress": {
			`"resourcesVpcConfig": {"controlPlaneEgressMode": "CUSTOMER_ROUTED"}`,
			`"resourcesVpcConfig": {"controlPlaneEgressMode": "AWS_MANAGED"}`, invalidParameter, "egress mode",
		},
		"the standard tier before 15s is back": {
			join(fastHPA, `"controlPlaneScalingConfig": {"tier": "tier-xl"}`),
			`"controlPlaneScalingConfig": {"tier": "standard"}`, invalidParameter, "provisioned",
		},
		"a create-only field": {"", `"kubernetesNetworkConfig": {"ipFamily": "ipv4"}`, invalidParameter, "cannot be updated"},
	} {
		t.Run(reason, func(t *testing.T) {
			a := withCluster(t, tc.start)
			_, err := a.configure(tc.request)
			assertAPIError(t, err, tc.code, tc.message)
			assert.Empty(t, a.History())
		})
	}
}

func TestOneUpdateAtATime(t *testing.T) {
	a := withCluster(t, "")
	first, err := a.configure(auditLog)
	require.NoError(t, err)
	assert.Equal(t, types.ClusterStatusActive, a.described().Status, "the status lags")
	_, err = a.configure(`"deletionProtection": true`)
	assertAPIError(t, err, resourceInUse, "currently has update "+*first.Id+" in progress")

	a.Advance(30 * time.Second)
	assert.Equal(t, types.ClusterStatusUpdating, a.described().Status)
	assert.Equal(t, types.UpdateStatusInProgress, a.followed(first).Status)
	require.NoError(t, a.tag(map[string]string{"k": "v"}), "tagging works meanwhile")
	a.Settle()
	assert.Equal(t, "v", a.described().Tags["k"])
}

func TestMaintenanceIsBusyWhileActive(t *testing.T) {
	a := withCluster(t, "")
	require.NoError(t, a.StartMaintenance(name))
	a.Advance(2 * time.Minute)
	assert.Equal(t, types.ClusterStatusActive, a.described().Status)
	_, err := a.configure(auditLog)
	assertAPIError(t, err, resourceInUse, "in progress")
	a.Settle()
	assert.Equal(t, "eks.2", *a.described().PlatformVersion)
}

func TestFailedUpdateEndsActiveAndUnchanged(t *testing.T) {
	a := withCluster(t, "")
	before := a.described()
	a.FailNext(simulator.LoggingUpdate)
	update, err := a.configure(auditLog)
	require.NoError(t, err)
	a.Settle()
	assert.Equal(t, types.UpdateStatusFailed, a.followed(update).Status)
	assert.NotEmpty(t, a.followed(update).Errors)
	assert.Equal(t, before, a.described())

	update, err = a.configure(auditLog)
	require.NoError(t, err)
	a.Settle()
	assert.Equal(t, types.UpdateStatusSuccessful, a.followed(update).Status, "only the next one fails")
}

func TestVersion(t *testing.T) {
	a := withCluster(t, `"version": "1.31"`)
	move := func(version string, force bool) error {
		_, err := a.client.UpdateClusterVersion(t.Context(), &eks.UpdateClusterVersionInput{Name: new(name), Version: &version, Force: force})
		a.Settle()
		return err
	}
	assertAPIError(t, move("1.31", false), invalidParameter, "No changes")
	assertAPIError(t, move("1.33", false), invalidParameter, "Unsupported Kubernetes minor version update from 1.31 to 1.33")
	assertAPIError(t, move("1.30", false), invalidRequest, "in-place upgrade")

	require.NoError(t, move("1.32", false))
	require.NoError(t, move("1.31", false))
	assert.Equal(t, simulator.VersionRollback, a.Updates(name)[1].Kind)
	assertAPIError(t, move("1.30", false), invalidRequest, "in-place upgrade")

	require.NoError(t, a.BlockUpgrades(name))
	assertAPIError(t, move("1.32", false), "InvalidStateException", "Upgrade readiness issues detected.")
	require.NoError(t, move("1.32", true))
	a.Advance(8 * 24 * time.Hour)
	assertAPIError(t, move("1.31", true), invalidRequest, "within 7 days")
	assert.Equal(t, "1.32", *a.described().Version)
}

func TestEncryptionIsAddedOnce(t *testing.T) {
	a := withCluster(t, "")
	associate := func(key string) error {
		_, err := a.client.AssociateEncryptionConfig(t.Context(), &eks.AssociateEncryptionConfigInput{
			ClusterName:      new(name),
			EncryptionConfig: []types.EncryptionConfig{{Provider: &types.Provider{KeyArn: &key}}},
		})
		a.Settle()
		return err
	}
	require.NoError(t, associate("first"))
	assertAPIError(t, associate("second"), invalidParameter, "Encryption is already enabled")
	assert.Equal(t, "first", settings(a.described())["encryption key"])
}

func TestSubnetsStayInTheirVPC(t *testing.T) {
	a := withCluster(t, "")
	a.PlaceSubnets(map[string]string{a.Cluster(name).ResourcesVpcConfig.SubnetIds[0]: "vpc-1", "near": "vpc-1", "far": "vpc-2"})
	move := func(subnets ...string) error {
		_, err := a.client.UpdateClusterConfig(t.Context(), &eks.UpdateClusterConfigInput{Name: new(name), ResourcesVpcConfig: &types.VpcConfigRequest{SubnetIds: subnets}})
		return err
	}
	assertAPIError(t, move("near", "far"), "InvalidParameterException", "must belong to the VPC: vpc-1")
	assert.NoError(t, move("near", "unknown"))
}
