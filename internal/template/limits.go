package template

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The limits on a file, with its aliases expanded. CloudFormation
// accepts at most 1 MB, which in practice is under 100,000 nodes.
const (
	maxBytes = 16 << 20
	maxNodes = 250_000
	maxDepth = 200
)

var (
	errTooLarge     = fmt.Errorf("larger than the limit of %d MB", maxBytes>>20)
	errTooManyNodes = fmt.Errorf("has more than the limit of %d keys and values", maxNodes)
	errTooDeep      = fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)
)

// expandedSize is the size of a node with its aliases expanded.
type expandedSize struct{ nodes, bytes, depth int }

// structureCheck walks a document once, so that all later code may recurse,
// follow aliases and look keys up without a guard.
type structureCheck struct {
	doc      *Document
	anchored map[*yaml.Node]expandedSize
	problems []error
}

func (d *Document) checkStructure() error {
	c := structureCheck{doc: d, anchored: map[*yaml.Node]expandedSize{}}
	if _, err := c.measure(d.Root, 0); err != nil {
		return err
	}
	return errors.Join(c.problems...)
}

func (c *structureCheck) measure(n *yaml.Node, depth int) (expandedSize, error) {
	if n.Kind == yaml.AliasNode {
		return c.measureAlias(n, depth)
	}
	total := expandedSize{nodes: 1, bytes: len(n.Value)}
	if n.Kind != yaml.ScalarNode {
		if depth++; depth > maxDepth {
			return total, c.doc.problem(n, "%v", errTooDeep)
		}
		total.depth = 1
	}
	for _, child := range n.Content {
		part, err := c.measure(child, depth)
		if err != nil {
			return total, err
		}
		total = expandedSize{total.nodes + part.nodes, total.bytes + part.bytes, max(total.depth, part.depth+1)}
		if total.nodes > maxNodes {
			return total, FileProblem(c.doc.Name, errTooManyNodes)
		}
		if total.bytes > maxBytes {
			return total, FileProblem(c.doc.Name, fmt.Errorf("with its aliases expanded, it is %w", errTooLarge))
		}
	}
	if n.Kind == yaml.MappingNode {
		c.checkKeys(n)
	}
	if n.Anchor != "" {
		c.anchored[n] = total
	}
	return total, nil
}

func (c *structureCheck) measureAlias(n *yaml.Node, depth int) (expandedSize, error) {
	target, complete := c.anchored[n.Alias]
	switch {
	case !complete:
		return target, c.doc.problem(n, "alias *%s is inside its own anchor", n.Value)
	case depth+target.depth > maxDepth:
		return target, c.doc.problem(n, "%v", errTooDeep)
	}
	return target, nil
}

func (c *structureCheck) checkKeys(mapping *yaml.Node) {
	seen, overridden := map[string]*yaml.Node{}, map[*yaml.Node]bool{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key, name := mapping.Content[i], Resolve(mapping.Content[i]).Value
		c.doc.hasLoops = c.doc.hasLoops || isLoop(name)
		switch earlier := seen[name]; {
		case Resolve(key).Kind != yaml.ScalarNode:
			c.report(key, "a key must be text: quote it if it starts with { or [")
		case strings.HasPrefix(name, noBreakSpace):
			c.report(key, noBreakAdvice)
		case isMergeKey(key):
			c.checkMerged(mapping.Content[i+1])
		case earlier != nil:
			c.doc.Duplicates = append(c.doc.Duplicates, c.doc.problem(key, "duplicate key %q: it is already on line %d", name, earlier.Line))
			overridden[earlier] = true
			fallthrough
		default:
			seen[name] = key
		}
	}
	if len(overridden) > 0 {
		pairs := slices.Collect(slices.Chunk(mapping.Content, 2))
		mapping.Content = slices.Concat(slices.DeleteFunc(pairs, func(pair []*yaml.Node) bool { return overridden[pair[0]] })...)
	}
}

func (c *structureCheck) checkMerged(value *yaml.Node) {
	for _, source := range Items(value) {
		if Resolve(source).Kind != yaml.MappingNode {
			c.report(source, "<< takes a mapping or a list of mappings")
		}
	}
}

func (c *structureCheck) report(n *yaml.Node, format string, args ...any) {
	c.problems = append(c.problems, c.doc.problem(n, format, args...))
}
