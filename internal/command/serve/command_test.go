package serve

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestServeRunsItsOwnClock(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stdout, stdoutWriter := io.Pipe()
	var stderr bytes.Buffer
	cmd := Command()
	cmd.SetArgs([]string{"--address", "127.0.0.1:0", "--speed", "10000", "--region", "eu-west-1"})
	cmd.SetOut(stdoutWriter)
	cmd.SetErr(&stderr)
	stopped := make(chan error)
	go func() {
		err := cmd.ExecuteContext(ctx)
		stdoutWriter.Close()
		stopped <- err
	}()
	url, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)

	config := aws.Config{
		Region:       "eu-west-1",
		BaseEndpoint: new(strings.TrimSpace(url)),
		Credentials:  credentials.NewStaticCredentialsProvider("test", "test", ""),
	}
	client := eks.NewFromConfig(config)
	_, err = client.CreateCluster(ctx, &eks.CreateClusterInput{
		Name: new("prod"), RoleArn: new("role"), ResourcesVpcConfig: &types.VpcConfigRequest{SubnetIds: []string{"a", "b"}},
	})
	require.NoError(t, err)
	active, err := eks.NewClusterActiveWaiter(client).WaitForOutput(ctx, &eks.DescribeClusterInput{Name: new("prod")}, time.Minute,
		func(o *eks.ClusterActiveWaiterOptions) {
			o.MinDelay, o.MaxDelay = time.Millisecond, 20*time.Millisecond
		})
	require.NoError(t, err)
	assert.Equal(t, "arn:aws:eks:eu-west-1:123456789012:cluster/prod", *active.Cluster.Arn)
	assert.Less(t, time.Since(*active.Cluster.CreatedAt), 24*time.Hour, "an older cluster would count as in use")

	describe := func(stack string) (*cloudformation.DescribeStacksOutput, error) {
		return cloudformation.NewFromConfig(config).DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &stack})
	}
	_, err = describe("unheard-of")
	assert.ErrorContains(t, err, "does not exist", "a name is no stack ID")
	stacks, err := describe("arn:aws:cloudformation:eu-west-1:123456789012:stack/unheard-of/1")
	require.NoError(t, err)
	assert.EqualValues(t, "UPDATE_IN_PROGRESS", stacks.Stacks[0].StackStatus)

	stop()
	require.NoError(t, <-stopped)
	assert.Contains(t, stderr.String(), " eks:CreateCluster prod\n")
}
