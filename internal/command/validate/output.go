package validate

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/internal/lint"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// result is what was found in one stack.
type result struct {
	File string `json:"file"`
	// Stack names a stack of a cloud assembly, or a nested stack: "Prod/Eks".
	Stack string `json:"stack,omitempty"`
	Valid bool   `json:"valid"`
	lint.Report
}

func resultOf(file, stack string, r lint.Report) result {
	r.Problems, r.Warnings, r.Notes = cli.OrEmpty(r.Problems), cli.OrEmpty(r.Warnings), cli.OrEmpty(r.Notes)
	return result{file, stack, len(r.Problems) == 0, r}
}

func (r result) isEmpty() bool {
	return r.Clusters+r.Profiles+r.Dependents+len(r.Problems)+len(r.Notes) == 0
}

// unreadableResults lets a program that reads the JSON see syntax errors too.
func unreadableResults(err error) []result {
	var results []result
	for _, cause := range cli.Causes(err) {
		problem, _ := errors.AsType[template.Problem](cause)
		if len(results) == 0 || results[len(results)-1].File != problem.File {
			results = append(results, resultOf(problem.File, "", lint.Report{}))
		}
		last := &results[len(results)-1]
		last.Problems, last.Valid = append(last.Problems, problem), false
	}
	return results
}

func printJSON(w io.Writer, results []result) error {
	return cli.PrintJSON(w, struct {
		FormatVersion int      `json:"formatVersion"`
		Templates     []result `json:"templates"`
	}{cli.FormatVersion, results})
}

func printText(w io.Writer, results []result) error {
	out := bufio.NewWriter(w)
	for _, r := range results {
		printAll(out, "note: ", r.Notes)
		printAll(out, "warning: ", r.Warnings)
		printAll(out, "", r.Problems)
		fmt.Fprintf(out, "%s: %s\n", cli.Safe(r.title()), r.summary())
	}
	return out.Flush()
}

func printAll(w io.Writer, label string, problems []template.Problem) {
	for _, problem := range problems {
		problem.LogicalID = label + problem.LogicalID
		fmt.Fprintln(w, cli.Safe(problem.Error()))
	}
}

func (r result) title() string {
	if r.Stack == "" {
		return r.File
	}
	return r.File + " (stack " + r.Stack + ")"
}

func (r result) summary() string {
	var checked []string
	if r.Clusters > 0 {
		checked = append(checked, cli.Count(r.Clusters, string(spec.KindCluster)))
	}
	if r.Profiles > 0 {
		checked = append(checked, cli.Count(r.Profiles, string(spec.KindProfile)))
	}
	if len(checked) == 0 && r.Dependents > 0 {
		checked = append(checked, cli.Count(r.Dependents, "resource")+" of a cluster")
	}
	found := "no problems"
	if !r.Valid {
		found = cli.Count(len(r.Problems), "problem")
	}
	if len(r.Warnings) > 0 {
		found += " and " + cli.Count(len(r.Warnings), "warning")
	}
	if len(checked) > 0 {
		found += " in " + strings.Join(checked, " and ")
	}
	switch {
	case !r.Valid:
		return color.RedString("%s", found)
	case len(checked) == 0:
		return color.YellowString("nothing to check: no resource is a %s, a %s or one of the CDK's", spec.ClusterType, spec.ProfileType)
	case len(r.Warnings) > 0:
		return color.YellowString("%s", found)
	}
	return color.GreenString("%s", found)
}
