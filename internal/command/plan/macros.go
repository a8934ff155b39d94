package plan

import (
	"maps"
	"slices"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
)

// addMacros makes each macro unknown whose outcome may change. Plan runs none.
func (p *planner) addMacros() {
	for _, old := range p.old.Stacks() {
		updated, err := p.updated.Stack(old.Path)
		if err != nil || updated == nil && p.isRetained(old.Path) {
			continue
		}
		before, after := macroSites(old), macroSites(updated)
		all := maps.Clone(before)
		maps.Copy(all, after)
		for _, id := range slices.Sorted(maps.Keys(all)) {
			switch path := old.PathOf(id); {
			case before[id] == nil && (after[id].isResource && old.Declaration(id).Node == nil || len(old.Declarations()) == 0):
				p.note("the macro at %s is new, and what it creates is not planned", path)
			case after[id] == nil && before[id].isResource && p.isRetained(path):
			case before[id] != nil && after[id] != nil && p.isSameSite(before[id], after[id], old, updated):
				p.assumed.Insert("the output of the macro at " + path)
			default:
				p.addChangedMacro(path)
			}
		}
	}
}

func (p *planner) addChangedMacro(path string) {
	i := slices.IndexFunc(p.Resources, func(r Resource) bool { return r.LogicalID == path })
	if i < 0 {
		i, p.Resources = len(p.Resources), append(p.Resources, Resource{LogicalID: path, Kind: kindMacro, Action: plan.None})
	}
	r := &p.Resources[i]
	if stopsAlready := r.Action == plan.Refuse || r.DestroysCluster() || r.Action == Unknown && r.Kind == kindNestedStack; !stopsAlready {
		p.unknownUnlessSkipped(r, "Only CloudFormation can expand this macro, and it or what it reads has changed.")
	}
}

func (p *planner) isSameSite(before, after *macroSite, old, updated *project.Instance) bool {
	return before.hasSameInputs(after) && (!after.readsTemplate || !p.templateContextChanges(old, updated))
}

// macroWithinChanges reports whether a macro writes part of a resource that both sides have, and is given something else.
func (p *planner) macroWithinChanges(path string) bool {
	before, after := siteWithin(p.old, path), siteWithin(p.updated, path)
	return !before.hasSameInputs(after) && !p.isSkipped(path)
}

// templateContextChanges reports whether anything changes that could remove a cluster that a macro writes, or give it another role.
func (p *planner) templateContextChanges(old, updated *project.Instance) bool {
	sectionChanges := func(name string) bool {
		return !template.Same(template.AsWritten(template.Lookup(old.Template.Root, name)), template.AsWritten(template.Lookup(updated.Template.Root, name)))
	}
	parameterChanges := func(declared template.Entry) bool {
		before := old.Parameter(declared.Name)
		return before != nil && !template.Same(before, updated.Parameter(declared.Name))
	}
	idChanges := func(d template.Declaration) bool {
		change := kept
		if d.HasExactReplacementRule() || project.IsNestedStack(d.Type) {
			change = p.idChange(updated.PathOf(d.LogicalID))
		}
		return change == replaced || change == mayChange
	}
	return sectionChanges("Conditions") || sectionChanges("Mappings") ||
		slices.ContainsFunc(updated.Template.Parameters(), parameterChanges) || slices.ContainsFunc(updated.Declarations(), idChanges)
}
