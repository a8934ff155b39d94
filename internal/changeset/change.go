package changeset

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/native/schema"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// Change is one resource before and after the deploy.
type Change struct {
	Path string
	// Old and New are nil where the template lacks the resource, or its condition is false.
	Old, New *template.Resource
	// IsRetained is set if CloudFormation keeps the old resource should it leave the stack, or be replaced.
	IsRetained bool
}

// Change evaluates a resource on both sides.
func (s *Set) Change(path string) Change {
	return s.change(path, nil)
}

// change evaluates only the wanted properties, since the others may be large or refer to much else.
func (s *Set) change(path string, wanted func(property string) bool) Change {
	c := Change{Path: path, Old: existingWith(s.Old, path, wanted), New: existingWith(s.New, path, wanted)}
	if c.New != nil {
		c.IsRetained = c.New.UpdateReplacePolicy.Is("Retain")
	} else if c.Old != nil {
		c.IsRetained = s.leavesRetained(path)
	}
	return c
}

// Latest returns the new resource, or the old one if it leaves. It is nil if neither side has it.
func (c Change) Latest() *template.Resource {
	return cmp.Or(c.New, c.Old)
}

// MayLeave reports whether an undecided condition may take the resource out of its stack.
func (c Change) MayLeave() bool {
	return c.Old != nil && c.New != nil && !c.New.Exists.Is("true") && !template.Same(c.Old.Exists, c.New.Exists)
}

func only(properties ...string) func(string) bool {
	return func(property string) bool { return slices.Contains(properties, property) }
}

// Existing evaluates a resource, and returns nil unless it may exist.
func Existing(tree *project.Tree, path string) *template.Resource {
	return existingWith(tree, path, nil)
}

func existingWith(tree *project.Tree, path string, wanted func(property string) bool) *template.Resource {
	if r := tree.ResourceWith(path, wanted); r != nil && !r.Exists.Is("false") {
		return r
	}
	return nil
}

// leavesRetained reports whether a resource leaves its stack and is kept, by its
// own DeletionPolicy or that of a nested stack that leaves with it.
func (s *Set) leavesRetained(path string) bool {
	for ; path != "" && existingWith(s.New, path, only()) == nil; path, _ = project.Split(path) {
		if Retains(s.Old.ResourceWith(path, only()).DeletionPolicy) {
			return true
		}
	}
	return false
}

// isSureToBeKept is leavesRetained, but false after an update that failed, which may not have applied the policy.
func (s *Set) isSureToBeKept(path string) bool {
	return !s.stack.IsUnfinished && s.leavesRetained(path)
}

// Retains reports whether a DeletionPolicy is sure to keep a resource that leaves its stack.
func Retains(policy *template.Value) bool {
	return policy.Is("Retain") || policy.Is("RetainExceptOnCreate")
}

// Fate is what a deploy does to a resource's physical ID.
type Fate int

// The fates.
const (
	MayChange Fate = iota // also the answer for a resource that depends on itself
	Kept
	Created
	Replaced
)

// Fate says what becomes of a resource that the new template has.
func (s *Set) Fate(path string) Fate {
	if _, started := s.fates[path]; !started {
		s.fates[path] = MayChange
		s.fates[path] = s.decideFate(path)
	}
	return s.fates[path]
}

func (s *Set) decideFate(path string) Fate {
	if s.isInUnopenedStack(path) {
		return MayChange
	}
	switch c := s.change(path, mayReplace(s.New.Declaration(path).Type)); {
	case c.Old == nil || c.New == nil:
		return Created
	case s.macroWithinChanges(path):
		return MayChange
	case KindOf(c.New.Type) != "":
		return s.options.AskProvider(path)
	case MayBeOrHoldCluster(c.New.Type):
		if gap := s.Container(path); gap != nil && gap.State == Unseen && !s.IsSkipped(path) {
			return MayChange
		}
		return Kept
	case c.Old.Type != c.New.Type || !template.Same(c.Old.Exists, c.New.Exists) || s.awaitsNewName(c.Old):
		return MayChange
	default:
		return s.fateByProperties(c)
	}
}

// awaitsNewName reports whether a deployed role has yet to get the name that its template
// gives it, since an update failed, or since the name has changed outside the stack.
func (s *Set) awaitsNewName(r *template.Resource) bool {
	name := r.Properties.Get("RoleName")
	return s.stack.ID != "" && r.Type == RoleType && !s.HasName(r.LogicalID, name) &&
		(s.stack.IsUnfinished || name.Known() && s.WithoutWriters(r.LogicalID).Get("RoleName").MayChangeOutside())
}

// HasName reports whether a deployed resource's physical ID is a name or, if that is absent, a generated one.
func (s *Set) HasName(path string, name *template.Value) bool {
	if id := s.stack.Resources[path].PhysicalID; name.Kind != template.Absent {
		return name.Is(id)
	}
	return mayBeGeneratedFor(path, s.stack.Resources[path].PhysicalID)
}

// generatedName ends with the start of a logical ID and a random part.
var generatedName = regexp.MustCompile(`(?:^|-)([a-z0-9]+)-[a-z0-9]{12,32}$`)

func mayBeGeneratedFor(path, name string) bool {
	_, logicalID := project.Split(strings.ToLower(path))
	match := generatedName.FindStringSubmatch(strings.ToLower(name))
	return match != nil && strings.HasPrefix(logicalID, match[1])
}

// mayReplace picks the properties of a type that are not sure to change in place.
func mayReplace(resourceType string) func(string) bool {
	t, _ := schema.Of(resourceType)
	return func(property string) bool {
		isPart := func(path string) bool { return strings.HasPrefix(path, property+".") }
		return !slices.Contains(t.Updatable, property) || slices.ContainsFunc(t.CreateOnly, isPart) || slices.ContainsFunc(t.ConditionalCreateOnly, isPart)
	}
}

func (s *Set) fateByProperties(c Change) Fate {
	replacement := native.ReplacementOf(c.New.Type, c.Old.Properties, c.New.Properties)
	if len(replacement.Sure)+len(replacement.Possible) == 0 {
		return Kept
	}
	problems := append(c.Old.Problems(), c.New.Problems()...)
	for _, problem := range problems {
		s.note("%v", problem)
	}
	if len(replacement.Sure) > 0 && len(problems) == 0 {
		return Replaced
	}
	return MayChange
}
