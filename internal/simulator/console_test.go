package simulator_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

func TestADeletionThatEndsLateSparesANamesake(t *testing.T) {
	a := withCluster(t, "")
	require.NoError(t, a.delete())
	require.NoError(t, a.Remove(name))
	require.NoError(t, a.Seed(a.creation("")))
	a.Settle()
	assert.Equal(t, []string{name}, a.Clusters())
}

func TestAgeLeavesTheClock(t *testing.T) {
	a := withCluster(t, `"tags": {"a": "b"}`)
	require.NoError(t, a.Age(name, 48*time.Hour))
	assert.Equal(t, 48*time.Hour, a.Now().Sub(*a.described().CreatedAt))
	assert.Equal(t, simulator.StartTime(), a.Now())
	assert.Equal(t, map[string]string{"a": "b"}, a.described().Tags)
}
