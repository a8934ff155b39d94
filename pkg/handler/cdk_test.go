package handler_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/state"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
)

// The 38 subtests of the TestCDK functions are the behaviours that the CDK tests
// its own handler for. Three need a property; TestWhereTheCDKDiffers has their defaults.

const (
	minimal = `"roleArn": "arn:of:role", "resourcesVpcConfig": {"subnetIds": ["subnet1", "subnet2"], "securityGroupIds": ["sg1", "sg2", "sg3"]}`

	oldNetwork = `"resourcesVpcConfig": {"subnetIds": ["subnet1"], "securityGroupIds": ["sg2"]}`
	newNetwork = `"resourcesVpcConfig": {"subnetIds": ["subnet1", "subnet2"], "securityGroupIds": ["sg1"]}`
	fourLogs   = `"logging": {"clusterLogging": [{"types": ["api", "audit", "authenticator", "controllerManager"], "enabled": true}]}`
	allLogs    = `"logging": {"clusterLogging": [{"types": ["api", "audit", "authenticator", "controllerManager", "scheduler"], "enabled": true}]}`

	generatedName = "MyResourceId-fakerequestid"
)

func access(public string, cidrs string) string {
	return `"resourcesVpcConfig": {"endpointPrivateAccess": true, "endpointPublicAccess": ` + public + `, "publicAccessCidrs": [` + cidrs + `]}`
}

func minimalRequest(name string, change func(*eks.CreateClusterInput)) *eks.CreateClusterInput {
	request := &eks.CreateClusterInput{Name: &name, RoleArn: new("arn:of:role"), ResourcesVpcConfig: &types.VpcConfigRequest{
		SubnetIds: []string{"subnet1", "subnet2"}, SecurityGroupIds: []string{"sg1", "sg2", "sg3"},
	}}
	if change != nil {
		change(request)
	}
	return request
}

func mockAttributes() map[string]string {
	return map[string]string{
		"Name": mockID, "Endpoint": "http://endpoint", "Arn": "arn:cluster-arn", "CertificateAuthorityData": "certificateAuthority-data",
		"ClusterSecurityGroupId": "", "EncryptionConfigKeyArn": "", "OpenIdConnectIssuerUrl": "", "OpenIdConnectIssuer": "",

		"Version": "1.0", "PlatformVersion": "", "VpcId": "", "ServiceIpv4Cidr": "", "ServiceIpv6Cidr": "", "AuthenticationMode": "",
	}
}

func TestCDKCreate(t *testing.T) {
	for reason, tc := range map[string]struct {
		config string
		want   *eks.CreateClusterInput
	}{
		"a role and a network are enough": {``, minimalRequest(generatedName, nil)},
		"a given name is used":            {`"name": "ExplicitCustomName"`, minimalRequest("ExplicitCustomName", nil)},
		"any version goes to EKS": {
			`"version": "12.34.56"`,
			minimalRequest(generatedName, func(r *eks.CreateClusterInput) { r.Version = new("12.34.56") }),
		},
		"a key goes to EKS": {
			`"encryptionConfig": [{"provider": {"keyArn": "aws:kms:key"}, "resources": ["secrets"]}]`,
			minimalRequest(generatedName, func(r *eks.CreateClusterInput) {
				r.EncryptionConfig = []types.EncryptionConfig{{Provider: &types.Provider{KeyArn: new("aws:kms:key")}, Resources: []string{"secrets"}}}
			}),
		},
	} {
		t.Run(reason, func(t *testing.T) {
			event := mockEvent(cfn.Create, parse(minimal, tc.config), nil)
			m := newMocked(t, event)

			started, err := m.OnEvent(t.Context(), event)

			require.NoError(t, err)
			assert.Equal(t, cfn.Started{PhysicalResourceID: *tc.want.Name}, cdkFields(started))
			assert.Equal(t, tc.want, m.created(t))
			assert.Equal(t, []any{eksclient.Role{ARN: mockRole, SessionName: "AWSCDK.EKSCluster.Create.fake-request-id"}}, slices.Compact(m.inputs("EKS")))
		})
	}

	t.Run("a generated name is cut to 100 characters", func(t *testing.T) {
		event := mockEvent(cfn.Create, parse(minimal), nil)
		event.RequestID, event.LogicalResourceID = "602c078a-6181-4352-9676-4f00352445aa", strings.Repeat("hello", 30)
		m := newMocked(t, event)

		_, err := m.OnEvent(t.Context(), event)

		require.NoError(t, err)
		assert.Equal(t, strings.Repeat("hello", 13)+"he-602c078a6181435296764f00352445aa", *m.created(t).Name)
		assert.Len(t, *m.created(t).Name, 100)
	})
}

func TestCDKPollByStatus(t *testing.T) {
	for reason, tc := range map[string]struct {
		request cfn.RequestType
		status  types.ClusterStatus
		want    cfn.Progress
		wantErr string
	}{
		"a create waits while CREATING": {cfn.Create, "CREATING", cfn.Progress{}, ""},
		"a create ends when ACTIVE":     {cfn.Create, "ACTIVE", cfn.Progress{IsComplete: true, Data: mockAttributes()}, ""},
		"a create fails when FAILED":    {cfn.Create, "FAILED", cfn.Progress{}, "Cluster is in a FAILED status"},
		"an update waits while UPDATING": {
			cfn.Update, "UPDATING", cfn.Progress{WaitingFor: `cluster "physical-resource-id" to become ACTIVE; it is UPDATING`}, "",
		},
		"an update ends when ACTIVE":              {cfn.Update, "ACTIVE", cfn.Progress{IsComplete: true, Data: mockAttributes()}, ""},
		"an update fails when FAILED":             {cfn.Update, "FAILED", cfn.Progress{}, "Cluster is in a FAILED status"},
		"a delete waits while the cluster exists": {cfn.Delete, "ACTIVE", cfn.Progress{}, ""},
	} {
		t.Run(reason, func(t *testing.T) {
			event := mockEvent(tc.request, nil, nil)
			m := newMocked(t, event)
			m.cluster.Status = tc.status

			progress, err := m.IsComplete(t.Context(), event)

			if tc.wantErr == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, tc.wantErr)
			}
			assert.Equal(t, tc.want, progress)
			assert.Equal(t, []any{&eks.DescribeClusterInput{Name: new(mockID)}}, m.inputs("DescribeCluster"))
			assert.Empty(t, m.changes())
		})
	}
}

func TestCDKPollByUpdateID(t *testing.T) {
	for status, tc := range map[types.UpdateStatus]struct {
		want    cfn.Progress
		wantErr string
	}{
		"InProgress": {want: cfn.Progress{WaitingFor: "update foobar"}},
		"Successful": {want: cfn.Progress{IsComplete: true, Data: mockAttributes()}},
		"Failed": {wantErr: `cluster update id "foobar" failed with errors: ` +
			`[{"errorMessage":"errorMessageMock","errorCode":"errorCodeMock","resourceIds":["foo","bar"]}]`},
	} {
		t.Run(string(status), func(t *testing.T) {
			event := mockEvent(cfn.Update, nil, nil).With(cfn.Started{EksUpdateID: "foobar"})
			m := newMocked(t, event)
			m.update.Status = status
			m.update.Errors = []types.ErrorDetail{{ErrorMessage: new("errorMessageMock"), ErrorCode: "errorCodeMock", ResourceIds: []string{"foo", "bar"}}}

			progress, err := m.IsComplete(t.Context(), event)

			if tc.wantErr == "" {
				require.NoError(t, err)
			} else {
				require.EqualError(t, err, tc.wantErr)
			}
			assert.Equal(t, tc.want, progress)
			assert.Equal(t, []any{&eks.DescribeUpdateInput{Name: new(mockID), UpdateId: new("foobar")}}, m.inputs("DescribeUpdate"))
		})
	}
}

func TestCDKDelete(t *testing.T) {
	event := mockEvent(cfn.Delete, nil, nil)
	notFound := &smithy.GenericAPIError{Code: "ResourceNotFoundException"}

	for reason, failure := range map[string]error{"it goes by physical ID": nil, "a cluster that has just gone is fine": notFound} {
		t.Run(reason, func(t *testing.T) {
			m := newMocked(t, event)
			m.answers("DeleteCluster", &eks.DeleteClusterOutput{}, failure)

			started, err := m.OnEvent(t.Context(), event)

			require.NoError(t, err)
			assert.Equal(t, cfn.Started{PhysicalResourceID: mockID}, cdkFields(started))
			assert.Equal(t, []any{&eks.DeleteClusterInput{Name: new(mockID)}}, m.changes())
		})
	}

	t.Run("it ends when the cluster is not found", func(t *testing.T) {
		m := newMocked(t, event)
		m.answers("DescribeCluster", nil, notFound)

		progress, err := m.IsComplete(t.Context(), event)

		require.NoError(t, err)
		assert.True(t, progress.IsComplete)
	})

	t.Run("any other error is passed on", func(t *testing.T) {
		m, other := newMocked(t, event), &smithy.GenericAPIError{Code: "OtherException"}
		m.answers("DescribeCluster", nil, other)

		_, err := m.IsComplete(t.Context(), event)

		assert.ErrorIs(t, err, other)
	})
}

// updateCase is an Update, and the one call that it should make, if any.
type updateCase struct {
	old, new object
	beside   string
	want     cfn.Started
	wantCall any
}

func (tc updateCase) run(t *testing.T) {
	event := mockEvent(cfn.Update, tc.new, tc.old, tc.beside)
	m := newMocked(t, event)

	started, err := m.OnEvent(t.Context(), event)

	require.NoError(t, err)
	assert.Equal(t, tc.want, cdkFields(started))
	assert.Contains(t, m.inputs("DescribeCluster"), &eks.DescribeClusterInput{Name: new(mockID)})
	if tc.wantCall == nil {
		assert.Empty(t, m.changes())
	} else {
		assert.Equal(t, []any{tc.wantCall}, m.changes())
	}
}

func replaces(old, updated object, beside string, want *eks.CreateClusterInput) updateCase {
	return updateCase{old, updated, beside, cfn.Started{PhysicalResourceID: *want.Name}, want}
}

func updates(old, updated object, wantCall any) updateCase {
	if config, ok := wantCall.(*eks.UpdateClusterConfigInput); ok {
		config.Name = new(mockID)
	}
	return updateCase{old, updated, "", cfn.Started{EksUpdateID: mockUpdateID}, wantCall}
}

func TestCDKReplace(t *testing.T) {
	withNewRole := func(name string) *eks.CreateClusterInput {
		return &eks.CreateClusterInput{Name: &name, RoleArn: new("new-arn")}
	}
	for reason, tc := range map[string]updateCase{
		"a new name": replaces(parse(`"name": "old-cluster-name"`), parse(minimal, `"name": "new-cluster-name-1234"`), "",
			minimalRequest("new-cluster-name-1234", nil)),
		"a dropped name": replaces(parse(`"name": "explicit"`), parse(minimal), "", minimalRequest(generatedName, nil)),
		"a new network, when it is listed": replaces(parse(minimal, oldNetwork), parse(minimal, newNetwork),
			`"ReplaceOnChanges": ["resourcesVpcConfig.subnetIds", "resourcesVpcConfig.securityGroupIds"]`,
			minimalRequest(generatedName, func(r *eks.CreateClusterInput) { r.ResourcesVpcConfig.SecurityGroupIds = []string{"sg1"} })),
		"a new role": replaces(parse(`"roleArn": "old-arn"`), parse(`"roleArn": "new-arn"`), "", withNewRole(generatedName)),
		"a new role and a dropped name": replaces(parse(`"roleArn": "old-arn", "name": "explicit-cluster-name"`), parse(`"roleArn": "new-arn"`), "",
			withNewRole(generatedName)),
		"a new role and a new name": replaces(parse(`"roleArn": "old-arn", "name": "old-explicit-cluster-name"`),
			parse(`"roleArn": "new-arn", "name": "new-explicit-cluster-name"`), "", withNewRole("new-explicit-cluster-name")),
	} {
		t.Run(reason, tc.run)
	}
}

func TestCDKUpdateInPlace(t *testing.T) {
	toVersion := func(version string) any { return &eks.UpdateClusterVersionInput{Name: new(mockID), Version: &version} }
	toCidrs := func(cidrs ...string) any {
		return &eks.UpdateClusterConfigInput{ResourcesVpcConfig: &types.VpcConfigRequest{PublicAccessCidrs: cidrs}}
	}
	for reason, tc := range map[string]updateCase{
		"equal properties change nothing":    {old: parse(minimal), new: parse(minimal)},
		"the live version is not asked for":  {new: parse(`"version": "1.0"`)},
		"a version that was absent is asked": updates(parse(), parse(`"version": "12.34"`), toVersion("12.34")),
		"another major version is asked":     updates(parse(`"version": "1.1"`), parse(`"version": "2.0"`), toVersion("2.0")),
		"one log type is turned on": updates(parse(), parse(`"logging": {"clusterLogging": [{"types": ["api"], "enabled": true}]}`),
			&eks.UpdateClusterConfigInput{Logging: &types.Logging{ClusterLogging: []types.LogSetup{{Types: []types.LogType{"api"}, Enabled: new(true)}}}}),
		"private access is sent alone": updates(
			parse(`"resourcesVpcConfig": {"securityGroupIds": ["sg1", "sg2", "sg3"]}`),
			parse(`"resourcesVpcConfig": {"securityGroupIds": ["sg1", "sg2", "sg3"], "endpointPrivateAccess": true}`),
			&eks.UpdateClusterConfigInput{ResourcesVpcConfig: &types.VpcConfigRequest{EndpointPrivateAccess: new(true)}}),
		"a CIDR changes beside unchanged logging": updates(
			parse(allLogs, access("true", `"0.0.0.0/0"`)), parse(allLogs, access("true", `"1.2.3.4/32"`)), toCidrs("1.2.3.4/32")),
		"CIDRs are added beside unchanged logging": updates(
			parse(allLogs, access("true", `"2.4.6.0/24"`)), parse(allLogs, access("true", `"2.4.6.0/24", "1.2.3.4/32", "3.3.3.3/32"`)),
			toCidrs("1.2.3.4/32", "2.4.6.0/24", "3.3.3.3/32")),
	} {
		t.Run(reason, tc.run)
	}
}

func TestCDKRefuse(t *testing.T) {
	const inOneStep, together = `"SequenceUpdates": false`, "Cannot update logging and access at the same time"
	key := func(arn string) object {
		return parse(`"encryptionConfig": [{"resources": ["secrets"], "provider": {"keyArn": "` + arn + `"}}]`)
	}
	for reason, tc := range map[string]struct {
		old, new     object
		beside, want string
	}{
		"a replacement cannot have the same name": {
			parse(`"roleArn": "old-arn", "name": "explicit-cluster-name"`), parse(`"roleArn": "new-arn", "name": "explicit-cluster-name"`), "",
			`Cannot replace cluster "explicit-cluster-name" since it has an explicit physical name. Either rename the cluster or remove the "name" configuration`,
		},
		"the key is for good":             {key("key:arn:2"), key("key:arn:1"), "", "Cannot update cluster encryption configuration"},
		"the version cannot be dropped":   {parse(`"version": "1.2"`), parse(), "", "Cannot remove cluster version configuration. Current version is 1.2"},
		"logging and access are both new": {parse(), parse(allLogs, access("true", `"0.0.0.0/0"`)), inOneStep, together},
		"logging and access both change": {
			parse(fourLogs, access("true", `"0.0.0.0/0"`)), parse(allLogs, access("false", `"0.0.0.0/0"`)), inOneStep, together,
		},
	} {
		t.Run(reason, func(t *testing.T) {
			event := mockEvent(cfn.Update, tc.new, tc.old, tc.beside)
			m := newMocked(t, event)

			_, err := m.OnEvent(t.Context(), event)

			var refused *refusal.Refusal
			require.ErrorAs(t, err, &refused)
			assert.Equal(t, tc.want, refused.Reason())
			assert.True(t, strings.HasPrefix(err.Error(), tc.want), "the path and the advice follow the reason: %v", err)
			assert.Empty(t, m.changes())
			for _, input := range m.inputs("TagResource") {
				assert.Equal(t, state.Refused, state.Read(input.(*eks.TagResourceInput).Tags).Request.Kind)
			}
		})
	}
}

func TestWhereTheCDKDiffers(t *testing.T) {
	loggingFirst := func() any {
		all := []types.LogType{"api", "audit", "authenticator", "controllerManager", "scheduler"}
		return &eks.UpdateClusterConfigInput{Logging: &types.Logging{ClusterLogging: []types.LogSetup{{Types: all, Enabled: new(true)}}}}
	}
	for reason, tc := range map[string]updateCase{
		"a new network is updated in place": updates(parse(minimal, oldNetwork), parse(minimal, newNetwork), &eks.UpdateClusterConfigInput{
			ResourcesVpcConfig: &types.VpcConfigRequest{SubnetIds: []string{"subnet1", "subnet2"}, SecurityGroupIds: []string{"sg1"}},
		}),
		"new logging and access start with logging": updates(parse(), parse(allLogs, access("true", `"0.0.0.0/0"`)), loggingFirst()),
		"changed logging and access start with logging": updates(
			parse(fourLogs, access("true", `"0.0.0.0/0"`)), parse(allLogs, access("false", `"0.0.0.0/0"`)), loggingFirst()),
	} {
		t.Run(reason, tc.run)
	}
}
