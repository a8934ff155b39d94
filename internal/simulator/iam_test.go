package simulator_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

const accessDenied = "AccessDeniedException"

func errorOf[Reply any](_ Reply, err error) error { return err }

func TestAScopedRoleCannotTellWhetherOtherClustersExist(t *testing.T) {
	own := newAccount(t, simulator.Options{})
	own.LimitToCDKRole(name)
	assumed := own.as("deploy")

	assertAPIError(t, errorOf(assumed.describe()), "ResourceNotFoundException", name)
	require.NoError(t, assumed.create(`"tags": {"a": "b"}`))
	other := &eks.DescribeClusterInput{Name: new(name + "-2")}
	assertAPIError(t, errorOf(assumed.client.DescribeCluster(t.Context(), other)), accessDenied, "cluster/prod-2")
	assertAPIError(t, errorOf(assumed.client.ListClusters(t.Context(), nil)), accessDenied, "eks:ListClusters on resource: *")
	assert.NoError(t, errorOf(own.client.ListClusters(t.Context(), nil)))
}

func TestAnAddonsUpdateIsAuthorizedAgainstTheAddon(t *testing.T) {
	a := withCluster(t, "")
	a.SetPolicy(simulator.OwnRole, simulator.Policy{{Actions: []string{"eks:List*"}, Resources: []string{"arn:*:cluster/*"}}})
	assert.NoError(t, errorOf(a.client.ListUpdates(t.Context(), &eks.ListUpdatesInput{Name: new(name)})))
	_, err := a.client.ListUpdates(t.Context(), &eks.ListUpdatesInput{Name: new(name), AddonName: new("coredns")})
	assertAPIError(t, err, accessDenied, ":addon/prod/coredns/")
}

func TestACreationAlsoNeedsToTagAndToPassItsRoles(t *testing.T) {
	a := newAccount(t, simulator.Options{})
	anywhere := []string{"*"}
	a.SetPolicy(simulator.OwnRole, simulator.Policy{
		{Actions: []string{"eks:CreateCluster"}, Resources: anywhere},
		{Actions: []string{"iam:PassRole"}, Resources: anywhere, StringEquals: map[string][]string{"iam:PassedToService": {"eks.amazonaws.com"}}},
	})
	assertAPIError(t, a.create(`"tags": {"a": "b"}`), accessDenied, "eks:TagResource")
	assertAPIError(t, a.create(autoMode), accessDenied, "iam:PassRole on resource: node")
	assert.NoError(t, a.create(""))
}
