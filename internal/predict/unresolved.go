package predict

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// unresolved collects the properties of a resource that may or may not change.
type unresolved struct {
	// isLiveKnown is set if the resource was read, which shows what an old value was.
	isLiveKnown bool
	changes     []Change
}

func (u *unresolved) add(path string, old, updated *template.Value) {
	u.changes = append(u.changes, changeOf(path, old, updated))
}

// addIfUnknown is for a value that decides the outcome even if it does not change.
func (u *unresolved) addIfUnknown(path string, v *template.Value) {
	if !v.Known() {
		u.addOnce(path, v, v)
	}
}

func (u *unresolved) addOnce(path string, old, updated *template.Value) {
	if !u.includesAny(path) {
		u.add(path, old, updated)
	}
}

// addProperties is addIfUnknown for some of a resource's properties.
func (u *unresolved) addProperties(properties *template.Value, names ...string) {
	if properties.Kind == template.Unknown {
		u.addIfUnknown(allProperties, properties)
	}
	for _, name := range names {
		u.addIfUnknown(name, properties.GetFold(name))
	}
}

// withoutUnresolvedChanges returns the new properties with the old value in place of
// each unresolved change, so that a placeholder never decides a plan.
func (u *unresolved) withoutUnresolvedChanges(path *field.Path, old, updated *template.Value) *template.Value {
	switch {
	case changeset.IsDeliveryProperty(path) || template.SameSet(old, updated) || updated.Known() && (old.Known() || u.isLiveKnown && isFullySent(path, old)):
		return updated
	case isSetting(path) && (!isFullySent(path, old) || !isFullySent(path, updated)):
		// An unknown switch or mode may decide what the settings beside it mean.
	case template.Both(old, updated, template.Map):
		return u.withoutUnresolvedFields(path, old, updated)
	case template.Differ(old, updated) || isTag(path) && isAddedOrRemoved(old, updated):
		return updated
	}
	u.add(pathText(path), old, updated)
	return old
}

func (u *unresolved) withoutUnresolvedFields(path *field.Path, old, updated *template.Value) *template.Value {
	sure := &template.Value{Kind: template.Map}
	for _, p := range template.Pairs(old, updated) {
		if v := u.withoutUnresolvedChanges(path.Child(p.Key), p.Old, p.New); v.Kind != template.Absent {
			sure.Fields = append(sure.Fields, template.Field{Key: p.Key, Value: v})
		}
	}
	return sure
}

// withoutUnknowns leaves out the settings that cannot be compared with a live resource.
func (u *unresolved) withoutUnknowns(path *field.Path, v *template.Value) *template.Value {
	switch {
	case changeset.IsDeliveryProperty(path) || v.Known():
		return v
	case v.Kind != template.Map:
		u.add(pathText(path), v, v)
		return &template.Value{}
	}
	known := &template.Value{Kind: template.Map}
	for _, f := range v.Fields {
		f.Value = u.withoutUnknowns(path.Child(f.Key), f.Value)
		known.Fields = append(known.Fields, f)
	}
	return known
}

// includesAny reports whether an unresolved change is at, above or below one of these paths.
func (u *unresolved) includesAny(paths ...string) bool {
	return slices.ContainsFunc(u.changes, func(change Change) bool {
		return change.Path == allProperties || slices.ContainsFunc(paths, func(path string) bool {
			a, b := strings.ToLower(change.Path), strings.ToLower(path)
			return spec.Within(a, b) || spec.Within(b, a)
		})
	})
}

// isFullySent reports whether every unknown part of a value has a stand-in.
func isFullySent(path *field.Path, v *template.Value) bool {
	sent := true
	v.Walk(path, func(path *field.Path, leaf *template.Value) {
		sent = sent && (leaf.Kind != template.Unknown || leaf.IsSent(path))
	})
	return sent
}

func isAddedOrRemoved(old, updated *template.Value) bool {
	return (old.Kind == template.Absent || updated.Kind == template.Absent) && old.Condition+updated.Condition == ""
}

func isSetting(path *field.Path) bool {
	return path != nil && !strings.EqualFold(path.String(), "Config")
}

func isTag(path *field.Path) bool {
	return strings.HasPrefix(strings.ToLower(path.String()), "config."+spec.Tags+".")
}

const allProperties = "Properties"

func pathText(path *field.Path) string {
	if path == nil {
		return allProperties
	}
	return path.String()
}
