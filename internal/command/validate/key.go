package validate

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// unretainedKeys warns of what the check "key" refuses. One template does not
// show whether the deploy adds the key, or the cluster has it already.
func (p *properties) unretainedKeys(stack *template.Stack) (warnings []template.Problem) {
	if p.cluster == nil || p.forbids(policy.Update) || p.cluster.VersionChanges.Skips("key") {
		return nil
	}
	encryption := p.resource.Properties.Find("Config." + spec.Encryption)
	for _, key := range keysIn(stack, encryption) {
		if key.DeletionPolicy.Known() && !key.DeletionPolicy.Is("Retain") {
			warnings = append(warnings, p.resource.Problem(encryption.At, field.NewPath("Config", spec.Encryption),
				"the key "+key.LogicalID+" lacks DeletionPolicy: Retain, so a deploy that adds it to an existing cluster is refused; "+
					"a cluster cannot be recovered once its key is deleted"))
		}
	}
	return warnings
}

// keysIn returns the stack's keys that a value refers to.
func keysIn(stack *template.Stack, v *template.Value) (keys []*template.Resource) {
	var referredTo []string
	v.Walk(nil, func(_ *field.Path, part *template.Value) {
		for _, symbol := range part.Symbols {
			referredTo = append(referredTo, symbol.Resource)
		}
	})
	for _, d := range stack.Declarations() {
		isReferredTo := func(s template.Symbol) bool { return slices.Contains(referredTo, s.Resource) }
		if d.Type == "AWS::KMS::Key" && slices.ContainsFunc(stack.Attribute(d.LogicalID, "Arn").Symbols, isReferredTo) {
			keys = append(keys, stack.Resource(d.LogicalID))
		}
	}
	return keys
}
