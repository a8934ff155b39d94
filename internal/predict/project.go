package predict

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strings"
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

// side reads a stack's template. The stack is nil if the project lacks it.
func (in Input) side(stack *project.Stack) (changeset.Side, error) {
	if stack == nil {
		return changeset.Empty(), nil
	}
	t, err := stack.Open()
	return changeset.Side{Template: t, Parameters: stack.ParametersWith(in.Parameters)}, err
}

// offline returns the way to read a deploy from files. Either stack may be nil.
func offline(old, updated Input, before, after *project.Stack, region string) func(context.Context) (deploy, error) {
	return func(context.Context) (deploy, error) {
		oldSide, oldErr := old.side(before)
		newSide, newErr := updated.side(after)
		stack := changeset.Stack{Side: oldSide, Pseudo: pseudoOf(region, before, after)}
		return deploy{&deployed.Snapshot{Stack: stack}, newSide}, errors.Join(oldErr, newErr)
	}
}

// Options adjust a plan. The zero value is ready to use.
type Options struct {
	// Region is the stacks' Region, unless an assembly states one. It may be empty.
	Region string
	// Skip names what the user vouches for.
	Skip []string
	// LocalNested opens each nested stack in S3 by its source.
	LocalNested bool
	// Now is time.Now if nil. The age of a cluster is a sign that it is in use.
	Now func() time.Time
}

// Between plans the deploy of one project over another, without AWS.
func Between(ctx context.Context, old, updated Input, options Options) (Result, error) {
	if err := project.CheckComparable(old.Project, updated.Project); err != nil {
		return Result{}, err
	}
	var jobs []*job
	predecessors, removed := project.Pair(old.Stacks, updated.Stacks)
	for _, stack := range updated.Stacks {
		jobs = append(jobs, &job{name: stack.Name, label: updated.Label(stack), purpose: toDeploy, read: offline(old, updated, predecessors[stack], stack, options.Region)})
	}
	for _, stack := range removed {
		j := &job{name: stack.Name, label: old.Label(stack), purpose: toDelete, read: offline(old, updated, stack, nil, options.Region)}
		if slices.Contains(options.Skip, stack.Name) {
			j.purpose, j.read = toConsult, offline(old, old, stack, stack, options.Region)
			j.plan.Result = Result{Notes: []string{"the stack is no longer in the app, and --skip vouches that it stays deployed"}, Skipped: []string{j.name}}
		}
		jobs = append(jobs, j)
	}
	return planAll(ctx, jobs, runtime.GOMAXPROCS(0), options, missingLookups(updated.Path, old.MissingLookups, updated.MissingLookups))
}

// Against plans the deploy of a project over its deployed stacks. If name is given,
// it is the stack of a template, or picks stacks from an assembly.
func Against(ctx context.Context, accounts *deployed.Accounts, name string, updated Input, options Options) (result Result, err error) {
	selected := updated.Stacks
	if !updated.IsAssembly {
		selected[0].Name = name
	} else if name != "" {
		if selected, err = updated.Select(name, options.Region); err != nil {
			return Result{}, err
		}
	}
	var jobs []*job
	for _, stack := range updated.Stacks {
		j := &job{name: stack.Name, label: updated.Label(stack), purpose: toDeploy, read: online(accounts, updated, stack)}
		if !slices.Contains(selected, stack) {
			j.purpose, j.read = toConsult, offline(updated, updated, stack, stack, options.Region)
		}
		for _, other := range stack.DependsOn {
			j.after = append(j.after, jobs[slices.Index(updated.Stacks, other)])
		}
		jobs = append(jobs, j)
	}
	return planAll(ctx, jobs, deployed.ConcurrentReads, options, missingLookups(updated.Path, nil, updated.MissingLookups))
}

// online returns the way to read a deploy to a stack in AWS.
func online(accounts *deployed.Accounts, updated Input, stack *project.Stack) func(context.Context) (deploy, error) {
	return func(ctx context.Context) (deploy, error) {
		side, err := updated.side(stack)
		if err != nil {
			return deploy{}, err
		}
		snapshot, err := accounts.Read(ctx, stack)
		if err == nil && updated.IsAssembly {
			snapshot = snapshot.AsCreatedAnew()
		}
		if err == nil && snapshot.ID == "" {
			maps.Copy(snapshot.Pseudo, stack.Pseudo())
		}
		return deploy{snapshot, side}, err
	}
}

// Drift compares a deployed stack with itself, which leaves only its drift.
func Drift(ctx context.Context, accounts *deployed.Accounts, name string, options Options) (Result, error) {
	snapshot, err := accounts.Read(ctx, &project.Stack{Name: name})
	if err == nil {
		err = snapshot.CheckExists(name)
	}
	if err != nil {
		return Result{}, err
	}
	snapshot.IsUnfinished = false // There is no next deploy to finish it.
	read := func(context.Context) (deploy, error) { return deploy{snapshot, snapshot.Side}, nil }
	return planAll(ctx, []*job{{name: name, purpose: toInspect, read: read}}, 1, options, nil)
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

// missingLookups makes a plan unknown if only one side has a dummy value for a context lookup.
func missingLookups(assembly string, old, updated sets.Set[string]) []Resource {
	differing := sets.List(old.SymmetricDifference(updated))
	if len(differing) == 0 {
		return nil
	}
	entry := Resource{LogicalID: assembly, Kind: kindAssembly, Action: Unknown, MayLoseCluster: true}
	entry.note("One side has dummy values for %s. Run cdk synth with credentials.", strings.Join(differing, ", "))
	return []Resource{entry}
}

// planAll plans the stacks, some at a time, and joins their results in order after the first entries.
func planAll(ctx context.Context, jobs []*job, atOnce int, options Options, first []Resource) (Result, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	var shared changeset.Shared
	for i, j := range jobs {
		if j.view = shared.View(i); len(jobs) > 1 {
			j.prefix = j.label + "/"
		}
	}
	runAll := func(isDue func(*job) bool) error {
		var group errgroup.Group
		group.SetLimit(atOnce)
		for _, j := range slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return !isDue(j) }) {
			j.running.Add(1)
			group.Go(func() error {
				defer j.running.Done()
				j.plan, j.err = j.run(ctx, options)
				return j.err
			})
		}
		return group.Wait()
	}
	// A stack is planned again if another has since told what it looked for.
	isStale := func(j *job) bool { return j.view.IsStale() }
	err := runAll(func(j *job) bool { return j.purpose != toConsult })
	for pass := 0; err == nil && slices.ContainsFunc(jobs, isStale); pass++ {
		if pass == maxPasses {
			return Result{}, errUnsettled
		}
		err = runAll(isStale)
	}
	if err == nil && slices.ContainsFunc(jobs, func(j *job) bool { return len(j.plan.losses) > 0 }) {
		_ = runAll(func(j *job) bool { return j.purpose == toConsult }) // join reports every error.
	}
	addLostKeysAndRoles(jobs, options.Skip)
	markNewLogicalIDs(jobs, options.Skip)
	return join(jobs, first)
}

func join(jobs []*job, first []Resource) (Result, error) {
	all := Result{Resources: first}
	var errs []error
	for _, j := range jobs {
		all.include(j.label, j.plan.Result)
		if j.err != nil && !slices.ContainsFunc(errs, func(known error) bool { return known.Error() == j.err.Error() }) {
			errs = append(errs, j.err)
		}
	}
	return all, errors.Join(errs...)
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
	r.Skipped, r.Unchanged = append(r.Skipped, stack.Skipped...), r.Unchanged+stack.Unchanged
}
