package validate

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// StackProblems lists the problems that lie outside the properties of a stack's
// clusters and profiles: in its loops, and in the attributes that it reads from them.
func StackProblems(stack *template.Stack) []template.Problem {
	problems := stack.LoopProblems()
	declarations := stack.Declarations()
	if !slices.ContainsFunc(declarations, func(d template.Declaration) bool { return spec.IsOurs(d.Type) }) {
		return problems
	}
	c := stackChecker{stack: stack, read: map[resourceKey]*properties{}}
	for _, d := range declarations {
		problems = append(problems, c.attributeProblems(d.LogicalID, d.Node)...)
	}
	for _, output := range template.Entries(template.Lookup(stack.Document().Root, "Outputs")) {
		problems = append(problems, c.attributeProblems("Outputs."+output.Name, output.Value)...)
	}
	return problems
}

type stackChecker struct {
	stack *template.Stack
	read  map[resourceKey]*properties
}

// resourceKey names a resource under the assumptions that a stack makes.
type resourceKey struct {
	stack     *template.Stack
	logicalID string
}

func (c *stackChecker) properties(stack *template.Stack, logicalID string) *properties {
	key := resourceKey{stack, logicalID}
	if c.read[key] == nil {
		c.read[key] = read(stack.Resource(logicalID), validation.Options{})
	}
	return c.read[key]
}

// assumingCreated returns the stack with the condition of a resource or output taken to be true.
// It returns nil if that condition is never true.
func assumingCreated(stack *template.Stack, definition *yaml.Node) *template.Stack {
	if condition := template.ConditionOf(definition); condition != "" && stack != nil {
		return stack.Within(template.Branch{Condition: condition, Holds: true})
	}
	return stack
}
