package template

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// AttributeProblems lists what CloudFormation rejects in the keys beside a
// resource's Properties, where the provider's policies are easily put by mistake.
func (s *Stack) AttributeProblems(r *Resource) []Problem {
	var problems []Problem
	report := func(at Position, attribute, format string, args ...any) {
		problems = append(problems, r.Problem(at, field.NewPath(attribute), fmt.Sprintf(format, args...)))
	}
	checkPolicy := func(attribute string, policy *Value, allowed ...string) {
		if policy.Kind == Text && !slices.Contains(allowed, policy.Text) {
			report(policy.At, attribute, "CloudFormation's attribute takes Delete or Retain, not %q; the provider's policies go under Properties", policy.Text)
		}
	}
	checkPolicy("DeletionPolicy", r.DeletionPolicy, "Delete", "Retain", "RetainExceptOnCreate")
	checkPolicy("UpdateReplacePolicy", r.UpdateReplacePolicy, "Delete", "Retain")
	if s.hasMacros { // A macro may define attributes of its own, and add resources.
		return problems
	}
	for _, attribute := range Entries(r.Node) {
		if !IsAttribute(attribute.Name) {
			report(s.doc.Position(attribute.Key), attribute.Name, "a resource has no such attribute; a property goes under Properties")
		}
	}
	for _, dependency := range Items(Lookup(r.Node, "DependsOn")) {
		if name := s.name(dependency); name.Known() && s.definition("Resources", name.Text) == nil {
			report(s.doc.Position(dependency), "DependsOn", "Resources has no %s", name)
		}
	}
	return problems
}

// IsAttribute reports whether CloudFormation knows a key beside a resource's Type.
func IsAttribute(key string) bool {
	return isMacro(key) || slices.Contains([]string{
		"Type", "Properties", "Condition", "DependsOn", "DeletionPolicy", "UpdateReplacePolicy",
		"Metadata", "CreationPolicy", "UpdatePolicy", "Version", "Description",
	}, key)
}
