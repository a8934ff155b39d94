package lint

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/template"
)

// location is a value and the position of its key. For an item of a list, that is the item's position.
type location struct {
	key   template.Position
	value *template.Value
}

// positionFor returns the position of the value if the value is wrong, and otherwise that of the key.
func (p location) positionFor(err *field.Error) template.Position {
	if p.value.Kind == template.Text && err.Type != field.ErrorTypeForbidden {
		return p.value.At
	}
	return p.key
}

// locations maps the paths in validation errors, in lower case, back to the template.
// Those paths follow the EKS API, whereas the template may use any letter case,
// the shapes of AWS::EKS::Cluster, and lists joined by commas.
type locations map[string]location

func locationsOf(r *template.Resource) locations {
	p := locations{}
	p.add(nil, "", r.At, r.Properties)
	return p
}

// add records a value and all below it under name. The path is the one in the template.
func (p locations) add(path *field.Path, name string, key template.Position, v *template.Value) {
	p[name] = location{key, v}
	for _, f := range v.Fields {
		p.add(path.Child(f.Key), strings.TrimPrefix(name+"."+strings.ToLower(f.Key), "."), f.KeyAt, f.Value)
		p[name+"["+strings.ToLower(f.Key)+"]"] = location{f.KeyAt, f.Value} // Errors write a tag or label as tags[key].
	}
	next := 0
	for i, item := range v.Items {
		for range decodedItems(path.Index(i), item) {
			p.addItem(path.Index(i), name, next, item)
			next++
		}
	}
}

func (p locations) addItem(path *field.Path, list string, i int, item *template.Value) {
	name := list + "[" + strconv.Itoa(i) + "]"
	p.add(path, name, item.At, item)
	if key, isPair := p[name+".key"]; isPair && key.value.Kind == template.Text {
		p[list+"["+strings.ToLower(key.value.Text)+"]"] = p.nearest(name + ".value")
	}
	if logging, isNative := strings.CutSuffix(list, ".enabledtypes"); isNative {
		p[logging+"[0].types["+strconv.Itoa(i)+"]"] = p.nearest(name + ".type")
	}
}

// decodedItems says how many items the decoder makes of one.
func decodedItems(path *field.Path, item *template.Value) int {
	switch {
	case item.Kind == template.Text:
		return len(slices.DeleteFunc(strings.Split(item.Text, ","), func(part string) bool { return strings.TrimSpace(part) == "" }))
	case item.IsSent(path):
		return 1
	}
	return 0
}

// nearest returns the location of a path or, if the template lacks it, of its closest parent.
func (p locations) nearest(path string) location {
	name := strings.ToLower(path)
	for p[name].value == nil {
		name = name[:max(0, strings.LastIndexAny(name, ".["))]
	}
	return p[name]
}

// isUnknown reports whether the value at a path is unknown, or is a list of unknown length.
func (p locations) isUnknown(path string) bool {
	v := p.nearest(path).value
	return isUnresolved(v) || slices.ContainsFunc(v.Items, func(item *template.Value) bool { return isUnresolved(item) && !isSingleID(item) })
}

func isUnresolved(v *template.Value) bool {
	return v.Kind == template.Unknown || v.Kind == template.Invalid
}

func isSingleID(v *template.Value) bool {
	return len(v.Symbols) == 1 && v.Symbols[0].Single
}
