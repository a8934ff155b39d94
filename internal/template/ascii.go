package template

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// CloudFormation returns templates and parameters with a question mark in place
// of each character beyond ASCII.

// ToASCII returns a text as CloudFormation would.
func ToASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return '?'
		}
		return r
	}, text)
}

// LoadASCII reads a template that CloudFormation has returned. A question mark
// can be YAML's syntax, so where that fails each is taken for a letter.
func LoadASCII(name, text string) (*Document, error) {
	const letter = "\ufffc"
	if doc, err := LoadDeployed(name, strings.NewReader(text)); err == nil {
		return doc, nil
	}
	doc, err := LoadDeployed(name, strings.NewReader(strings.ReplaceAll(text, "?", letter)))
	if err == nil {
		Walk(doc.Root, func(n *yaml.Node) { n.Value = strings.ReplaceAll(n.Value, letter, "?") })
	}
	return doc, err
}

// Originals maps texts as CloudFormation returns them to those that a new template has.
type Originals map[string]string

// Add records a text, if CloudFormation would change it.
func (o Originals) Add(text string) {
	if ascii := ToASCII(text); ascii != text {
		o[ascii] = text
	}
}

// Restore returns a document with the originals in place of the texts that CloudFormation made of them.
func (o Originals) Restore(doc *Document) *Document {
	var restore func(*yaml.Node) *yaml.Node
	restore = func(n *yaml.Node) *yaml.Node {
		if n = Resolve(n); o[n.Value] == "" {
			return mapChildren(n, restore)
		}
		restored := *n
		restored.Value = o[n.Value]
		return &restored
	}
	restored := *doc
	restored.Root = restore(doc.Root)
	return &restored
}
