package native

import (
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/plan"
)

// valuesAreNotEmpty is a rule of CloudFormation's schema. EKS itself takes empty values.
func valuesAreNotEmpty(a *assessment) {
	if a.Action == plan.None {
		return
	}
	check := func(property, noun string, pairs *template.Value) {
		for _, pair := range pairs.Items {
			if pair.Get("Value").Is("") {
				a.fail(EmptyValue, property, "%s takes no %s with an empty value, although EKS does. Give %s a value.", ProfileType, noun, pair.Get("Key"))
			}
		}
	}
	check("Tags", "tag", a.New.Get("Tags"))
	for _, selector := range a.New.Get("Selectors").Items {
		check("Selectors", "label", selector.Get("Labels"))
	}
}
