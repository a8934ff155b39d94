package plan

import (
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/internal/predict"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// readInput reads a template, or lists the stacks of a cloud assembly, with a parameter file if one is named.
func readInput(cmd *cobra.Command, path, parametersPath string, load project.Loader) (in predict.Input, err error) {
	if in.Project, err = list(cmd, path, load); err != nil {
		return in, err
	}
	// Some other file would pass for an empty stack, which would hide a replacement behind a create.
	if !in.IsAssembly {
		err = in.Stacks[0].Template.CheckIsTemplate()
	}
	if err != nil || parametersPath == "" {
		return in, err
	}
	var declarations []*template.Document
	for _, stack := range in.Stacks {
		t, err := stack.Open()
		if err != nil {
			return in, err
		}
		declarations = append(declarations, t.OnlyParameters())
	}
	in.Parameters, err = cli.ReadParameters(cmd, parametersPath, declarations...)
	return in, err
}

func list(cmd *cobra.Command, path string, load project.Loader) (*project.Project, error) {
	if path == "-" {
		doc, err := cli.ReadFile(cmd, path, load)
		if err != nil {
			return nil, err
		}
		return project.Of(&project.Template{Document: doc}), nil
	}
	p, err := project.List(path, load)
	if err == nil && len(p.MissingLookups) > 0 {
		cli.Note(cmd, "%s holds dummy values for %s; run cdk synth with credentials", path, strings.Join(sets.List(p.MissingLookups), ", "))
	}
	return p, err
}
