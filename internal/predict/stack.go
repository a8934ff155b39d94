package predict

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/command/validate"
	"github.com/ekscfn/ekscfn/internal/deployed"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
)

// planner plans one root stack from what its snapshot holds at the time.
type planner struct {
	Result
	name     string
	options  Options
	snapshot *deployed.Snapshot
	changes  *changeset.Set
	// planned holds clusters and profiles by path. One is nil while it is being planned.
	planned map[string]*Resource
	// children holds the old node groups, add-ons and profiles, once they are needed.
	children             map[string][]*template.Resource
	isOneOfSeveralStacks bool
}

// planStack fails if a template cannot be read or evaluated.
func planStack(name string, d deploy, options Options, outputMayChange func(stack, output string) bool) (Result, error) {
	p := &planner{name: name, options: options, snapshot: d.snapshot, planned: map[string]*Resource{}, isOneOfSeveralStacks: outputMayChange != nil}
	p.changes = changeset.New(d.snapshot.Stack, d.updated, changeset.Options{
		Name: name, Skip: options.Skip, AskProvider: p.fate, OutputMayChange: outputMayChange,
	})
	for _, path := range p.changes.Paths(changeset.MayBeOrHoldCluster) {
		if r := p.clusterOrProfile(path); r != nil {
			p.Resources = append(p.Resources, *r)
		} else if gap := p.changes.Container(path); gap != nil {
			p.addGap(*gap)
		}
	}
	for _, gap := range p.changes.ChangedMacros() {
		p.addGap(gap)
	}
	for _, gap := range p.changes.Undeclared() {
		p.Resources = slices.DeleteFunc(p.Resources, func(r Resource) bool { return r.LogicalID == gap.Path })
		p.addGap(gap)
	}
	p.warnOfNamesInUse()
	p.warnOfDeletions()
	p.addStackProblems()
	p.changedOutputs = p.changes.OutputsThatMayChange()
	p.Notes, p.Assumed, p.Skipped = slices.Compact(p.changes.Notes), sets.List(p.changes.Assumed), p.changes.Skipped
	return p.Result, p.changes.Err()
}

// clusterOrProfile plans a resource once. It returns nil if neither side has a cluster or profile at that path.
func (p *planner) clusterOrProfile(path string) *Resource {
	if _, started := p.planned[path]; !started {
		p.planned[path] = nil
		change := p.changes.Change(path)
		for _, r := range []*template.Resource{change.Old, change.New} {
			if r != nil && changeset.KindOf(r.Type) != "" && p.planned[path] == nil {
				p.planned[path] = p.planChange(change)
			}
		}
	}
	return p.planned[path]
}

// fate tells the change set whether a cluster or profile keeps its physical ID.
func (p *planner) fate(path string) changeset.Fate {
	switch r := p.clusterOrProfile(path); {
	case r == nil || r.mayGetNewID: // It is nil if it depends on itself.
		return changeset.MayChange
	case r.Action == plan.Replace:
		return changeset.Replaced
	}
	return changeset.Kept
}

// addGap lists what cannot be looked into. A macro may write part of a resource that has an entry already.
func (p *planner) addGap(gap changeset.Gap) {
	i := slices.IndexFunc(p.Resources, func(r Resource) bool { return r.LogicalID == gap.Path })
	if i < 0 {
		i, p.Resources = len(p.Resources), append(p.Resources, Resource{LogicalID: gap.Path, Type: gap.Type, Kind: kindOf(gap.Type), Action: plan.None})
	}
	switch r := &p.Resources[i]; {
	case gap.State == changeset.SameFile:
		r.warn("%s", gap.Reason)
	case gap.State == changeset.Retained:
		r.note("%s", gap.Reason)
	case r.Action == plan.Refuse || r.DestroysCluster() || r.Action == Unknown && r.Kind == kindNestedStack: // It stops the deploy already.
	default:
		p.unknownUnlessSkipped(r, gap.Reason)
	}
}

const vouched = "--skip vouches that it loses no cluster."

// unknownUnlessSkipped gives the reason why a resource cannot be planned, unless the user vouches for it.
func (p *planner) unknownUnlessSkipped(r *Resource, reason string) {
	r.note("%s", reason)
	if p.changes.IsSkipped(r.LogicalID) {
		r.note(vouched)
		return
	}
	r.Action, r.mayGetNewID = Unknown, true
	r.note("If you know that it loses no cluster, add --skip %s.", r.LogicalID)
}

// stackEntry returns the entry for what concerns a stack as a whole.
func stackEntry(name string) Resource {
	return Resource{LogicalID: name, Type: project.NestedStackType, Kind: kindStack, Action: plan.None}
}

// addStackProblems refuses each stack whose new template CloudFormation would reject.
func (p *planner) addStackProblems() {
	for _, stack := range p.changes.New.Stacks() {
		entry := stackEntry(cmp.Or(stack.Path, p.name, stack.Template.Name))
		if entry.Problems = validate.StackProblems(stack.Stack); len(entry.Problems) > 0 {
			entry.Action = plan.Refuse
			p.Resources = append(p.Resources, entry)
		}
	}
}
