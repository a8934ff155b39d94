package predict

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/deployed"
	"github.com/ekscfn/ekscfn/internal/lint"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// planner plans one root stack from what its snapshot and its view hold at the time.
type planner struct {
	// isConsulted is set for a stack that is not deployed now, so that its clusters stay whatever its plan says.
	isConsulted bool

	stackPlan
	name, prefix string
	options      Options
	snapshot     *deployed.Snapshot
	view         *changeset.View
	changes      *changeset.Set
	// planned holds clusters and profiles by path. One is nil while it is being planned.
	planned map[string]*resourceChange
}

// stackPlan is the plan of one root stack, with what has to be set against the other stacks' plans.
type stackPlan struct {
	Result
	losses []changeset.Loss
	needs  []need
	// withEntry holds the ARNs of the live clusters that have an entry.
	withEntry []string
	// kept holds the clusters that leave the stack and stay in EKS, and created the new ones.
	kept, created []candidate
}

// planStack makes one pass over a stack: it plans all that may ask AWS a question, or tell a fact.
func (j *job) planStack(d deploy, options Options) *planner {
	p := &planner{name: j.name, prefix: j.prefix, options: options, snapshot: d.snapshot, view: j.view, planned: map[string]*resourceChange{}}
	p.isConsulted = j.purpose == toConsult
	p.changes = changeset.New(d.snapshot.Stack, d.updated, changeset.Options{
		Name: j.name, Skip: options.Skip, AskProvider: p.fate, LocalNested: options.LocalNested, View: j.view, Prefix: j.prefix,
	})
	p.addClusters()
	p.addDependents()
	p.changes.TellValues()
	return p
}

// finish adds the rest to the last pass. It fails if a template cannot be read or evaluated.
func (p *planner) finish() (stackPlan, error) {
	for _, gap := range p.changes.ChangedMacros() {
		p.addGap(gap)
	}
	for _, gap := range p.changes.Undeclared(changeset.MayBeOrHoldCluster) {
		p.Resources = slices.DeleteFunc(p.Resources, func(r Resource) bool { return r.LogicalID == gap.Path })
		p.addGap(gap)
	}
	p.addStackProblems()
	if p.losses = p.changes.Losses(); len(p.losses) > 0 {
		p.addNeedsOfOtherClusters()
	}
	p.Notes, p.Assumed, p.Skipped = append(p.changes.Notes, p.Notes...), sets.List(p.changes.Assumed), p.changes.Skipped
	return p.stackPlan, p.changes.Err()
}

// addClusters lists the clusters and profiles, and what may hold some, in the templates' order.
func (p *planner) addClusters() {
	paths := p.changes.Paths(changeset.MayBeOrHoldCluster)
	var all []*resourceChange
	for _, path := range paths {
		if c := p.clusterOrProfile(path); c != nil {
			all = append(all, c)
		}
	}
	for _, c := range all {
		c.relateTo(all)
		c.tellProject()
	}
	for _, path := range paths {
		if c := p.planned[path]; c != nil {
			p.Resources = append(p.Resources, *c.Resource)
		} else if gap := p.changes.Container(path); gap != nil {
			p.addGap(*gap)
		}
	}
}

// clusterOrProfile plans a resource once. It returns nil if neither side has a cluster or profile at that path.
func (p *planner) clusterOrProfile(path string) *resourceChange {
	if _, started := p.planned[path]; !started {
		p.planned[path] = nil
		if change := p.changes.Change(path); changeset.KindOf(spec.OrZero(declared(change)).Type) != "" {
			p.planned[path] = p.planChange(change)
		}
	}
	return p.planned[path]
}

// fate tells the change set whether a cluster or profile keeps its physical ID.
func (p *planner) fate(path string) changeset.Fate {
	switch c := p.clusterOrProfile(path); {
	case c == nil || c.mayGetNewID || c.attaches || c.MayLoseCluster: // It is nil if it depends on itself.
		return changeset.MayChange
	case c.Action == plan.Replace:
		return changeset.Replaced
	}
	return changeset.Kept
}

// addGap lists what cannot be looked into. A macro may write part of a resource that has an entry already.
func (p *planner) addGap(gap changeset.Gap) {
	switch gap.State {
	case changeset.Added:
		p.note("%s", gap.Reason)
		p.created = append(p.created, candidate{gap.Path, changeset.Maybe})
		return
	case changeset.Unchanged:
		p.addNeedsWithin(gap.Path)
		p.addDroppedRetain(gap)
		return
	}
	i := slices.IndexFunc(p.Resources, func(r Resource) bool { return r.LogicalID == gap.Path })
	if i < 0 {
		i, p.Resources = len(p.Resources), append(p.Resources, Resource{LogicalID: gap.Path, Type: gap.Type, Kind: kindOf(gap.Type), Action: plan.None})
	}
	switch r := &p.Resources[i]; {
	case gap.State == changeset.Retained:
		r.note("%s", gap.Reason)
		p.kept = append(p.kept, candidate{gap.Path, changeset.Maybe})
		p.addNeedsWithin(gap.Path)
	case gap.State == changeset.UnseenDependents:
		if r.Action != plan.Refuse {
			r.Action, r.PossibleRisks = Unknown, []Risk{NarrowsAccess, DestroysNodes, RollsNodes}
		}
		r.note("%s", gap.Reason)
	case r.Verdict() == Safe || r.Verdict() == CannotTell && r.Kind != kindNestedStack:
		p.unknownUnlessSkipped(r, gap.Reason)
	}
}

// addDroppedRetain lists something that may hold a cluster, if it is no longer retained.
func (p *planner) addDroppedRetain(gap changeset.Gap) {
	if c := p.changes.Change(gap.Path); changeset.Retains(c.Old.DeletionPolicy) && !changeset.Retains(c.New.DeletionPolicy) {
		p.Resources = append(p.Resources, Resource{
			LogicalID: gap.Path, Type: gap.Type, Kind: kindOf(gap.Type), Action: plan.None, PossibleRisks: []Risk{LiftsProtection},
			Changes: differences("DeletionPolicy", c.Old.DeletionPolicy, c.New.DeletionPolicy),
		})
	}
}

// unknownUnlessSkipped gives the reason why a resource cannot be planned, unless the user vouches for it.
func (p *planner) unknownUnlessSkipped(r *Resource, reason string) {
	r.note("%s", reason)
	r.cannotTellUnless(p.changes.IsSkipped(r.LogicalID))
}

// stackEntry returns the entry for what concerns a stack as a whole.
func stackEntry(name string) Resource {
	return Resource{LogicalID: name, Type: project.NestedStackType, Kind: kindStack, Action: plan.None}
}

// addStackProblems refuses each stack whose new template CloudFormation would reject, and warns of an old one that is ambiguous.
func (p *planner) addStackProblems() {
	for _, stack := range p.changes.Old.Stacks() {
		entry := stackEntry(cmp.Or(stack.Path, p.name, stack.Template.Name))
		for _, duplicate := range stack.Template.Duplicates {
			entry.warn("%v. The last one is taken for what is deployed.", duplicate)
		}
		if len(entry.Warnings) > 0 {
			p.Resources = append(p.Resources, entry)
		}
	}
	for _, stack := range p.changes.New.Stacks() {
		entry := stackEntry(cmp.Or(stack.Path, p.name, stack.Template.Name))
		if entry.Problems = lint.StackProblems(stack.Stack); len(entry.Problems) > 0 {
			entry.Action = plan.Refuse
			p.Resources = append(p.Resources, entry)
		}
	}
}
