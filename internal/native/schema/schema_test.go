package schema

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOf(t *testing.T) {
	vpc, _ := Of("AWS::EC2::VPC")
	assert.Contains(t, vpc.CreateOnly, "CidrBlock")
	assert.Equal(t, []string{"InstanceTenancy"}, vpc.ConditionalCreateOnly)
	assert.Contains(t, vpc.Updatable, "Tags")

	cluster, _ := Of("AWS::EKS::Cluster")
	assert.Contains(t, cluster.CreateOnly, "KubernetesNetworkConfig.IpFamily")

	for _, name := range []string{"", "#x", "AWS::EC2::VP", "aws::ec2::vpc", "Custom::Thing"} {
		_, known := Of(name)
		assert.False(t, known, name)
	}
}

func TestEveryLineCanBeFound(t *testing.T) {
	assert.Greater(t, len(lines()), 1000)
	for _, line := range lines()[1:] {
		_, known := Of(strings.Fields(line)[0])
		assert.True(t, known, line)
	}
}

func BenchmarkOf(b *testing.B) {
	for b.Loop() {
		Of("AWS::EC2::Subnet")
	}
}
