package simulate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/command/simulate"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
)

func dependent(logicalID, kind, properties string) string {
	return logicalID + ": {Type: AWS::EKS::" + kind + ", Properties: {ClusterName: !Ref Cluster, " + properties + "}}"
}

func TestDependents(t *testing.T) {
	at32, at33 := cluster("Cluster", `name: c, version: "1.32", `+network), cluster("Cluster", `name: c, version: "1.33", `+network)
	withAPI := cluster("Cluster", "name: c, accessConfig: {authenticationMode: API}, "+network)
	nodes := func(properties string) string { return dependent("Nodes", "Nodegroup", properties) }
	following := func(properties string) string { return nodes("Version: !GetAtt Cluster.Version, " + properties) }
	pods := func(namespace string) string {
		return dependent("Pods", "FargateProfile", "Selectors: [{Namespace: "+namespace+"}]")
	}
	const otherRole = "Role: {Type: AWS::IAM::Role, Properties: {RoleName: other}}"
	unnamed := cluster("Cluster", network)
	launched := following("LaunchTemplate: {Version: !GetAtt Launch.LatestVersionNumber}")
	launch := func(data string) string {
		return "Launch: {Type: AWS::EC2::LaunchTemplate, Properties: {LaunchTemplateData: {UserData: " + data + "}}}"
	}
	inVPC := func(cidr, zone string) []string {
		subnet := ": {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Vpc, AvailabilityZone: " + zone + "}}"
		return []string{
			cluster("Cluster", "name: c, roleArn: r, resourcesVpcConfig: {subnetIds: [!Ref A, !Ref B]}"),
			"Vpc: {Type: AWS::EC2::VPC, Properties: {CidrBlock: " + cidr + "}}", "A" + subnet, "B" + subnet,
		}
	}
	for reason, tc := range map[string]struct {
		old, updated []string
		failure      string
		// left lists the node groups and profiles of the cluster c after the second deploy.
		left []string
	}{
		"nodes follow an upgrade":    {[]string{at32, following("")}, []string{at33, following("")}, "", []string{"Nodes 1.33"}},
		"but not with other changes": {[]string{at32, following("")}, []string{at33, following("Labels: {a: b}")}, "together with its Labels", []string{"Nodes 1.32"}},
		"nor with an unresolved one": {
			[]string{at32, following("Labels: {a: !ImportValue a}")}, []string{at33, following("Labels: {a: !ImportValue b}")}, "together with its Labels", []string{"Nodes 1.32"},
		},
		"nor on Amazon Linux 2":           {[]string{at32, following("AmiType: AL2_ARM_64")}, []string{at33, following("AmiType: AL2_ARM_64")}, "no AL2_ARM_64 image", []string{"Nodes 1.32"}},
		"nor with a new launch template":  {[]string{at32, launched, launch("a")}, []string{at33, launched, launch("b")}, "together with its LaunchTemplate", []string{"Nodes 1.32"}},
		"subnets change within their VPC": {inVPC("10.0.0.0/16", "a"), inVPC("10.0.0.0/16", "b"), "", nil},
		"but cannot move to another":      {inVPC("10.0.0.0/16", "a"), inVPC("10.1.0.0/16", "a"), "VPC", nil},
		"a replacement is made":           {[]string{at32, nodes("")}, []string{at32, nodes("DiskSize: 1")}, "", []string{"Nodes-2 1.32"}},
		"but not under one name":          {[]string{at32, nodes("NodegroupName: a")}, []string{at32, nodes("NodegroupName: a, DiskSize: 1")}, "still has the NodegroupName a", []string{"a 1.32"}},
		"nor for a new logical ID":        {[]string{at32, nodes("NodegroupName: a")}, []string{at32, dependent("New", "Nodegroup", "NodegroupName: a")}, "already has the node group a, as Nodes", []string{"a 1.32"}},
		"a replaced role replaces nodes": {
			[]string{cluster("Cluster", "name: c, roleArn: r, resourcesVpcConfig: {subnetIds: [a, b]}"), nodes("NodeRole: !GetAtt Role.Arn")},
			[]string{cluster("Cluster", "name: c, roleArn: r, resourcesVpcConfig: {subnetIds: [a, b]}"), nodes("NodeRole: !GetAtt Role.Arn"), otherRole},
			"", []string{"Nodes-2 1.36"},
		},
		"an access entry needs the API":        {[]string{at32}, []string{at32, dependent("Admin", "AccessEntry", "PrincipalArn: arn/a")}, "CONFIG_MAP", nil},
		"which the same deploy may turn on":    {[]string{cluster("Cluster", "name: c, "+network)}, []string{withAPI, dependent("Admin", "AccessEntry", "PrincipalArn: arn/a")}, "", nil},
		"an add-on keeps its logical ID":       {[]string{at32, dependent("A", "Addon", "AddonName: coredns")}, []string{at32, dependent("B", "Addon", "AddonName: coredns")}, "add-on coredns, as A", nil},
		"a native profile is replaced":         {[]string{at32, pods("a")}, []string{at32, pods("b")}, "", []string{"Pods-2"}},
		"and shows that its cluster is in use": {[]string{unnamed, pods("a")}, []string{unnamed, pods("a"), otherRole}, "in use", nil},
	} {
		t.Run(reason, func(t *testing.T) {
			r, err := simulate.New(source(t, tc.old), source(t, tc.updated))
			require.NoError(t, err)
			require.Empty(t, r.Stack.DeployTemplate(t.Context(), stack.Trouble{}, r.Templates[0]).Reason)

			last := r.Stack.DeployTemplate(t.Context(), stack.Trouble{}, r.Templates[1])

			assert.Equal(t, tc.failure != "", last.Reason != "", last.Reason)
			assert.Contains(t, last.Reason, tc.failure)
			var left []string
			for _, group := range r.Account.Nodegroups("c") {
				left = append(left, group.Name+" "+group.Version)
			}
			for name := range r.Account.Profiles("c") {
				left = append(left, name)
			}
			assert.Equal(t, tc.left, left)
			assert.Empty(t, r.Stack.Delete(t.Context(), stack.Trouble{}).Reason)
			assert.Empty(t, r.Account.Clusters())
		})
	}
}
