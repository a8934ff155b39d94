package template

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	mapTag   = "!!map"
	seqTag   = "!!seq"
	strTag   = "!!str"
	nullTag  = "!!null"
	mergeTag = "!!merge"
)

// Entry is a key of a mapping with its value, which may be an alias.
type Entry struct {
	Name       string
	Key, Value *yaml.Node
}

// Resolve returns the node that n stands for: its anchor if it is an alias.
func Resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// IsNull reports whether n is missing, empty or null.
func IsNull(n *yaml.Node) bool {
	return n == nil || Resolve(n).Tag == nullTag
}

// Walk visits a tree as it is written, without following aliases.
func Walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		Walk(child, visit)
	}
}

// Size counts the nodes of a tree as it is written.
func Size(n *yaml.Node) (nodes int) {
	Walk(n, func(*yaml.Node) { nodes++ })
	return nodes
}

// EntryLength returns the number of child nodes in one entry: two for a mapping's
// key and value, and one for a list's item.
func EntryLength(n *yaml.Node) int {
	if n.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

// Entries lists a mapping in order, including the entries that its << keys merge
// in. It returns nil for any other kind of node.
func Entries(n *yaml.Node) []Entry {
	if n = Resolve(n); n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	entries := make([]Entry, 0, len(n.Content)/2)
	var taken map[string]bool
	for pair := range slices.Chunk(n.Content, 2) {
		if !isMergeKey(pair[0]) {
			entries = append(entries, Entry{Resolve(pair[0]).Value, pair[0], pair[1]})
			continue
		}
		if taken == nil {
			taken = ownKeys(n)
		}
		entries = appendMerged(entries, pair[1], taken)
	}
	return entries
}

func isMergeKey(key *yaml.Node) bool {
	return key.Tag == mergeTag
}

func ownKeys(mapping *yaml.Node) map[string]bool {
	keys := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		keys[Resolve(pair[0]).Value] = true
	}
	return keys
}

func appendMerged(entries []Entry, sources *yaml.Node, taken map[string]bool) []Entry {
	for _, source := range Items(sources) {
		for _, entry := range Entries(source) {
			if !taken[entry.Name] {
				taken[entry.Name] = true
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// Index returns the entries of a mapping by name.
func Index(n *yaml.Node) map[string]Entry {
	entries := Entries(n)
	index := make(map[string]Entry, len(entries))
	for _, entry := range entries {
		index[entry.Name] = entry
	}
	return index
}

// Lookup returns the value of a key in a mapping, or nil.
func Lookup(n *yaml.Node, name string) *yaml.Node {
	return find(n, name).Value
}

// LookupFold is Lookup for a key in any letter case.
func LookupFold(mapping *yaml.Node, name string) *yaml.Node {
	for _, entry := range Entries(mapping) {
		if strings.EqualFold(entry.Name, name) {
			return Resolve(entry.Value)
		}
	}
	return nil
}

// find looks among a mapping's own keys first, since those take no memory to list, and override those that are merged in.
func find(n *yaml.Node, name string) Entry {
	if n = Resolve(n); n == nil || n.Kind != yaml.MappingNode {
		return Entry{}
	}
	for i := 0; i < len(n.Content); i += 2 {
		if key := n.Content[i]; Resolve(key).Value == name && !isMergeKey(key) {
			return Entry{name, key, Resolve(n.Content[i+1])}
		}
	}
	if !slices.ContainsFunc(n.Content, isMergeKey) {
		return Entry{}
	}
	for _, entry := range Entries(n) {
		if entry.Name == name {
			return Entry{name, entry.Key, Resolve(entry.Value)}
		}
	}
	return Entry{}
}

// Items lists a sequence. As in DependsOn and Transform, a single value counts
// as a list of one.
func Items(n *yaml.Node) []*yaml.Node {
	switch {
	case IsNull(n):
		return nil
	case Resolve(n).Kind == yaml.SequenceNode:
		return Resolve(n).Content
	}
	return []*yaml.Node{n}
}

// Function reads a call in short or long form, such as !GetAtt or Fn::GetAtt,
// and returns its long name and its argument. The name is empty for other nodes.
func Function(n *yaml.Node) (name string, argument *yaml.Node) {
	n = Resolve(n)
	if short, ok := strings.CutPrefix(n.Tag, "!"); ok && short != "" && short[0] != '!' {
		untagged := &yaml.Node{Kind: n.Kind, Value: n.Value, Content: n.Content, Line: n.Line, Column: n.Column}
		if n.Kind == yaml.ScalarNode {
			untagged.Tag, untagged.Style = strTag, yaml.DoubleQuotedStyle
		}
		if short == "Ref" || short == "Condition" {
			return short, untagged
		}
		return "Fn::" + short, untagged
	}
	if n.Kind == yaml.MappingNode && len(n.Content) == 2 {
		if key := n.Content[0].Value; key == "Ref" || strings.HasPrefix(key, "Fn::") {
			return key, Resolve(n.Content[1])
		}
	}
	return "", nil
}

// IsCall reports whether n calls a function.
func IsCall(n *yaml.Node) bool {
	name, _ := Function(n)
	return name != ""
}

// CloudFormation uses YAML 1.1, in which these unquoted scalars are numbers.
var (
	yamlDecimal = regexp.MustCompile(`^-?[0-9]+\.[0-9]+$`)
	yamlInteger = regexp.MustCompile(`^[-+]?(0[0-7]+|0x[0-9a-fA-F]+|[1-9][0-9_]*)$`)
)

// ScalarText returns the text that CloudFormation makes of a scalar. An
// unquoted number loses its spelling: 1.30 becomes "1.3" and 010 becomes "8".
func ScalarText(n *yaml.Node) string {
	if n = Resolve(n); n == nil {
		return ""
	}
	if n.Style != 0 {
		return n.Value
	}
	switch n.Value {
	case "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON":
		return "true"
	case "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		return "false"
	}
	if yamlDecimal.MatchString(n.Value) {
		whole, fraction, _ := strings.Cut(n.Value, ".")
		return whole + "." + fraction[:1] + strings.TrimRight(fraction[1:], "0")
	}
	if yamlInteger.MatchString(n.Value) {
		if number, err := strconv.ParseInt(n.Value, 0, 64); err == nil {
			return strconv.FormatInt(number, 10)
		}
	}
	return n.Value
}
