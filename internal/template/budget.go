package template

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	// maxValues is about ten times what the largest template that CloudFormation accepts holds.
	maxValues = 1_000_000
	// maxResourceValues is lower, because validating a resource takes far more memory than its values do.
	maxResourceValues = 100_000
	// valueCost is the bytes of memory that a value takes besides its text.
	valueCost = 256
	// visitCost is charged for work that takes time but no memory.
	visitCost = 32
)

// Budget bounds the time and memory that evaluation takes, however functions,
// aliases, loops and nested stacks multiply each other. The zero value is a full
// budget. It is not safe for concurrent use.
type Budget struct {
	spent int
	err   error
}

var overBudget = invalid("the template expands to more than the limit of %d values or %d MB of text", maxValues, maxValues*valueCost/1_000_000)

// spend charges a cost, and reports whether the total is still within the limit.
func (b *Budget) spend(cost int, at Position) bool {
	if b.spent += cost; b.err == nil && b.spent > maxValues*valueCost {
		b.err = Problem{Position: at, Message: overBudget.Text}
	}
	return b.err == nil
}

// limitResource returns a resource's properties. If they exceed the limit for one
// resource, it returns an invalid value and counts the whole budget as used up.
func (b *Budget) limitResource(properties *Value) *Value {
	if properties.cost() <= maxResourceValues*valueCost {
		return properties
	}
	tooLarge := invalid("one resource expands to more than the limit of %d values", maxResourceValues).withPosition(properties.At)
	b.err = cmp.Or(b.err, error(Problem{Position: tooLarge.At, Message: tooLarge.Text}))
	return tooLarge
}

// Err returns a [Problem] once the budget is used up. From then on every
// expression is invalid, so no result of the evaluation can be trusted.
func (b *Budget) Err() error {
	return b.err
}

// textCost counts commas too, since a text may be read as a list of that many items.
func textCost(text string) int {
	return len(text) + valueCost*(1+strings.Count(text, ","))
}

// cost is the size of a value with its shared parts counted each time they appear.
func (v *Value) cost() int {
	cost := textCost(v.Text) + len(v.Symbols)*valueCost/4
	for _, item := range v.Items {
		cost += item.cost()
	}
	for _, choice := range v.Choices {
		cost += choice.cost()
	}
	for _, f := range v.Fields {
		cost += len(f.Key) + f.Value.cost()
	}
	if v.secret != nil {
		cost += v.secret.cost()
	}
	return cost
}

// nodeCost is the most memory that one iteration of a loop's body can take, for an item of this length.
func nodeCost(n *yaml.Node, itemLength int) int {
	n = Resolve(n)
	cost := valueCost + len(n.Value) + itemLength*(1+strings.Count(n.Value, "{"))
	for _, child := range n.Content {
		cost += nodeCost(child, itemLength)
	}
	return cost
}
