package oracle_test

import (
	"context"
	"go/build"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/history"
	"github.com/ekscfn/ekscfn/internal/simulator/history/oracle"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
)

// action is a step of a history, or a change in the console.
type action func(context.Context, *history.World)

// cluster returns a template for the provider in provider_test.go.
func cluster(name, version, zonalShift string) *history.Template {
	return &history.Template{Name: name + "-" + version + "-" + zonalShift, Resources: []stack.Resource{{
		LogicalID: "Cluster", Type: "Custom::EKSCluster", Properties: map[string]any{"Config": map[string]any{
			"name": name, "version": version, "roleArn": role, "zonalShiftConfig": map[string]any{"enabled": zonalShift},
			"resourcesVpcConfig": map[string]any{"subnetIds": []any{subnets[0], subnets[1]}},
		}},
	}}}
}

func deploy(template *history.Template, trouble stack.Trouble, faults ...history.Fault) action {
	return ends(template, history.Ending{Trouble: trouble}, faults...)
}

func ends(template *history.Template, ending history.Ending, faults ...history.Fault) action {
	return func(ctx context.Context, w *history.World) {
		w.Play(ctx, history.Step{Template: template, Ending: ending, Faults: faults})
	}
}

func console(change func(*history.World) error) action {
	return func(_ context.Context, w *history.World) {
		if err := change(w); err != nil {
			panic(err)
		}
	}
}

func faultAt(kind history.FaultKind, operation string, nth int) history.Fault {
	return history.Fault{Kind: kind, At: history.Moment{Operation: operation, Nth: nth}}
}

// blueWith returns the plain template with one more member of Config.
func blueWith(key string, value any) *history.Template {
	template := cluster("blue", "1.35", "false")
	config, _ := template.Resources[0].Properties["Config"].(map[string]any)
	config[key] = value
	return template
}

func duplicateAtRest(request int) history.Fault {
	return history.Fault{Kind: history.Duplicate, At: history.Moment{Operation: history.AtRest}, Request: request}
}

func TestEachBugBreaksItsRule(t *testing.T) {
	var (
		blue, shifted   = cluster("blue", "1.35", "false"), cluster("blue", "1.35", "true")
		upgraded, green = cluster("blue", "1.36", "false"), cluster("green", "1.35", "false")
		none            = &history.Template{Name: "none"}

		smooth, siblingFails = stack.Trouble{}, stack.Trouble{SiblingFails: true}
		cancelled            = stack.Trouble{CancelAfter: time.Minute}
		upgradeFails         = history.Ending{Fails: simulator.VersionUpdate, Trouble: stack.Trouble{WithoutRollback: stack.FromLastGood}}

		start, deleteStack = deploy(blue, smooth), deploy(nil, smooth)
		takeName           = console(func(w *history.World) error { return w.Sim.Seed(createInput(config{name: "blue", version: "1.35"})) })
		shift              = func(c *types.Cluster) { c.ZonalShiftConfig = &types.ZonalShiftConfigResponse{Enabled: new(true)} }
		shiftInConsole     = console(func(w *history.World) error { return w.Sim.Drift("blue", shift) })
		giveAway           = console(func(w *history.World) error {
			w.Oracle.NoteOtherOwner("blue", "other/Cluster")
			return w.Sim.Drift("blue", func(c *types.Cluster) { c.Tags["owner"] = "other" })
		})
		denyLists = console(func(w *history.World) error {
			w.Sim.Inject(simulator.Fault{Operation: "ListNodegroups", Skip: 1, Deny: true})
			return nil
		})
		addNodes = console(func(w *history.World) error {
			return w.Sim.PutNodegroup("blue", simulator.Nodegroup{Name: "old", Version: "1.32"})
		})
		loseRole = console(func(w *history.World) error {
			return w.Sim.SetHealth("blue", types.ClusterIssue{Code: types.ClusterIssueCodeIamRoleNotFound})
		})
		addInsight = console(func(w *history.World) error {
			return w.Sim.SetInsights("blue", simulator.NewInsight("Old APIs", "1.36", types.InsightStatusValueError))
		})
		addAddon = console(func(w *history.World) error { return w.Sim.PutAddon("blue", simulator.Addon{Name: "kube-proxy"}) })
		age      = console(func(w *history.World) error { return w.Sim.Age("blue", 48*time.Hour) })
	)
	retained := cluster("blue", "1.35", "false")
	retained.Resources[0].DeletionPolicy = stack.Retain
	withAddons, observed := cluster("blue", "1.36", "false"), cluster("blue", "1.35", "true")
	withAddons.Resources[0].Properties["VersionChanges"] = map[string]any{"Addons": []any{"kube-proxy"}}
	observed.Resources[0].Properties["ManagementPolicies"] = []any{"Observe"}
	renamed, protected := cluster("green", "1.35", "false"), blueWith("deletionProtection", "true")
	renamed.Resources[0].LogicalID = "Renamed"
	encrypted := blueWith("encryptionConfig", []any{map[string]any{"provider": map[string]any{"keyArn": keyARN}}})
	encrypted.Resources = append(encrypted.Resources, stack.Resource{LogicalID: "Secrets", Type: stack.KeyType})

	for reason, tc := range map[string]struct {
		bug     bug
		breaks  oracle.Rule
		history []action
	}{
		"someone else's cluster is deleted":     {claimsAnyCluster, oracle.NotLost, []action{takeName, deploy(blue, siblingFails)}},
		"a retained cluster is deleted":         {claimsAnyCluster, oracle.NotLost, []action{deploy(retained, smooth), deploy(none, smooth), deploy(blue, siblingFails)}},
		"a replacement deletes the old cluster": {deletesBeforeCleanUp, oracle.NotLost, []action{start, deploy(green, smooth)}},
		"a late Delete hits a new cluster":      {ignoresStatus, oracle.NotLost, []action{start, deploy(green, smooth), deploy(blue, smooth, duplicateAtRest(3))}},

		"a cancelled Create is left": {leavesCancelled, oracle.NotLeaked, []action{deploy(blue, cancelled)}},

		"a step is left out":              {skipsStep, oracle.SuccessIsTrue, []action{start, deploy(shifted, smooth)}},
		"a step is not waited for":        {doesNotWait, oracle.SuccessIsTrue, []action{start, deploy(shifted, smooth)}},
		"a creation is not waited for":    {doesNotWait, oracle.SuccessIsTrue, []action{start}},
		"unsettled work is forgotten":     {forgetsUnsettled, oracle.SuccessIsTrue, []action{start, ends(cluster("blue", "1.36", "true"), upgradeFails), start}},
		"a Delete leaves its cluster":     {skipsDelete, oracle.SuccessIsTrue, []action{start, deleteStack}},
		"a Create takes a cluster over":   {claimsAnyCluster, oracle.SuccessIsTrue, []action{takeName, start}},
		"a rollback undoes nothing":       {skipsRollback, oracle.RollbackRestores, []action{start, deploy(shifted, siblingFails)}},
		"a rollback goes by the template": {rollsBackToTemplate, oracle.RollbackRestores, []action{start, shiftInConsole, deploy(shifted, siblingFails)}},
		"a rollback fails":                {failsRollback, oracle.RollbackRestores, []action{start, deploy(shifted, siblingFails)}},
		"a rollback lowers the version":   {lowersVersion, oracle.RollbackRestores, []action{start, deploy(upgraded, siblingFails)}},

		"a rollback undoes an earlier deploy": {replaysEarlierDeploy, oracle.RollbackRestores, []action{
			start, deploy(shifted, smooth), deploy(blue, smooth, faultAt(history.FatalCrash, history.Invocation, 1)),
		}},
		"a rollback undoes the console's change": {restoresEverything, oracle.RollbackRestores, []action{
			start, deploy(upgraded, siblingFails, faultAt(history.ConsoleChange, history.Request, 2)),
		}},
		"an unreadable stack fails any rollback": {needsStack, oracle.RollbackRestores, []action{
			start, deploy(shifted, siblingFails, faultAt(history.StackDenied, history.Throughout, 0)),
		}},
		"a passing denial fails a rollback": {triesOnce, oracle.RollbackRestores, []action{
			start, deploy(blueWith("tags", map[string]any{}), siblingFails, faultAt(history.DeniedOnce, "DescribeCluster", 7)),
		}},
		"an optional call fails a rollback": {needsList, oracle.RollbackRestores, []action{start, denyLists, deploy(shifted, siblingFails)}},

		"a new logical ID replaces a cluster": {ignoresLogicalIDs, oracle.InUseStays, []action{start, age, deploy(renamed, smooth)}},
		"another's cluster is updated":        {ignoresOwner, oracle.NotTaken, []action{start, giveAway, deploy(shifted, smooth)}},
		"another's cluster is deleted":        {ignoresOwner, oracle.NotLost, []action{start, giveAway, deleteStack}},
		"a rollback could delete the key":     {addsAnyKey, oracle.KeyIsRetained, []action{start, deploy(encrypted, cancelled)}},
		"protection is lifted unasked":        {liftsAnyProtection, oracle.OnlyOurs, []action{deploy(protected, smooth), deleteStack}},
		"protection stops a rollback":         {neverLiftsProtection, oracle.DeleteFinishes, []action{deploy(protected, siblingFails)}},

		"a late Update is carried out": {ignoresStatus, oracle.RestIsQuiet, []action{start, deploy(shifted, smooth), deploy(blue, smooth, duplicateAtRest(2))}},

		"drift is reverted":              {revertsDrift, oracle.DriftStays, []action{start, shiftInConsole, deploy(upgraded, smooth)}},
		"a Delete fails for no reason":   {failsDelete, oracle.DeleteFinishes, []action{start, deleteStack}},
		"an old cluster is replaced":     {checksNothing, oracle.InUseStays, []action{start, age, deploy(green, smooth)}},
		"old nodes are left behind":      {checksNothing, oracle.UpgradeIsChecked, []action{start, addNodes, deploy(upgraded, smooth)}},
		"a health issue is ignored":      {checksNothing, oracle.UpgradeIsChecked, []action{start, loseRole, deploy(upgraded, smooth)}},
		"an insight is ignored":          {checksNothing, oracle.UpgradeIsChecked, []action{start, addInsight, deploy(upgraded, smooth)}},
		"an unlisted add-on is updated":  {updatesAnyAddon, oracle.AddonsOnlyRise, []action{start, addAddon, deploy(upgraded, smooth), deploy(cluster("blue", "1.36", "true"), smooth)}},
		"a listed add-on stays behind":   {ignoresAddons, oracle.SuccessIsTrue, []action{start, addAddon, deploy(withAddons, smooth)}},
		"an observed cluster is updated": {ignoresPolicies, oracle.OnlyOurs, []action{start, deploy(observed, smooth)}},
	} {
		t.Run(reason, func(t *testing.T) {
			play := func(bug bug) *history.World {
				w := history.NewWorld(providerWith(bug), history.Options{}, false)
				w.Console = shift
				for _, act := range tc.history {
					act(t.Context(), w)
				}
				return w
			}

			sound, broken := play(""), play(tc.bug)

			assert.Empty(t, sound.Oracle.Violations(), sound.Transcript())
			assert.True(t, slices.ContainsFunc(broken.Oracle.Violations(), func(v oracle.Violation) bool { return v.Rule == tc.breaks }), broken.Transcript())
		})
	}
}

func TestTheOracleUsesNoneOfTheProvidersLogic(t *testing.T) {
	oraclePackage, err := build.ImportDir(".", 0)
	require.NoError(t, err)
	for _, path := range oraclePackage.Imports {
		if _, providers, found := strings.Cut(path, "ekscfn/pkg/"); found {
			assert.Equal(t, "cfn", providers, "it may only know CloudFormation's messages")
		}
	}
}
