package plan

import (
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// idChange is what a deploy does to a resource's physical ID.
type idChange int

const (
	mayChange idChange = iota // also the answer for a resource that depends on itself
	kept
	created
	replaced
)

const (
	// mayChangeMark follows the name of a value that the deploy may or may not change.
	mayChangeMark = " (may change)"
)

func (p *planner) idChange(path string) idChange {
	if _, started := p.idChanges[path]; !started {
		p.idChanges[path] = mayChange
		p.idChanges[path] = p.decideIDChange(path)
	}
	return p.idChanges[path]
}

func (p *planner) decideIDChange(path string) idChange {
	old, updated := existing(p.old, path), existing(p.updated, path)
	switch {
	case p.isInUnopenedStack(path):
		return mayChange
	case old == nil || updated == nil:
		return created
	case kindOf(updated.Type) != "" && p.resource(path) == nil:
		return mayChange // It is being planned, so it depends on itself.
	case p.macroWithinChanges(path):
		return mayChange
	case mayBeOrHoldCluster(updated.Type):
		return idChangeOf(p.resource(path))
	case old.Type != updated.Type || !template.Same(old.Exists, updated.Exists):
		return mayChange
	}
	before, _ := old.Identity()
	after, exact := updated.Identity()
	if template.Same(before, after) {
		return kept
	}
	problems := append(old.Problems(), updated.Problems()...)
	for _, problem := range problems {
		p.note("%v", problem)
	}
	if exact && len(problems) == 0 && template.Differ(before, after) {
		return replaced
	}
	return mayChange
}

func idChangeOf(r *Resource) idChange {
	switch {
	case r == nil:
		return kept
	case r.mayGetNewID:
		return mayChange
	case r.Action == plan.Replace:
		return replaced
	}
	return kept
}

// oldAttribute answers Ref (the attribute is empty) and Fn::GetAtt on the old side.
func (p *planner) oldAttribute(path, attribute string) *template.Value {
	if text := p.deployment.attribute(p.old, path, attribute); text != "" {
		return template.NewText(text)
	}
	if name := statedName(p.old, p.oldNames, path, attribute); name != nil {
		return name
	}
	if output := p.skippedStackOutput(p.updated, path, attribute); output != nil {
		return output
	}
	return template.NewUnknown(symbol(p.old, path, attribute))
}

// newAttribute gives a resource that keeps its ID the old side's answer, and any other a new one.
func (p *planner) newAttribute(path, attribute string) *template.Value {
	if output := p.skippedStackOutput(p.old, path, attribute); output != nil {
		return output
	}
	change := p.idChange(path)
	if change == kept && p.mayUpdate(path, attribute) {
		change = mayChange
	}
	if change == kept {
		return p.oldAttribute(path, attribute)
	}
	if name := statedName(p.updated, p.newNames, path, attribute); name != nil {
		return name
	}
	s := symbol(p.updated, path, attribute)
	switch change {
	case mayChange:
		s.Name, s.Resource = s.Name+mayChangeMark, ""
	case replaced:
		s.Name, s.Revision = s.Name+" (replaced)", template.NewRevision
	default:
		s.Revision = template.NewRevision
	}
	return template.NewUnknown(s)
}

// skippedStackOutput takes the output of a skipped nested stack from the other side, if that one can be opened.
func (p *planner) skippedStackOutput(other *project.Tree, path, attribute string) *template.Value {
	if name, isOutput := strings.CutPrefix(attribute, "Outputs."); isOutput && !project.IsCDKProvider(path) && p.isSkipped(path) {
		if stack, _ := other.Stack(path); stack != nil && stack.Output(name) != nil {
			return stack.OutputValue(name)
		}
	}
	return nil
}

// mayUpdate reports whether the deploy may change an attribute of a cluster that it keeps.
func (p *planner) mayUpdate(path, attribute string) bool {
	r := p.planned[path]
	return r != nil && r.Kind == spec.KindCluster && r.Action != plan.None &&
		slices.ContainsFunc(spec.Attributes(), func(a spec.Attribute) bool { return a.Updatable && a.Name == attribute })
}

// newStackOutput answers Fn::GetStackOutput for an output that the same deploy may change.
func (p *planner) newStackOutput(arguments *template.Value) *template.Value {
	stack, output := arguments.Get("StackName").Text, arguments.Get("OutputName").Text
	if p.options.outputMayChange == nil || !p.options.outputMayChange(stack, output) {
		return nil
	}
	return template.NewUnknown(template.Symbol{Name: stack + ".Outputs." + output + mayChangeMark})
}

func (p *planner) outputsThatMayChange() []string {
	if p.options.outputMayChange == nil {
		return nil // There is no other stack to ask.
	}
	return slices.DeleteFunc(p.updated.Root.OutputNames(), func(name string) bool {
		return template.Same(p.old.Root.OutputValue(name), p.updated.Root.OutputValue(name))
	})
}

// symbol names its resource only if no other resource can have the same value.
func symbol(tree *project.Tree, path, attribute string) template.Symbol {
	d := tree.Declaration(path)
	if isPhysicalID(d, attribute) {
		attribute = ""
	}
	s := template.ResourceSymbol(path, attribute)
	if familiar := kindOf(d.Type) != "" || d.HasExactReplacementRule(); !familiar || attribute != "" && attribute != "Arn" {
		s.Resource = ""
	}
	return s
}

// isPhysicalID is true of Ref, and of the attribute that equals it in ekscfn's resources.
func isPhysicalID(d template.Declaration, attribute string) bool {
	return attribute == "" || attribute == "Name" && spec.IsOurs(d.Type)
}

// statedName answers Ref for a cluster or profile that the template names.
func statedName(tree *project.Tree, names map[string]*template.Value, path, attribute string) *template.Value {
	if d := tree.Declaration(path); kindOf(d.Type) == "" || !isPhysicalID(d, attribute) {
		return nil
	}
	if _, started := names[path]; !started {
		names[path] = nil // ends a cycle
		if name := nameOf(tree.Resource(path)); name.Kind != template.Absent && !name.Is("") {
			names[path] = name
		}
	}
	return names[path]
}

func nameOf(r *template.Resource) *template.Value {
	if kindOf(r.Type) == spec.KindProfile {
		return configOf(r).GetFold(spec.ProfileName)
	}
	return configOf(r).GetFold(spec.Name)
}
