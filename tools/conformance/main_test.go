//go:build unix

package main

import (
	"context"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

var (
	role    = []string{"-cluster-role", "arn:aws:iam::123456789012:role/cluster"}
	subnets = []string{"-subnets", "subnet-a, subnet-b"}
	accept  = []string{"-accept-cost"}
)

// loopback points the environment's AWS settings at a simulator.
func loopback(t *testing.T) *simulator.Simulator {
	t.Helper()
	sim := simulator.New(simulator.Options{})
	server := httptest.NewServer(sim)
	t.Cleanup(server.Close)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	return sim
}

// virtualClock calls beforeSleep, if it is set, whenever the suite waits.
type virtualClock struct {
	*simulator.Simulator
	beforeSleep func(context.Context)
}

func (c virtualClock) Sleep(ctx context.Context, duration time.Duration) {
	if c.beforeSleep != nil {
		c.beforeSleep(ctx)
	}
	next, _ := c.UntilNext()
	c.Advance(max(duration, next))
}

func TestNothingIsCalledWithoutARoleSubnetsAndConsent(t *testing.T) {
	for reason, args := range map[string][]string{
		"give -cluster-role":   slices.Concat(subnets, accept),
		"two or more -subnets": slices.Concat(role, accept, []string{"-subnets", "subnet-a,"}),
		"add -accept-cost":     slices.Concat(role, subnets),
		`"no" is not a flag`:   slices.Concat(role, subnets, accept, []string{"no"}),
	} {
		sim := loopback(t)
		var out strings.Builder
		assert.Equal(t, notStarted, run(args, virtualClock{Simulator: sim}, &out))
		assert.Contains(t, out.String(), "$0.10 an hour")
		assert.Contains(t, out.String(), reason)
		assert.Empty(t, sim.Calls())
	}
}

func TestARunStartsWithTheCostAndEndsWithTheTable(t *testing.T) {
	sim := loopback(t)
	var out strings.Builder
	assert.Equal(t, allHeld, run(slices.Concat(role, subnets, accept), virtualClock{Simulator: sim}, &out))
	assert.Regexp(t, `(?s)\$0\.10 an hour.*Creating cluster.*\nASSUMPTION +OUTCOME.*\ndefaults +held .* 0 did not hold.*is left\.\n$`, out.String())
	assert.NotEmpty(t, sim.Created())
	assert.Empty(t, sim.Clusters())
}

func TestAnInterruptStopsTheTestsAndCleansUp(t *testing.T) {
	sim := loopback(t)
	interrupt := func(ctx context.Context) {
		if ctx.Done() != nil { // The clean-up's context never ends.
			assert.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGINT))
			<-ctx.Done()
		}
	}
	var out strings.Builder
	assert.Equal(t, notAllHeld, run(slices.Concat(role, subnets, accept), virtualClock{sim, interrupt}, &out))
	assert.Contains(t, out.String(), "The run stopped early")
	assert.Len(t, sim.Created(), 1)
	assert.Empty(t, sim.Clusters())
}
