package project

import (
	"cmp"
	"errors"
	"path"
	"slices"

	"github.com/ekscfn/ekscfn/internal/template"
)

// Options say what is known about a deployment. Parameters are the root stack's,
// and Deployed is asked with a resource's path.
type Options struct {
	template.Options
	// StackIDs holds the ARNs of nested stacks that are deployed, by path.
	StackIDs map[string]string
	// OpensSources opens a nested stack in S3 by its source: see [Instance.SourceOf].
	OpensSources bool
	// Fallback may return a template for a nested stack whose own is unavailable.
	Fallback func(path string, location *template.Value) *Template
}

// Tree evaluates a root stack with its nested stacks as if they were one
// template. It names each resource by its path: "Eks/Cluster" is the resource
// Cluster in the nested stack Eks. A nested stack is opened when it is first
// needed. A Tree is not safe for concurrent use.
type Tree struct {
	Root    *Instance
	options Options
	nested  map[string]opened
	// revisions are those of resources, for Options.Guess.
	revisions map[string]string
	errs      []error
}

// NewTree returns an evaluator of a root stack's template.
func NewTree(root *Template, options Options) *Tree {
	options.Budget = cmp.Or(options.Budget, &template.Budget{})
	t := &Tree{options: options, nested: map[string]opened{}, revisions: map[string]string{}}
	t.Root = t.instantiate(&Instance{Template: root, Options: options.Options, exists: template.NewText("true")})
	return t
}

// Err joins the errors that evaluation has met so far: a nested template that
// cannot be parsed, a cycle, or a limit. Check it before acting on any result.
func (t *Tree) Err() error {
	return errors.Join(append(slices.Clip(t.errs), t.options.Budget.Err())...)
}

// Split returns the path of the stack that holds a resource, which is "" for the root, and its logical ID.
func Split(resourcePath string) (stackPath, logicalID string) {
	stackPath, logicalID = path.Split(resourcePath)
	return stackPath[:max(0, len(stackPath)-1)], logicalID
}

// Stack returns the stack at a path. It is nil without an error if the template
// has no nested stack there, or its condition is false.
func (t *Tree) Stack(stackPath string) (*Instance, error) {
	if stackPath == "" {
		return t.Root, nil
	}
	parentPath, logicalID := Split(stackPath)
	parent, err := t.Stack(parentPath)
	if parent == nil {
		return nil, err
	}
	return t.open(parent, logicalID)
}

// Stacks lists the root stack and every nested stack that can be opened, each before those within it.
func (t *Tree) Stacks() []*Instance {
	stacks := []*Instance{t.Root}
	for i := 0; i < len(stacks); i++ {
		for _, d := range stacks[i].Declarations() {
			if child, _ := t.open(stacks[i], d.LogicalID); child != nil {
				stacks = append(stacks, child)
			}
		}
	}
	return stacks
}

// Declarations lists all resources in the order they are written. A nested stack is followed by its resources.
func (t *Tree) Declarations() []template.Declaration {
	all, _ := t.flatten(t.Root, func(s *Instance) ([]template.Declaration, error) { return s.Declarations(), nil })
	return all
}

// Order lists the resources that exist, each after all that it depends on, like [template.Stack.Order].
func (t *Tree) Order() ([]template.Declaration, error) {
	return t.flatten(t.Root, func(s *Instance) ([]template.Declaration, error) { return s.Order() })
}

func (t *Tree) flatten(s *Instance, list func(*Instance) ([]template.Declaration, error)) ([]template.Declaration, error) {
	declarations, err := list(s)
	var all []template.Declaration
	for _, d := range declarations {
		child, _ := t.open(s, d.LogicalID)
		d.LogicalID = s.PathOf(d.LogicalID)
		all = append(all, d)
		if child != nil {
			within, nestedErr := t.flatten(child, list)
			all, err = append(all, within...), cmp.Or(err, nestedErr)
		}
	}
	return all, err
}

// Declaration returns the resource at a path as it is written. It is zero if there is none.
func (t *Tree) Declaration(resourcePath string) template.Declaration {
	stackPath, logicalID := Split(resourcePath)
	s, _ := t.Stack(stackPath)
	if s == nil {
		return template.Declaration{}
	}
	d := s.Declaration(logicalID)
	if d.Node != nil {
		d.LogicalID = resourcePath
	}
	return d
}

// Resource evaluates the resource at a path, or returns nil if there is none. It
// exists only if the nested stacks around it do.
func (t *Tree) Resource(resourcePath string) *template.Resource {
	return t.ResourceWith(resourcePath, nil)
}

// ResourceWith is Resource with only some properties, like [template.Stack.ResourceWith].
func (t *Tree) ResourceWith(resourcePath string, wanted func(property string) bool) *template.Resource {
	stackPath, logicalID := Split(resourcePath)
	if s, _ := t.Stack(stackPath); s != nil {
		return s.resourceInTree(logicalID, wanted)
	}
	return nil
}

// Secrets names the NoEcho parameters of all the templates.
func (t *Tree) Secrets() (names []string) {
	for _, s := range t.Stacks() {
		names = append(names, s.Template.Secrets()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
