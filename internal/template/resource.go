package template

import (
	"slices"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Declaration is an entry of Resources before it is evaluated.
type Declaration struct {
	LogicalID string
	Type      string
	// Condition is the name of the resource's condition, if it has one.
	Condition string
	At        Position
	Node      *yaml.Node
}

// IsMacro reports whether only CloudFormation can expand the entry to resources:
// it is an Fn::Transform, or an Fn::ForEach that was not expanded.
func (d Declaration) IsMacro() bool {
	return isMacro(d.LogicalID)
}

// Declarations lists the stack's resources in the order they are written, with loops expanded. Do not change the list.
func (s *Stack) Declarations() []Declaration {
	declarations := s.declarations()
	s.options.Budget.spend(len(declarations)*visitCost, s.doc.Position(s.doc.Root))
	return declarations
}

// Declarations lists the entries of Resources as they are written. Loops are not expanded.
func (d *Document) Declarations() []Declaration {
	var declarations []Declaration
	for _, entry := range Entries(Lookup(d.Root, "Resources")) {
		declarations = append(declarations, d.declaration(entry))
	}
	return declarations
}

func (d *Document) declaration(entry Entry) Declaration {
	return Declaration{
		LogicalID: entry.Name,
		Type:      ScalarText(Lookup(entry.Value, "Type")),
		Condition: ConditionOf(entry.Value),
		At:        d.Position(entry.Key),
		Node:      Resolve(entry.Value),
	}
}

// Declaration returns an entry of Resources, which is zero if there is none of that name.
func (s *Stack) Declaration(logicalID string) Declaration {
	if entry := s.entry(s.section("Resources"), logicalID); entry.Key != nil {
		return s.doc.declaration(entry)
	}
	return Declaration{}
}

// ConditionOf returns the name of a resource's or an output's condition, or "" if none is written out.
func ConditionOf(resource *yaml.Node) string {
	if name := Lookup(resource, "Condition"); name != nil && !IsCall(name) {
		return name.Value
	}
	return ""
}

// Resource is an evaluated resource.
type Resource struct {
	Declaration
	// Exists is "true", "false" or unknown, by the resource's condition.
	Exists *Value
	// Properties of a macro are its arguments.
	Properties *Value
	// The policies are absent where the template leaves them to CloudFormation.
	DeletionPolicy, UpdateReplacePolicy *Value
}

// Resource evaluates a resource, or returns nil if the template has none of that name.
func (s *Stack) Resource(logicalID string) *Resource {
	return s.ResourceWith(logicalID, nil)
}

// ResourceWith is Resource without the properties that are not wanted. A nil function wants all.
func (s *Stack) ResourceWith(logicalID string, wanted func(property string) bool) *Resource {
	d := s.Declaration(logicalID)
	if d.Node == nil {
		return nil
	}
	r := &Resource{
		Declaration:         d,
		Exists:              s.exists(d.Node),
		DeletionPolicy:      s.evaluate(Lookup(d.Node, "DeletionPolicy")),
		UpdateReplacePolicy: s.evaluate(Lookup(d.Node, "UpdateReplacePolicy")),
	}
	switch properties := Lookup(d.Node, "Properties"); {
	case r.IsMacro():
		r.Properties = s.evaluate(d.Node)
	case IsNull(properties):
		r.Properties = &Value{Kind: Map, At: r.At}
	case wanted != nil && properties.Kind == yaml.MappingNode && !IsCall(properties):
		entries := slices.DeleteFunc(Entries(properties), func(e Entry) bool { return !wanted(e.Name) && !isMacro(e.Name) })
		r.Properties = s.evaluate(withEntries(properties, entries))
	default:
		r.Properties = s.options.Budget.limitResource(s.evaluate(properties))
	}
	return r
}

func (s *Stack) exists(resource *yaml.Node) *Value {
	if Lookup(resource, "Condition") == nil {
		return boolean(true)
	}
	return s.evaluateBoolean(resource)
}

// Problems lists the expressions of the resource that cannot be evaluated.
func (r *Resource) Problems() []Problem {
	var problems []Problem
	report := func(path *field.Path, v *Value) {
		if v.Kind == Invalid {
			problems = append(problems, r.Problem(v.At, path, v.Text))
		}
	}
	r.Exists.Walk(field.NewPath("Condition"), report)
	r.DeletionPolicy.Walk(field.NewPath("DeletionPolicy"), report)
	r.UpdateReplacePolicy.Walk(field.NewPath("UpdateReplacePolicy"), report)
	r.Properties.Walk(nil, report)
	return problems
}

// Problem returns a problem of this resource. A nil path means all its properties.
func (d Declaration) Problem(at Position, path *field.Path, message string) Problem {
	if path == nil {
		path = field.NewPath("Properties")
	}
	return Problem{Position: at, LogicalID: d.LogicalID, Path: path.String(), Message: message}
}
