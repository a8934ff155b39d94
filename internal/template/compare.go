package template

import (
	"bytes"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Two values with unknown parts may be surely the same, surely different, or neither.

// Same reports whether two values are sure to be equal when deployed.
func Same(a, b *Value) bool {
	return bytes.Equal(a.appendContent(nil), b.appendContent(nil))
}

// Differ reports whether a deployment is sure to find a new value different from an old one.
func Differ(old, updated *Value) bool {
	switch {
	case Same(old, updated):
		return false
	case old.Known() && updated.Known():
		return true
	case Both(old, updated, Map):
		return slices.ContainsFunc(Pairs(old, updated), func(p Pair) bool { return Differ(p.Old, p.New) })
	case Both(old, updated, List):
		return listsDiffer(old.Items, updated.Items)
	case old.Condition != "" || updated.Condition != "":
		return false // either may turn out to be AWS::NoValue
	case updated.IsNewID():
		return true
	case old.IsID() && updated.IsID():
		return old.Symbols[0].Resource != updated.Symbols[0].Resource
	case old.Kind == Absent || updated.Kind == Absent:
		return old.IsID() || updated.IsID()
	}
	return slices.Equal(old.Symbols, updated.Symbols) && old.Text != updated.Text
}

// Both reports whether two values are of a kind, taking an absent one for an empty one.
func Both(a, b *Value, kind Kind) bool {
	return (a.Kind == kind || a.Kind == Absent) && (b.Kind == kind || b.Kind == Absent)
}

// IsID reports whether a value is the ID of a resource in the stack, and nothing else.
func (v *Value) IsID() bool {
	return len(v.Symbols) == 1 && v.Symbols[0].Resource != "" && v.Text == "${"+v.Symbols[0].Name+"}"
}

// NewRevision marks the ID of a resource that the deploy makes.
const NewRevision = "new"

// IsNewID reports whether a value is the ID of a resource that the deploy makes.
func (v *Value) IsNewID() bool {
	return v.IsID() && v.Symbols[0].Revision == NewRevision
}

// listsDiffer looks for an added item that cannot equal any removed one, or the reverse.
func listsDiffer(old, updated []*Value) bool {
	removed, added := without(old, updated), without(updated, old)
	isUnconditional := func(item *Value) bool { return item.Condition == "" }
	return slices.ContainsFunc(added, func(a *Value) bool {
		return isUnconditional(a) && !slices.ContainsFunc(removed, func(r *Value) bool { return !Differ(r, a) })
	}) || slices.ContainsFunc(removed, func(r *Value) bool {
		return isUnconditional(r) && !slices.ContainsFunc(added, func(a *Value) bool { return !Differ(r, a) })
	})
}

func without(items, others []*Value) []*Value {
	taken := sets.New[string]()
	for _, other := range others {
		taken.Insert(other.Fingerprint())
	}
	return slices.DeleteFunc(slices.Clone(items), func(item *Value) bool { return taken.Has(item.Fingerprint()) })
}

// SameSet reports whether two values are the same but for the order of their lists.
func SameSet(a, b *Value) bool {
	switch {
	case Both(a, b, Map):
		return !slices.ContainsFunc(Pairs(a, b), func(p Pair) bool { return !SameSet(p.Old, p.New) })
	case Both(a, b, List) && len(a.Items) == 1 && len(b.Items) == 1:
		return SameSet(a.Items[0], b.Items[0])
	case Both(a, b, List):
		return len(without(a.Items, b.Items))+len(without(b.Items, a.Items)) == 0
	}
	return Same(a, b)
}

// Pair is a key's value in two maps.
type Pair struct {
	Key      string
	Old, New *Value
}

// Pairs matches the keys of two maps: exactly, or else in any letter case.
func Pairs(old, updated *Value) []Pair {
	var all []Pair
	exact, folded := map[string]int{}, map[string]int{}
	for i, f := range updated.Fields {
		all, exact[f.Key], folded[strings.ToLower(f.Key)] = append(all, Pair{f.Key, &Value{}, f.Value}), i, i
	}
	for _, f := range old.Fields {
		i, found := exact[f.Key]
		if !found {
			i, found = folded[strings.ToLower(f.Key)]
		}
		if found && all[i].Old.Kind == Absent {
			all[i].Old = f.Value
		} else {
			all = append(all, Pair{f.Key, f.Value, &Value{}})
		}
	}
	return all
}

// Find follows a dotted path in any letter case, as the decoder does. It stops at
// an unknown value, which may hold the rest.
func (v *Value) Find(path string) *Value {
	for key := range strings.SplitSeq(path, ".") {
		if v.Kind == Unknown {
			break
		}
		v = v.GetFold(key)
	}
	return v
}

// GetFold is Get for a key in any letter case.
func (v *Value) GetFold(key string) *Value {
	if i := slices.IndexFunc(v.Fields, func(f Field) bool { return strings.EqualFold(f.Key, key) }); i >= 0 {
		return v.Fields[i].Value
	}
	return &Value{}
}

// Wildcard stands for each unknown part of a text in a [Value.Pattern].
const Wildcard = "\x00"

// Pattern returns the text with a wildcard for each part that is unknown.
func (v *Value) Pattern() string {
	pattern := v.Text
	for _, symbol := range v.Symbols {
		pattern = strings.ReplaceAll(pattern, symbol.spelling(), Wildcard)
	}
	return pattern
}

// MayMatch reports whether two patterns may stand for one text. It goes by their beginnings and ends.
func MayMatch(a, b string) bool {
	if !strings.Contains(a, Wildcard) {
		a, b = b, a
	}
	partsA, partsB := strings.Split(a, Wildcard), strings.Split(b, Wildcard)
	startA, endA, startB, endB := partsA[0], partsA[len(partsA)-1], partsB[0], partsB[len(partsB)-1]
	switch {
	case len(partsA) == 1:
		return a == b
	case len(partsB) == 1:
		return strings.HasPrefix(b, startA) && strings.HasSuffix(b, endA)
	}
	return (strings.HasPrefix(startA, startB) || strings.HasPrefix(startB, startA)) && (strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA))
}
