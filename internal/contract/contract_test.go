package contract_test

import (
	"context"
	"errors"
	"go/build"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/contract"
	"github.com/ekscfn/ekscfn/internal/simulator"
)

const rolePrefix = "arn:aws:iam::123456789012:role/"

// virtualClock skips the polls that would find nothing new. A test that waits
// for a set time, such as a minute, gets exactly that.
type virtualClock struct{ *simulator.Simulator }

func (c virtualClock) Sleep(_ context.Context, duration time.Duration) {
	if next, _ := c.UntilNext(); duration < time.Minute {
		duration = max(duration, min(next, 5*time.Minute))
	}
	c.Advance(duration)
}

// newAccount gives the tests all that they can use. Its clusters get an insight, as real ones do.
func newAccount(options simulator.Options) (*simulator.Simulator, contract.Account) {
	sim := simulator.New(options)
	sim.SetHooks(simulator.Hooks{Before: func(_ context.Context, call simulator.Call) error {
		if call.Operation != "ListInsights" {
			return nil
		}
		return sim.SetInsights(call.Cluster, simulator.NewInsight("Kubelet version skew", "1.36", types.InsightStatusValuePassing))
	}})
	return sim, contract.Account{
		EKS:                 eks.NewFromConfig(sim.AWSConfig()),
		ClusterRoleARN:      rolePrefix + "cluster",
		SubnetIDs:           []string{"subnet-a", "subnet-b"},
		NodeRoleARN:         rolePrefix + "node",
		PodExecutionRoleARN: rolePrefix + "pods",
		AddonRoleARN:        rolePrefix + "cni",
		SecurityGroupID:     "sg-a",
		KeyAliasARN:         "arn:aws:kms:us-east-1:123456789012:alias/test",
		Clock:               virtualClock{sim},
		Progress:            io.Discard,
	}
}

func with(outcome contract.Outcome, report contract.Report) (names []string) {
	for _, result := range report.Results {
		if result.Outcome == outcome {
			names = append(names, result.Name)
		}
	}
	return names
}

func printed(report contract.Report) string {
	var text strings.Builder
	report.Print(&text)
	return text.String()
}

func TestTheSimulatorKeepsTheContract(t *testing.T) {
	sim, account := newAccount(simulator.Options{PageSize: 2})
	report := contract.Run(t.Context(), account)
	for _, result := range report.Results {
		t.Run(result.Name, func(t *testing.T) { assert.Equal(t, contract.Held, result.Outcome, result.Err) })
	}
	assert.True(t, report.OK(), printed(report))
	assert.Empty(t, sim.Clusters())
}

func TestTheOtherReadingsAreFoundOut(t *testing.T) {
	sim, account := newAccount(simulator.Options{
		ReplayTokens: true, ShowKeyAliases: true, RefuseDeleteWhileCreating: true, KeepOmittedAddonRole: true, ShowAddonVersionEarly: true,
		NotFound: simulator.ClientNotFound,
	})
	sim.DelayTags(10 * time.Second)
	sim.SetDuration(simulator.ClusterCreation, 25*time.Minute)
	sim.SetDuration(simulator.VersionUpdate, 25*time.Minute)
	sim.FailNext(simulator.VersionRollback)

	report := contract.Run(t.Context(), account)

	assert.Equal(t, []string{
		"creation-time", "token-not-replayed", "delete-while-creating", "tags-show-at-once", "key-alias",
		"addon-version-shows-late", "addon-role-lost", "upgrade-time", "version-rollback",
	}, with(contract.DidNotHold, report))
	assert.False(t, report.OK())
	assert.Regexp(t, `(?m)^key-alias +DID NOT HOLD +28m\d+s +simulator +A key`, printed(report))
	assert.Contains(t, printed(report), "token-not-replayed: EKS accepted the request\n")
	assert.Empty(t, sim.Clusters())
}

func TestTagsThatShowTooLateAreFoundOut(t *testing.T) {
	sim, account := newAccount(simulator.Options{})
	sim.DelayCreationTags(90 * time.Second)
	sim.DelayTags(90 * time.Second)
	report := contract.Run(t.Context(), account)
	assert.Equal(t, []string{"found-while-creating", "tags-merge", "untag-missing-key", "tags-show-at-once", "profile-tags"},
		with(contract.DidNotHold, report))
}

func TestADeniedCallProvesNothing(t *testing.T) {
	sim, account := newAccount(simulator.Options{})
	sim.Deny("AssociateEncryptionConfig")
	report := contract.Run(t.Context(), account)
	assert.Equal(t, []string{"key-alias", "key-added-once"}, with(contract.Inconclusive, report))
	assert.False(t, report.OK())
}

func TestARoleAndSubnetsAreEnough(t *testing.T) {
	_, account := newAccount(simulator.Options{})
	account.NodeRoleARN, account.PodExecutionRoleARN, account.AddonRoleARN, account.SecurityGroupID, account.KeyAliasARN = "", "", "", "", ""
	report := contract.Run(t.Context(), account)
	assert.True(t, report.OK(), printed(report))
	assert.Len(t, with(contract.NotRun, report), 11)
	assert.Contains(t, printed(report), "key-alias: it needs a key alias\n")
}

func TestAnInterruptLeavesOnlyOtherPeoplesClusters(t *testing.T) {
	for _, at := range []struct{ operation, body string }{
		{"DescribeClusterVersions", ""},
		{"CreateCluster", ""},
		{"CreateCluster", "-cancelled"},
		{"AssociateEncryptionConfig", ""},
		{"CreateNodegroup", ""},
		{"CreateFargateProfile", ""},
		{"DeleteNodegroup", ""},
		{"UpdateClusterConfig", `"deletionProtection":true}`},
	} {
		t.Run(at.operation+at.body, func(t *testing.T) {
			sim, account := newAccount(simulator.Options{RefuseDeleteWhileCreating: true})
			require.NoError(t, sim.Seed(&eks.CreateClusterInput{
				Name: new("ekscfn-conformance-other"), RoleArn: new("role"), ResourcesVpcConfig: &types.VpcConfigRequest{SubnetIds: account.SubnetIDs},
			}))
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			sim.SetHooks(simulator.Hooks{After: func(_ context.Context, call simulator.Call) error {
				if call.Operation == at.operation && strings.Contains(call.Body, at.body) && call.Err == nil {
					interrupt()
				}
				return nil
			}})

			report := contract.Run(ctx, account)

			assert.ErrorIs(t, report.Err, context.Canceled)
			assert.NoError(t, report.CleanUpErr)
			assert.Len(t, report.Results, len(contract.Assumptions()))
			assert.Equal(t, []string{"ekscfn-conformance-other"}, sim.Clusters())
		})
	}
}

func TestAFailedStartIsCleanedUp(t *testing.T) {
	for name, breakStart := range map[string]func(*simulator.Simulator){
		"the cluster fails": func(sim *simulator.Simulator) { sim.FailNext(simulator.ClusterCreation) },
		"the reply is lost": func(sim *simulator.Simulator) {
			sim.Inject(simulator.Fault{Operation: "CreateCluster", LoseReply: true})
		},
		"it outlasts the limit": func(sim *simulator.Simulator) { sim.SetDuration(simulator.ClusterCreation, 5*time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			sim, account := newAccount(simulator.Options{})
			breakStart(sim)
			report := contract.Run(t.Context(), account)
			assert.Len(t, with(contract.NotRun, report), len(contract.Assumptions()))
			assert.Contains(t, printed(report), "The run stopped early: ")
			assert.Len(t, sim.Created(), 1)
			assert.Empty(t, sim.Clusters())
		})
	}
}

func TestAPanicIsCleanedUp(t *testing.T) {
	sim, account := newAccount(simulator.Options{})
	sim.SetHooks(simulator.Hooks{Before: func(_ context.Context, call simulator.Call) error {
		if call.Operation == "TagResource" {
			panic(errors.ErrUnsupported)
		}
		return nil
	}})
	assert.Panics(t, func() { contract.Run(t.Context(), account) })
	assert.Len(t, sim.Created(), 1)
	assert.Empty(t, sim.Clusters())
}

func TestWhatCannotBeDeletedIsNamed(t *testing.T) {
	sim, account := newAccount(simulator.Options{})
	sim.FailNext(simulator.ClusterCreation)
	sim.Deny("DeleteCluster")
	report := contract.Run(t.Context(), account)
	assert.Regexp(t, "THE CLEAN-UP FAILED.*\n"+sim.Clusters()[0]+": .*eks:DeleteCluster", printed(report))
}

// A test that shared code with the provider or the simulator could share its mistakes.
func TestUsesOnlyTheSDK(t *testing.T) {
	pkg, err := build.ImportDir(".", 0)
	require.NoError(t, err)
	require.NotEmpty(t, pkg.Imports)
	for _, path := range pkg.Imports {
		assert.NotContains(t, path, "github.com/ekscfn/")
	}
}

func TestTheManualNamesEachChoiceOfTheSimulator(t *testing.T) {
	page, err := os.ReadFile("../../docs/simulate.md")
	require.NoError(t, err)
	for _, assumption := range contract.Assumptions() {
		assert.True(t, assumption.Relied || strings.Contains(string(page), "`"+assumption.Name+"`"), assumption.Name)
	}
}
