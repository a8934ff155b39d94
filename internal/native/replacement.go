// Package native knows AWS's own resource types: which changes replace each, and
// what a deploy does to those that depend on a cluster. Its functions are pure,
// and take values that may be unresolved.
package native

import (
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/native/schema"
	"github.com/ekscfn/ekscfn/internal/template"
)

// Replacement lists the paths of the changed properties that replace a resource.
type Replacement struct {
	Sure []string
	// Possible holds those that are unresolved, that replace for some values only,
	// or that the type's schema does not have.
	Possible []string
}

// ReplacementOf compares the old and new properties of a resource of any type.
func ReplacementOf(resourceType string, old, updated *template.Value) (r Replacement) {
	if old.Kind == template.Unknown || updated.Kind == template.Unknown {
		if !template.Same(old, updated) {
			r.Possible = []string{"Properties"}
		}
		return r
	}
	t, _ := schema.Of(resourceType)
	replacing := slices.Concat(t.CreateOnly, t.ConditionalCreateOnly)
	for _, path := range replacing {
		switch before, after := at(old, path), at(updated, path); {
		case template.Same(before, after):
		case template.Differ(before, after) && slices.Contains(t.CreateOnly, path):
			r.Sure = append(r.Sure, path)
		default:
			r.Possible = append(r.Possible, path)
		}
	}
	if resourceType == "AWS::Serverless::Function" {
		return r // SAM has properties of its own, none of which replaces the function.
	}
	for _, name := range changedKeys(old, updated) {
		if !slices.Contains(replacing, name) && !slices.Contains(t.Updatable, name) {
			r.Possible = append(r.Possible, name)
		}
	}
	return r
}

// PropertiesBehind lists the properties whose update in place gives an attribute a new value.
func PropertiesBehind(resourceType, attribute string) []string {
	if resourceType == "AWS::EC2::LaunchTemplate" && attribute == "LatestVersionNumber" {
		return []string{"LaunchTemplateData", "VersionDescription"}
	}
	return nil
}

// at returns the value at a schema's path. It stops at an unresolved value, which
// may hold the rest, and gathers what the items of a list have there.
func at(v *template.Value, path string) *template.Value {
	key, rest, _ := strings.Cut(path, ".")
	switch {
	case path == "", v.Kind == template.Unknown:
		return v
	case v.Kind != template.List:
		return at(v.Get(key), rest)
	case key != "*":
		rest = path // Some schemas leave the "*" out.
	}
	gathered := &template.Value{}
	for _, item := range v.Items {
		if part := at(item, rest); part.Kind != template.Absent {
			gathered.Kind, gathered.Items = template.List, append(gathered.Items, part)
		}
	}
	return gathered
}

// changedKeys lists the keys whose values in two maps are not sure to be the same.
func changedKeys(old, updated *template.Value) (keys []string) {
	for _, f := range slices.Concat(updated.Fields, old.Fields) {
		if !slices.Contains(keys, f.Key) && !template.Same(old.Get(f.Key), updated.Get(f.Key)) {
			keys = append(keys, f.Key)
		}
	}
	return keys
}
