package template

// Output is an evaluated entry of Outputs.
type Output struct {
	Name string
	At   Position
	// Exists is "true", "false", unknown or invalid, by the output's condition.
	Exists *Value
	Value  *Value
	// ExportName is absent if the output is not exported.
	ExportName *Value
}

// OutputNames lists the outputs in the order they are written, with loops expanded.
func (s *Stack) OutputNames() []string {
	var names []string
	for _, entry := range Entries(s.section("Outputs")) {
		if !isMacro(entry.Name) {
			names = append(names, entry.Name)
		}
	}
	return names
}

// Output evaluates an output, or returns nil if the template shows none of that name.
func (s *Stack) Output(name string) *Output {
	entry := s.entry(s.section("Outputs"), name)
	if entry.Key == nil {
		return nil
	}
	return &Output{
		Name:       name,
		At:         s.doc.Position(entry.Key),
		Exists:     s.exists(entry.Value),
		Value:      s.evaluate(Lookup(entry.Value, "Value")),
		ExportName: s.evaluate(Lookup(Lookup(entry.Value, "Export"), "Name")),
	}
}

// OutputValue is what a parent stack gets from Fn::GetAtt Child.Outputs.Name.
// If the output's condition is unknown, it is taken to be true, since the
// parent's deploy would fail otherwise.
func (s *Stack) OutputValue(name string) *Value {
	switch output := s.Output(name); {
	case output == nil || output.Value.Kind == Absent:
		return s.undefined("the nested stack has no output %s", name)
	case output.Exists.Kind == Invalid:
		return output.Exists
	case output.Exists.Is("false"):
		return invalid("the nested stack has no output %s, since its condition is false", name)
	default:
		return output.Value
	}
}
