package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/internal/predict"
	"github.com/ekscfn/ekscfn/pkg/plan"
)

// condition is a value of --fail-on.
type condition struct {
	name string
	// mayHold is for what is unresolved.
	holds, mayHold func(predict.Resource) bool
}

func conditions() []condition {
	isUnknown := func(r predict.Resource) bool { return r.Action == predict.Unknown }
	all := []condition{
		{"change", func(r predict.Resource) bool {
			return r.Action != plan.None && (!isUnknown(r) || len(r.Steps)+len(r.Changes) > 0)
		}, isUnknown},
		{"drift", func(r predict.Resource) bool { return len(r.Drift) > 0 || r.IsMissing }, func(predict.Resource) bool { return false }},
		{"warning", func(r predict.Resource) bool { return len(r.Warnings) > 0 || r.TakesTooLong() }, func(r predict.Resource) bool {
			return slices.Contains(r.PossibleRisks, predict.LowersVersion) // The version is unresolved, so its checks were not made.
		}},
	}
	for _, risk := range predict.Risks() {
		all = append(all, condition{
			string(risk),
			func(r predict.Resource) bool { return r.HasRisk(risk) },
			func(r predict.Resource) bool { return slices.Contains(r.PossibleRisks, risk) },
		})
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
		if !slices.ContainsFunc(chosen, func(c condition) bool { return c.name == conditionNames()[i] }) {
			chosen = append(chosen, conditions()[i])
		}
	}
	return chosen, nil
}

// report is a plan with what follows from it for a pipeline.
type report struct {
	predict.Result
	// failedOn names the --fail-on conditions that hold, and mayFailOn those that depend on what is unresolved.
	failedOn, mayFailOn []string
	status              cli.Status
}

func newReport(result predict.Result, failOn []condition) report {
	r := report{Result: result, status: statuses[result.Verdict()]}
	for _, c := range failOn {
		if slices.ContainsFunc(result.Resources, c.holds) {
			r.failedOn, r.status = append(r.failedOn, c.name), r.status.And(cli.FailOn)
		} else if slices.ContainsFunc(result.Resources, c.mayHold) {
			r.mayFailOn, r.status = append(r.mayFailOn, c.name), r.status.And(cli.Unknown)
		}
	}
	return r
}

var statuses = map[predict.Verdict]cli.Status{
	predict.Safe: cli.OK, predict.Refused: cli.Invalid, predict.LosesCluster: cli.Destroys, predict.CannotTell: cli.Unknown,
}
