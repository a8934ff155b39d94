package changeset

import (
	"maps"
	"slices"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// ChangedMacros lists the macros whose outcome may change. None is run.
func (s *Set) ChangedMacros() (gaps []Gap) {
	for _, old := range s.Old.Stacks() {
		updated, err := s.New.Stack(old.Path)
		if err != nil || updated == nil && s.leavesRetained(old.Path) {
			continue
		}
		before, after := macroSites(old), macroSites(updated)
		all := maps.Clone(before)
		maps.Copy(all, after)
		for _, id := range slices.Sorted(maps.Keys(all)) {
			switch path := old.PathOf(id); {
			case before[id] == nil && (after[id].isResource && old.Declaration(id).Node == nil || len(old.Declarations()) == 0):
				gaps = append(gaps, Gap{Path: path, State: Added, Reason: "the macro at " + path + " is new, and what it creates is not planned"})
			case after[id] == nil && before[id].isResource && s.leavesRetained(path):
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
	return before.hasSameInputs(after) && (!after.readsTemplate || !s.templateContextChanges(old, updated))
}

// macroWithinChanges reports whether a macro writes part of a resource that both sides have, and is given something else.
func (s *Set) macroWithinChanges(path string) bool {
	before, after := siteWithin(s.Old, path), siteWithin(s.New, path)
	return !before.hasSameInputs(after) && !s.IsSkipped(path)
}

// templateContextChanges reports whether anything changes that could remove a cluster that a macro writes, or give it another role.
func (s *Set) templateContextChanges(old, updated *project.Instance) bool {
	sectionChanges := func(name string) bool { // Using an entry that only one side has is a change of its own, or fails.
		before, after := template.AsWritten(template.Lookup(old.Template.Root, name)), template.AsWritten(template.Lookup(updated.Template.Root, name))
		return slices.ContainsFunc(template.Pairs(before, after), func(p template.Pair) bool {
			return p.Old.Kind != template.Absent && p.New.Kind != template.Absent && !template.Same(p.Old, p.New)
		})
	}
	parameterChanges := func(declared template.Entry) bool {
		after := updated.Parameter(declared.Name)
		return after != nil && !template.Same(old.Parameter(declared.Name), after)
	}
	idChanges := func(d template.Declaration) bool {
		if !isKeyOrRole(d.Type) && d.Type != "AWS::EC2::Subnet" && d.Type != "AWS::EC2::SecurityGroup" && !project.IsNestedStack(d.Type) {
			return false
		}
		fate := s.Fate(updated.PathOf(d.LogicalID))
		return fate == Replaced || fate == MayChange
	}
	return sectionChanges("Conditions") || sectionChanges("Mappings") ||
		slices.ContainsFunc(old.Template.Parameters(), parameterChanges) || slices.ContainsFunc(updated.Declarations(), idChanges)
}
