package template

import (
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
)

// LoadParameters reads a parameter file, in JSON or YAML, in any of these forms:
//
//	[{"ParameterKey": "Version", "ParameterValue": "1.33"}]
//	["Version=1.33"]
//	{"Version": "1.33"}
//
// Each may also stand under "Parameters", as in --cli-input-json, CodePipeline's
// template configuration and the output of describe-stacks.
func LoadParameters(name string, r io.Reader) (Parameters, error) {
	doc, err := withoutDuplicates(read(name, r))
	if err != nil {
		return nil, err
	}
	entries, err := doc.parameterEntries(parameterList(doc.Root))
	if err != nil {
		return nil, err
	}
	parameters := Parameters{}
	for _, entry := range entries {
		switch _, taken := parameters[entry.Name]; {
		case taken:
			return nil, doc.problem(entry.Key, "parameter %s is given twice", entry.Name)
		case entry.Value == nil || Resolve(entry.Value).Value == Masked:
			parameters[entry.Name] = nil
		case IsNull(entry.Value):
			return nil, doc.problem(entry.Key, `parameter %s has no value; write "" for an empty one, or remove it`, entry.Name)
		case Resolve(entry.Value).Kind == yaml.MappingNode:
			return nil, doc.problem(entry.Key, "the value of parameter %s must be text", entry.Name)
		default:
			parameters[entry.Name] = doc.parameterValue(Resolve(entry.Value))
		}
	}
	return parameters, nil
}

// Masked is what CloudFormation shows for the value of a NoEcho parameter.
const Masked = "****"

// parameterList finds the parameters in a file that may hold other things too.
func parameterList(root *yaml.Node) *yaml.Node {
	if stacks := Items(Lookup(root, "Stacks")); len(stacks) == 1 && Lookup(stacks[0], "Parameters") != nil {
		root = stacks[0]
	}
	if list := LookupFold(root, "Parameters"); list != nil && list.Kind != yaml.ScalarNode {
		return list
	}
	return root
}

func (d *Document) parameterEntries(list *yaml.Node) ([]Entry, error) {
	if list.Kind == yaml.MappingNode && LookupFold(list, "ParameterKey") == nil {
		return Entries(list), nil
	}
	if list.Kind == yaml.ScalarNode {
		return nil, d.problem(list, `not a parameter file: expected a list such as ["Name=value"] or [{"ParameterKey": "Name", "ParameterValue": "value"}]`)
	}
	var entries []Entry
	for _, item := range Items(list) { // PowerShell writes a list of one without brackets.
		entry, err := d.parameterEntry(Resolve(item))
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// parameterEntry reads one item of a list. Its value is nil for UsePreviousValue.
func (d *Document) parameterEntry(item *yaml.Node) (Entry, error) {
	if name, text, ok := strings.Cut(item.Value, "="); ok {
		value := *item
		value.Value, value.Style = text, yaml.DoubleQuotedStyle
		return Entry{strings.TrimSpace(name), item, &value}, nil
	}
	key, value := LookupFold(item, "ParameterKey"), LookupFold(item, "ParameterValue")
	switch {
	case IsNull(key):
		return Entry{}, d.problem(item, `expected "Name=value", or a ParameterKey with its ParameterValue`)
	case strings.EqualFold(ScalarText(LookupFold(item, "UsePreviousValue")), "true"):
		value = nil
	case value == nil:
		return Entry{}, d.problem(item, "parameter %s needs a ParameterValue or UsePreviousValue", key.Value)
	}
	return Entry{strings.TrimSpace(key.Value), key, value}, nil
}
