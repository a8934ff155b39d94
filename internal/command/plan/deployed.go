package plan

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/template/project"
)

// deployedJobs compares each stack of a project with the deployed one. If name
// is given, it is the stack of a template, or picks one from an assembly.
func deployedJobs(updated input, name string, accounts *accounts) ([]stackJob, error) {
	stacks, err := selectStacks(updated.Project, name, accounts.region)
	jobs := lookupJobs(updated.Path, nil, updated.MissingLookups)
	for _, stack := range stacks {
		job := stackJob{name: stack.Name, plan: func(ctx context.Context, options Options) (Result, error) {
			return planDeployed(ctx, accounts, stack, updated, options)
		}}
		if updated.IsAssembly {
			job.label = updated.Label(stack)
		}
		jobs = append(jobs, job)
	}
	return jobs, err
}

func selectStacks(p *project.Project, name, region string) ([]*project.Stack, error) {
	if !p.IsAssembly {
		return []*project.Stack{{Name: name, Template: p.Stacks[0].Template}}, nil
	}
	if name == "" {
		return p.Stacks, nil
	}
	return p.Select(name, region)
}

func planDeployed(ctx context.Context, accounts *accounts, stack *project.Stack, updated input, options Options) (Result, error) {
	deployment, config, err := accounts.readStack(ctx, stack)
	if other, ok := errors.AsType[*otherAccountError](err); ok {
		return unreachableStack(other, options), nil
	}
	// The CDK's command line deletes a stack whose creation was rolled back, and creates it anew.
	isRecreated := err == nil && updated.IsAssembly && deployment.status == "ROLLBACK_COMPLETE"
	if errors.Is(err, errNoSuchStack) || isRecreated {
		empty := &Deployment{Side: emptySide(), pseudo: pseudoOf(config.Region, stack), config: &config}
		result, err := empty.Plan(ctx, updated.side(stack), options)
		result.note("the stack %s does not exist in %s, or was never created successfully, so this is its first deploy", stack.Name, config.Region)
		return result, err
	}
	if err != nil {
		return Result{}, err
	}
	result, err := deployment.Plan(ctx, updated.side(stack), options)
	return withStatus(result, stack.Name, deployment.status), err
}

// unreachableStack is the plan for a stack that the credentials do not reach.
func unreachableStack(reason error, options Options) Result {
	entry := stackEntry(options.Name)
	entry.note("It cannot be read: %v.", reason)
	if slices.Contains(options.Skip, options.Name) {
		entry.note("--skip vouches that it loses no cluster.")
		return Result{Resources: []Resource{entry}, skipped: []string{options.Name}}
	}
	entry.Action = Unknown
	entry.note("Plan it with --stack %s and credentials for its account, and add --skip %[1]s here.", options.Name)
	return Result{Resources: []Resource{entry}}
}

// driftJob compares a deployed stack with itself, which leaves only its drift.
func driftJob(name string, accounts *accounts) stackJob {
	return stackJob{name: name, plan: func(ctx context.Context, options Options) (Result, error) {
		deployment, _, err := accounts.readStack(ctx, &project.Stack{Name: name})
		if err != nil {
			return Result{}, err
		}
		return deployment.drift(ctx, options)
	}}
}

func (d *Deployment) drift(ctx context.Context, options Options) (Result, error) {
	result, err := d.Plan(ctx, d.Side, options)
	// Nothing is deployed, so nothing is refused.
	result.Resources = slices.DeleteFunc(result.Resources, func(r Resource) bool { return r.Kind == kindStack })
	if _, blocked := blockingStatuses[d.status]; blocked || !strings.HasSuffix(d.status, "_COMPLETE") {
		result.note("the stack is in %s", d.status)
	}
	return result, err
}
