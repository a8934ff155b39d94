package changeset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// MayChangeMark follows the name of a value that the deploy may or may not change.
const MayChangeMark = " (may change)"

// OldAttribute answers Ref (the attribute is empty) and Fn::GetAtt on the old side.
func (s *Set) OldAttribute(path, attribute string) *template.Value {
	if text := s.deployedAttribute(path, attribute); text != "" {
		return template.NewText(text)
	}
	if name := statedName(s.Old, s.oldNames, path, attribute); name != nil {
		return name
	}
	if output := s.skippedStackOutput(s.New, path, attribute); output != nil {
		return output
	}
	return template.NewUnknown(symbol(s.Old, path, attribute))
}

// NewAttribute gives a resource that keeps its ID the old side's answer, and any other a new one.
func (s *Set) NewAttribute(path, attribute string) *template.Value {
	if output := s.skippedStackOutput(s.Old, path, attribute); output != nil {
		return output
	}
	fate := s.Fate(path)
	if fate == Kept && s.mayUpdate(path, attribute) {
		fate = MayChange
	}
	if fate == Kept {
		return s.OldAttribute(path, attribute)
	}
	if name := statedName(s.New, s.newNames, path, attribute); name != nil {
		return name
	}
	id := symbol(s.New, path, attribute)
	switch fate {
	case MayChange:
		id.Name, id.Resource = id.Name+MayChangeMark, ""
	case Replaced:
		id.Name, id.Revision = id.Name+" (replaced)", template.NewRevision
	default:
		id.Revision = template.NewRevision
	}
	return template.NewUnknown(id)
}

// deployedAttribute returns what a resource's physical ID tells of Ref or an attribute, or "".
func (s *Set) deployedAttribute(path, attribute string) string {
	id, pseudo := s.stack.Resources[path].PhysicalID, s.stack.Pseudo
	if id == "" {
		return ""
	}
	name := arn.ARN{Partition: pseudo["AWS::Partition"], AccountID: pseudo["AWS::AccountId"]}
	switch declaration := s.Old.Declaration(path); {
	case isPhysicalID(declaration, attribute):
		return id
	case attribute == "Arn" && declaration.Type == "AWS::KMS::Key":
		name.Service, name.Region, name.Resource = "kms", pseudo["AWS::Region"], "key/"+id
	case attribute == "Arn" && declaration.Type == "AWS::IAM::Role":
		rolePath := s.Old.Resource(path).Properties.Get("Path")
		if !rolePath.Known() {
			return ""
		}
		name.Service, name.Resource = "iam", "role"+cmp.Or(rolePath.Text, "/")+id
	default:
		return ""
	}
	return name.String()
}

// skippedStackOutput takes the output of a skipped nested stack from the other side, if that one can be opened.
func (s *Set) skippedStackOutput(other *project.Tree, path, attribute string) *template.Value {
	if name, isOutput := strings.CutPrefix(attribute, "Outputs."); isOutput && !project.IsCDKProvider(path) && s.IsSkipped(path) {
		if stack, _ := other.Stack(path); stack != nil && stack.Output(name) != nil {
			return stack.OutputValue(name)
		}
	}
	return nil
}

// mayUpdate reports whether the deploy may change an attribute of a cluster that it keeps.
func (s *Set) mayUpdate(path, attribute string) bool {
	return KindOf(s.New.Declaration(path).Type) == spec.KindCluster &&
		slices.ContainsFunc(spec.Attributes(), func(a spec.Attribute) bool { return a.Updatable && a.Name == attribute }) &&
		!template.Same(s.Old.Resource(path).Properties, s.New.Resource(path).Properties)
}

// newStackOutput answers Fn::GetStackOutput for an output that the same deploy may change.
func (s *Set) newStackOutput(arguments *template.Value) *template.Value {
	stack, output := arguments.Get("StackName").Text, arguments.Get("OutputName").Text
	if s.options.OutputMayChange == nil || !s.options.OutputMayChange(stack, output) {
		return nil
	}
	return template.NewUnknown(template.Symbol{Name: stack + ".Outputs." + output + MayChangeMark})
}

// OutputsThatMayChange names the root stack's outputs that may get another value.
func (s *Set) OutputsThatMayChange() []string {
	if s.options.OutputMayChange == nil {
		return nil // There is no other stack to ask.
	}
	return slices.DeleteFunc(s.New.Root.OutputNames(), func(name string) bool {
		return template.Same(s.Old.Root.OutputValue(name), s.New.Root.OutputValue(name))
	})
}

// symbol names its resource only if no other resource can have the same value.
func symbol(tree *project.Tree, path, attribute string) template.Symbol {
	d := tree.Declaration(path)
	if isPhysicalID(d, attribute) {
		attribute = ""
	}
	s := template.ResourceSymbol(path, attribute)
	if familiar := KindOf(d.Type) != "" || d.HasExactReplacementRule(); !familiar || attribute != "" && attribute != "Arn" {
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
	if d := tree.Declaration(path); KindOf(d.Type) == "" || !isPhysicalID(d, attribute) {
		return nil
	}
	if _, started := names[path]; !started {
		names[path] = nil // ends a cycle
		if name := NameOf(tree.Resource(path)); name.Kind != template.Absent && !name.Is("") {
			names[path] = name
		}
	}
	return names[path]
}
