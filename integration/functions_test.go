//go:build integration

package integration

import (
	"encoding/json"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// This is docs/sam-local.md without the container, which only adds a name for the host.
func TestTheShippedEventsUnderTheEmulator(t *testing.T) {
	server := startServer(t, filepath.Join(root, "bin", "ekscfn"), func(address string) []string {
		return []string{"serve", "--address", address, "--speed", "1200"}
	})
	var file struct{ Parameters map[string]string }
	require.NoError(t, json.Unmarshal([]byte(read(t, "testdata/sam-env.json")), &file))
	require.Equal(t, map[string]string{"AWS_ENDPOINT_URL": "http://host.docker.internal:4566"}, file.Parameters)
	h := startHandlers(t, map[string]string{"AWS_ENDPOINT_URL": server.URL})

	_, err := h.start(shippedEvent(t, "invalid"))
	assert.Regexp(t, `^RequestFailed: .*versions.*version`, err)
	assert.ErrorContains(t, err, "Config.resourcesVpcConfig.publicAccessCidrs[0]")

	created, err := h.start(shippedEvent(t, "create"))
	require.NoError(t, err)
	// The shipped polls lack onEvent's other fields, so they rely on the cluster's tags.
	require.Equal(t, shippedEvent(t, "create").With(cfn.Started{PhysicalResourceID: created.PhysicalResourceID}), shippedEvent(t, "create-poll"))
	assert.Equal(t, "local", h.await(shippedEvent(t, "create-poll"))["Name"])

	updated, err := h.start(shippedEvent(t, "update"))
	require.NoError(t, err)
	assert.NotEmpty(t, updated.EksUpdateID)
	h.await(shippedEvent(t, "update"))
	assert.Contains(t, server.Output(), "UpdateClusterVersion", "the polls start the later steps")

	_, err = h.start(shippedEvent(t, "delete"))
	require.NoError(t, err)
	h.await(shippedEvent(t, "delete"))
	assert.Contains(t, server.Output(), "DeleteCluster")
}

func TestSAMLocalWithoutTheEnvFileCallsNothing(t *testing.T) {
	// Should the guard ever fail, the calls go to this simulator.
	sim := simulator.New(simulator.Options{})
	server := httptest.NewServer(sim)
	defer server.Close()
	h := startHandlers(t, map[string]string{
		"AWS_ENDPOINT_URL_EKS": server.URL, "AWS_ENDPOINT_URL_STS": server.URL, "AWS_ENDPOINT_URL_CLOUDFORMATION": server.URL,
	})

	_, err := h.start(shippedEvent(t, "delete"))

	assert.ErrorContains(t, err, "sam local would reach real AWS")
	assert.ErrorContains(t, h.isComplete.Call(t.Context(), shippedEvent(t, "delete"), nil), "sam local would reach real AWS")
	assert.Empty(t, sim.Calls())
}
