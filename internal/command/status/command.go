// Package status shows live clusters: who owns each, how far a deploy has got, why
// one failed, and whether it is ready for the next Kubernetes version. It only reads.
package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"github.com/ekscfn/ekscfn/internal/command/cli"
)

type options struct {
	regions, failOn []string
	profile, stack  string
	json, watch     bool
	interval        time.Duration
}

// Command returns "ekscfn status".
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "status [NAME | --stack NAME]",
		Short: "Show clusters: their owners, their deploys and their readiness to upgrade",
		Long: `Status shows any EKS cluster, given its name or ARN or its stack: its support
dates and owner, each step of the deploy in progress, why its stack's last
operation failed and what to do, and what the checks before an upgrade would find.
Without a name, it gives a line for each cluster of one or more Regions.

It only reads. Without --fail-on, it exits with 0 if it could read every cluster.`,
		Example: `  ekscfn status --region us-east-1,eu-west-1 --fail-on blocked,support-ending
  ekscfn status production --watch
  ekscfn status --stack app`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              o.run,
	}
	cmd.Flags().StringSliceVar(&o.regions, "region", nil, "read from these `REGIONS` instead of the configured one")
	cmd.Flags().StringVar(&o.profile, "profile", "", "use the AWS profile `NAME`")
	cmd.Flags().StringVar(&o.stack, "stack", "", "show the clusters of the stack `NAME` and of its nested stacks")
	cmd.Flags().StringSliceVar(&o.failOn, "fail-on", nil, "exit with 5 if a cluster meets one of these `CONDITIONS`: "+conditionNames())
	cmd.Flags().BoolVar(&o.json, "json", false, "print the result as JSON")
	cmd.Flags().BoolVarP(&o.watch, "watch", "w", false, "show one cluster's progress until nothing is running")
	cmd.Flags().DurationVar(&o.interval, "interval", 5*time.Second, "with --watch, read the cluster every `DURATION`")
	cmd.MarkFlagsMutuallyExclusive("watch", "fail-on")
	return cmd
}

func (o *options) run(cmd *cobra.Command, args []string) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	if cmd.Flags().Changed("stack") {
		args = append(args, o.stack)
	}
	if err := o.check(args); err != nil {
		return err
	}
	name := strings.TrimSpace(strings.Join(args, ""))
	if parsed, err := arn.Parse(name); err == nil {
		o.regions = []string{parsed.Region}
	}
	regions, err := o.connect(ctx)
	switch {
	case err != nil:
		return err
	case len(args) == 0:
		f := readRegions(ctx, regions)
		return o.print(out, f, f.table(o.regions))
	case o.stack != "":
		return o.showStack(ctx, out, regions[0], name)
	}
	r, err := newReader(regions[0], name)
	if err != nil {
		return err
	}
	return o.showCluster(ctx, out, r)
}

// check tidies the flags' lists, and returns what is wrong with the flags or with the names of clusters and stacks.
func (o *options) check(names []string) error {
	isFailOnGiven := o.failOn != nil
	o.regions, o.failOn = tidy(o.regions), tidy(o.failOn)
	switch i := slices.IndexFunc(o.failOn, func(name string) bool { return conditions[name] == nil }); {
	case i >= 0:
		return fmt.Errorf("--fail-on takes %s, and not %q", conditionNames(), o.failOn[i])
	case isFailOnGiven && len(o.failOn) == 0: // An unset variable must not turn a scheduled check off.
		return fmt.Errorf("--fail-on is empty, and takes %s", conditionNames())
	case o.interval < time.Second:
		return fmt.Errorf("--interval is %s, and has to be 1s or more", o.interval)
	case len(names) > 1:
		return errors.New("give a cluster's name or --stack, not both")
	case len(names) == 0 && o.watch:
		return errors.New("--watch needs a cluster's name or --stack")
	case len(names) == 1 && strings.TrimSpace(names[0]) == "":
		return errors.New("the name is empty; leave it out to see every cluster")
	case len(names) == 1 && len(o.regions) > 1:
		return errors.New("a cluster or a stack is in one Region, so give --region only one")
	}
	return nil
}

// tidy returns the words of a list in lower case, each once.
func tidy(list []string) []string {
	return slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ToLower(strings.Join(list, " ")))))
}

func (o *options) connect(ctx context.Context) (regions []*region, _ error) {
	account := cli.Account{Profile: o.profile}
	if len(o.regions) > 0 {
		account.Region = o.regions[0] // An assumed role needs one for STS.
	}
	config, err := account.Load(ctx)
	if len(o.regions) == 0 {
		o.regions = []string{config.Region}
	}
	for _, config.Region = range o.regions {
		regions = append(regions, newRegion(config, o.profile))
	}
	return regions, err
}

func (o *options) showCluster(ctx context.Context, out io.Writer, r *reader) error {
	if o.watch {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		return watch(ctx, r, o.display(out), o.interval)
	}
	observed, err := r.read(ctx, everything)
	if err != nil {
		return err
	}
	f := &fleet{Clusters: []report{newReport(observed, time.Now())}}
	return cmp.Or(o.display(out).final(f.Clusters[0]), f.exit(o.failOn))
}

func (o *options) showStack(ctx context.Context, out io.Writer, r *region, nameOrID string) error {
	f, readers, err := findInStack(ctx, r, nameOrID)
	switch {
	case err != nil:
		return err
	case o.watch && len(readers) > 1:
		return fmt.Errorf("--watch follows one cluster, and stack %q has %d; give one's name, such as %s", nameOrID, len(readers), readers[0].cluster)
	case o.watch && len(readers) == 1:
		return o.showCluster(ctx, out, readers[0])
	}
	f.read(ctx, readers, everything)
	return o.print(out, f, f.reports())
}

func (o *options) print(out io.Writer, f *fleet, text string) (err error) {
	if o.json {
		err = cli.PrintJSON(out, f)
	} else {
		_, err = io.WriteString(out, text)
	}
	return cmp.Or(err, f.exit(o.failOn))
}

func (o *options) display(out io.Writer) display {
	switch file, isFile := out.(*os.File); {
	case o.json:
		return jsonDisplay{out}
	case isFile && isatty.IsTerminal(file.Fd()):
		return &screenDisplay{out: out}
	}
	return logDisplay{out}
}
