package predict

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/deployed"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// Input is a template or cloud assembly with the parameters that the user gives it.
type Input struct {
	*project.Project
	Parameters template.Parameters
}

func (in Input) side(stack *project.Stack) changeset.Side {
	if stack == nil {
		return changeset.Empty()
	}
	return changeset.Side{Template: stack.Template, Parameters: stack.ParametersWith(in.Parameters)}
}

// Options adjust a plan. The zero value is ready to use.
type Options struct {
	// Region is the stacks' Region, unless an assembly states one. It may be empty.
	Region string
	// Skip names what the user vouches for.
	Skip []string
	// Now is time.Now if nil. The age of a cluster is a sign that it is in use.
	Now func() time.Time
}

// Between plans the deploy of one project over another, without AWS.
func Between(ctx context.Context, old, updated Input, options Options) (Result, error) {
	if err := project.CheckComparable(old.Project, updated.Project); err != nil {
		return Result{}, err
	}
	offline := func(before, after *project.Stack) func(context.Context) (deploy, error) {
		return func(context.Context) (deploy, error) {
			stack := changeset.Stack{Side: old.side(before), Pseudo: pseudoOf(options.Region, before, after)}
			return deploy{&deployed.Snapshot{Stack: stack}, updated.side(after)}, nil
		}
	}
	var jobs []job
	predecessors, removed := project.Pair(old.Stacks, updated.Stacks)
	for _, stack := range updated.Stacks {
		jobs = append(jobs, job{stack.Name, updated.Label(stack), toDeploy, offline(predecessors[stack], stack)})
	}
	for _, stack := range removed {
		jobs = append(jobs, job{stack.Name, old.Label(stack), toDelete, offline(stack, nil)})
	}
	return planAll(ctx, jobs, options, missingLookups(updated.Path, old.MissingLookups, updated.MissingLookups))
}

// Against plans the deploy of a project over its deployed stacks. If name is given,
// it is the stack of a template, or picks stacks from an assembly.
func Against(ctx context.Context, accounts *deployed.Accounts, name string, updated Input, options Options) (result Result, err error) {
	stacks := updated.Stacks
	if !updated.IsAssembly {
		stacks[0].Name = name
	} else if name != "" {
		if stacks, err = updated.Select(name, options.Region); err != nil {
			return Result{}, err
		}
	}
	var jobs []job
	for _, stack := range stacks {
		jobs = append(jobs, job{stack.Name, updated.Label(stack), toDeploy, func(ctx context.Context) (deploy, error) {
			snapshot, err := accounts.Read(ctx, stack)
			if err != nil {
				return deploy{}, err
			}
			if updated.IsAssembly {
				snapshot = snapshot.AsCreatedAnew()
			}
			snapshot.Pseudo = merged(stack.Pseudo(), snapshot.Pseudo)
			return deploy{snapshot, updated.side(stack)}, nil
		}})
	}
	return planAll(ctx, jobs, options, missingLookups(updated.Path, nil, updated.MissingLookups))
}

// Drift compares a deployed stack with itself, which leaves only its drift.
func Drift(ctx context.Context, accounts *deployed.Accounts, name string, options Options) (Result, error) {
	snapshot, err := accounts.Read(ctx, &project.Stack{Name: name})
	if err == nil {
		err = snapshot.CheckExists(name)
	}
	read := func(context.Context) (deploy, error) { return deploy{snapshot, snapshot.Side}, nil }
	if err != nil {
		return Result{}, err
	}
	return planAll(ctx, []job{{name, "", toInspect, read}}, options, nil)
}

// pseudoOf joins what a Region and the sides of a stack say of its pseudo parameters.
func pseudoOf(region string, sides ...*project.Stack) map[string]string {
	pseudo := (&project.Stack{Region: region}).Pseudo()
	for _, stack := range sides {
		if stack != nil {
			maps.Copy(pseudo, stack.Pseudo())
		}
	}
	return pseudo
}

func merged(into, from map[string]string) map[string]string {
	maps.Copy(into, from)
	return into
}

// missingLookups makes a plan unknown if only one side has a dummy value for a context lookup.
func missingLookups(assembly string, old, updated sets.Set[string]) []Resource {
	differing := sets.List(old.SymmetricDifference(updated))
	if len(differing) == 0 {
		return nil
	}
	entry := Resource{LogicalID: assembly, Kind: kindAssembly, Action: Unknown}
	entry.note("One side has dummy values for %s. Run cdk synth with credentials.", strings.Join(differing, ", "))
	return []Resource{entry}
}

// planAll plans the stacks at the same time, and joins their results in order after the first entries.
func planAll(ctx context.Context, jobs []job, options Options, first []Resource) (Result, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	results := make([]func() (Result, error), len(jobs))
	for i, job := range jobs {
		var mayChange func(stack, output string) bool
		if len(jobs) > 1 {
			mayChange = func(stack, output string) bool { return outputMayChange(jobs, results[:i], stack, output) }
		}
		results[i] = sync.OnceValues(func() (Result, error) { return job.run(ctx, options, mayChange) })
	}
	var group errgroup.Group
	group.SetLimit(deployed.ConcurrentReads)
	for _, result := range results {
		group.Go(func() error {
			_, err := result()
			return err
		})
	}
	_ = group.Wait() // The loop below reports every error, not only the first.

	all := Result{Resources: first}
	var errs []error
	for i, job := range jobs {
		result, err := results[i]()
		all.include(job.label, result)
		if err != nil && !slices.ContainsFunc(errs, func(known error) bool { return known.Error() == err.Error() }) {
			errs = append(errs, err)
		}
	}
	return all, errors.Join(errs...)
}

// outputMayChange asks only the stacks that are deployed earlier, so that no two wait for each other.
func outputMayChange(jobs []job, earlier []func() (Result, error), stack, output string) bool {
	for i, job := range jobs {
		if job.name != stack {
			continue
		}
		if i >= len(earlier) {
			return true
		}
		if result, err := earlier[i](); err != nil || slices.Contains(result.changedOutputs, output) {
			return true
		}
	}
	return false
}

// include adds the plan of one stack to that of all.
func (r *Result) include(label string, stack Result) {
	prefix := ""
	if label != "" {
		prefix = label + ": "
	}
	for _, resource := range stack.Resources {
		resource.Stack = label
		r.Resources = append(r.Resources, resource)
	}
	for _, note := range stack.Notes {
		r.Notes = append(r.Notes, prefix+note)
	}
	for _, name := range stack.Assumed {
		r.Assumed = append(r.Assumed, prefix+name)
	}
	r.Skipped = append(r.Skipped, stack.Skipped...)
}
