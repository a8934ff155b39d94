// Package validate is the flags and the output of "ekscfn validate".
package validate

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/internal/template"
)

type options struct {
	parameters string
	json       bool
}

// Command returns "ekscfn validate".
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "validate TEMPLATE...",
		Short: "Report every problem in a template's clusters and Fargate profiles",
		Long: `Validate applies the rules of the provider's functions, and those that they
leave to EKS, to each cluster and Fargate profile. It also reports node groups,
add-ons and access entries that are sure to fail. It skips values that only a
deployment knows, checks both sides of each Fn::If, and calls no AWS API.

A TEMPLATE is a file or a CDK cloud assembly. Nested stacks are checked too.

It exits with 1 if a template has a problem, and with 2 if one cannot be read.
Warnings leave the exit status 0.`,
		Example: `  ekscfn validate cluster.yaml
  ekscfn validate cluster.yaml --parameters prod.json
  ekscfn validate --json cdk.out`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cli.CompleteTemplates,
		RunE:              o.run,
	}
	cli.AddParametersFlag(cmd, &o.parameters, "parameters", "the templates'")
	cmd.Flags().BoolVar(&o.json, "json", false, "print the result as JSON")
	return cmd
}

func (o *options) run(cmd *cobra.Command, paths []string) error {
	projects, unreadable := cli.ReadProjects(cmd, paths...)
	var docs []*template.Document
	for _, p := range projects {
		docs = append(docs, p.Documents()...)
	}
	parameters, err := cli.ReadParameters(cmd, o.parameters, docs...)
	if err != nil {
		return errors.Join(unreadable, err)
	}
	results := []result{}
	for _, p := range projects {
		checked, err := checkProject(p, parameters)
		results, unreadable = append(results, checked...), errors.Join(unreadable, err)
	}
	outcome := cli.OK
	if slices.ContainsFunc(results, func(r result) bool { return !r.Valid }) {
		outcome = cli.Invalid
	}
	if unreadable != nil {
		outcome = outcome.And(cli.Usage)
	}

	if o.json {
		err = printJSON(cmd.OutOrStdout(), append(results, unreadableResults(unreadable)...))
	} else {
		err = printText(cmd.OutOrStdout(), results)
	}
	return outcome.Exit(errors.Join(unreadable, err))
}
