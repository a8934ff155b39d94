package validate

import (
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/ekscfn/ekscfn/internal/lint"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// checkProject returns a result for each stack of a project, nested ones included.
// The error joins the reasons why some of them cannot be evaluated.
func checkProject(p *project.Project, parameters template.Parameters) ([]result, error) {
	var results []result
	var errs []error
	for _, root := range p.Stacks {
		given := template.Parameters{}
		maps.Copy(given, root.Parameters)
		maps.Copy(given, parameters)
		tree := project.NewTree(root.Template, project.Options{Options: template.Options{Parameters: given, Pseudo: root.Pseudo()}})
		results = append(results, checkTree(tree, root.DisplayName)...)
		errs = append(errs, tree.Err())
	}
	err := errors.Join(errs...)
	if len(results) == 1 && err == nil {
		return results, nil
	}
	// A project has many stacks without a cluster, and their lines would bury the others.
	if results = slices.DeleteFunc(results, result.isEmpty); len(results) == 0 && err == nil {
		return []result{resultOf(p.Path, "", lint.Report{})}, nil
	}
	return results, err
}

func checkTree(tree *project.Tree, rootName string) []result {
	var results []result
	for _, stack := range tree.Stacks() {
		report := lint.Stack(stack.Stack)
		if stack.Err() != nil {
			return nil // The stacks share a budget, so none of their results can be trusted.
		}
		report.Notes = append(report.Notes, unopenedStacks(tree, stack)...)
		results = append(results, resultOf(stack.Template.Name, path.Join(rootName, stack.Path), report))
	}
	return results
}

// unopenedStacks says which of a stack's nested stacks are not checked, and why.
func unopenedStacks(tree *project.Tree, stack *project.Instance) []template.Problem {
	var notes []template.Problem
	for _, d := range stack.Declarations() {
		nested := stack.PathOf(d.LogicalID)
		if !project.IsNestedStack(d.Type) || project.IsCDKProvider(nested) {
			continue
		}
		if _, err := tree.Stack(nested); project.IsUnavailable(err) {
			notes = append(notes, template.Problem{Position: d.At, LogicalID: d.LogicalID, Message: "this nested stack is not checked: " + err.Error()})
		}
	}
	return notes
}
