package command

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

// TestStatusScripts has a cluster "console" that the provider did not create, with nodes that are too old.
// Its tags do not name its stack, "app", which is stuck.
func TestStatusScripts(t *testing.T) {
	account := simulator.New(simulator.Options{})
	require.NoError(t, account.Seed(&eks.CreateClusterInput{
		Name: new("console"), Version: new("1.34"), RoleArn: new("arn:aws:iam::123456789012:role/cluster"),
		ResourcesVpcConfig: &types.VpcConfigRequest{SubnetIds: []string{"subnet-0000000a", "subnet-0000000b"}},
	}))
	require.NoError(t, account.PutNodegroup("console", simulator.Nodegroup{Name: "ancient", Version: "1.31"}))
	account.PutStack(simulator.Stack{
		ID: account.NewStackID("app"), Status: "UPDATE_ROLLBACK_FAILED",
		Resources: []simulator.StackResource{{LogicalID: "Cluster", Type: "Custom::AWSCDK-EKS-Cluster", PhysicalID: "console"}},
	})
	runScriptsIn(t, account, "testdata/status")
}
