package predict_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/predict"
	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// base is the template that tests edit. Each #word is a place to add to.
const base = `
Parameters:
  Open: {Type: String}
  Other: {Type: String}
  Version: {Type: String, Default: "1.32"}
  Secret: {Type: String, NoEcho: true, Default: hunter2}
Mappings:
  Regions: {eu-west-1: {version: "1.32", ami: one}}
Conditions:
  "Yes": !Equals [a, a]
  Maybe: !Equals [!Ref "AWS::Region", eu-west-1]
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      Description: old
  Spare: {Type: AWS::IAM::Role}
  Vpc: {Type: AWS::EC2::VPC, Properties: {CidrBlock: 10.0.0.0/16}}
  Subnet: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Vpc}}
  Nested: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: s3://one}}
  Cluster:
    Type: Custom::EKSCluster
    #attribute
    Properties:
      ServiceToken: !GetAtt Nested.Outputs.Token
      #property
      Config:
        version: !Ref Version
        roleArn: !GetAtt Role.Arn
        #config
        resourcesVpcConfig:
          subnetIds: [!Ref Subnet, !ImportValue subnet]
          #vpc
#resource
`

const profile = `  Profile:
    Type: Custom::EKSFargateProfile
    Properties: {ServiceToken: arn, Config: {clusterName: !Ref Cluster, podExecutionRoleArn: !ImportValue pods, selectors: [{namespace: a}]}}`

// edit is pairs of a text and its replacement.
type edit []string

func (e edit) of(t *testing.T, text string) string {
	t.Helper()
	for i := 0; i < len(e); i += 2 {
		require.Contains(t, text, e[i])
		text = strings.Replace(text, e[i], e[i+1], 1)
	}
	return text
}

func side(t *testing.T, text, parameters string) (s predict.Input) {
	t.Helper()
	p, err := project.Read("t", strings.NewReader(text))
	require.NoError(t, err)
	s.Project = p
	if parameters != "" {
		s.Parameters, err = template.LoadParameters("p", strings.NewReader(parameters))
		require.NoError(t, err)
	}
	return s
}

func offline(t *testing.T, old, updated predict.Input) predict.Result {
	t.Helper()
	return inRegion(t, "", old, updated)
}

func inRegion(t *testing.T, region string, old, updated predict.Input) predict.Result {
	t.Helper()
	result, err := predict.Between(t.Context(), old, updated, predict.Options{Region: region})
	require.NoError(t, err)
	return result
}

// withLive plans against a stack that was deployed from the old template, and whose cluster EKS describes as live.
func withLive(t *testing.T, old, updated string, live types.Cluster) predict.Result {
	t.Helper()
	account, name := simulator.New(simulator.Options{}), cmp.Or(aws.ToString(live.Name), "prod")
	network := &types.VpcConfigRequest{SubnetIds: []string{"subnet-0000000a", "subnet-0000000b"}}
	require.NoError(t, account.Seed(&eks.CreateClusterInput{Name: &name, Version: new("1.32"), RoleArn: new(someRole), ResourcesVpcConfig: network}))
	require.NoError(t, account.Drift(name, func(c *types.Cluster) {
		c.EncryptionConfig, c.RoleArn = live.EncryptionConfig, cmp.Or(live.RoleArn, c.RoleArn)
		c.KubernetesNetworkConfig = cmp.Or(live.KubernetesNetworkConfig, c.KubernetesNetworkConfig)
	}))
	account.PutStack(simulator.Stack{
		ID: account.NewStackID("app"), Status: "UPDATE_COMPLETE", Template: old,
		Resources: []simulator.StackResource{{LogicalID: "Cluster", PhysicalID: name, Type: "Custom::EKSCluster"}},
	})
	result, err := predict.Against(t.Context(), accountsOf(account), "app", side(t, updated, ""), predict.Options{Now: account.Now})
	require.NoError(t, err)
	return result
}

// outline gives each resource's action, its steps, and with a ? what is unresolved.
func outline(result predict.Result) string {
	var resources []string
	for _, r := range result.Resources {
		words := []string{r.LogicalID + ":", string(r.Action)}
		for _, step := range r.Steps {
			words = append(words, step.Name)
		}
		for _, change := range r.Unresolved {
			words = append(words, "?"+change.Path)
		}
		resources = append(resources, strings.Join(words, " "))
	}
	return strings.Join(resources, "; ")
}

func TestTemplates(t *testing.T) {
	var (
		upgrade   = edit{"!Ref Version", `"1.33"`}
		removal   = edit{"  Cluster:\n    Type: Custom::EKSCluster", "  Gone:\n    Type: Custom::Other"}
		namedRole = edit{"Description: old", "RoleName: new"}
		observed  = edit{"#property", "ManagementPolicies: [Observe]", "#config", "name: prod"}
		autoMode  = "computeConfig: {enabled: true}\n        storageConfig: {blockStorage: {enabled: true}}\n        kubernetesNetworkConfig: {elasticLoadBalancing: {enabled: true}}"
	)
	for _, test := range []struct {
		reason string
		// both makes the old template of base, and change the new one of that.
		both, change edit
		want         string
	}{
		{"nothing changes", nil, nil, "Cluster: none"},
		{"a default changes", nil, edit{`Default: "1.32"`, `Default: "1.33"`}, "Cluster: update version"},
		{"the spelling changes", nil, edit{"roleArn: !GetAtt Role.Arn", `RoleArn: !Sub "${Role.Arn}"`, "[!Ref Subnet, !ImportValue subnet]", "[!ImportValue subnet, {Ref: Subnet}]"}, "Cluster: none"},
		{"NoValue is absence", nil, edit{"#config", `name: !If ["Yes", !Ref "AWS::NoValue", a]`}, "Cluster: none"},
		{"a downgrade", nil, edit{"!Ref Version", `"1.31"`}, "Cluster: refuse"},
		{"invalid properties", nil, edit{"#config", "vesrion: a"}, "Cluster: refuse"},
		{"invalid properties that are not sent again", edit{"#config", "vesrion: a"}, nil, "Cluster: none"},
		{"a policy in the wrong place", nil, edit{"#attribute", "DeletionPolicy: Orphan"}, "Cluster: refuse"},
		{"a broken reference", nil, edit{"  Role:", "  Renamed:"}, "Cluster: refuse"},
		{"an unquoted version in a new cluster", removal, edit{"Custom::Other", "Custom::EKSCluster", "  Gone:", "  New:", "!Ref Version", "1.30"}, "New: refuse"},
		{"another type", nil, edit{"Custom::EKSCluster", "Custom::AWSCDK-EKS-Cluster"}, "Cluster: refuse"},
		{"from the native type", edit{"Custom::EKSCluster", "AWS::EKS::Cluster"}, edit{"AWS::EKS::Cluster", "Custom::EKSCluster"}, "Cluster: refuse"},
		{"another service token", edit{"!GetAtt Nested.Outputs.Token", "arn:a"}, edit{"arn:a", "arn:b"}, "Cluster: refuse"},
		{"another import as the service token", edit{"!GetAtt Nested.Outputs.Token", "!ImportValue a"}, edit{"!ImportValue a", "!ImportValue b"}, "Cluster: unknown ?ServiceToken"},
		{"another role to assume", edit{"#property", "AssumeRoleArn: arn:aws:iam::1:role/a"}, edit{"role/a", "role/b"}, "Cluster: none"},
		{"a role to assume in another account", edit{"#property", "AssumeRoleArn: arn:aws:iam::1:role/a"}, edit{"::1:", "::2:"}, "Cluster: unknown ?AssumeRoleArn"},
		{"attributes that equal Ref", edit{"#resource", profile}, edit{"!Ref Subnet", "!GetAtt Subnet.SubnetId", "!Ref Vpc", "!GetAtt Vpc.VpcId", "!Ref Cluster", "!GetAtt Cluster.Name"}, "Cluster: none; Profile: none"},
		{"an attribute that no update changes", edit{"#resource", profile, "selectors:", "tags: {a: !GetAtt Cluster.Endpoint}, selectors:"}, upgrade, "Cluster: update version; Profile: none"},
		{"an attribute that an update may change", edit{"#resource", profile, "selectors:", "tags: {a: !GetAtt Cluster.PlatformVersion}, selectors:"}, upgrade, "Cluster: update version; Profile: unknown ?Config.tags.a"},
		{"an attribute is not the name", edit{"#resource", profile, "#config", "name: prod"}, edit{"!Ref Cluster", "!GetAtt Cluster.Endpoint"}, "Cluster: none; Profile: unknown ?Config.clusterName"},
		{"an attribute that follows an update", edit{"#resource", profile, "selectors:", "tags: {a: !GetAtt Cluster.Version}, selectors:"}, upgrade, "Cluster: update version; Profile: update tags"},

		{"the role changes in place", nil, edit{"Description: old", "Description: new"}, "Cluster: none"},
		{"the role is replaced", nil, namedRole, "Cluster: replace"},
		{"the role of a named cluster is replaced", edit{"#config", "name: prod"}, namedRole, "Cluster: refuse"},
		{"the role gets another type", nil, edit{"Type: AWS::IAM::Role\n", "Type: AWS::IAM::User\n"}, "Cluster: unknown ?Config.roleArn"},
		{"the role gains an undecided condition", nil, edit{"Type: AWS::IAM::Role\n", "Type: AWS::IAM::Role\n    Condition: Maybe\n"}, "Cluster: unknown ?Config.roleArn"},
		{"two resources may share an attribute", edit{"Role.Arn", "Role.Path"}, edit{"Role.Path", "Spare.Path"}, "Cluster: unknown ?Config.roleArn"},
		{"and custom ones an ID", edit{"#resource", "  A: {Type: Custom::A}\n  B: {Type: Custom::B}", "!GetAtt Role.Arn", "!Ref A"}, edit{"!Ref A\n", "!Ref B\n"}, "Cluster: unknown ?Config.roleArn"},
		{"a role's name is not its ID", edit{"Role.Arn", "Role.Name"}, edit{"!GetAtt Role.Name", "!Ref Role"}, "Cluster: unknown ?Config.roleArn"},
		{"the role is renamed", nil, edit{"  Role:", "  New:", "Role.Arn", "New.Arn"}, "Cluster: replace"},
		{"another role", nil, edit{"Role.Arn", "Spare.Arn"}, "Cluster: replace"},
		{"the role may be replaced", edit{"Description: old", "RoleName: !Ref Open"}, edit{"RoleName: !Ref Open", "RoleName: !Ref Other"}, "Cluster: unknown ?Config.roleArn"},
		{"the role cannot be evaluated", nil, edit{"Description: old", "RoleName: !Ref Missing"}, "Cluster: unknown ?Config.roleArn"},
		{"a reference may equal a literal", nil, edit{"!GetAtt Role.Arn", "arn:aws:iam::123456789012:role/r"}, "Cluster: unknown ?Config.roleArn"},
		{"a replaced VPC replaces its subnet", nil, edit{"10.0.0.0/16", "10.1.0.0/16"}, "Cluster: refuse"},
		{"the provider's stack changes", nil, edit{"s3://one", "s3://two"}, "Nested: unknown; Cluster: none"},
		{"an output may change", edit{"Role.Arn", "Nested.Outputs.Role"}, edit{"s3://one", "s3://two"}, "Nested: unknown; Cluster: unknown ?Config.roleArn"},
		{"a role that needs the cluster", edit{"Description: old", "RoleName: !Ref Cluster"}, upgrade, "Cluster: unknown version ?Config.roleArn"},

		{"an unknown version", nil, edit{"!Ref Version", "!Ref Open"}, "Cluster: unknown ?Config.version"},
		{"an unknown version that stays", edit{"!Ref Version", "!Ref Open"}, edit{"#vpc", "endpointPrivateAccess: true"}, "Cluster: update access"},
		{"another import", nil, edit{"!ImportValue subnet", "!ImportValue other", "!Ref Version", `"1.33"`}, "Cluster: unknown version ?Config.resourcesVpcConfig.subnetIds"},
		{"one more import", nil, edit{"!ImportValue subnet", "!ImportValue subnet, !ImportValue other"}, "Cluster: update network"},
		{"an item that may be absent", nil, edit{"!Ref Subnet,", `!Ref Subnet, !If [Maybe, a, !Ref "AWS::NoValue"],`}, "Cluster: unknown ?Config.resourcesVpcConfig.subnetIds"},
		{"a name's known part", edit{"#config", `name: !Sub "${Open}-a"`}, edit{"${Open}-a", "${Open}-b"}, "Cluster: replace"},
		{"a new tag of unknown value", nil, edit{"#config", "tags: {a: !Ref Open}"}, "Cluster: update tags"},
		{"a new key", nil, edit{"#config", "encryptionConfig: [{provider: {keyArn: !Ref Open}}]"}, "Cluster: update encryption"},
		{"an unknown log type", edit{"#config", "logging: {clusterLogging: [{enabled: true, types: [api]}]}"}, edit{"[api]", "[api, !Ref Open]"}, "Cluster: unknown ?Config.logging"},
		{"pools under an unknown switch", edit{"#config", "computeConfig: {enabled: !Ref Open, nodePools: [system]}"}, edit{"[system]", "[]"}, "Cluster: unknown ?Config.computeConfig"},
		{"an unknown prerequisite", edit{"#config", "accessConfig: {authenticationMode: !Ref Open}\n        #config"}, edit{"#config", autoMode}, "Cluster: unknown ?Config.accessConfig.authenticationMode"},
		{"an unknown policy", edit{"#property", "ManagementPolicies: !Ref Open"}, upgrade, "Cluster: unknown version ?ManagementPolicies"},
		{"a replacement whatever a tag is", edit{"#config", "tags: {a: !Ref Open}"}, edit{"a: !Ref Open", "a: !Ref Other", "Role.Arn", "Spare.Arn"}, "Cluster: replace ?Config.tags.a"},
		{"a refusal whatever a tag is", edit{"#config", "tags: {a: !Ref Open}"}, edit{"a: !Ref Open", "a: !Ref Other", "!Ref Version", `"1.20"`}, "Cluster: refuse ?Config.tags.a"},
		{"a refusal that a new name would lift", edit{"#config", "name: !Ref Open"}, edit{"name: !Ref Open", "name: !Ref Other", "Role.Arn", "Spare.Arn"}, "Cluster: unknown ?Config.name"},
		{"a parameter becomes secret", edit{"#config", "tags: {a: !Ref Secret}", "NoEcho: true", "NoEcho: false"}, edit{"NoEcho: false", "NoEcho: true"}, "Cluster: none"},
		{"a secret changes", edit{"#config", "tags: {a: !Ref Secret}"}, edit{"hunter2", "hunter3"}, "Cluster: unknown ?Config.tags.a"},
		{"an undecided branch changes", edit{"!Ref Version", `!If [Maybe, "1.32", "1.30"]`}, edit{"1.30", "1.31"}, "Cluster: unknown ?Config.version"},
		{"an undecided condition changes", edit{"!Ref Version", `!If [Maybe, "1.32", "1.30"]`}, edit{"eu-west-1]", "us-east-1]"}, "Cluster: unknown ?Config.version"},
		{"a value mapped by Region changes", edit{"!Ref Version", `!FindInMap [Regions, !Ref "AWS::Region", version]`}, edit{`version: "1.32"`, `version: "1.33"`}, "Cluster: unknown ?Config.version"},
		{"the value beside it changes", edit{"!Ref Version", `!FindInMap [Regions, !Ref "AWS::Region", version]`}, edit{"ami: one", "ami: two"}, "Cluster: none"},

		{"removed", nil, removal, "Cluster: delete"},
		{"renamed", nil, edit{"  Cluster:", "  New:"}, "New: create; Cluster: delete"},
		{"its condition turns false", edit{"#attribute", `Condition: "Yes"`}, edit{"[a, a]", "[a, b]"}, "Cluster: delete"},
		{"it gains an undecided condition", nil, edit{"#attribute", "Condition: Maybe"}, "Cluster: unknown ?Condition"},
		{"it keeps an undecided condition", edit{"#attribute", "Condition: Maybe"}, nil, "Cluster: none"},
		{"retained by CloudFormation", edit{"#attribute", "DeletionPolicy: Retain"}, removal, "Cluster: none"},
		{"perhaps retained", edit{"#attribute", "DeletionPolicy: !If [Maybe, Retain, Delete]"}, removal, "Cluster: unknown ?DeletionPolicy"},
		{"orphaned", edit{"#property", "DeletionPolicy: Orphan"}, removal, "Cluster: none"},
		{"only observed, and removed", observed, removal, "Cluster: none"},
		{"only observed, and changed", observed, upgrade, "Cluster: none"},
		{"taken over unseen", edit{"#config", "name: prod", "#attribute", "Condition: \"Yes\"", "[a, a]", "[a, b]", "#property", "ManagementPolicies: [Observe, Update]"}, edit{"[a, b]", "[a, a]"}, "Cluster: unknown"},

		{"a profile outlasts an update", edit{"#resource", profile}, upgrade, "Cluster: update version; Profile: none"},
		{"a profile outlasts an unknown update", edit{"#resource", profile}, edit{"!Ref Version", "!Ref Open"}, "Cluster: unknown ?Config.version; Profile: none"},
		{"a profile follows its cluster", edit{"#property", "ReplaceOnChanges: [name, roleArn]", "#resource", profile}, namedRole, "Cluster: replace; Profile: replace"},
		{"a profile may follow its cluster", edit{"#resource", profile}, edit{"!GetAtt Role.Arn", "!Ref Open"}, "Cluster: unknown ?Config.roleArn; Profile: unknown ?Config.clusterName"},
		{"a cluster's Ref is its name", edit{"#resource", profile, "#config", "name: prod"}, edit{"!Ref Cluster", "prod"}, "Cluster: none; Profile: none"},
		{"a profile is retagged", edit{"#resource", profile}, edit{"selectors:", "tags: {a: b}, selectors:"}, "Cluster: none; Profile: update tags"},
		{"a loop of clusters changes", edit{"Parameters:", "Transform: AWS::LanguageExtensions\nParameters:", "#resource", "  Fn::ForEach::L: [X, !ImportValue one, {C: {Type: Custom::EKSCluster}}]"}, edit{"ImportValue one", "ImportValue two"}, "Cluster: none; Fn::ForEach::L: unknown"},
	} {
		t.Run(test.reason, func(t *testing.T) {
			old := test.both.of(t, base)
			assert.Equal(t, test.want, outline(offline(t, side(t, old, ""), side(t, test.change.of(t, old), ""))))
		})
	}
}

func TestParameters(t *testing.T) {
	const previous = `[{"ParameterKey": "Version", "UsePreviousValue": true}]`
	for _, test := range []struct{ reason, old, updated, want, note string }{
		{"the version lives in the files", `["Version=1.30"]`, `["Version=1.31"]`, "Cluster: update version", ""},
		{"the old side has the default", "", `["Version=1.33"]`, "Cluster: update version", ""},
		{"without a new file, values stay", `["Version=1.33"]`, "", "Cluster: none", ""},
		{"UsePreviousValue", `["Version=1.33"]`, previous, "Cluster: none", ""},
		{"UsePreviousValue of what is not known", "", previous, "Cluster: none", ""},
		{"a line that is taken out", `["Version=1.33"]`, `[]`, "Cluster: refuse", "Version is no longer given"},
	} {
		t.Run(test.reason, func(t *testing.T) {
			result := offline(t, side(t, base, test.old), side(t, base, test.updated))
			assert.Equal(t, test.want, outline(result))
			assert.Equal(t, test.note == "", result.Notes == nil)
			assert.Contains(t, strings.Join(result.Notes, ""), test.note)
		})
	}

	result := offline(t, side(t, base, `["Version=1.32"]`), side(t, edit{`Default: "1.32"`, `Default: "1.33"`}.of(t, base), ""))
	assert.Equal(t, "Cluster: none", outline(result))
	assert.Contains(t, strings.Join(result.Notes, ""), "Version has a new default but keeps its value")

	result = offline(t, side(t, base, ""), side(t, edit{`Default: "1.32"`, `Default: "1.33"`}.of(t, base), ""))
	assert.Contains(t, strings.Join(result.Notes, ""), "Version takes its new default")
}

func TestRegionDecidesConditions(t *testing.T) {
	old := edit{"!Ref Version", `!If [Maybe, "1.32", "1.30"]`}.of(t, base)
	updated := edit{"1.30", "1.31"}.of(t, old)
	assert.Equal(t, "Cluster: none", outline(inRegion(t, "eu-west-1", side(t, old, ""), side(t, updated, ""))))
	assert.Equal(t, "Cluster: update version", outline(inRegion(t, "us-east-1", side(t, old, ""), side(t, updated, ""))))
}

func TestALiveValueMayBeTheUnknownOne(t *testing.T) {
	live := types.Cluster{EncryptionConfig: []types.EncryptionConfig{{Provider: &types.Provider{KeyArn: new("arn:key")}}}}
	withKey := func(key string) string {
		return outline(withLive(t, base, edit{"#config", "encryptionConfig: [{provider: {keyArn: " + key + "}}]"}.of(t, base), live))
	}
	assert.Equal(t, "Cluster: none", withKey("arn:key"))
	assert.Equal(t, "Cluster: refuse", withKey("arn:other"))
	assert.Equal(t, "Cluster: unknown ?Config.encryptionConfig[0].provider.keyArn", withKey("!ImportValue key"))
}

func TestRefusalsQuoteNoSecret(t *testing.T) {
	for _, test := range []struct {
		reason       string
		both, change edit
		live         types.Cluster
	}{
		{
			"a key", edit{"#config", "encryptionConfig: [{provider: {keyArn: !Ref Secret}}]"}, edit{"!Ref Secret", "arn:other"},
			types.Cluster{EncryptionConfig: []types.EncryptionConfig{{Provider: &types.Provider{KeyArn: new("arn:hunter2")}}}},
		},
		{
			"a setting fixed at creation", edit{"#config", "kubernetesNetworkConfig: {serviceIpv4Cidr: !Ref Secret}"}, edit{"!Ref Secret", "10.9.0.0/16"},
			types.Cluster{KubernetesNetworkConfig: &types.KubernetesNetworkConfigResponse{IpFamily: types.IpFamilyIpv4, ServiceIpv4Cidr: new("10.77.0.0/16")}},
		},
		{"a name", edit{"#config", "name: !Ref Secret"}, edit{"Role.Arn", "Spare.Arn"}, types.Cluster{Name: new("hunter2")}},
		{
			"a role that stops an adoption", edit{"#property", "ManagementPolicies: [Observe]", "#config", "name: prod", "!GetAtt Role.Arn", "!Ref Secret"},
			edit{"[Observe]", `["*"]`, "!Ref Secret", "arn:other"}, types.Cluster{Name: new("prod"), RoleArn: new("arn:hunter2")},
		},
	} {
		t.Run(test.reason, func(t *testing.T) {
			old := test.both.of(t, base)
			shown, err := json.Marshal(withLive(t, old, test.change.of(t, old), test.live).Resources[0].Refusals)
			require.NoError(t, err)
			assert.Contains(t, string(shown), "${Secret}")
			assert.NotRegexp(t, `hunter2|10\.77`, string(shown))
		})
	}
}

func TestStandInsAreShownAsTheirExpressions(t *testing.T) {
	old := edit{"#config", "name: prod"}.of(t, base)
	r := offline(t, side(t, old, ""), side(t, edit{"Description: old", "RoleName: a"}.of(t, old), "")).Resources[0]
	assert.Equal(t, []predict.Change{{Path: "Config.roleArn", From: new("${Role.Arn}"), To: new("${Role.Arn (replaced)}")}}, r.Causes)

	r = offline(t, side(t, old, ""), side(t, edit{"name: prod", "name: prod\n        tags: {a: !Ref Secret}"}.of(t, old), "")).Resources[0]
	assert.Equal(t, []predict.Change{{Path: "Config.tags.a", To: new("${Secret}")}}, r.Steps[0].Changes)
}

func TestWarnings(t *testing.T) {
	old := edit{"#config", "name: prod\n        deletionProtection: true\n        tags: {a: !Ref Open}"}.of(t, base)
	result := offline(t, side(t, old, ""), side(t, edit{"  Cluster:", "  New:"}.of(t, old), ""))
	assert.Contains(t, fmt.Sprint(result.Resources[0].Warnings), "Cluster still has this name")
	assert.Contains(t, fmt.Sprint(result.Resources[1].Notes), "deletion protection")

	result = offline(t, side(t, edit{"version: !Ref Version", ""}.of(t, base), ""), side(t, base, ""))
	assert.Contains(t, fmt.Sprint(result.Resources[0].Notes), "leaves version to EKS")

	withProfile := edit{"#config", "name: a", "#property", "ReplaceOnChanges: [name]", "#resource", profile, "selectors:", "fargateProfileName: p, selectors:"}.of(t, base)
	result = offline(t, side(t, withProfile, ""), side(t, edit{"name: a", "name: b"}.of(t, withProfile), ""))
	assert.Equal(t, "Cluster: replace; Profile: create", outline(result))
	assert.Contains(t, fmt.Sprint(result.Resources[0].Warnings), "Profile stays in the old cluster, so the delete will fail")

	assert.Equal(t, []string{"Open", "the contents of Nested"}, offline(t, side(t, old, ""), side(t, old, "")).Assumed, "an import cannot change while it is in use")
}

func TestAMoveIsNoReasonToDeleteAProfile(t *testing.T) {
	old := edit{"#resource", profile, "Type: Custom::EKSFargateProfile", "Type: Custom::EKSFargateProfile\n    DeletionPolicy: Retain"}.of(t, base)
	cluster := offline(t, side(t, old, ""), side(t, "{}", "")).Resources[1]
	assert.Equal(t, []string{"The profile of Profile stays in the old cluster, so the delete will fail and leave that cluster behind."}, cluster.Warnings)
	assert.Equal(t, []string{"If another resource has taken the cluster over, the provider keeps it. Use --stack to see its owner."}, cluster.Notes)
}
