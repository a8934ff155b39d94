package changeset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/native/schema"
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
	if stated := statedAttribute(s.Old, s.oldStated, path, attribute); stated != nil {
		return stated
	}
	if output := s.skippedStackOutput(s.New, path, attribute); output != nil {
		return output
	}
	return template.NewUnknown(s.symbol(s.Old, path, attribute))
}

// NewAttribute gives a resource that keeps its ID the old side's answer, and any other a new one.
func (s *Set) NewAttribute(path, attribute string) *template.Value {
	if output := s.skippedStackOutput(s.Old, path, attribute); output != nil {
		return output
	}
	fate := s.Fate(path)
	if fate == Kept {
		fate = s.fateInPlace(path, attribute)
	}
	if fate == Kept {
		return s.OldAttribute(path, attribute)
	}
	if stated := statedAttribute(s.New, s.newStated, path, attribute); stated != nil {
		return stated
	}
	id := s.symbol(s.New, path, attribute)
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
	case attribute == "Arn" && isKey(declaration.Type):
		name.Service, name.Region, name.Resource = "kms", pseudo["AWS::Region"], "key/"+id
	case attribute == "Arn" && declaration.Type == RoleType:
		rolePath := s.Old.ResourceWith(path, only("Path")).Properties.Get("Path")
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

// fateInPlace says whether an attribute keeps its value when its resource keeps its ID.
func (s *Set) fateInPlace(path, attribute string) Fate {
	resourceType := s.New.Declaration(path).Type
	behind := native.PropertiesBehind(resourceType, attribute)
	isUpdatable := func(a spec.Attribute) bool { return a.Updatable && a.Name == attribute }
	wanted := only(append(behind, strings.Split(attribute, ".")[0])...) // An attribute that has a property's name shows its value.
	switch {
	case attribute == "" || project.IsNestedStack(resourceType):
		return Kept
	case KindOf(resourceType) == spec.KindCluster && slices.ContainsFunc(spec.Attributes(), isUpdatable):
		wanted = nil
	case KindOf(resourceType) != "":
		return Kept
	}
	switch c := s.change(path, wanted); {
	case template.Same(c.Old.Properties, c.New.Properties):
		return Kept
	case len(behind) > 0 && template.Differ(c.Old.Properties, c.New.Properties):
		return Replaced
	}
	return MayChange
}

// symbol names its resource only if no other resource can have the same value.
func (s *Set) symbol(tree *project.Tree, path, attribute string) template.Symbol {
	d := tree.Declaration(path)
	if isPhysicalID(d, attribute) {
		attribute = ""
	}
	if !project.IsCDKProvider(path) { // whose outputs are recognised by their path
		path = s.options.Prefix + path
	}
	symbol := template.ResourceSymbol(path, attribute)
	_, hasSchema := schema.Of(d.Type)
	isOwn := attribute == "" || attribute == "Arn" || len(native.PropertiesBehind(d.Type, attribute)) > 0
	if !isOwn || !hasSchema && KindOf(d.Type) == "" {
		symbol.Resource = ""
	}
	return symbol
}

// isPhysicalID is true of Ref, and of the attribute that equals it in ekscfn's resources.
func isPhysicalID(d template.Declaration, attribute string) bool {
	return attribute == "" || attribute == "Name" && spec.IsOurs(d.Type)
}

// statedAttribute answers Ref for a cluster or profile that the template names, and Version for a cluster that states one.
func statedAttribute(tree *project.Tree, known map[string]*template.Value, path, attribute string) *template.Value {
	d, key := tree.Declaration(path), path+"."+attribute
	if KindOf(d.Type) == "" || !isPhysicalID(d, attribute) && attribute != "Version" {
		return nil
	}
	if _, started := known[key]; !started {
		known[key] = nil // ends a cycle
		r := tree.Resource(path)
		stated := NameOf(r)
		if attribute == "Version" {
			stated = ConfigOf(r).GetFold(spec.Version)
		}
		if stated.Kind != template.Absent && !stated.Is("") {
			known[key] = stated
		}
	}
	return known[key]
}
