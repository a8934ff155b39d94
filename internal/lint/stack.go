package lint

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// StackProblems lists the problems that lie outside the properties of a stack's
// clusters and profiles: in its loops, and in the attributes that it reads from them.
func StackProblems(stack *template.Stack) []template.Problem {
	problems := stack.LoopProblems()
	declarations := stack.Declarations()
	if !slices.ContainsFunc(declarations, func(d template.Declaration) bool { return spec.IsOurs(d.Type) }) {
		return problems
	}
	for _, d := range declarations {
		problems = append(problems, attributeProblems(stack, d.LogicalID, d.Node)...)
	}
	for _, output := range template.Entries(template.Lookup(stack.Document().Root, "Outputs")) {
		problems = append(problems, attributeProblems(stack, "Outputs."+output.Name, output.Value)...)
	}
	return problems
}

// assumingCreated returns the stack with the condition of a resource or output taken to be true.
// It returns nil if that condition is never true.
func assumingCreated(stack *template.Stack, definition *yaml.Node) *template.Stack {
	if condition := template.ConditionOf(definition); condition != "" && stack != nil {
		return stack.Within(template.Branch{Condition: condition, Holds: true})
	}
	return stack
}
