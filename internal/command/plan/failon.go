package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/internal/predict"
	"github.com/ekscfn/ekscfn/pkg/plan"
)

// risk is a reason to look twice at a step.
type risk struct {
	// name is what --fail-on takes, and words what the plan shows.
	name, words string
	applies     func(plan.Risks) bool
}

var risks = []risk{
	{"one-way", "one-way", func(r plan.Risks) bool { return r.OneWay }},
	{"widens-access", "widens access", func(r plan.Risks) bool { return r.WidensAccess }},
	{"narrows-access", "narrows access", func(r plan.Risks) bool { return r.NarrowsAccess }},
	{"destroys-nodes", "destroys nodes", func(r plan.Risks) bool { return r.DestroysNodes }},
	{"lifts-protection", "lifts deletion protection", func(r plan.Risks) bool { return r.LiftsProtection }},
	{"lowers-version", "lowers the version", func(r plan.Risks) bool { return r.LowersVersion }},
}

// condition is a value of --fail-on.
type condition struct {
	name  string
	holds func(predict.Resource) bool
}

func conditions() []condition {
	all := []condition{
		{"change", func(r predict.Resource) bool { return r.Action != plan.None }},
		{"drift", func(r predict.Resource) bool { return len(r.Drift) > 0 || r.IsMissing }},
		{"warning", func(r predict.Resource) bool { return len(r.Warnings) > 0 || r.TakesTooLong() }},
	}
	for _, risk := range risks {
		all = append(all, condition{risk.name, func(r predict.Resource) bool {
			return slices.ContainsFunc(r.Steps, func(step predict.Step) bool { return risk.applies(step.Risks) })
		}})
	}
	return all
}

func conditionNames() (names []string) {
	for _, c := range conditions() {
		names = append(names, c.name)
	}
	return names
}

// parseConditions reads the values of --fail-on, in any letter case.
func parseConditions(values []string) ([]condition, error) {
	var chosen []condition
	for _, value := range values {
		i := slices.Index(conditionNames(), strings.ToLower(strings.TrimSpace(value)))
		if i < 0 {
			return nil, fmt.Errorf("--fail-on has no condition %q; it takes %s", value, strings.Join(conditionNames(), ", "))
		}
		chosen = append(chosen, conditions()[i])
	}
	return chosen, nil
}

// report is a plan with what follows from it for a pipeline.
type report struct {
	predict.Result
	// failedOn names the --fail-on conditions that hold.
	failedOn []string
	status   cli.Status
}

func newReport(result predict.Result, failOn []condition) report {
	r := report{Result: result, status: statuses[result.Verdict()]}
	for _, c := range failOn {
		if slices.ContainsFunc(result.Resources, c.holds) && !slices.Contains(r.failedOn, c.name) {
			r.failedOn, r.status = append(r.failedOn, c.name), r.status.And(cli.FailOn)
		}
	}
	return r
}

var statuses = map[predict.Verdict]cli.Status{
	predict.Safe: cli.OK, predict.Refused: cli.Invalid, predict.LosesCluster: cli.Destroys, predict.CannotTell: cli.Unknown,
}
