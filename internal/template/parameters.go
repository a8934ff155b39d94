package template

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Parameters are the values that a deployment gives, by name. A nil value means
// UsePreviousValue: the parameter is unknown, and its default does not apply.
type Parameters map[string]*Value

// Parameters lists the declarations of the template's parameters.
func (d *Document) Parameters() []Entry {
	return Entries(Lookup(d.Root, "Parameters"))
}

// OnlyParameters returns a document that holds nothing else, so that the rest need not stay in memory.
func (d *Document) OnlyParameters() *Document {
	return &Document{Name: d.Name, Root: withEntries(d.Root, slices.DeleteFunc(Entries(d.Root), func(e Entry) bool { return e.Name != "Parameters" }))}
}

// Secrets names the template's NoEcho parameters.
func (d *Document) Secrets() (names []string) {
	for _, parameter := range d.Parameters() {
		if isNoEcho(parameter.Value) {
			names = append(names, parameter.Name)
		}
	}
	return names
}

func isNoEcho(declaration *yaml.Node) bool {
	return strings.EqualFold(ScalarText(Lookup(declaration, "NoEcho")), "true")
}

func (s *Stack) parameter(name string, declaration *yaml.Node) *Value {
	if s.parameters[name] == nil {
		s.parameters[name] = s.readParameter(name, declaration)
	}
	return s.parameters[name]
}

func (s *Stack) readParameter(name string, declaration *yaml.Node) *Value {
	v := s.parameterText(name, declaration)
	parameterType := ScalarText(Lookup(declaration, "Type"))
	secret := isNoEcho(declaration) || slices.Contains(s.options.Secrets, name)
	if strings.HasPrefix(parameterType, "AWS::SSM::Parameter::Value<") { // The value is only the name of an entry in Parameter Store.
		entry := cmp.Or(v, NewUnknown(Symbol{Name: name}))
		if v = s.outside(ParameterStore, entry); v == nil {
			return NewUnknown(Symbol{Name: name, Revision: entry.Fingerprint(), Outside: true, Secret: secret})
		}
		declaration = nil // Its AllowedValues are about the name.
	}
	if v == nil {
		revision := "parameter of " + s.options.Pseudo["AWS::StackName"] // A resource of the same name is another value.
		return NewUnknown(Symbol{Name: name, Revision: revision, Single: strings.HasPrefix(parameterType, "AWS::EC2::"), Outside: true, Secret: secret})
	}
	if strings.Contains(parameterType, "List") {
		v = commaList(v)
	}
	if _, given := s.options.Parameters[name]; given && !isAllowed(v, declaration) {
		if s.options.MayBeRewritten {
			return NewUnknown(Symbol{Name: name, Revision: v.Fingerprint(), Outside: true, Secret: secret})
		}
		return invalid("the value of parameter %s is not one of its AllowedValues", name).withPosition(v.At)
	}
	if secret {
		hidden := NewUnknown(Symbol{Name: name, Revision: v.Fingerprint(), Secret: true})
		hidden.secret = v.unmasked()
		return hidden
	}
	return v
}

// parameterText returns a parameter's value before its type is applied, or nil.
func (s *Stack) parameterText(name string, declaration *yaml.Node) *Value {
	given, isGiven := s.options.Parameters[name]
	fallback := Lookup(declaration, "Default")
	if allowed := Items(Lookup(declaration, "AllowedValues")); s.options.Guess && IsNull(fallback) && len(allowed) > 0 {
		fallback = Resolve(allowed[0])
	}
	switch {
	case IsNull(fallback) || s.options.IgnoreDefaults || isGiven && given == nil && !s.options.Guess:
		return given
	case given == nil:
		return s.doc.parameterValue(fallback)
	}
	return given.InEachBranch(func(branch *Value) *Value {
		if branch.Kind == Absent {
			return s.doc.parameterValue(fallback)
		}
		return branch
	})
}

// parameterValue reads a scalar, or a list as the comma-separated text that it stands for.
func (d *Document) parameterValue(n *yaml.Node) *Value {
	if n.Kind == yaml.ScalarNode {
		return scalar(n, d.Position(n))
	}
	var texts []string
	for _, item := range n.Content {
		texts = append(texts, ScalarText(item))
	}
	return withDynamicReferences(NewText(strings.Join(texts, ","))).withPosition(d.Position(n))
}

func commaList(v *Value) *Value {
	if v.Kind != Text {
		return cmp.Or(v.joinedIDs(), v)
	}
	list := splitText(v.Text, ",")
	for _, item := range list.Items {
		item.Text = strings.TrimSpace(item.Text)
	}
	return list.withPosition(v.At)
}

func isAllowed(v *Value, declaration *yaml.Node) bool {
	if v.Kind == List {
		return !slices.ContainsFunc(v.Items, func(item *Value) bool { return !isAllowed(item, declaration) })
	}
	allowed := Items(Lookup(declaration, "AllowedValues"))
	return len(allowed) == 0 || v.Kind != Text || slices.ContainsFunc(allowed, func(n *yaml.Node) bool {
		return ScalarText(n) == v.Text || Resolve(n).Value == v.Text
	})
}
