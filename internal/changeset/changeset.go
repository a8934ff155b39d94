// Package changeset works out what CloudFormation would do with each resource of
// a root stack: whether it is created, kept, replaced or deleted, which values it
// gets, and what cannot be known before the deploy. It calls no AWS API.
//
// Resources are named by path, such as "Eks/Cluster" for one in a nested stack.
package changeset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// Side is a root template with its parameters, which are nil if none were given.
type Side struct {
	Template   *project.Template
	Parameters template.Parameters
}

// Empty returns the side of a stack that does not exist.
func Empty() Side {
	empty, _ := project.Read("<none>", strings.NewReader("{}")) // which is a valid template
	return Side{Template: empty.Stacks[0].Template}
}

// Stack is a root stack before the deploy.
type Stack struct {
	Side
	// Pseudo holds the pseudo parameters that are known.
	Pseudo map[string]string
	// ID and Resources are zero unless the stack was read from CloudFormation.
	ID        string
	Resources map[string]Resource
	// IsUnfinished is set if the template is that of an update which failed, and was not rolled back.
	IsUnfinished bool
}

// Resource is what CloudFormation lists of a deployed resource.
type Resource struct {
	Type, PhysicalID string
	// IsFromModule is set if a module made the resource, which the template then does not show.
	IsFromModule bool
}

// Options adjust a change set.
type Options struct {
	// Name is the stack's name, if it is known.
	Name string
	// Skip names the macros and nested stacks that the user vouches for.
	Skip []string
	// AskProvider says what an update does to a cluster or profile, which CloudFormation leaves to its provider.
	AskProvider func(path string) Fate
	// LocalNested opens each nested stack in S3 by its source.
	LocalNested bool
	// View connects the stack with the others of its project.
	View *View
	// Prefix starts the names of the stack's unknown IDs, to tell them from those of other stacks.
	Prefix string
}

// Set is the change set of one root stack. A reference on the new side depends on
// what becomes of the resource that it refers to, so everything is worked out on
// demand, and once. A Set is not safe for concurrent use.
type Set struct {
	Old, New *project.Tree

	// Notes explain the choices that were made so far.
	Notes []string
	// Assumed names what lies outside the templates and is taken to stay as it is.
	Assumed sets.Set[string]
	// Skipped holds the entries of Options.Skip that were used.
	Skipped []string

	stack   Stack
	options Options
	sources sources
	losses  func() []Loss
	fates   map[string]Fate
	// declarations are those of the new side and the old, once they are needed.
	declarations []template.Declaration
	// These hold the attributes that the Config of clusters and profiles state.
	oldStated, newStated map[string]*template.Value
}

// New returns the change set for a deploy to a stack.
func New(stack Stack, updated Side, options Options) *Set {
	s := &Set{
		Assumed: sets.New[string](), stack: stack, options: options, fates: map[string]Fate{},
		oldStated: map[string]*template.Value{}, newStated: map[string]*template.Value{},
	}
	s.losses = sync.OnceValue(s.findLosses)
	options.View.begin(stack.Pseudo)
	sourcesOf := func(t *project.Template, parameters template.Parameters) *project.Tree {
		return project.NewTree(t, stack.treeOptions(parameters, true))
	}
	if stack.ID != "" {
		s.stack.Side = restoreTexts(stack.Side, sourcesOf(updated.Template, updated.Parameters), updated.Parameters)
	}
	oldParameters, newParameters := s.parameters(updated)
	s.sources = sources{sourcesOf(s.stack.Template, oldParameters), sourcesOf(updated.Template, newParameters)}
	// A parameter that is NoEcho on one side is hidden on both, or the other would give it away.
	secrets := append(s.sources.old.Secrets(), s.sources.updated.Secrets()...)

	before, after := stack.treeOptions(oldParameters, options.LocalNested), stack.treeOptions(newParameters, options.LocalNested)
	before.Secrets, before.Deployed, before.Outside = secrets, s.OldAttribute, s.oldOutside
	after.Secrets, after.Deployed, after.Outside, after.Fallback = secrets, s.NewAttribute, s.newOutside, s.unchangedTemplate
	s.Old, s.New = project.NewTree(s.stack.Template, before), project.NewTree(updated.Template, after)
	return s
}

func (s Stack) treeOptions(parameters template.Parameters, opensSources bool) project.Options {
	options := project.Options{StackIDs: map[string]string{}, OpensSources: opensSources}
	options.Parameters, options.Pseudo = parameters, maps.Clone(s.Pseudo)
	for path, r := range s.Resources {
		if project.IsNestedStack(r.Type) {
			options.StackIDs[path] = r.PhysicalID
		}
	}
	return options
}

// Err says why a template could not be evaluated. Check it before acting on any result.
func (s *Set) Err() error {
	return cmp.Or(s.New.Err(), s.Old.Err())
}

// Paths lists the resources of some types in the new template's order, followed by
// those that leave. A nested stack that one side cannot open stands for those within it.
func (s *Set) Paths(includes func(resourceType string) bool) (paths []string) {
	listed := sets.New[string]()
	if s.declarations == nil {
		s.declarations = slices.Concat(s.New.Declarations(), s.Old.Declarations())
	}
	for _, d := range s.declarations {
		if includes(d.Type) && !listed.Has(d.LogicalID) && !s.isInUnopenedStack(d.LogicalID) {
			listed.Insert(d.LogicalID)
			paths = append(paths, d.LogicalID)
		}
	}
	return paths
}

// StackOf returns the stack that holds one of a tree's resources.
func StackOf(tree *project.Tree, path string) *project.Instance {
	stackPath, _ := project.Split(path)
	stack, _ := tree.Stack(stackPath)
	return stack
}

func (s *Set) isInUnopenedStack(path string) bool {
	stackPath, _ := project.Split(path)
	_, oldErr := s.Old.Stack(stackPath)
	_, newErr := s.New.Stack(stackPath)
	return oldErr != nil || newErr != nil
}

// IsSkipped reports whether the user vouches for a path, with or without the stacks around it.
func (s *Set) IsSkipped(path string) bool {
	used := SkipFor(s.options.Skip, s.options.Name, path)
	s.Skipped = append(s.Skipped, used...)
	return len(used) > 0
}

// SkipFor returns the entries of a list like Options.Skip that name a path in a stack.
func SkipFor(skip []string, stack, path string) []string {
	return slices.DeleteFunc(slices.Clone(skip), func(entry string) bool { return !strings.HasSuffix("/"+stack+"/"+path, "/"+entry) })
}

func (s *Set) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}
