package template

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Evaluate returns the value of an expression, with this stack's parameters, conditions and resources.
func (s *Stack) Evaluate(n *yaml.Node) *Value {
	return s.evaluate(n)
}

// evaluate returns the value of an expression. It never fails: an error becomes
// an Invalid value, which every function passes on.
func (s *Stack) evaluate(n *yaml.Node) *Value {
	if n = Resolve(n); n == nil {
		return &Value{}
	}
	at := s.doc.Position(n)
	if !s.options.Budget.spend(textCost(n.Value), at) {
		return overBudget.withPosition(at)
	}
	if name, argument := Function(n); name != "" {
		return s.ifWithinBudget(s.withDepthLimit(func() *Value { return s.withStoredValues(s.call(name, argument)) }), at).withPosition(at)
	}
	switch {
	case n.Kind == yaml.SequenceNode:
		return s.evaluateList(n)
	case n.Kind == yaml.MappingNode:
		return s.evaluateMap(n)
	case IsNull(n):
		return invalid("CloudFormation allows no empty or null value: give one or remove it").withPosition(at)
	}
	return s.withStoredValues(scalar(n, at)).withPosition(at)
}

// ifWithinBudget returns a function's result if the budget has room for it.
func (s *Stack) ifWithinBudget(result *Value, at Position) *Value {
	if !s.options.Budget.spend(result.cost(), at) {
		return overBudget
	}
	return result
}

func scalar(n *yaml.Node, at Position) *Value {
	v := &Value{Kind: Text, At: at, Text: ScalarText(n)}
	if v.Text != n.Value {
		v.Spelling = n.Value
	}
	return withDynamicReferences(v)
}

func (s *Stack) evaluateList(n *yaml.Node) *Value {
	list := &Value{Kind: List, At: s.doc.Position(n), Items: make([]*Value, 0, len(n.Content))}
	for _, item := range n.Content {
		if v := s.evaluate(item); v.Kind != Absent {
			list.Items = append(list.Items, v)
		}
	}
	return list
}

func (s *Stack) evaluateMap(n *yaml.Node) *Value {
	entries := Entries(n)
	m := &Value{Kind: Map, At: s.doc.Position(n), Fields: make([]Field, 0, len(entries))}
	for _, entry := range entries {
		if v := s.evaluate(entry.Value); v.Kind != Absent {
			m.Fields = append(m.Fields, Field{entry.Name, s.doc.Position(entry.Key), v})
		}
	}
	if slices.ContainsFunc(entries, func(e Entry) bool { return isMacro(e.Name) }) {
		return unknownResult("Fn::Transform", m).withPosition(m.At)
	}
	return m
}

func isMacro(key string) bool {
	return key == "Fn::Transform" || isLoop(key)
}

// maxNameLength shortens the name of an unknown result, which grows with each nested function.
const maxNameLength = 80

// unknownResult is the result of a function that cannot be computed offline.
func unknownResult(function string, arguments ...*Value) *Value {
	all := &Value{Kind: List, Items: arguments}
	shown := []rune(strings.TrimSuffix(all.String()[1:], "]"))
	if len(shown) > maxNameLength {
		shown = append(shown[:maxNameLength], '…')
	}
	symbol := Symbol{Name: strings.TrimPrefix(function, "Fn::") + "(" + string(shown) + ")"}
	symbol.dependOn(all)
	return NewUnknown(symbol)
}

// dependOn makes the symbol stand for something that is computed from v.
func (s *Symbol) dependOn(v *Value) {
	s.Revision += v.Fingerprint()
	v.Walk(nil, func(_ *field.Path, leaf *Value) {
		for _, part := range leaf.Symbols {
			s.Outside, s.Secret = s.Outside || part.Outside, s.Secret || part.Secret
		}
	})
}
