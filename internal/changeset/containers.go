package changeset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// Gap is a part of a stack that may hold a cluster, and that cannot be compared.
type Gap struct {
	// Type is empty for a macro.
	Path, Type string
	State      GapState
	// Reason is a sentence.
	Reason string
}

// GapState says what a gap means for the clusters that may be in it.
type GapState int

// The states.
const (
	// Unseen may change or be deleted.
	Unseen GapState = iota
	// UnseenDependents is Unseen, but holds no cluster: only node groups, for example.
	UnseenDependents
	// Retained leaves the stack, and is kept.
	Retained
	// Unchanged is taken to stay as it is.
	Unchanged
	// Added is new, so it can lose nothing.
	Added
)

// Container looks at a nested stack, or another resource that may hold a cluster.
// It returns nil if both sides can open it.
func (s *Set) Container(path string) *Gap {
	c := s.Change(path)
	if c.Latest() == nil || project.IsCDKProvider(path) {
		return nil
	}
	gap := func(state GapState, format string, args ...any) *Gap {
		return &Gap{path, cmp.Or(c.Old, c.New).Type, state, fmt.Sprintf(format, args...)}
	}
	oldErr, newErr := whyUnopened(s.Old, c.Old), whyUnopened(s.New, c.New)
	switch {
	case oldErr == nil && newErr == nil:
		if file := s.fileOfBothSides(path); file != "" {
			return gap(Unseen, "Both sides read %s, so a change to that file cannot be seen. Put the old templates in a folder of their own.", file)
		}
		return nil
	case c.Old == nil:
		return gap(Added, "%s is new, and what it creates is not planned: %v", path, newErr)
	case c.New == nil && s.isSureToBeKept(path):
		return gap(Retained, "It leaves the stack, and CloudFormation's DeletionPolicy keeps it.")
	case c.New == nil:
		return gap(Unseen, "It is removed, and plan cannot look into it: %v.", oldErr)
	case oldErr != nil && newErr != nil && s.isUnchanged(c):
		s.Assumed.Insert("the contents of " + path)
		s.NoteAssumptions(c)
		return gap(Unchanged, "It is given the same as before.")
	}
	if source := s.sourceOf(c.New); source != "" && !s.options.LocalNested {
		return gap(Unseen, "It may change. If %s is the source of its template, add --local-nested to plan with that.", source)
	}
	return gap(Unseen, "It may change, and plan cannot look into it: %v.", cmp.Or(newErr, oldErr))
}

// whyUnopened says why the resources within one cannot be seen. It is nil if they can, or if r is.
func whyUnopened(tree *project.Tree, r *template.Resource) error {
	switch {
	case r == nil:
		return nil
	case !project.IsNestedStack(r.Type):
		return errors.New("a " + r.Type + " does not show what it does to a cluster")
	}
	_, err := tree.Stack(r.LogicalID)
	return err
}

func (s *Set) sourceOf(nested *template.Resource) string {
	if !project.IsNestedStack(nested.Type) {
		return ""
	}
	return StackOf(s.New, nested.LogicalID).SourceOf(project.Location(nested))
}

// isUnchanged reports whether a resource that cannot be opened is given the same as before.
// After an update that failed, the old template does not show what it was given.
func (s *Set) isUnchanged(c Change) bool {
	if s.stack.IsUnfinished || c.Old.Type != c.New.Type || !template.Same(c.Old.Exists, c.New.Exists) {
		return false
	}
	if location := project.Location(c.New); project.IsNestedStack(c.Old.Type) && len(location.Choices) == 0 {
		return s.isSameRemoteFile(c.Path, location) && template.Same(c.Old.Properties.Get("Parameters"), c.New.Properties.Get("Parameters"))
	}
	return template.Same(c.Old.Properties, c.New.Properties) && s.sources.areSame(includedBy(s.Old, c.Old), includedBy(s.New, c.New))
}

func includedBy(tree *project.Tree, r *template.Resource) (files includes) {
	stack := StackOf(tree, r.LogicalID)
	files.add(stack, stack.Template, bothReadings(stack.Stack, r.Node))
	return files
}

// MayUse returns the values that a cluster within a container may have for its key or
// role: what the container is given, and the ARNs in its texts and its local files.
func (s *Set) MayUse(path string) *template.Value {
	r := s.Old.Resource(path)
	values := []*template.Value{r.Properties, arnsIn(r.Properties)}
	for _, doc := range includedBy(s.Old, r).docs {
		values = append(values, arnsIn(template.NewStack(doc, template.Options{}).Evaluate(doc.Root)))
	}
	return &template.Value{Kind: template.List, Items: values}
}

// isSameRemoteFile is false for a local path, even one that Rain uploads, since that
// file changes under its name. So does one in S3 whose source has changed.
func (s *Set) isSameRemoteFile(path string, location *template.Value) bool {
	return !s.stack.IsUnfinished && template.Same(project.Location(s.Old.Resource(path)), location) && !project.IsLocal(location) &&
		!strings.Contains(location.Text, "Rain::") && !s.sources.differAt(path)
}

// unchangedTemplate gives the new side the old template of a nested stack whose URL stays the same.
func (s *Set) unchangedTemplate(path string, location *template.Value) *project.Template {
	old, _ := s.Old.Stack(path)
	if old == nil || !s.isSameRemoteFile(path, location) {
		return nil
	}
	if !project.IsCDKProvider(path) {
		s.Assumed.Insert("the contents of " + path)
	}
	return old.Template
}

func (s *Set) fileOfBothSides(path string) string {
	old, _ := s.Old.Stack(path)
	updated, _ := s.New.Stack(path)
	if old == nil || updated == nil || old.Template == updated.Template || !s.sources.isSharedFile(old.Template.File, updated.Template.File) {
		return ""
	}
	return updated.Template.Name
}

// Undeclared lists what the deployed stack holds although its template does not show
// it, such as what a failed deploy was going to remove. The next deploy deletes that.
func (s *Set) Undeclared(includes func(resourceType string) bool) (gaps []Gap) {
	for _, path := range slices.Sorted(maps.Keys(s.stack.Resources)) {
		r := s.stack.Resources[path]
		if !includes(r.Type) || r.IsFromModule || project.IsCDKProvider(path) || existingWith(s.Old, path, only()) != nil {
			continue
		}
		// A nested stack that cannot be opened stands for it, and so does a macro.
		if stack := StackOf(s.Old, path); stack != nil && len(macroSites(stack)) == 0 {
			gaps = append(gaps, Gap{path, r.Type, Unseen, "The stack has it as " + r.PhysicalID + ", but the stack's template does not."})
		}
	}
	return gaps
}
