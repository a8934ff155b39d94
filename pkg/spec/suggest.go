package spec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// unknownKey says where a misplaced key belongs, or else suggests the nearest known one.
func unknownKey(parent *field.Path, key string, members []member) *field.Error {
	known := make([]string, len(members))
	for i, m := range members {
		known[i] = m.name
	}
	detail := fmt.Sprintf("unknown key; did you mean %q?", Nearest(key, known))
	if slices.Contains(known, "Config") || slices.Contains(known, RoleArn) {
		if path := properPath(key); path != "" {
			detail = "unknown key here; it belongs at " + path
		}
	}
	return field.Forbidden(parent.Child(key), detail).WithOrigin(OriginKey)
}

// properPath returns where a known key belongs if it was written at the wrong
// level, such as RoleArn beside Config. It returns "" for a key that is not known.
func properPath(key string) string {
	properties, versionChanges := membersOf(reflect.TypeFor[Cluster]()), membersOf(reflect.TypeFor[VersionChanges]())
	if i := indexOf(properties, key); i >= 0 {
		return properties[i].name + ", beside a cluster's Config"
	}
	if i := indexOf(versionChanges, key); i >= 0 {
		return "VersionChanges." + versionChanges[i].name
	}
	for _, path := range pathsAndParents() {
		if strings.EqualFold(key, path[strings.LastIndex(path, ".")+1:]) {
			return "Config." + path
		}
	}
	return ""
}

// Nearest returns the known name that a misspelt word is most like.
func Nearest(word string, known []string) string {
	return slices.MinFunc(known, func(a, b string) int { return distance(word, a) - distance(word, b) })
}

func resembles(word, name string) bool { return distance(word, name) <= 3 }

func distance(word, name string) int {
	const longestName = 128 // The distance costs time in proportion to the word's length.
	return levenshtein.ComputeDistance(strings.ToLower(word[:min(len(word), longestName)]), strings.ToLower(name))
}
