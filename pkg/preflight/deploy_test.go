package preflight_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/handler"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// world deploys the cluster "shop" through the real handlers.
type world struct {
	*testing.T
	account *simulator.Simulator
	stack   *stack.Stack
	log     *strings.Builder
}

func withCluster(t *testing.T, version string, test func(world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		account, log := simulator.New(simulator.Options{}), &strings.Builder{}
		provider := handler.New(eksclient.New(account.AWSConfig()), handler.Options{Now: account.Now, Logger: slog.New(slog.NewTextHandler(log, nil))})
		w := world{t, account, stack.New(account, provider, stack.Options{}), log}
		require.Empty(t, w.deploy(version))
		test(w)
	})
}

// deploy returns the reason if it fails.
func (w world) deploy(version string) string {
	return w.stack.Deploy(w.Context(), stack.Trouble{}, stack.Resource{LogicalID: "Cluster", Type: spec.ClusterType, Properties: map[string]any{
		"VersionChanges": map[string]any{"Addons": "*", "AllowDowngrade": "true"},
		"Config": map[string]any{
			"name": "shop", "version": version, "roleArn": "arn:aws:iam::123456789012:role/cluster",
			"resourcesVpcConfig": map[string]any{"subnetIds": "subnet-0000000a,subnet-0000000b"},
		},
	}}).Reason
}

func TestACreateInExtendedSupportIsLogged(t *testing.T) {
	withCluster(t, "1.34", func(w world) { assert.Contains(w, w.log.String(), "extended support") })
	withCluster(t, "1.36", func(w world) { assert.NotContains(w, w.log.String(), "extended support") })
}

func TestADowngradeBelowANodeGroupChangesNothing(t *testing.T) {
	withCluster(t, "1.35", func(w world) {
		require.Empty(w, w.deploy("1.36"))
		require.NoError(w, w.account.AddNodegroup("shop", "workers"))
		assert.Contains(w, w.deploy("1.35"), `Node group "workers": version 1.36 would be ahead`)
		assert.Len(w, w.account.Updates("shop"), 1)
	})
}

func TestAnAddonThatIsRemovedDuringItsUpdateEndsTheWait(t *testing.T) {
	withCluster(t, "1.35", func(w world) {
		for _, name := range []string{"coredns", "kube-proxy"} {
			require.NoError(w, w.account.PutAddon("shop", simulator.Addon{Name: name}))
		}
		w.account.SetHooks(simulator.Hooks{After: func(context.Context, simulator.Call) error {
			if w.account.Addons("shop")["coredns"].Status == "UPDATING" {
				return w.account.RemoveAddon("shop", "coredns")
			}
			return nil
		}})
		assert.Empty(w, w.deploy("1.36"))
		assert.NotContains(w, w.account.Addons("shop"), "coredns")
		assert.Contains(w, w.account.Addons("shop")["kube-proxy"].Version, "v1.36")
	})
}
