package native

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/template"
)

// absent stands for the properties of a resource that a template lacks.
const absent = "-"

// properties evaluates the entries of a YAML map. The condition Maybe is undecided.
func properties(t *testing.T, entries string) *template.Value {
	t.Helper()
	if entries == absent {
		return nil
	}
	doc, err := template.Load("test", strings.NewReader(
		"Conditions: {Maybe: !Equals [!Ref AWS::Region, x]}\nResources: {R: {Type: A::B::C, Properties: {"+entries+"}}}"))
	require.NoError(t, err)
	r := template.NewStack(doc, template.Options{}).Resource("R")
	require.Empty(t, r.Problems())
	return r.Properties
}

func TestReplacementOf(t *testing.T) {
	sure := func(paths ...string) Replacement { return Replacement{Sure: paths} }
	possible := func(paths ...string) Replacement { return Replacement{Possible: paths} }
	for name, c := range map[string]struct {
		resourceType, old, updated string
		want                       Replacement
	}{
		"create-only":                    {"AWS::SQS::Queue", "QueueName: a", "QueueName: b", sure("QueueName")},
		"create-only and removed":        {"AWS::SQS::Queue", "QueueName: a", "", sure("QueueName")},
		"updatable":                      {"AWS::SQS::Queue", "QueueName: a, DelaySeconds: 1", "QueueName: a, DelaySeconds: 2", Replacement{}},
		"conditional":                    {"AWS::EC2::VPC", "InstanceTenancy: default", "InstanceTenancy: dedicated", possible("InstanceTenancy")},
		"unresolved":                     {"AWS::IAM::Role", "RoleName: a", "RoleName: !ImportValue b", possible("RoleName")},
		"unresolved but the same":        {"AWS::IAM::Role", "RoleName: !ImportValue b", "RoleName: !ImportValue b", Replacement{}},
		"nested":                         {ClusterType, "KubernetesNetworkConfig: {IpFamily: ipv4}", "KubernetesNetworkConfig: {IpFamily: ipv6}", sure("KubernetesNetworkConfig.IpFamily")},
		"beside a nested one":            {ClusterType, "", "AccessConfig: {AuthenticationMode: API}", Replacement{}},
		"within an unresolved value":     {ClusterType, "", "AccessConfig: !If [Maybe, {}, {A: b}]", possible("AccessConfig.BootstrapClusterCreatorAdminPermissions")},
		"newer than the schema":          {"AWS::EC2::VPC", "", "Novelty: 1", possible("Novelty")},
		"a type without a schema":        {"Custom::Thing", "A: 1, B: 1", "A: 2, B: 1", possible("A")},
		"a type without one, unchanged":  {"Custom::Thing", "A: 1", "A: 1", Replacement{}},
		"a function of SAM's":            {"AWS::Serverless::Function", "FunctionName: a", "FunctionName: b", sure("FunctionName")},
		"a function of SAM's, with code": {"AWS::Serverless::Function", "CodeUri: a", "CodeUri: b", Replacement{}},
	} {
		assert.Equal(t, c.want, ReplacementOf(c.resourceType, properties(t, c.old), properties(t, c.updated)), name)
	}

	unknown := template.NewUnknown(template.Symbol{Name: "All"})
	assert.Equal(t, possible("Properties"), ReplacementOf("AWS::KMS::Key", properties(t, ""), unknown))
	assert.Zero(t, ReplacementOf("AWS::KMS::Key", unknown, unknown))
}

func TestAPathThroughAListGathersItsItems(t *testing.T) {
	v := properties(t, "Disks: [{Kind: a, Size: 1}, {Size: 2}, {Kind: b}]")
	assert.Equal(t, "[a, b]", at(v, "Disks.*.Kind").String())
	assert.Equal(t, "[a, b]", at(v, "Disks.Kind").String())
	assert.Equal(t, template.Absent, at(v, "Disks.*.Other").Kind)
}

func TestOnlyTheLatestVersionFollowsALaunchTemplatesData(t *testing.T) {
	assert.Contains(t, PropertiesBehind("AWS::EC2::LaunchTemplate", "LatestVersionNumber"), "LaunchTemplateData")
	assert.Empty(t, PropertiesBehind("AWS::EC2::LaunchTemplate", "DefaultVersionNumber"))
}
