// Package plan is "ekscfn plan": its flags, its exit status and its output. Package predict makes the plan.
package plan

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/spf13/cobra"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/internal/deployed"
	"github.com/ekscfn/ekscfn/internal/predict"
	"github.com/ekscfn/ekscfn/internal/template"
)

type flags struct {
	parameters, oldParameters string
	stack                     string
	account                   cli.Account
	skip, failOn              []string
	format                    string
	json, localNested         bool
}

var formats = map[string]func(io.Writer, report) error{"text": printText, "json": printJSON, "markdown": printMarkdown}

// Command returns "ekscfn plan".
func Command() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "plan {OLD NEW | --stack NAME [NEW] | ASSEMBLY}",
		Short: "Say what a deploy would do to each cluster and to what goes with it",
		Long: `Plan says for each EKS cluster, and for its node groups, Fargate profiles,
add-ons and access entries, whether a deploy creates, updates, replaces, deletes
or refuses it, with the steps, their risks and their time. It exits with 0 only
if it has seen that no cluster is lost. What changed and could not be looked
into is "unknown", which exits with 4 if it might lose a cluster.

OLD and NEW are templates or CDK cloud assemblies, and nested stacks are
followed. Given both, plan calls no AWS API. With --stack, or with an assembly
alone, the old side is what is deployed, and the live clusters are read too.
--stack without NEW lists drift. Plan never changes anything.

` + cli.ExitHelp,
		Example: `  ekscfn plan old.yaml new.yaml
  git show main:cluster.yaml | ekscfn plan - cluster.yaml
  ekscfn plan --stack prod cluster.yaml --fail-on widens-access,one-way
  ekscfn plan --stack prod --fail-on drift
  ekscfn plan cdk.out --format markdown`,
		Args:              f.check,
		ValidArgsFunction: cli.CompleteTemplates,
		RunE:              f.run,
	}
	cli.AddParametersFlag(cmd, &f.parameters, "parameters", "NEW's")
	cli.AddParametersFlag(cmd, &f.oldParameters, "old-parameters", "OLD's")
	cli.AddSingleFlag(cmd, &f.stack, "stack", "take the old side from the deployed stack `NAME`, and list drift; in an assembly, a pattern such as 'Prod/**' picks stacks")
	cmd.Flags().BoolVar(&f.localNested, "local-nested", false, "take a nested stack in S3 from the local file whose path its URL ends with")
	cmd.Flags().StringSliceVar(&f.skip, "skip", nil, "vouch that the macro or nested stack `LOGICAL_ID`, which plan cannot look into, loses no cluster")
	cmd.Flags().StringSliceVar(&f.failOn, "fail-on", nil, "exit with 5 on any of these `CONDITIONS`: "+strings.Join(conditionNames(), ", "))
	cmd.Flags().StringVar(&f.format, "format", "text", "print the plan in this `FORMAT`: text, json or markdown")
	cmd.Flags().BoolVar(&f.json, "json", false, "the same as --format json")
	f.account.AddFlags(cmd)
	cmd.Flag("region").Usage = "the stack's `REGION`, which is also the value of AWS::Region"
	cmd.MarkFlagsMutuallyExclusive("stack", "old-parameters")
	for name, values := range map[string][]string{"fail-on": conditionNames(), "format": slices.Sorted(maps.Keys(formats))} {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // fails only for an unknown flag
	}
	return cmd
}

var errNeedsTwoSides = errors.New("plan takes two templates, the old one and the new one; or one with --stack; or a cloud assembly")

func (f *flags) check(cmd *cobra.Command, args []string) error {
	if f.format = strings.ToLower(f.format); f.json && !cmd.Flags().Changed("format") {
		f.format = "json"
	}
	switch {
	case formats[f.format] == nil:
		return fmt.Errorf("--format takes text, json or markdown, not %q", f.format)
	case f.json && f.format != "json":
		return fmt.Errorf("--json contradicts --format %s", f.format)
	case f.stack != "" && len(args) > 1:
		return errors.New("plan --stack takes one template, the new one")
	case f.stack != "" && len(args) == 0 && f.parameters != "":
		return errors.New("--parameters needs a new template; plan --stack alone lists drift")
	case f.stack == "" && (len(args) == 0 || len(args) > 2 || len(args) == 1 && f.oldParameters != ""):
		return errNeedsTwoSides
	}
	_, err := parseConditions(f.failOn)
	return err
}

func (f *flags) run(cmd *cobra.Command, paths []string) error {
	for i, skip := range f.skip {
		f.skip[i] = strings.TrimSpace(skip)
	}
	result, err := f.plan(cmd, paths)
	if err != nil {
		return err
	}
	for _, skip := range f.skip {
		if !slices.Contains(result.Skipped, skip) {
			cli.Note(cmd, "--skip %s has no effect: nothing of that name has changed where plan cannot look", skip)
		}
	}
	failOn, _ := parseConditions(f.failOn) // check has reported any error
	if len(paths) == 2 && slices.ContainsFunc(failOn, func(c condition) bool { return c.name == "drift" }) {
		cli.Note(cmd, "--fail-on drift has no effect, since only a plan against a deployed stack sees drift")
	}
	report := newReport(result, failOn)
	if err := formats[f.format](cmd.OutOrStdout(), report); err != nil {
		return err
	}
	return report.status.Exit(nil)
}

// plan reads the files that the command line names, and plans their deploy.
func (f *flags) plan(cmd *cobra.Command, paths []string) (predict.Result, error) {
	ctx, options := cmd.Context(), predict.Options{Region: f.account.Region, Skip: f.skip, LocalNested: f.localNested}
	accounts := deployed.NewAccounts(func() (aws.Config, error) { return f.account.LoadForAnyRegion(ctx) })
	if len(paths) == 0 {
		return predict.Drift(ctx, accounts, f.stack, options)
	}
	updated, newErr := readInput(cmd, paths[len(paths)-1], f.parameters, template.Load)
	if len(paths) == 1 {
		switch {
		case newErr != nil:
			return predict.Result{}, newErr
		case f.stack == "" && !updated.IsAssembly:
			return predict.Result{}, errNeedsTwoSides
		}
		return predict.Against(ctx, accounts, f.stack, updated, options)
	}
	if f.parameters != "" && f.oldParameters == "" {
		cli.Note(cmd, "--parameters is for the new template only, so the old one has its defaults; add --old-parameters if it was deployed with others")
	}
	old, oldErr := readInput(cmd, paths[0], f.oldParameters, template.LoadDeployed)
	if err := errors.Join(oldErr, newErr); err != nil {
		return predict.Result{}, err
	}
	return predict.Between(ctx, old, updated, options)
}
