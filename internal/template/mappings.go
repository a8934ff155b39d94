package template

import (
	"cmp"

	"go.yaml.in/yaml/v4"
)

func (s *Stack) findInMap(v *Value) *Value {
	if !v.hasArguments(Text, Text, Text) && !v.hasArguments(Text, Text, Text, Map) {
		return invalid("Fn::FindInMap takes a mapping's name and two keys")
	}
	if s.inMapping {
		return invalid("a value in Mappings cannot use Fn::FindInMap")
	}
	s.inMapping = true
	defer func() { s.inMapping = false }()

	n := s.section("Mappings")
	for i, key := range v.Items[:3] {
		if key.Kind == Unknown || s.entry(n, "Fn::Transform").Key != nil {
			result, found := unknownResult("Fn::FindInMap", v.Items...), s.candidatesIn(n, v.Items[i:3])
			result.Symbols[0].Revision += found.fingerprint
			result.candidates = &Value{Kind: List, Items: append([]*Value{found.values}, v.Items[3:]...)} // with the DefaultValue
			return result
		}
		// An unquoted 1.30 is read as "1.3", but the mapping's key keeps its spelling.
		if n = cmp.Or(s.entry(n, key.Text).Value, s.entry(n, key.Spelling).Value); n != nil {
			continue
		}
		if len(v.Items) > 3 && i > 0 {
			return v.Items[3].Get("DefaultValue")
		}
		return invalid("Mappings has no %s", &Value{Kind: List, Items: v.Items[:i+1]})
	}
	if s.mapped[n] == nil {
		s.mapped[n] = s.evaluate(n)
	}
	return s.mapped[n]
}

// candidates are all that a lookup with unknown keys could find. It counts as changed if any of them changes.
type candidates struct {
	values      *Value
	fingerprint string
}

func (s *Stack) candidatesIn(mapping *yaml.Node, keys []*Value) candidates {
	lookup := lookupKey{mapping: mapping}
	if len(keys) == 2 && keys[1].Kind == Text {
		lookup.lastKey, lookup.spelling = keys[1].Text, keys[1].Spelling
	}
	if s.candidates[lookup].values == nil {
		values := &Value{Kind: Map}
		for _, entry := range Entries(mapping) {
			found := Resolve(entry.Value)
			if lookup.lastKey != "" && !isMacro(entry.Name) {
				found = cmp.Or(s.entry(found, lookup.lastKey).Value, s.entry(found, lookup.spelling).Value)
			}
			values.Fields = append(values.Fields, Field{Key: entry.Name, Value: s.evaluate(found)})
		}
		s.candidates[lookup] = candidates{values, values.Fingerprint()}
	}
	return s.candidates[lookup]
}

type lookupKey struct {
	mapping           *yaml.Node
	lastKey, spelling string
}
