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
	// OutputMayChange reports whether the same deploy may change an output of another stack.
	OutputMayChange func(stack, output string) bool
}

// Set is the change set of one root stack. A reference on the new side depends on
// what becomes of the resource that it refers to, so everything is worked out on
// demand, and once. A Set is not safe for concurrent use.
type Set struct {
	Old, New *project.Tree
	// AsStated is the new side without regard to the old, so evaluating it decides nothing.
	AsStated *project.Tree

	// Notes explain the choices that were made so far.
	Notes []string
	// Assumed names what lies outside the templates and is taken to stay as it is.
	Assumed sets.Set[string]
	// Skipped holds the entries of Options.Skip that were used.
	Skipped []string

	stack   Stack
	options Options
	fates   map[string]Fate
	// These hold the names that the Config of clusters and profiles state.
	oldNames, newNames map[string]*template.Value
}

// New returns the change set for a deploy to a stack.
func New(stack Stack, updated Side, options Options) *Set {
	s := &Set{
		Assumed: sets.New[string](), stack: stack, options: options, fates: map[string]Fate{},
		oldNames: map[string]*template.Value{}, newNames: map[string]*template.Value{},
	}
	oldParameters, newParameters := s.parameters(updated)
	oldOptions, newOptions := stack.treeOptions(oldParameters), stack.treeOptions(newParameters)
	s.AsStated = project.NewTree(updated.Template, newOptions)
	// A parameter that is NoEcho on one side is hidden on both, or the other would give it away.
	secrets := append(project.NewTree(stack.Template, oldOptions).Secrets(), s.AsStated.Secrets()...)
	oldOptions.Secrets, oldOptions.Deployed = secrets, s.OldAttribute
	newOptions.Secrets, newOptions.Deployed = secrets, s.NewAttribute
	newOptions.StackOutput, newOptions.Fallback = s.newStackOutput, s.unchangedTemplate
	s.Old, s.New = project.NewTree(stack.Template, oldOptions), project.NewTree(updated.Template, newOptions)
	return s
}

func (s Stack) treeOptions(parameters template.Parameters) project.Options {
	options := project.Options{StackIDs: map[string]string{}}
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
	for _, d := range slices.Concat(s.New.Declarations(), s.Old.Declarations()) {
		if includes(d.Type) && !listed.Has(d.LogicalID) && !s.isInUnopenedStack(d.LogicalID) {
			listed.Insert(d.LogicalID)
			paths = append(paths, d.LogicalID)
		}
	}
	return paths
}

func (s *Set) isInUnopenedStack(path string) bool {
	stackPath, _ := project.Split(path)
	_, oldErr := s.Old.Stack(stackPath)
	_, newErr := s.New.Stack(stackPath)
	return oldErr != nil || newErr != nil
}

// IsSkipped reports whether the user vouches for a path, with or without the stacks around it.
func (s *Set) IsSkipped(path string) bool {
	for _, skip := range s.options.Skip {
		if strings.HasSuffix("/"+s.options.Name+"/"+path, "/"+skip) {
			s.Skipped = append(s.Skipped, skip)
			return true
		}
	}
	return false
}

func (s *Set) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}
