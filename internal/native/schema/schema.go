// Package schema says which properties replace a resource of an AWS type. Its
// table is generated from CloudFormation's resource schemas by tools/schemas.
package schema

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// table has a sorted line for each type: its name, and then its properties.
// "!" follows those that are create-only, and "?" those that are so conditionally.
//
//go:embed types.txt
var table string

var lines = sync.OnceValue(func() []string { return strings.Split(strings.TrimSpace(table), "\n") })

// Type lists the properties of a resource type as dotted paths, in which "*"
// stands for each item of a list.
type Type struct {
	// CreateOnly properties replace the resource whenever they change, and
	// ConditionalCreateOnly ones for some values.
	CreateOnly, ConditionalCreateOnly []string
	// Updatable holds the other top-level properties. Some of their parts may be create-only.
	Updatable []string
}

// Of returns a type's schema, if AWS had published one when the table was generated.
func Of(resourceType string) (t Type, known bool) {
	if resourceType == "AWS::Serverless::Function" {
		resourceType = "AWS::Lambda::Function" // SAM makes one under the same logical ID.
	}
	i, known := slices.BinarySearchFunc(lines(), resourceType, func(line, target string) int {
		name, _, _ := strings.Cut(line, " ")
		return strings.Compare(name, target)
	})
	if !known {
		return t, false
	}
	for _, word := range strings.Fields(lines()[i])[1:] {
		if path, marked := strings.CutSuffix(word, "!"); marked {
			t.CreateOnly = append(t.CreateOnly, path)
		} else if path, marked := strings.CutSuffix(word, "?"); marked {
			t.ConditionalCreateOnly = append(t.ConditionalCreateOnly, path)
		} else {
			t.Updatable = append(t.Updatable, word)
		}
	}
	return t, true
}
