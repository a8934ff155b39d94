package predict_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/command/simulate"
	"github.com/ekscfn/ekscfn/internal/lint"
	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/predict"
	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
)

// TestPlanAndSimulateAgree deploys one random project over another, and checks
// that what reached EKS is what plan said would, offline and against the stack.
func TestPlanAndSimulateAgree(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300"} {
		if given := flag.Lookup(name); given.Value.String() == given.DefValue {
			require.NoError(t, given.Value.Set(value))
		}
	}
	t.Run("on the settings of a cluster", func(t *testing.T) {
		seen := checkAgreement(t, randomClusters)
		assert.Subset(t, slices.Collect(maps.Keys(seen)), []string{"none", "create", "update", "replace", "delete", "refuse"})
	})
	t.Run("on nested stacks, loops and native clusters", func(t *testing.T) {
		seen := checkAgreement(t, randomProjects)
		assert.Subset(t, slices.Collect(maps.Keys(seen)), []string{
			"none", "create", "update", "replace", "delete", "refuse", "unknown", "kept and safe", "lost and loses a cluster", "lost and cannot tell",
		})
	})
}

// checkAgreement counts the actions and the outcomes that came up.
func checkAgreement(t *testing.T, draw func(*rapid.T) (old, updated revision)) map[string]int {
	t.Helper()
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		old, updated := draw(t)
		t.Logf("old: %q\nnew: %q", old.choices, updated.choices)
		s := deployFirst(t, old, updated)
		plans := planBothWays(t, s, old, updated)
		clusters := s.Account.Clusters()
		operation := s.Stack.DeployTemplate(t.Context(), stack.Trouble{}, s.Templates[1])
		isLost := slices.ContainsFunc(s.Account.Deleted(), func(name string) bool { return slices.Contains(clusters, name) })

		for _, planned := range plans {
			require.False(t, isLost && planned.Verdict() == predict.Safe, "a cluster is lost although plan exits with 0: %s", summaryOf(planned))
			seen[fmt.Sprintf("%s and %s", map[bool]string{true: "lost", false: "kept"}[isLost], planned.Verdict())]++
			for _, resource := range planned.Resources {
				seen[string(resource.Action)]++
			}
			if strings.Contains(summaryOf(planned), "in the deploy that removes") && strings.Contains(fmt.Sprint(updated.files), "Fn::ForEach") {
				continue // The provider reads the template with its loops expanded, which the simulator does not serve.
			}
			if strings.Contains(operation.Reason, "InvalidParameterException") {
				// The functions, and so the plan, leave some rules to EKS. Those are validate's.
				require.False(t, validates(t, updated), operation.Reason)
			} else {
				compare(t, planned, s, operation)
			}
		}
	})
	t.Log(seen)
	return seen
}

func deployFirst(t *rapid.T, old, updated revision) *simulate.Simulation {
	s, err := simulate.New(old.source(t), updated.source(t))
	require.NoError(t, err)
	shortenOperations(s.Account)
	if s.Stack.DeployTemplate(t.Context(), stack.Trouble{}, s.Templates[0]).Reason != "" {
		t.Skip("the old project could not have been deployed")
	}
	return s
}

func planBothWays(t *rapid.T, s *simulate.Simulation, old, updated revision) []predict.Result {
	publish(t, s, old.source(t))
	options := predict.Options{Now: s.Account.Now}
	offline, err := predict.Between(t.Context(), old.side(t), updated.side(t), options)
	require.NoError(t, err)
	online, err := predict.Against(t.Context(), accountsOf(s.Account), "app", updated.side(t), options)
	require.NoError(t, err)
	return []predict.Result{offline, online}
}

func validates(t *rapid.T, r revision) bool {
	return len(lint.Template(r.source(t).Template.Document, r.values()).Problems) == 0
}

// shortenOperations keeps the hour's limit out of it, of which a plan gives only an estimate.
func shortenOperations(account *simulator.Simulator) {
	account.SetDuration(simulator.ClusterCreation, time.Minute)
	for _, kind := range plan.Kinds() {
		account.SetDuration(simulator.Kind(kind.Type), 35*time.Second)
	}
}

func compare(t *rapid.T, planned predict.Result, r *simulate.Simulation, operation *stack.Operation) {
	require.False(t, operation.Stuck(), operation.Reason)
	summary := summaryOf(planned)
	switch {
	case strings.Contains(summary, "does not allow Create; check the name"):
		return // Simulate assumes that a cluster to attach to exists, whereas plan has looked.
	case strings.Contains(summary, ": refuse "), strings.Contains(summary, "the create will fail"), strings.Contains(summary, "likely to fail first"):
		require.NotEmpty(t, operation.Reason, summary)
		return
	case strings.Contains(operation.Reason, "within 7 days"):
		require.Regexp(t, "within 7 days|: unknown |is not planned", summary)
		return
	case strings.Contains(summary, ": unknown "), strings.Contains(summary, "what it creates is not planned"):
		return
	}
	require.Empty(t, operation.Reason, summary)
	protected := slices.ContainsFunc(operation.Abandoned(), func(r *stack.Request) bool { return strings.Contains(r.Failure(), "protection") })
	require.Equal(t, protected, strings.Contains(summary, "deletion protection"), summary)

	happened := outcomes(r, operation)
	for _, resource := range planned.Resources {
		if changeset.KindOf(resource.Type) == "" {
			continue // Only the requests for clusters and profiles are compared.
		}
		want := outcome{Action: resource.Action}
		for _, step := range resource.Steps {
			want.Steps = append(want.Steps, step.Name)
		}
		got, requested := happened[resource.LogicalID]
		if !requested {
			got.Action = plan.None
		}
		require.Equal(t, want, got, summary)
		delete(happened, resource.LogicalID)
	}
	require.Empty(t, happened, "the plan leaves these out")
}

func summaryOf(planned predict.Result) (summary string) {
	for _, resource := range planned.Resources {
		summary += fmt.Sprintf("%s: %s %v %v; ", resource.LogicalID, resource.Action, fmt.Sprint(resource.Refusals, resource.Problems), append(resource.Notes, resource.Warnings...))
	}
	return summary + fmt.Sprint(planned.Notes)
}

// outcome is what became of a resource, in a plan's words.
type outcome struct {
	Action plan.Action
	Steps  []string
}

// outcomes goes by what reached EKS, and by the physical IDs that CloudFormation got.
func outcomes(r *simulate.Simulation, operation *stack.Operation) map[string]outcome {
	all := map[string]outcome{}
	for _, request := range operation.Requests() {
		event := request.Event
		isChild := native.DependentOf(event.ResourceType) != nil || project.IsNestedStack(event.ResourceType)
		if _, replaced := all[event.LogicalResourceID]; replaced || isChild {
			continue
		}
		o := outcome{Action: plan.None}
		for _, step := range r.Steps(request) {
			o.add(step)
		}
		switch {
		case request.Failure() != "": // A plan's delete is the attempt, with a note if it will fail.
			o.Action = plan.Delete
		case o.Action == plan.Create && event.PhysicalResourceID != "" && event.PhysicalResourceID != request.Response.PhysicalResourceID:
			o.Action = plan.Replace
		}
		all[event.LogicalResourceID] = o
	}
	return all
}

func (o *outcome) add(step simulate.Step) {
	switch {
	case len(step.Tags) > 0:
		o.Action, o.Steps = plan.Update, slices.Compact(append(o.Steps, "tags")) // Setting and removing are two calls.
	case step.Activity == nil:
	case step.Activity.Kind == simulator.ClusterCreation, step.Activity.Kind == simulator.ProfileCreation:
		o.Action = plan.Create
	case step.Activity.Kind == simulator.ClusterDeletion, step.Activity.Kind == simulator.ProfileDeletion:
		o.Action = plan.Delete
	default:
		kinds := plan.Kinds()
		i := slices.IndexFunc(kinds, func(kind plan.Kind) bool { return string(kind.Type) == string(step.Activity.Kind) })
		o.Action, o.Steps = plan.Update, append(o.Steps, kinds[i].Name)
	}
}
