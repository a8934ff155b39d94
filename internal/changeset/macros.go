package changeset

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/native/schema"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// ChangedMacros lists the macros whose outcome may change. None is run.
func (s *Set) ChangedMacros() (gaps []Gap) {
	for _, old := range s.Old.Stacks() {
		updated, err := s.New.Stack(old.Path)
		if err != nil || updated == nil && s.isSureToBeKept(old.Path) {
			continue
		}
		before, after := macroSites(old), macroSites(updated)
		all := maps.Clone(before)
		maps.Copy(all, after)
		for _, id := range slices.Sorted(maps.Keys(all)) {
			switch path := old.PathOf(id); {
			case before[id] == nil && (after[id].isResource && old.Declaration(id).Node == nil || len(old.Declarations()) == 0):
				gaps = append(gaps, Gap{Path: path, State: Added, Reason: "the macro at " + path + " is new, and what it creates is not planned"})
			case after[id] == nil && before[id].isResource && s.isSureToBeKept(path):
			case before[id] != nil && after[id] != nil && s.isSameSite(before[id], after[id], old, updated):
				s.Assumed.Insert("the output of the macro at " + path)
			default:
				gaps = append(gaps, changedMacro(path, before[id], after[id]))
			}
		}
	}
	return gaps
}

func changedMacro(path string, sites ...*macroSite) Gap {
	gap := Gap{Path: path, State: UnseenDependents, Reason: "Only CloudFormation can expand this macro, and it or what it reads has changed."}
	if slices.ContainsFunc(sites, func(site *macroSite) bool { return site != nil && !site.hasOnlyDependents }) {
		gap.State = Unseen
	}
	return gap
}

func (s *Set) isSameSite(before, after *macroSite, old, updated *project.Instance) bool {
	return !s.stack.IsUnfinished && s.haveSameInputs(before, after) && (!after.readsTemplate || !s.templateContextChanges(after, old, updated))
}

// macroWithinChanges reports whether a macro writes part of a resource that both sides have, and is given something else.
func (s *Set) macroWithinChanges(path string) bool {
	before, after := siteWithin(s.Old, path), siteWithin(s.New, path)
	return !s.haveSameInputs(before, after) && !s.IsSkipped(path)
}

// templateContextChanges reports whether anything changes that could remove a cluster that a macro writes, or take its key or role away.
func (s *Set) templateContextChanges(site *macroSite, old, updated *project.Instance) bool {
	var followed sets.Set[string]
	if site.isTransform {
		followed = followedNames(old)
	}
	entryChanges := func(section string, countsIfRemoved bool) bool {
		before, after := template.AsWritten(template.Lookup(old.Template.Root, section)), template.AsWritten(template.Lookup(updated.Template.Root, section))
		return slices.ContainsFunc(template.Pairs(before, after), func(p template.Pair) bool {
			return p.Old.Kind != template.Absent && (countsIfRemoved || p.New.Kind != template.Absent) && !followed.Has(p.Key) && !template.Same(p.Old, p.New)
		})
	}
	parameterChanges := func(declared template.Entry) bool {
		after := updated.Parameter(declared.Name)
		return after != nil && !followed.Has(declared.Name) && !template.Same(old.Parameter(declared.Name), after)
	}
	networkChanges := func(d template.Declaration) bool {
		if d.Type != "AWS::EC2::Subnet" && d.Type != "AWS::EC2::SecurityGroup" && !project.IsNestedStack(d.Type) {
			return false
		}
		fate := s.Fate(updated.PathOf(d.LogicalID))
		return fate == Replaced || fate == MayChange
	}
	return entryChanges("Conditions", false) || entryChanges("Mappings", true) || slices.ContainsFunc(old.Template.Parameters(), parameterChanges) ||
		followed == nil && (slices.ContainsFunc(updated.Declarations(), networkChanges) || len(s.Losses()) > 0)
}

// followedNames lists the parameters and conditions whose effect can be seen although a macro gets the whole
// template: those that it refers to in CloudFormation's own way and spells in no text. It is
// nil if the template has a section, a type or an attribute from which the macro may make a cluster.
func followedNames(stack *project.Instance) sets.Set[string] {
	names := sets.New[string]()
	var texts []string
	for _, section := range template.Entries(stack.Document().Root) {
		if !slices.Contains(sections, section.Name) {
			return nil
		}
		for _, reference := range stack.References(section.Value) {
			if reference.Section != "Mappings" {
				names.Insert(reference.Name)
			}
		}
	}
	for _, d := range stack.Declarations() {
		if _, hasSchema := schema.Of(d.Type); !hasSchema && !strings.HasPrefix(d.Type, "Custom::") && !strings.HasPrefix(d.Type, "AWSQS::") || !isPlain(template.AsWritten(d.Node)) {
			return nil
		}
		stack.Resource(d.LogicalID).Properties.Walk(nil, func(_ *field.Path, leaf *template.Value) { texts = append(texts, leaf.Pattern()) })
	}
	template.AsWritten(template.Lookup(stack.Template.Root, "Conditions")).Walk(nil, func(_ *field.Path, leaf *template.Value) {
		if !names.Has(leaf.Text) {
			texts = append(texts, leaf.Text)
		}
	})
	return names.Delete(word.FindAllString(strings.Join(texts, " "), -1)...)
}

var word = regexp.MustCompile(`[A-Za-z0-9]+`)

var sections = []string{"AWSTemplateFormatVersion", "Transform", "Description", "Metadata", "Parameters", "Rules", "Mappings", "Conditions", "Resources", "Outputs"}
