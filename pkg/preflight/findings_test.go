package preflight_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

const removedAPIs = "Deprecated APIs removed in Kubernetes v1.36"

// troubled returns an upgrade that several checks refuse.
func troubled() (preflight.Deploy, inventory.Inventory) {
	deploy := deployOf(upgrade("1.36"))
	deploy.Timeout = 5 * time.Minute
	deploy.Cluster = &types.Cluster{Health: &types.ClusterHealth{Issues: []types.ClusterIssue{
		{Code: "Ec2SubnetNotFound", Message: new("A subnet\nis gone."), ResourceIds: []string{"subnet-a"}},
	}}}
	return deploy, inventory.Inventory{
		Parts:      inventory.Nodegroups | inventory.Insights,
		Nodegroups: []inventory.Nodegroup{{Name: "a", Version: "1.32"}, {Name: "b", Version: "1.35"}, {Name: "c", Version: "1.32"}},
		Insights: []inventory.Insight{
			{Name: removedAPIs, Status: "ERROR", Callers: []inventory.Caller{{UserAgent: "helm", API: "/apis/old", LastRequest: now.Add(-50 * time.Hour)}}},
			{Name: `Skew, "kubelet"`, Status: "ERROR", Reason: "Too old.", Recommendation: "Replace the nodes."},
		},
	}
}

func TestARefusalListsEveryFindingAfterTheWaiver(t *testing.T) {
	findings := preflight.Check(troubled())
	assert.Equal(t, []string{
		`The checks before this deploy found 6 problems. VersionChanges.SkipChecks: fix what follows or, to accept the risk, set ` +
			`SkipChecks: ["health", "nodes", "Deprecated APIs removed in Kubernetes v1.36", "Skew, \"kubelet\"", "time"].`,
		`Health issue "Ec2SubnetNotFound": A subnet is gone (subnet-a); repair it before the version changes.`,
		`Node groups "a", "c": version 1.32 would be 4 minor versions behind 1.36, and Kubernetes allows 3; update the nodes in a deploy of their own first.`,
		`Insight "Deprecated APIs removed in Kubernetes v1.36": EKS reports ERROR (helm last called /apis/old on 2027-01-08, 2 days ago); ` +
			`update the callers, and waive the insight once they have stopped, since EKS counts calls for 30 days.`,
		`Insight "Skew, \"kubelet\"": EKS reports ERROR: Too old; Replace the nodes, then run aws eks start-insights-refresh.`,
		`Step "version (version=1.36)": it cannot be stopped, and would typically end after the ServiceTimeout of 300 seconds, ` +
			`since the steps take about 10 minutes; raise ServiceTimeout to 3600.`,
	}, strings.Split(refusal.Join(findings.Refusals()).Error(), "\n"))
	assert.Equal(t, []string{`node group "b": version 1.35 will be behind 1.36; update the nodes afterwards, unless the same deploy does`}, findings.Warnings())
}

// pasted reads a waiver as the functions would from a template.
func pasted(t *testing.T, waiver string) []string {
	t.Helper()
	var entries []any
	require.NoError(t, json.Unmarshal([]byte(strings.TrimPrefix(waiver, "SkipChecks: ")), &entries))
	cluster, problems := spec.DecodeCluster(map[string]any{"Config": map[string]any{}, "VersionChanges": map[string]any{"SkipChecks": entries}})
	require.Empty(t, problems)
	return cluster.VersionChanges.SkipChecks
}

func TestPastingTheWaiverLetsTheDeployGoAhead(t *testing.T) {
	for name, before := range map[string]spec.VersionChanges{
		"no waiver yet":        {},
		"a check is waived":    {SkipChecks: []string{"NODES", "insights"}},
		"an insight is":        {SkipChecks: []string{strings.ToLower(removedAPIs)}},
		"the deploy is forced": {Force: true},
	} {
		deploy, inv := troubled()
		deploy.VersionChanges = before
		// Like the functions, read only what is needed.
		check := func() preflight.Findings {
			read := inv
			read.Parts &= preflight.Needs(deploy)
			if !read.Has(inventory.Nodegroups) {
				read.Nodegroups = nil
			}
			if !read.Has(inventory.Insights) {
				read.Insights = nil
			}
			return preflight.Check(deploy, read)
		}
		require.NotEmpty(t, check().Refusals(), name)
		deploy.VersionChanges.SkipChecks = pasted(t, check().Waiver())
		assert.Empty(t, check().Refusals(), name)
		assert.NotEmpty(t, check().Waived(), name)
	}
}

func TestAWaiverCoversOnlyWhatItNames(t *testing.T) {
	refusing := func(changes spec.VersionChanges) (checks []string) {
		deploy, inv := troubled()
		deploy.VersionChanges = changes
		for _, finding := range preflight.Check(deploy, inv) {
			if finding.Refuses() {
				checks = append(checks, finding.Check)
			}
		}
		return checks
	}
	assert.Equal(t, []string{"health", "nodes", "nodes", "time"}, refusing(spec.VersionChanges{Force: true}))
	assert.Equal(t, []string{"health", "insights", "time"}, refusing(spec.VersionChanges{SkipChecks: []string{removedAPIs, "nodes"}}))
	assert.Len(t, refusing(spec.VersionChanges{SkipChecks: []string{"a", "Ec2SubnetNotFound", "Deprecated"}}), 6)
}

func TestLongListsLeaveRoomForEveryFinding(t *testing.T) {
	deploy, inv := troubled()
	for i := range 200 {
		inv.Nodegroups = append(inv.Nodegroups, inventory.Nodegroup{Name: fmt.Sprint("a-node-group-with-a-long-name-", i), Version: "1.31"})
		inv.Insights[0].Callers = append(inv.Insights[0].Callers, inventory.Caller{UserAgent: fmt.Sprint("operator-", i), API: "/apis/old", LastRequest: now})
	}
	text := refusal.Join(preflight.Check(deploy, inv).Refusals()).Error()
	assert.Less(t, len(text), 2400)
	assert.Regexp(t, `(?s)name-0".* and 19\d more.*helm.* and 19\d more.*ServiceTimeout`, text)
}
