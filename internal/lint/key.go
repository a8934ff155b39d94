package lint

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// unretainedKeys warns of what the check "key" refuses. One template does not
// show whether the deploy adds the key, or the cluster has it already.
func (p *properties) unretainedKeys(stack *template.Stack) (warnings []template.Problem) {
	encryption := p.resource.Properties.Find("Config." + spec.Encryption)
	if p.cluster == nil || encryption.Known() || p.forbids(policy.Update) || p.cluster.VersionChanges.Skips("key") {
		return nil
	}
	for _, key := range keysIn(stack, encryption) {
		if key.DeletionPolicy.Known() && !key.DeletionPolicy.Is("Retain") {
			warnings = append(warnings, p.resource.Problem(encryption.At, field.NewPath("Config", spec.Encryption),
				"the key "+key.LogicalID+" lacks DeletionPolicy: Retain, so a deploy that adds it to an existing cluster is refused; "+
					"a cluster cannot be recovered once its key is deleted"))
		}
	}
	return warnings
}

// keysIn returns the stack's keys that a value refers to, directly or through an alias.
func keysIn(stack *template.Stack, v *template.Value) (keys []*template.Resource) {
	for _, alias := range referredTo(stack, v, func(t string) bool { return t == native.AliasType }) {
		keys = append(keys, referredTo(stack, alias.Properties.Get("TargetKeyId"), native.IsKey)...)
	}
	return append(keys, referredTo(stack, v, native.IsKey)...)
}

// referredTo returns the stack's resources of some types that a value refers to.
func referredTo(stack *template.Stack, v *template.Value, hasType func(string) bool) (resources []*template.Resource) {
	var paths []string
	v.Walk(nil, func(_ *field.Path, part *template.Value) {
		for _, symbol := range part.Symbols {
			paths = append(paths, symbol.Resource)
		}
	})
	for _, d := range stack.Declarations() {
		isReferredTo := func(s template.Symbol) bool { return slices.Contains(paths, s.Resource) }
		if hasType(d.Type) && slices.ContainsFunc(stack.Attribute(d.LogicalID, "").Symbols, isReferredTo) {
			resources = append(resources, stack.Resource(d.LogicalID))
		}
	}
	return resources
}
