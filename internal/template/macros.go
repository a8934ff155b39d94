package template

import (
	"slices"

	"go.yaml.in/yaml/v4"
)

// MacroCall is an Fn::Transform, or an Fn::ForEach that was not expanded.
type MacroCall struct {
	// Name is that of the macro, such as AWS::Include, or the loop's key.
	Name      string
	Arguments *Value
	// Scope is the part of the template that the macro is given and may rewrite.
	Scope *yaml.Node
}

// MacroCalls lists the macros that a node calls at any depth.
func (s *Stack) MacroCalls(n *yaml.Node) []MacroCall {
	if n = Resolve(n); n == nil {
		return nil
	}
	if n.Tag == "!Transform" {
		_, argument := Function(n)
		return s.MacroCallsOf(Entry{Name: "Fn::Transform", Value: argument}, argument)
	}
	var calls []MacroCall
	for _, entry := range Entries(n) {
		if isMacro(entry.Name) {
			calls = append(calls, s.MacroCallsOf(entry, n)...)
		} else {
			calls = append(calls, s.MacroCalls(entry.Value)...)
		}
	}
	if n.Kind == yaml.SequenceNode {
		for _, item := range n.Content {
			calls = append(calls, s.MacroCalls(item)...)
		}
	}
	return calls
}

// MacroCallsOf lists the macros that one entry of a mapping calls, if it is a macro's.
func (s *Stack) MacroCallsOf(entry Entry, mapping *yaml.Node) []MacroCall {
	if isLoop(entry.Name) {
		return []MacroCall{{Name: entry.Name, Arguments: s.evaluate(entry.Value), Scope: entry.Value}}
	}
	if !isMacro(entry.Name) {
		return nil
	}
	var calls []MacroCall
	for _, call := range Items(entry.Value) {
		arguments := s.evaluate(call)
		calls = append(calls, MacroCall{Name: arguments.Get("Name").Text, Arguments: arguments, Scope: mapping})
	}
	return calls
}

// Parameter returns the value of a parameter, or nil if the template declares none of that name.
func (s *Stack) Parameter(name string) *Value {
	if declaration := s.definition("Parameters", name); declaration != nil {
		return s.parameter(name, declaration)
	}
	return nil
}

// AsWritten returns a node without evaluating it, as a macro gets it. Comments,
// aliases, quotes and the form of a function make no difference.
func AsWritten(n *yaml.Node) *Value {
	if n = Resolve(n); n == nil {
		return &Value{}
	}
	if name, argument := Function(n); name != "" {
		written := AsWritten(argument)
		if name == "Fn::GetAtt" && written.Kind == List && !slices.ContainsFunc(written.Items, func(item *Value) bool { return item.Kind != Text }) {
			written = NewText(dottedName(written))
		}
		return &Value{Kind: Map, Fields: []Field{{Key: name, Value: written}}}
	}
	switch n.Kind {
	case yaml.SequenceNode:
		list := &Value{Kind: List}
		for _, item := range n.Content {
			list.Items = append(list.Items, AsWritten(item))
		}
		return list
	case yaml.MappingNode:
		m := &Value{Kind: Map}
		for _, entry := range Entries(n) {
			m.Fields = append(m.Fields, Field{Key: entry.Name, Value: AsWritten(entry.Value)})
		}
		return m
	}
	switch text := ScalarText(n); {
	case IsNull(n):
		return &Value{}
	case text == n.Value || text == "true" || text == "false":
		return NewText(text)
	}
	// An unquoted 1.30 equals neither "1.30" nor 1.3, since it is read as one and was meant as the other.
	return NewText(n.Value + " without quotes")
}
