package merge

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ekscfn/ekscfn/internal/template"
)

// equal reports whether two definitions differ only in how they are written.
func equal(a, b *yaml.Node) bool {
	return a == b || template.Same(template.AsWritten(a), template.AsWritten(b))
}

// whereTheyDiffer returns ", in PATH" for the first key at which two mappings differ, or else "".
func whereTheyDiffer(a, b *yaml.Node) string {
	const deepest = 6
	var path []string
	for len(path) < deepest && isMappingOfData(a) && isMappingOfData(b) {
		inA, inB := template.Index(a), template.Index(b)
		entries := slices.Concat(template.Entries(a), template.Entries(b))
		name := entries[slices.IndexFunc(entries, func(e template.Entry) bool {
			return inA[e.Name].Key == nil || inB[e.Name].Key == nil || !equal(inA[e.Name].Value, inB[e.Name].Value)
		})].Name
		path, a, b = append(path, name), inA[name].Value, inB[name].Value
	}
	if len(path) == 0 {
		return ""
	}
	return ", in " + strings.Join(path, ".")
}

// isMappingOfData reports whether n is a mapping that is not a function.
func isMappingOfData(n *yaml.Node) bool {
	return n != nil && isPlainMapping(n) && !template.IsCall(n)
}
