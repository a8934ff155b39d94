package lint

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/template"
)

const (
	declarations = `
Parameters:
  Open: {Type: String}
  Subnet: {Type: "AWS::EC2::Subnet::Id"}
  Env: {Type: String, Default: dev}
  Key: {Type: String, Default: ""}
  Secret: {Type: String, NoEcho: true, Default: hunter2}
Conditions:
  Public: !Equals [!Ref Open, public]
  Private: !Equals [!Ref Open, private]
  Prod: !Equals [!Ref Env, prod]
  HasKey: !Not [!Equals [!Ref Key, ""]]
  ProdWithKey: !And [!Condition Prod, !Condition HasKey]
Resources:
  Role: {Type: AWS::IAM::Role}
  Cluster:
    Type: Custom::EKSCluster
`
	role     = "roleArn: !GetAtt Role.Arn, "
	required = role + "resourcesVpcConfig: {subnetIds: !Ref Open}, "
	autoMode = "computeConfig: {enabled: true}, storageConfig: {blockStorage: {enabled: true}}, kubernetesNetworkConfig: {elasticLoadBalancing: {enabled: true}}, "
)

func cluster(config string) string {
	return declarations + "    Properties: {ServiceToken: !ImportValue token, Config: {" + config + "}}\n"
}

func withPolicies(policies string) string {
	return strings.Replace(cluster(required+"name: prod"), "Config: {", "ManagementPolicies: "+policies+", Config: {", 1)
}

func withAddon(listed, properties string) string {
	return strings.Replace(cluster(required+"name: !Ref Open"), "Config: {", "VersionChanges: {Addons: "+listed+"}, Config: {", 1) +
		"  Addon: {Type: AWS::EKS::Addon, Properties: {AddonName: coredns, " + properties + "}}\n"
}

func checkText(t *testing.T, text string, parameters template.Parameters) Report {
	t.Helper()
	doc, err := template.Load("t", strings.NewReader(text))
	require.NoError(t, err)
	return Template(doc, parameters)
}

func TestUnknownValuesAreSkipped(t *testing.T) {
	for reason, text := range map[string]string{
		"scalars":                    cluster(required + "name: !Ref Open, version: !Ref Open, deletionProtection: !Ref Open, upgradePolicy: {supportType: !Ref Open}"),
		"whole structures":           cluster(role + "resourcesVpcConfig: {Fn::Transform: {Name: M}}, logging: !Ref Open, tags: !Ref Open"),
		"the whole Config":           declarations + "    Properties: {ServiceToken: !Ref Open, Config: {Fn::Transform: {Name: M}}}",
		"all properties":             declarations + "    Properties: {Fn::Transform: {Name: M}}",
		"an item that may be a list": cluster(role + "resourcesVpcConfig: {subnetIds: [!ImportValue subnets]}"),
		"dynamic references":         cluster(required + `version: "{{resolve:ssm:/version}}"`),
		"NoEcho parameters":          cluster(required + "version: !Ref Secret"),
		"the other half of a rule":   cluster(required + autoMode + "accessConfig: {authenticationMode: !Ref Open}"),
		"an overlap with a stand-in": cluster(required + "accessConfig: {authenticationMode: API}, " +
			"remoteNetworkConfig: {remoteNodeNetworks: [{cidrs: [!Ref Open]}], remotePodNetworks: [{cidrs: [100.64.0.0/10]}]}"),
		"conditions that are never both false": cluster(role +
			"resourcesVpcConfig: {subnetIds: !Ref Open, endpointPublicAccess: !If [Public, true, false], endpointPrivateAccess: !If [Private, true, false]}"),
		"a default that its branch never gets": cluster(required + `encryptionConfig: !If [HasKey, [{provider: {keyArn: !Ref Key}}], !Ref "AWS::NoValue"]`),
		"a branch that the resource's condition rules out": cluster(required+`encryptionConfig: [{provider: {keyArn: !If [HasKey, !Ref Key, !Ref "AWS::NoValue"]}}]`) +
			"    Condition: ProdWithKey",
		"an ARN built from a role's name":                    cluster(`roleArn: !Sub "arn:aws:iam::123456789012:role/${Role}", resourcesVpcConfig: {subnetIds: !Ref Open}`),
		"names that a transform defines":                     "Transform: AWS::Serverless-2016-10-31" + cluster(required+"name: !Ref FunctionRole"),
		"an attribute that only the other branch leaves out": withPolicies("!If [Public, [], ['*']]") + "Outputs: {A: {Value: !If [Public, a, !GetAtt Cluster.Version]}}",
		"a variable of Sub with the cluster's name":          cluster(required) + "Outputs: {A: {Value: !Sub ['${Cluster.X} ${!Cluster.Y}', {Cluster.X: a}]}}",
		"an add-on that is not pinned":                       withAddon("['*']", "ClusterName: !Ref Cluster, AddonVersion: !If [Public, v1, !Ref 'AWS::NoValue']"),
		"a pinned add-on that is not listed":                 withAddon("[vpc-cni]", "ClusterName: !Ref Cluster, AddonVersion: v1"),
		"a pinned add-on of another cluster":                 withAddon("['*']", "ClusterName: other, AddonVersion: v1"),
		"an unquoted version that survives":                  cluster(required + "version: 1.31, deletionProtection: True"),
	} {
		t.Run(reason, func(t *testing.T) {
			report := checkText(t, text, nil)
			assert.Empty(t, report.Problems)
			assert.Equal(t, 1, report.Clusters)
		})
	}
}

// Each template has one problem, which starts at the ▶.
func TestProblemsPointAtTheirCause(t *testing.T) {
	for _, test := range []struct{ reason, text, want string }{
		{"a value in another letter case", cluster(role + "ResourcesVPCConfig: {SubnetIds: !Ref Open, PublicAccessCIDRs: [10.0.0.0/8, ▶nope]}"),
			`Config.resourcesVpcConfig.publicAccessCidrs[1]: Invalid value: "nope"`},
		{"an item after joined, absent and unknown ones", cluster(role + `resourcesVpcConfig: {subnetIds: ["subnet-a, subnet-b", !Ref "AWS::NoValue", !Ref Open, ▶x]}`),
			`Config.resourcesVpcConfig.subnetIds[3]: Invalid value: "x"`},
		{"an item after one without a stand-in", cluster(required + "logging: {clusterLogging: [{enabled: true, types: [!Ref Open, ▶x]}]}"), `Unsupported value: "x"`},
		{"a native log type", cluster(required + "Logging: {ClusterLogging: {EnabledTypes: [{Type: api}, {Type: ▶x}]}}"), `Unsupported value: "x"`},
		{"a repeated native log type", cluster(required + "Logging: {ClusterLogging: {EnabledTypes: [{Type: api}, {Type: ▶api}]}}"), `Duplicate value: "api"`},
		{"a tag with dots", cluster(required + `tags: {a: b, ▶"aws:A.b": !Ref Open}`), "Config.tags[aws:A.b]: Forbidden"},
		{"a native tag", cluster(required + `Tags: [{Key: a, Value: b}, {Key: "aws:b", ▶Value: c}]`), "Config.tags[aws:b]: Forbidden"},
		{"a misspelt key with an unknown value", cluster(required + "▶vesrion: !Ref Open"), `did you mean "version"?`},
		{"a missing key", strings.Replace(cluster("resourcesVpcConfig: {subnetIds: !Ref Open}"), "Config: {", "▶Config: {", 1), "Config.roleArn: Required value"},
		{"one subnet, whichever it is", cluster(role + "resourcesVpcConfig: {▶subnetIds: [!Ref Subnet]}"), "at least two subnets"},
		{"the same subnet twice", cluster(role + "resourcesVpcConfig: {subnetIds: [!Ref Subnet, ▶!Ref Subnet]}"), `Duplicate value: "${Subnet}"`},
		{"an unquoted version", cluster(required + "version: ▶1.30"), `Config.version: YAML and JSON read an unquoted 1.30 as 1.3; write "1.30"`},
		{"an unquoted default", strings.Replace(cluster(required+`version: !Sub "${Env}"`), "Default: dev", "Default: ▶1.30", 1), `write "1.30"`},
		{"an unquoted tag", cluster(required + "tags: {agent: ▶007}"), `read an unquoted 007 as 7; write "007"`},
		{"a null", cluster(required + "version: ▶null"), "Config.version: CloudFormation allows no empty or null value"},
		{"a broken reference, and nothing that follows from it", cluster("roleArn: ▶!GetAtt Rol.Arn, resourcesVpcConfig: {subnetIds: !Ref Open}"), "no parameter or resource defines Rol.Arn"},
		{"the branch that the defaults do not take", cluster(required + `version: !If [Prod, ▶latest, "1.33"]`), "(when Prod is true)"},
		{"a nested branch", cluster(required + `version: !If [Public, "1.33", !If [Prod, "1.33", ▶latest]]`), "(when Public is false and Prod is false)"},
		{"a resource that the defaults do not create", cluster(required+"version: ▶latest") + "    Condition: Prod", `Invalid value: "latest"`},
		{"an item whose index depends on a branch", cluster(role + `resourcesVpcConfig: {subnetIds: [!If [Public, subnet-a, !Ref "AWS::NoValue"], subnet-b, ▶x]}`), `Invalid value: "x"`},
		{"a role's name for its ARN", cluster("roleArn: ▶!Ref Role, resourcesVpcConfig: {subnetIds: !Ref Open}"), "Config.roleArn: Ref gives a role's name, not its ARN; use Fn::GetAtt Role.Arn"},
		{"a property among the attributes", cluster(required) + "    ▶ManagementPolicies: [Observe]", "ManagementPolicies: a resource has no such attribute"},
		{"the provider's policy in CloudFormation's place", cluster(required) + "    DeletionPolicy: ▶Orphan", `takes Delete or Retain, not "Orphan"`},
		{"a dependency that does not exist", cluster(required) + "    DependsOn: [Role, ▶Rol]", "DependsOn: Resources has no Rol"},
		{"properties that are no mapping", declarations + "    Properties: ▶[a]", "Properties: must be a mapping"},
		{"a resource that a non-breaking space turns into text", cluster(required) + "  ▶Key:\n    Type:\u00a0AWS::KMS::Key", "Key: Type: a resource must be a mapping"},
		{"a cycle", strings.NewReplacer("Role: {", "Role: {DependsOn: Cluster, ", "  Cluster:", "  ▶Cluster:").Replace(cluster(required)), "circular dependency: Cluster needs Role needs Cluster"},
		{"a secure reference", cluster(required + `tags: {a: ▶!Sub "{{resolve:ssm-secure:/${Open}}}"}`), "Config.tags.a: CloudFormation does not resolve ssm-secure references"},
		{"a secure reference in a branch", cluster(required + `name: !If [Public, a, ▶"{{resolve:secretsmanager:id}}"]`), "(when Public is false)"},
		{"an attribute in another letter case", cluster(required) + "Outputs: {A: {Value: ▶!GetAtt Cluster.EndPoint}}", "Outputs.A: Cluster has no attribute EndPoint; did you mean Endpoint?"},
		{"the native type's name for an attribute", cluster(required) + "  A: {Properties: {x: !If [Prod, ▶!Base64 {Fn::Sub: '${Cluster.KubernetesNetworkConfig.ServiceIpv6Cidr}'}, b]}}", "did you mean ServiceIpv6Cidr?"},
		{"an attribute that the policies leave out", withPolicies("[Observe]") + "Outputs: {A: {Value: ▶!Sub 'v${Cluster.Version}'}}", "allow LateInitialize"},
		{"an attribute that its own branch leaves out", withPolicies("!If [Prod, [], ['*']]") + "Outputs: {A: {Condition: Prod, Value: ▶!GetAtt Cluster.VpcId}}", "allow LateInitialize"},
		{"nothing to attach by", strings.Replace(cluster(""), "Config: {", "ManagementPolicies: [Observe], ▶Config: {", 1), "Config.name: Required value"},
		{"a listed add-on that is pinned", withAddon("[CoreDNS]", "ClusterName: !Ref Cluster, AddonVersion: ▶v1"), "Addon: AddonVersion: coredns is pinned"},
		{"a pinned add-on under *, by the cluster's name", withAddon("['*']", "ClusterName: !Ref Open, AddonVersion: ▶!ImportValue v"), "VersionChanges.Addons"},
		{"a cluster in a loop", "Transform: AWS::LanguageExtensions\nResources: {Fn::ForEach::L: [V, ['1.36', latest], {'C&{V}': {Type: Custom::EKSCluster, Properties: " +
			"{ServiceToken: a, ManagementPolicies: [Observe], Config: {name: a, version: ▶!Ref V}}}}]}", "Clatest: Config.version"},
		{"a profile", "Resources:\n  P: {Type: Custom::EKSFargateProfile, Properties: {ServiceToken: a, Config: " +
			"{clusterName: c, podExecutionRoleArn: !ImportValue r, selectors: [{namespace: a}, ▶{labels: {a: b}}]}}}", "Config.selectors[1].namespace: Required value"},
	} {
		t.Run(test.reason, func(t *testing.T) {
			before, after, _ := strings.Cut(test.text, "▶")
			line, column := 1+strings.Count(before, "\n"), len(before)-strings.LastIndex(before, "\n")

			problems := checkText(t, before+after, nil).Problems
			require.Len(t, problems, 1)
			assert.ErrorContains(t, problems[0], test.want)
			assert.Equal(t, fmt.Sprintf("t:%d:%d", line, column), problems[0].String())
		})
	}
}

func TestGivenParametersAreCheckedWhereTheyAreWritten(t *testing.T) {
	parameters, err := template.LoadParameters("p", strings.NewReader(`{"Open": "subnet-a,x"}`))
	require.NoError(t, err)
	problems := checkText(t, cluster(required), parameters).Problems
	require.Len(t, problems, 1)
	assert.ErrorContains(t, problems[0], `p:1:10: Cluster: Config.resourcesVpcConfig.subnetIds[1]: Invalid value: "x"`)
}

func TestRangesAreComparedWithTheClustersVPC(t *testing.T) {
	const network = `  Main: {Type: AWS::EC2::VPC, Properties: {CidrBlock: 10.0.0.0/16}}
  More: {Type: AWS::EC2::VPCCidrBlock, Properties: {VpcId: !GetAtt Main.VpcId, CidrBlock: 10.1.0.0/16}}
  Other: {Type: AWS::EC2::VPC, Properties: {CidrBlock: 10.2.0.0/16}}
  A: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Main}}`
	overlapping := func(subnet string) (paths []string) {
		report := checkText(t, cluster(role+"resourcesVpcConfig: {subnetIds: [!Ref Subnet, "+subnet+"]}, accessConfig: {authenticationMode: API}, "+
			"remoteNetworkConfig: {remoteNodeNetworks: [{cidrs: [10.0.1.0/24, 10.1.1.0/24, 10.2.1.0/24, 10.3.1.0/24]}]}")+network, nil)
		require.Empty(t, report.Problems)
		for _, warning := range report.Warnings {
			paths = append(paths, warning.Path[strings.LastIndex(warning.Path, "."):])
		}
		return paths
	}
	assert.Equal(t, []string{".cidrs[0]", ".cidrs[1]"}, overlapping("!Ref A"))
	assert.Equal(t, []string{".cidrs[0]", ".cidrs[1]", ".cidrs[2]"}, overlapping("subnet-0a"), "any VPC may be the cluster's")
}

func TestAWordInSkipChecksThatIsNoCheckGetsAWarning(t *testing.T) {
	report := checkText(t, strings.Replace(cluster(required), "Config: {", "VersionChanges: {SkipChecks: [NODES, Kubelet version skew, insight]}, Config: {", 1), nil)
	assert.Empty(t, report.Problems)
	require.Len(t, report.Warnings, 1)
	assert.ErrorContains(t, report.Warnings[0], `did you mean "insights"?`)
}

func TestNotesSayWhatIsNotChecked(t *testing.T) {
	report := checkText(t, "Resources:\n  A: {Type: Custom::EksCluster}\n  B: {Type: AWS::EKS::Cluster}\n  Fn::Transform: {Name: M}\n  D: {Type: AWS::S3::Bucket}", nil)
	require.Len(t, report.Notes, 3)
	assert.ErrorContains(t, report.Notes[0], "spelled Custom::EKSCluster")
	assert.ErrorContains(t, report.Notes[1], "adopt --from")
	assert.ErrorContains(t, report.Notes[2], "not checked")
	assert.Zero(t, report.Clusters)
}
