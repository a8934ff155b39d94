package simulate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/command/simulate"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
)

// These guards read the stack's resources and templates, which the simulation has to show as AWS does.
func TestGuardsThatReadTheStack(t *testing.T) {
	native := func(logicalID string) string {
		return logicalID + ": {Type: AWS::EKS::Cluster, Properties: {RoleArn: r, ResourcesVpcConfig: {SubnetIds: [a, b]}}}"
	}
	nodesOf := func(logicalID string) string {
		return "Nodes: {Type: AWS::EKS::Nodegroup, Properties: {ClusterName: !Ref " + logicalID + "}}"
	}
	encrypted := func(keyArn string) string {
		return cluster("Old", "encryptionConfig: [{resources: [secrets], provider: {keyArn: "+keyArn+"}}], "+network)
	}
	const (
		key, retainedKey = "Key: {Type: AWS::KMS::Key}", "Key: {Type: AWS::KMS::Key, DeletionPolicy: Retain}"
		alias            = "Alias: {Type: AWS::KMS::Alias, Properties: {AliasName: alias/eks, TargetKeyId: !Ref Key}}"
		byAlias          = "!Sub 'arn:aws:kms:${AWS::Region}:${AWS::AccountId}:${Alias}'"
		named            = "name: a, " + network
	)
	old, renamed := cluster("Old", network), cluster("New", network)
	observing := []string{cluster("Old", named), cluster("New", named, "ManagementPolicies: [Observe]")}
	for reason, tc := range map[string]struct {
		old, updated []string
		failure      string
	}{
		"a cluster in use keeps its logical ID":    {[]string{old, nodesOf("Old")}, []string{renamed, nodesOf("New")}, "the deploy that removes Old"},
		"so does a native one that ekscfn follows": {[]string{native("Old"), nodesOf("Old")}, []string{renamed, nodesOf("New")}, "the deploy that removes Old"},
		"a second cluster may join it":             {[]string{old, nodesOf("Old")}, []string{old, renamed, nodesOf("Old")}, ""},
		"the native type has no such guard":        {[]string{native("Old"), nodesOf("Old")}, []string{native("New"), nodesOf("New")}, ""},

		"a key that a rollback would delete": {[]string{old}, []string{encrypted("!GetAtt Key.Arn"), key}, "DeletionPolicy: Retain"},
		"a replica":                          {[]string{old}, []string{encrypted("!GetAtt Key.Arn"), strings.Replace(key, "::Key", "::ReplicaKey", 1)}, "DeletionPolicy: Retain"},
		"one behind an alias":                {[]string{old}, []string{encrypted(byAlias), alias, key}, "DeletionPolicy: Retain"},
		"a retained key":                     {[]string{old}, []string{encrypted("!GetAtt Key.Arn"), retainedKey}, ""},
		"a retained key behind an alias":     {[]string{old}, []string{encrypted(byAlias), alias, retainedKey}, ""},
		"a key from elsewhere":               {[]string{old}, []string{encrypted("!ImportValue key"), key}, ""},

		"a cluster is not taken from its owner": {observing, []string{observing[0], cluster("New", named)}, "TakeOverFrom: app/Old"},
		"unless that is named":                  {observing, []string{observing[0], cluster("New", named, "TakeOverFrom: app/Old")}, ""},
	} {
		t.Run(reason, func(t *testing.T) {
			r, err := simulate.New(source(t, tc.old), source(t, tc.updated))
			require.NoError(t, err)
			require.Empty(t, r.Stack.DeployTemplate(t.Context(), stack.Trouble{}, r.Templates[0]).Reason)

			last := r.Stack.DeployTemplate(t.Context(), stack.Trouble{}, r.Templates[1])

			assert.Equal(t, tc.failure != "", last.Reason != "", last.Reason)
			assert.Contains(t, last.Reason, tc.failure)
			assert.False(t, last.Stuck())
			assert.Empty(t, last.Abandoned())
		})
	}
}
