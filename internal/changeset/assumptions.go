package changeset

import (
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/template"
)

// NoteAssumptions records the values from outside that both sides of a resource use.
func (s *Set) NoteAssumptions(c Change) {
	if c.Old != nil && c.New != nil {
		for symbol := range externalValues(c.Old).Intersection(externalValues(c.New)) {
			s.Assumed.Insert(symbol.Name)
		}
	}
}

func externalValues(r *template.Resource) sets.Set[template.Symbol] {
	symbols := sets.New[template.Symbol]()
	collect := func(path *field.Path, v *template.Value) {
		for _, symbol := range v.Symbols {
			if symbol.Outside && !IsDeliveryProperty(path) {
				symbols.Insert(symbol)
			}
		}
	}
	r.Exists.Walk(nil, collect)
	r.Properties.Walk(nil, collect)
	return symbols
}
