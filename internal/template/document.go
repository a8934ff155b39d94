// Package template reads CloudFormation templates and evaluates them offline.
//
// A [Document] is a YAML or JSON file as nodes, with positions and comments.
// A [Stack] gives a document its parameters and evaluates its resources to
// [Value] trees, in which what only a deployment knows stays symbolic.
package template

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Format is the syntax of a document.
type Format int

// The formats that CloudFormation reads.
const (
	YAML Format = iota
	JSON
)

// Document is one file, parsed and within the limits.
type Document struct {
	Name   string
	Format Format
	// Text is the file in UTF-8, with plain line feeds.
	Text []byte
	Root *yaml.Node
	// Header and Footer are the comments that belong to no key.
	Header, Footer string

	// Duplicates are the keys that [LoadDeployed] found twice in a mapping.
	Duplicates []Problem

	hasLoops bool
}

// Load reads a template. Its errors are of type [Problem].
func Load(name string, r io.Reader) (*Document, error) {
	return withoutDuplicates(LoadDeployed(name, r))
}

func withoutDuplicates(doc *Document, err error) (*Document, error) {
	if err != nil || len(doc.Duplicates) == 0 {
		return doc, err
	}
	var errs []error
	for _, duplicate := range doc.Duplicates {
		errs = append(errs, duplicate)
	}
	return nil, errors.Join(errs...)
}

// LoadDeployed is Load for a template that CloudFormation has accepted already,
// and that therefore may have a key twice. The last one counts.
func LoadDeployed(name string, r io.Reader) (*Document, error) {
	doc, err := read(name, r)
	if err != nil {
		return nil, err
	}
	if doc.Root.Kind != yaml.MappingNode {
		return nil, doc.problem(doc.Root, "not a template: expected a mapping with sections such as Resources")
	}
	if resources := Lookup(doc.Root, "Resources"); resources != nil && resources.Kind == yaml.SequenceNode && len(resources.Content) > 0 {
		return nil, doc.problem(resources, "Resources must be a mapping of logical IDs, not a list")
	}
	return doc, nil
}

func read(name string, r io.Reader) (*Document, error) {
	doc := &Document{Name: name}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err != nil {
		return nil, FileProblem(name, err)
	}
	if len(text) > maxBytes {
		return nil, FileProblem(name, errTooLarge)
	}
	// The YAML library would read a comment that ends in CRLF as followed by a blank line.
	doc.Text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))

	parse := doc.parseYAML
	if jsonStart.Match(doc.Text) {
		doc.Format, parse = JSON, doc.parseJSON
	}
	if err := parse(); err != nil {
		return nil, err
	}
	if err := doc.checkStructure(); err != nil {
		return nil, err
	}
	return doc, nil
}

// Encode returns the text of the document in its format.
func (d *Document) Encode() ([]byte, error) {
	if d.Format == JSON {
		return d.encodeJSON()
	}
	return d.encodeYAML()
}

// Transforms names the macros in the template's Transform section.
func (d *Document) Transforms() []string {
	var names []string
	for _, transform := range Items(Lookup(d.Root, "Transform")) {
		names = append(names, ScalarText(cmp.Or(Lookup(transform, "Name"), transform)))
	}
	return names
}

// OwnTransforms leaves out AWS's transforms, which keep clusters and parameters as they are written.
func (d *Document) OwnTransforms() []string {
	return slices.DeleteFunc(d.Transforms(), func(name string) bool { return strings.HasPrefix(name, "AWS::") && name != IncludeMacro })
}

// IncludeMacro puts a file in its place.
const IncludeMacro = "AWS::Include"

// hasMacros reports whether a transform or an unexpanded loop may add sections or
// entries that the template does not show.
func (d *Document) hasMacros() bool {
	isMacroEntry := func(entry Entry) bool { return isMacro(entry.Name) }
	return slices.ContainsFunc(d.Transforms(), func(name string) bool { return name != languageExtensions }) ||
		slices.ContainsFunc(Entries(d.Root), func(section Entry) bool {
			return isMacroEntry(section) || slices.ContainsFunc(Entries(section.Value), isMacroEntry)
		})
}

// Position returns the place of one of the document's nodes.
func (d *Document) Position(n *yaml.Node) Position {
	return Position{File: d.Name, Line: n.Line, Column: n.Column}
}

func (d *Document) problem(n *yaml.Node, format string, args ...any) Problem {
	return Problem{Position: d.Position(n), Message: fmt.Sprintf(format, args...)}
}
