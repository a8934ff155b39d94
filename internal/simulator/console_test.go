package simulator_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

func TestIdentitySurvivesTheReuseOfAName(t *testing.T) {
	a := newAccount(t, simulator.Options{})
	require.NoError(t, errorOf(a.client.CreateCluster(simulator.WithLabel(t.Context(), "create"), a.creation(`"tags": {"n": "1"}`))))
	require.NoError(t, errorOf(a.client.DeleteCluster(simulator.WithLabel(t.Context(), "delete"), &eks.DeleteClusterInput{Name: new(name)})))
	require.NoError(t, a.Remove(name))
	require.NoError(t, a.Seed(a.creation("")))
	require.NoError(t, a.SeedProfile(profile("p")))
	a.Settle() // The first cluster's deletion ends only now.

	resources := a.Resources()
	require.Len(t, resources, 3)
	first, second, child := resources[0], resources[1], resources[2]
	assert.Equal(t, []any{"create", "delete", false, "1"}, []any{first.CreatedBy.Label, first.DeletedBy.Label, first.Exists(), first.Tags["n"]})
	assert.Equal(t, first.ID, first.DeletedBy.ClusterID)
	assert.True(t, second.Exists())
	assert.Equal(t, []simulator.ID{second.ID, second.ID}, []simulator.ID{a.ClusterID(name), child.ClusterID})

	require.NoError(t, a.Remove(name))
	assert.False(t, a.Resources()[2].Exists(), "a profile goes with its cluster")
}

func TestAgeLeavesTheClock(t *testing.T) {
	a := withCluster(t, `"tags": {"a": "b"}`)
	require.NoError(t, a.Age(name, 48*time.Hour))
	assert.Equal(t, 48*time.Hour, a.Now().Sub(*a.described().CreatedAt))
	assert.Equal(t, simulator.StartTime(), a.Now())
	assert.Equal(t, map[string]string{"a": "b"}, a.described().Tags)
}
