package lint

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/template"
)

// maxBranches bounds the time that one resource takes.
const maxBranches = 200

// branch is a stack with some conditions assumed.
type branch struct {
	stack       *template.Stack
	assumptions []string
}

// checkBranches checks both sides of each Fn::If, one condition at a time. The
// other conditions stay unknown, so that no impossible combination is reported.
func (c *checker) checkBranches(stack *template.Stack, d template.Declaration) {
	if d.Condition != "" {
		stack = stack.Assuming(d.Condition, true)
	}
	branches := []branch{{stack: stack}}
	seen := map[template.Position]bool{}
	for i := 0; i < len(branches) && i < maxBranches; i++ {
		b := branches[i]
		r := b.stack.Resource(d.LogicalID)
		c.checkProperties(b.stack, r, b.assumptions)
		for _, condition := range newConditions(r, seen) {
			for _, holds := range []bool{true, false} {
				assumptions := append(slices.Clip(b.assumptions), fmt.Sprintf("%s is %t", condition, holds))
				branches = append(branches, branch{b.stack.Assuming(condition, holds), assumptions})
			}
		}
	}
	if len(branches) > maxBranches {
		c.note(d, fmt.Sprintf("only the first %d branches of Fn::If are checked", maxBranches))
	}
}

// newConditions lists the undecided conditions of each Fn::If that was not seen before.
func newConditions(r *template.Resource, seen map[template.Position]bool) []string {
	var conditions []string
	r.Properties.Walk(nil, func(_ *field.Path, v *template.Value) {
		if v.Condition != "" && !seen[v.At] {
			seen[v.At], conditions = true, append(conditions, v.Condition)
		}
	})
	slices.Sort(conditions)
	return slices.Compact(conditions)
}
