package lint

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// attributeProblems finds each attribute that a resource or output reads from a
// cluster or profile and will not get. CloudFormation notices only after it has
// created the cluster, and then rolls back.
func attributeProblems(stack *template.Stack, name string, definition *yaml.Node) []template.Problem {
	created := assumingCreated(stack, definition)
	if created == nil {
		return nil
	}
	var problems []template.Problem
	for _, reference := range created.References(definition) {
		if reference.Attribute == "" {
			continue
		}
		if message := missingAttributeMessage(created, reference); message != "" {
			problems = append(problems, template.Problem{Position: reference.At, LogicalID: name, Message: message})
		}
	}
	return problems
}

func missingAttributeMessage(stack *template.Stack, reference template.Reference) string {
	kind, ours := spec.KindOf(stack.Declaration(reference.Name).Type)
	if !ours {
		return ""
	}
	if stack = stack.Within(reference.Branches...); stack == nil {
		return ""
	}
	attributes := spec.Attributes()
	if kind == spec.KindProfile {
		attributes = []spec.Attribute{{Name: spec.ProfileArnAttribute}}
	}
	switch i := slices.IndexFunc(attributes, func(a spec.Attribute) bool { return a.Name == reference.Attribute }); {
	case i < 0:
		return fmt.Sprintf("%s has no attribute %s; did you mean %s?", reference.Name, reference.Attribute, nearestAttribute(reference.Attribute, attributes))
	case attributes[i].NeedsLateInitialize && read(stack.Resource(reference.Name), validation.Options{}).forbids(policy.LateInitialize):
		return fmt.Sprintf("%s has the attribute %s only if its ManagementPolicies allow LateInitialize", reference.Name, reference.Attribute)
	}
	return ""
}

func nearestAttribute(written string, attributes []spec.Attribute) string {
	var names []string
	for _, attribute := range attributes {
		if attribute.Native == written {
			return attribute.Name
		}
		names = append(names, attribute.Name)
	}
	return spec.Nearest(written, names)
}
