package predict_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// clusterAspects vary the settings of one cluster in one template.
func clusterAspects() aspects {
	const (
		autoMode = `storageConfig: {blockStorage: {enabled: true}}, computeConfig: {enabled: true, %s}`
		key      = `encryptionConfig: [{provider: {keyArn: "arn:aws:kms:us-east-1:123456789012:key/%s"}}]`
		period   = `kubeControllerManagerConfig: {horizontalPodAutoscalerControllerConfig: {horizontalPodAutoscalerSyncPeriod: %s}}`
		pods     = `Pods: {Type: Custom::EKSFargateProfile, Properties: {ServiceToken: !ImportValue token, Config: {clusterName: !Ref ID, podExecutionRoleArn: !ImportValue pods, %s}}}`
	)
	return aspects{
		"logical ID":        {"Cluster", "Renamed", ""},
		"attributes":        {"", "DeletionPolicy: Retain", "UpdateReplacePolicy: Retain"},
		"role":              {"RoleName: a", "RoleName: a, Description: changed", "RoleName: b"},
		"parameter Version": {"1.35", "1.36", "1.37", "1.34", "1.33"},
		"profile": {
			"", fmt.Sprintf(pods, "selectors: [{namespace: a}]"), fmt.Sprintf(pods, "selectors: [{namespace: b}]"),
			fmt.Sprintf(pods, "selectors: [{namespace: a}], tags: {k: v}"), fmt.Sprintf(pods, "selectors: [{namespace: a}], fargateProfileName: p"),
		},

		"property: policies": {"", "ManagementPolicies: [Observe]", "ManagementPolicies: [Observe, Create, Update]", "DeletionPolicy: Orphan"},
		"property: replace":  {"", "ReplaceOnChanges: []", "ReplaceOnChanges: [name, kubernetesNetworkConfig.ipFamily, resourcesVpcConfig.subnetIds]"},
		"property: sequence": {"", "SequenceUpdates: false", "AttributesRevision: 2"},
		"property: versions": {"", "VersionChanges: {MaxMinorSteps: 3}"},

		"config: name":       {"name: a", "", "name: b"},
		"config: tags":       {"", "tags: {k: v}", "Tags: [{Key: k, Value: w}, {Key: version, Value: !Ref Version}]"},
		"config: logging":    {"", "logging: {clusterLogging: [{enabled: true, types: [api, audit]}]}", "logging: !If [Recent, {ClusterLogging: {EnabledTypes: [{Type: api}]}}, !Ref AWS::NoValue]"},
		"config: access":     {"", "accessConfig: {authenticationMode: API}", "accessConfig: {authenticationMode: API_AND_CONFIG_MAP}", "accessConfig: {}"},
		"config: encryption": {"", fmt.Sprintf(key, "a"), fmt.Sprintf(key, "b")},
		"config: auto mode":  {"", fmt.Sprintf(autoMode, ""), fmt.Sprintf(autoMode, "nodePools: [system], nodeRoleArn: !ImportValue nodes")},
		"config: remote":     {"", "remoteNetworkConfig: {remoteNodeNetworks: [{cidrs: [10.2.0.0/16]}]}"},
		"config: support":    {"", "upgradePolicy: {supportType: STANDARD}", "upgradePolicy: {supportType: EXTENDED}"},
		"config: zonal":      {"", "zonalShiftConfig: {enabled: true}", "zonalShiftConfig: {enabled: false}"},
		"config: protection": {"", "deletionProtection: true"},
		"config: tier":       {"", "controlPlaneScalingConfig: {tier: tier-xl}"},
		"config: period":     {"", fmt.Sprintf(period, "10s"), fmt.Sprintf(period, "15s")},
		"config: events":     {"", "kubeApiServerConfig: {eventTtl: 30m}", "kubeApiServerConfig: {eventTtl: 1h}"},
		"config: mistake":    {"", "logs: {}"},

		"network: family": {"", "ipFamily: ipv4", "ipFamily: ipv6"},
		"vpc: subnets":    {"subnetIds: [subnet-00000001, subnet-00000002]", `subnetIds: "subnet-00000002,subnet-00000001"`, "subnetIds: [subnet-00000001, subnet-00000003]"},
		"vpc: groups":     {"", "securityGroupIds: [sg-00000001]"},
		"vpc: endpoints":  {"", "endpointPrivateAccess: true", "endpointPrivateAccess: true, endpointPublicAccess: false", "publicAccessCidrs: [203.0.113.0/24]"},
		"vpc: egress":     {"", "controlPlaneEgressMode: CUSTOMER_ROUTED"},
	}
}

// randomClusters draws a template, and the same template after some edits.
func randomClusters(t *rapid.T) (old, updated revision) {
	all := clusterAspects()
	before := all.edited(t, all.first(), 8)
	// Even a cluster that is only observed was once created.
	created := maps.Clone(before)
	delete(created, "property: policies")
	if !validates(t, clusterOf(created)) {
		t.Skip("the old cluster could not have been created")
	}
	return clusterOf(before), clusterOf(all.edited(t, before, 8))
}

func clusterOf(c choices) revision {
	r := emptyRevision(c)
	r.files[rootFile] = c.template()
	return r
}

// members joins the choices of a group of aspects with some more.
func (c choices) members(group string, more ...string) string {
	for _, aspect := range slices.Sorted(maps.Keys(c)) {
		if strings.HasPrefix(aspect, group+": ") {
			more = append(more, c[aspect])
		}
	}
	return joinMembers(more...)
}

func (c choices) template() string {
	text := `
Parameters:
  Version: {Type: String}
Conditions:
  Recent: !Equals [!Ref Version, "1.36"]
Resources:
  Role: {Type: AWS::IAM::Role, Properties: {` + c["role"] + "}}\n"
	if c["logical ID"] == "" {
		return text
	}
	balancing := ""
	if c["config: auto mode"] != "" {
		balancing = "elasticLoadBalancing: {enabled: true}"
	}
	config := c.members("config", "version: !Ref Version", "roleArn: !GetAtt Role.Arn",
		"resourcesVpcConfig: {"+c.members("vpc")+"}", "kubernetesNetworkConfig: {"+c.members("network", balancing)+"}")
	return text + fmt.Sprintf("  %s: {Type: Custom::EKSCluster, Properties: {%s}, %s}\n  %s\n",
		c["logical ID"], c.members("property", "ServiceToken: !ImportValue token", "Config: {"+config+"}"), c["attributes"],
		strings.Replace(c["profile"], "!Ref ID", "!Ref "+c["logical ID"], 1))
}
