package eject

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ekscfn/ekscfn/internal/command/migration"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// converter rewrites a Config as native properties. The provider reads many
// spellings of a setting, and CloudFormation only the one in its schema.
type converter struct {
	*migration.Conversion
	logicalID string
	kind      spec.Kind
}

// convert returns the native form of a setting of some SDK type, or nil if the
// setting is absent. It may reuse n, which has no aliases.
func (c converter) convert(path string, n *yaml.Node, want reflect.Type) *yaml.Node {
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	return inBranches(n, func(n *yaml.Node) *yaml.Node {
		switch {
		case path == spec.Logging:
			return c.logging(n)
		case want.Kind() == reflect.Slice:
			return c.list(path, n, want.Elem())
		case want.Kind() == reflect.Map:
			return c.pairs(path, n)
		case want.Kind() == reflect.Struct:
			return c.object(path, n, want)
		}
		return c.scalar(path, n, want)
	})
}

// inBranches converts each value that an Fn::If can choose, or else n itself.
func inBranches(n *yaml.Node, convert func(*yaml.Node) *yaml.Node) *yaml.Node {
	function, argument := template.Function(n)
	switch {
	case migration.IsNoValue(n):
		return n
	case function != "Fn::If" || len(argument.Content) != 3:
		return convert(n)
	}
	for i := 1; i <= 2; i++ {
		argument.Content[i] = cmp.Or(inBranches(argument.Content[i], convert), migration.NoValue())
	}
	return n
}

func (c converter) object(path string, n *yaml.Node, want reflect.Type) *yaml.Node {
	if !isPlainMapping(n) {
		return c.unconverted(path, n)
	}
	object := migration.Mapping()
	for _, entry := range template.Entries(n) {
		name, fieldType, known := spec.Member(want, entry.Name)
		if !known { // It is a macro, or in a branch that validation did not take.
			migration.Set(object, entry.Name, c.unconverted(join(path, entry.Name), entry.Value))
		} else if value := c.convert(join(path, name), entry.Value, fieldType); value != nil {
			migration.Set(object, strings.ToUpper(name[:1])+name[1:], value)
		}
	}
	return object
}

func (c converter) scalar(path string, n *yaml.Node, want reflect.Type) *yaml.Node {
	if template.IsCall(n) || n.Kind != yaml.ScalarNode {
		c.noteLenientValue(path, n, want)
		return n
	}
	text := spec.Spelling(want, template.ScalarText(n))
	if path == spec.Version {
		text = strings.TrimSpace(n.Value) // Unquoted, 1.30 would be 1.3.
	}
	switch _, err := strconv.Atoi(text); {
	case text == "":
		return nil
	case want.Kind() == reflect.Bool:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: text}
	case want.Kind() != reflect.String && err == nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: text}
	}
	return migration.Text(text)
}

// noteLenientValue notes a function whose result the provider accepts and the native
// type does not: a blank, a list joined by commas, or an enum in another letter case.
func (c converter) noteLenientValue(path string, call *yaml.Node, want reflect.Type) {
	if v := c.Stack.Evaluate(call); v.Kind == template.Text && (v.Text == "" || strings.Contains(v.Text, ",") || spec.Spelling(want, v.Text) != v.Text) {
		c.Notef("%s of %s comes out as %q, which the native type does not convert; give it one value, spelled as in the EKS API", path, c.logicalID, v.Text)
	}
}

// pairs turns tags or labels into a list of Key and Value.
func (c converter) pairs(path string, n *yaml.Node) *yaml.Node {
	if template.IsCall(n) || template.Lookup(n, "Fn::Transform") != nil {
		return c.unconverted(path, n)
	}
	list := migration.List()
	for _, entry := range template.Entries(n) {
		list.Content = append(list.Content, c.pair(path, migration.Text(entry.Name), entry.Value))
	}
	if n.Kind == yaml.SequenceNode {
		for _, item := range n.Content {
			list.Content = append(list.Content, inBranches(item, func(item *yaml.Node) *yaml.Node {
				if template.IsCall(item) {
					return c.unconverted(path, item)
				}
				return c.pair(path, asText(template.LookupFold(item, "Key")), asText(template.LookupFold(item, "Value")))
			}))
		}
	}
	list.Content = slices.DeleteFunc(list.Content, func(item *yaml.Node) bool { return item == nil })
	return list
}

// pair returns nil for a profile's tag with an empty value, which only EKS itself takes.
func (c converter) pair(path string, key, value *yaml.Node) *yaml.Node {
	value = inBranches(value, func(value *yaml.Node) *yaml.Node {
		if c.kind == spec.KindProfile && path == spec.Tags && !template.IsCall(value) && template.ScalarText(value) == "" {
			c.Notef("the tag %s of %s is left out where it is empty, since the native type takes no empty value", key.Value, c.logicalID)
			return nil
		}
		return value
	})
	if value == nil {
		return nil
	}
	return wrapInListItem(value, func(value *yaml.Node) *yaml.Node {
		item := migration.Single("Key", migration.Copy(key))
		migration.Set(item, "Value", asText(value))
		return item
	})
}

// wrapInListItem wraps a value in a list item such as {Type: value}. If an Fn::If can make
// the value AWS::NoValue, each branch is wrapped instead, so that the whole item is left out.
func wrapInListItem(value *yaml.Node, wrap func(*yaml.Node) *yaml.Node) *yaml.Node {
	mayBeAbsent := false
	template.Walk(value, func(n *yaml.Node) { mayBeAbsent = mayBeAbsent || migration.IsNoValue(n) })
	if mayBeAbsent {
		return inBranches(value, wrap)
	}
	return wrap(value)
}

// asText quotes a scalar as the text that the provider got for it.
func asText(n *yaml.Node) *yaml.Node {
	if n != nil && template.IsCall(n) {
		return n
	}
	return migration.Text(template.ScalarText(n))
}

func (c converter) unconverted(path string, n *yaml.Node) *yaml.Node {
	c.Notef("%s of %s is copied as it is; write it out in the native type's spelling", path, c.logicalID)
	return n
}

func isPlainMapping(n *yaml.Node) bool {
	return n != nil && n.Kind == yaml.MappingNode && !template.IsCall(n)
}

func join(path, key string) string {
	return strings.TrimPrefix(path+"."+key, ".")
}
