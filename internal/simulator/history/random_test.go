package history_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/history"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
)

// The random histories are longer than the exhaustive ones, use every setting, and
// have several faults and changes in the console. `make soak` plays many more.

func TestRandomClusterHistories(t *testing.T) {
	checkRandomly(t, func(r *rapid.T) {
		h := newRandomHistory(r, clusterOptions, cluster)
		require.NoError(r, seed(h.World, "taken"))
		h.playDeploys(h.changeClusterInConsole)
	})
}

func TestRandomProfileHistories(t *testing.T) {
	checkRandomly(t, func(r *rapid.T) {
		h := newRandomHistory(r, profileOptions, profile)
		require.NoError(r, seed(h.World, "blue", "green"))
		require.NoError(r, h.Sim.SeedProfile(&eks.CreateFargateProfileInput{
			ClusterName: new("blue"), FargateProfileName: new("taken"), PodExecutionRoleArn: new(nodeRole),
		}))
		h.playDeploys(func(*randomTemplate) {
			if oneIn(r, 4, "maintenance") {
				h.Note("EKS starts maintenance")
				require.NoError(r, h.Sim.StartMaintenance("blue"))
			}
		})
	})
}

func checkRandomly(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	require.NoError(t, flag.Set("rapid.nofailfile", "true")) // The seed is enough to play a failure again.
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "1"))
	}
	t.Parallel()
	rapid.Check(t, property)
}

// randomHistory draws each step as it goes, since a step can depend on how the last one ended.
type randomHistory struct {
	*history.World
	r       *rapid.T
	build   func(...string) stack.Resource
	reading stack.Reading
	undated bool
	// always holds the members that every template has.
	always []string
	// deployed is the last template that succeeded.
	deployed randomTemplate
	// settled says that the last deploy succeeded or was rolled back in full, and that nothing still runs.
	settled bool
	// mayBeRefused says that something in the account can stop or slow an upgrade.
	mayBeRefused bool
}

func newRandomHistory(r *rapid.T, options []option, build func(...string) stack.Resource) *randomHistory {
	undated := oneIn(r, 3, "no X-Amz-Date")
	world := history.NewWorld(newProvider, history.Options{Account: simulator.Options{
		ReplayTokens:              oneIn(r, 2, "replay tokens"),
		NotFound:                  simulator.NotFoundForm(evenly(3).Draw(r, "not found")),
		PageSize:                  anyOf(r, "page size", 100, 1),
		RefuseDeleteWhileCreating: oneIn(r, 2, "refuse delete"),
		ShowAddonVersionEarly:     oneIn(r, 2, "add-on version early"),
		ShowKeyAliases:            oneIn(r, 2, "show key aliases"),
		RollbackMovesLastUpdated:  oneIn(r, 2, "a rollback moves LastUpdatedTime"),
		OldTemplateDuringUpdate:   oneIn(r, 2, "GetTemplate gives the old template"),
	}, Stack: stack.Options{
		ChangeSets:  oneIn(r, 2, "change sets"),
		UndatedURLs: undated,
		Gateway:     oneIn(r, 2, "the gateway"),
	}}, *showCalls)
	h := &randomHistory{
		World: world, r: r, build: build, undated: undated, deployed: randomTemplate{options: options},
		reading: anyOf(r, "old properties", stack.FromLastGood, stack.FromFailed),
	}
	if oneIn(r, 6, "the CDK's role") {
		h.Note("the provider assumes the CDK's role for the clusters blue and green")
		h.always = []string{assumesRole}
		h.Permissions = func(sim *simulator.Simulator) { sim.LimitToCDKRole("blue", "green") }
		if !h.isOfProfile() {
			h.deployed.chosen = map[string]int{"name": 1}
		}
	}
	return h
}

func (h *randomHistory) isOfProfile() bool {
	return len(h.deployed.options) == len(profileOptions)
}

var showCalls = flag.Bool("calls", false, "show every AWS call in the transcript of a random history")

func (h *randomHistory) playDeploys(changeInConsole func(next *randomTemplate)) {
	next := h.deployed
	for range rapid.IntRange(3, 7).Draw(h.r, "deploys") {
		if h.Stack.Stuck() {
			break
		}
		if !h.Stack.Unsettled() || oneIn(h.r, 2, "start from the last good template") {
			next = h.deployed
		}
		if next = next.edited(h.r); next.values()["policy"] == "observe" && !h.isOfProfile() {
			// Under a new logical ID it would observe a cluster that the old one's Delete removes, unless that is in use.
			next.chosen["logical ID"] = h.deployed.chosen["logical ID"]
		}
		if h.settled && h.Stack.Exists() {
			changeInConsole(&next)
		}
		h.deploy(next)
		if h.Stack.Exists() && !h.Stack.Stuck() && len(h.Stack.Resources()) > 0 && oneIn(h.r, 3, "a harmless deploy") {
			h.Console = lockDown
			h.play(anyOf(h.r, "which", harmless()...))
		}
	}
	h.play(history.Step{Faults: h.faults()})
}

func (h *randomHistory) play(step history.Step) history.Outcome {
	outcome := h.Play(h.r.Context(), step)
	if len(h.Oracle.Violations()) > 0 {
		h.r.Fatalf("\n%s", h.Transcript())
	}
	return outcome
}

func (h *randomHistory) deploy(next randomTemplate) {
	step := history.Step{Template: template(next.String(), next.resources(h.build, h.always...)...), Faults: h.faults()}
	if oneIn(h.r, 2, "trouble") {
		step.Ending = h.ending()
	}
	mustSucceed := step.Faults == nil && step.Ending == history.Ending{} && h.mustSucceed(next)

	deploy := h.play(step).Operations[0]

	if tooLong := deploy.Finished.Sub(deploy.Started) >= time.Hour; mustSucceed && deploy.Reason != "" && !tooLong {
		h.r.Fatalf("\n%sBROKEN: %s", h.Transcript(), history.ValidIsDeployed)
	}
	if deploy.Reason == "" {
		h.deployed = next
	}
	h.settled = !step.Ending.NextAtOnce && (deploy.Reason == "" || h.settled && !step.Ending.Skip && !h.Stack.Unsettled())
}

func (h *randomHistory) mustSucceed(next randomTemplate) bool {
	cluster := h.Sim.Cluster(clusterName(h.World))
	if cluster == nil || !h.settled || h.Permissions != nil {
		return false
	}
	live, was, wants := values{}, h.deployed.values(), next.values()
	for _, setting := range simulator.SettingsOf(cluster) {
		live[setting.Name] = setting.Value
	}
	// Beside adding a key, an upgrade may not fit the hour, and is then refused.
	upgrades := was["version"] != wants["version"]
	addsKey := live["encryption key"] != wants["encryption key"]
	return mustSucceed(live, was, wants) && !addsKey && (!upgrades || !h.mayBeRefused)
}

func (h *randomHistory) ending() (e history.Ending) {
	switch evenly(3).Draw(h.r, "cause") {
	case 0:
		e.Name, e.SiblingFails = "sibling-fails", true
	case 1:
		e.CancelAfter = time.Duration(1+evenly(90).Draw(h.r, "cancel after")) * 10 * time.Second
		e.WaiterPause = anyOf(h.r, "waiter's pause", 0, time.Minute)
		e.RollbackDelay = anyOf(h.r, "rollback's delay", 0, 0, 15*time.Minute)
		e.NextAtOnce = oneIn(h.r, 4, "next at once")
		if !h.undated { // Without a date, a deploy that first arrives during its rollback is the image of the last deploy's rollback.
			e.DeliverAfter = anyOf(h.r, "event's delay", 0, 0, 0, 10*time.Minute)
		}
		e.Name = fmt.Sprintf("cancelled,waiter-pauses-%s,event-arrives-after-%s", e.WaiterPause, e.DeliverAfter)
	case 2:
		e.Fails = h.kindOfWork()
		e.Name = string(e.Fails) + "-fails"
	}
	switch evenly(5).Draw(h.r, "then") {
	case 3:
		e = e.WithoutRollbackFrom(h.reading)
		e.RollbackStack = oneIn(h.r, 3, "RollbackStack")
		e.Name += fmt.Sprint(",RollbackStack-", e.RollbackStack)
	case 4:
		e.UndoFails, e.Skip = h.kindOfWork(), oneIn(h.r, 2, "skip")
		e.Name += fmt.Sprintf(",undo-%s-fails,skip-%t", e.UndoFails, e.Skip)
	}
	return e
}

func (h *randomHistory) kindOfWork() simulator.Kind {
	if h.isOfProfile() {
		return anyOf(h.r, "work", simulator.ProfileCreation, simulator.ProfileDeletion)
	}
	return anyOf(h.r, "work", simulator.EndpointAccessUpdate, simulator.VersionUpdate, simulator.LoggingUpdate,
		simulator.AccessConfigUpdate, simulator.AutoModeUpdate, simulator.AddonUpdate, simulator.ClusterCreation)
}

// faults returns several failed calls and crashes, and at most one fault of the other kinds.
func (h *randomHistory) faults() (faults []history.Fault) {
	at := func(operations ...string) history.Moment {
		return history.Moment{Operation: anyOf(h.r, "operation", operations...), Nth: 1 + evenly(4).Draw(h.r, "nth")}
	}
	writes := []string{"TagResource", "TagResource", "UpdateClusterConfig", "UpdateClusterVersion", "UpdateAddon", "CreateCluster", "DeleteCluster"}
	reads := []string{"DescribeCluster", "DescribeCluster", "DescribeStacks", "DescribeUpdate", "ListInsights", "ListNodegroups", "DescribeAddon"}
	if h.isOfProfile() {
		writes, reads = []string{"TagResource", "CreateFargateProfile", "DeleteFargateProfile"}, []string{"DescribeFargateProfile", "DescribeStacks"}
	}
	for range anyOf(h.r, "transient faults", 0, 0, 2, 6) {
		kind := anyOf(h.r, "fault", history.Throttled, history.ServerError, history.LostReply, history.Crash)
		faults = append(faults, history.Fault{Kind: kind, At: at(slices.Concat(writes, reads)...)})
	}
	switch evenly(16).Draw(h.r, "other fault") {
	case 6, 7:
		h.Console = anyOf(h.r, "drift", drifts[:6]...).apply // None of these is one-way.
		faults = append(faults, history.Fault{Kind: history.ConsoleChange, At: history.Moment{Operation: history.Request, Nth: 2}})
	case 8:
		faults = append(faults, history.Fault{Kind: history.StaleStatus, At: at("DescribeStacks")})
	case 9:
		faults = append(faults, history.Fault{Kind: history.FatalCrash, At: at(append(writes, history.Invocation)...)})
	case 10:
		faults = append(faults, history.Fault{Kind: history.TagsRemoved, At: at(reads[0])})
	case 11:
		faults = append(faults, history.Fault{Kind: history.TagsLate, At: at("TagResource", "TagResource", "CreateCluster", "CreateFargateProfile")})
	case 12:
		faults = append(faults, history.Fault{Kind: history.ConcurrentDuplicate, At: at(writes...)})
	case 13:
		faults = append(faults, history.Fault{Kind: history.Duplicate, At: at(history.Invocation), Request: 1 + evenly(10).Draw(h.r, "of")})
	case 14:
		faults = append(faults, history.Fault{Kind: history.Duplicate, At: history.Moment{Operation: history.AtRest}, Request: 1 + evenly(10).Draw(h.r, "of")})
	case 15:
		faults = append(faults, history.Fault{Kind: anyOf(h.r, "unreadable", history.StackDenied, history.StackUnreachable), At: history.Moment{Operation: history.Throughout}})
	}
	return faults
}

// changeClusterInConsole does what people and time do to a cluster. The next template may catch up.
func (h *randomHistory) changeClusterInConsole(next *randomTemplate) {
	name := clusterName(h.World)
	if h.Sim.Cluster(name) == nil {
		return
	}
	var err error
	switch evenly(12).Draw(h.r, "console") {
	case 3, 4, 5, 6:
		drift := anyOf(h.r, "drift", drifts...)
		h.Note("someone changes %s", drift.option)
		if err = h.Sim.Drift(name, drift.apply); oneIn(h.r, 2, "catch up") {
			next.chosen[drift.option] = drift.choice
		}
	case 2:
		h.Note("EKS finds a health issue")
		err, h.mayBeRefused = h.Sim.SetHealth(name, types.ClusterIssue{Code: types.ClusterIssueCodeIamRoleNotFound}), true
	case 7:
		h.Note("EKS starts maintenance")
		err = h.Sim.StartMaintenance(name)
	case 8:
		h.Note("someone installs add-ons")
		for _, addon := range []string{"kube-proxy", "coredns", "vpc-cni"} {
			err = errors.Join(err, h.Sim.PutAddon(name, simulator.Addon{Name: addon}))
		}
		h.mayBeRefused = true
	case 9:
		group := simulator.Nodegroup{Name: h.Sim.NewID(), Version: anyOf(h.r, "nodes", "1.34", "1.32")}
		h.Note("someone adds nodes at %s", group.Version)
		err, h.mayBeRefused = h.Sim.PutNodegroup(name, group), true
	case 10:
		version, status := anyOf(h.r, "insight", "1.36", "1.37"), anyOf(h.r, "status", types.InsightStatusValueError, types.InsightStatusValueWarning)
		h.Note("EKS finds an %s for %s", status, version)
		err, h.mayBeRefused = h.Sim.SetInsights(name, simulator.DeprecatedAPIInsight(version, status, "/apis/old/v1", "helm")), true
	case 11:
		h.Note("two days pass")
		h.Sim.Advance(48 * time.Hour)
	}
	require.NoError(h.r, err)
}
