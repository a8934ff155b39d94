package template

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Kind is the shape of a [Value].
type Kind int

// The kinds of value.
const (
	Absent  Kind = iota // AWS::NoValue, or not written
	Text                // any scalar, as CloudFormation sends it
	List                // Items
	Map                 // Fields
	Unknown             // only a deployment knows it; it may have any shape
	Invalid             // it cannot be evaluated; Text says why
)

// Value is an evaluated expression. Values are shared, so never change one.
type Value struct {
	Kind Kind
	// At is where the value is written: for a parameter, its default or its
	// line in a parameter file.
	At Position
	// Text of an unknown value spells out its symbols: "${Env}-cluster".
	Text   string
	Items  []*Value
	Fields []Field

	// Spelling is how an unquoted scalar was written, if that is not its Text: "1.30" for "1.3".
	Spelling string
	// Symbols are the unknown parts of an unknown value.
	Symbols []Symbol
	// Condition names the undecided condition, if the value is an Fn::If on one.
	Condition string
	// Choices are the two branches of such an Fn::If.
	Choices []*Value

	// conditionName and holds are the first argument of such an Fn::If, and its unknown outcome.
	conditionName, holds *Value
	// candidates holds what an undecided Fn::FindInMap or Fn::Select picks from.
	candidates *Value
	// parts are the pieces of a joined text, if any of them has alternatives.
	parts []*Value

	// secret is the real value of a NoEcho parameter. It is kept apart from Text,
	// so that conditions can use it and it is never printed.
	secret *Value
}

// Field is an entry of a map.
type Field struct {
	Key   string
	KeyAt Position
	Value *Value
}

// Symbol stands for one thing that only a deployment knows. Equal symbols have
// equal values.
type Symbol struct {
	// Name is for people: "Role.Arn", "ImportValue(vpc-id)".
	Name string
	// Revision distinguishes different values that have the same name, such as a
	// role's ARN before and after the role is replaced.
	Revision string
	// Resource is the logical ID, if the symbol is a resource's Ref or attribute.
	Resource string
	// Single is set if the value is one ID, and so not a list joined by commas.
	Single bool
	// Outside is set if the value can change while the template does not, as in Parameter Store.
	Outside bool
	// Secret is set if the value comes from a NoEcho parameter.
	Secret bool
}

// NewText returns a known scalar.
func NewText(text string) *Value {
	return &Value{Kind: Text, Text: text}
}

// NewUnknown returns the value that a symbol stands for.
func NewUnknown(symbol Symbol) *Value {
	return &Value{Kind: Unknown, Text: "${" + symbol.Name + "}", Symbols: []Symbol{symbol}}
}

func invalid(format string, args ...any) *Value {
	return &Value{Kind: Invalid, Text: fmt.Sprintf(format, args...)}
}

func boolean(b bool) *Value {
	return NewText(strconv.FormatBool(b))
}

func textList(texts []string) *Value {
	list := &Value{Kind: List}
	for _, text := range texts {
		list.Items = append(list.Items, NewText(text))
	}
	return list
}

// withPosition gives a computed value, and the items computed with it, a position.
func (v *Value) withPosition(at Position) *Value {
	if v.At != (Position{}) {
		return v
	}
	copied := *v
	copied.At, copied.Items = at, slices.Clone(v.Items)
	for i, item := range v.Items {
		copied.Items[i] = item.withPosition(at)
	}
	return &copied
}

// Is reports whether the value is known to be the given text.
func (v *Value) Is(text string) bool {
	return v.Kind == Text && v.Text == text
}

// Get returns the value of a key of a map, which is absent if there is none.
func (v *Value) Get(key string) *Value {
	for _, f := range v.Fields {
		if f.Key == key {
			return f.Value
		}
	}
	return &Value{}
}

// Walk visits every value that is neither a list nor a map, with its path below root.
func (v *Value) Walk(root *field.Path, visit func(*field.Path, *Value)) {
	if v.Kind != List && v.Kind != Map {
		visit(root, v)
	}
	for i, item := range v.Items {
		item.Walk(root.Index(i), visit)
	}
	for _, f := range v.Fields {
		f.Value.Walk(root.Child(f.Key), visit)
	}
}

// find returns the first value of a kind in a tree, or nil.
func (v *Value) find(kind Kind) *Value {
	if v.Kind == kind {
		return v
	}
	for _, item := range v.Items {
		if found := item.find(kind); found != nil {
			return found
		}
	}
	for _, f := range v.Fields {
		if found := f.Value.find(kind); found != nil {
			return found
		}
	}
	return nil
}

// Known reports whether no part of the value is unknown.
func (v *Value) Known() bool {
	return v.find(Unknown) == nil
}

func (v *Value) hasAlternatives() bool {
	return v.Choices != nil || v.candidates != nil || v.parts != nil
}

// Alternatives lists what an unknown value may be once its first undecided choice is made.
func (v *Value) Alternatives() (values []*Value) {
	if i := slices.IndexFunc(v.parts, (*Value).hasAlternatives); i >= 0 {
		for _, part := range v.parts[i].Alternatives() {
			values = append(values, concatenate("Fn::Join", slices.Replace(slices.Clone(v.parts), i, i+1, part)))
		}
	} else if v.candidates != nil {
		v.candidates.Walk(nil, func(_ *field.Path, leaf *Value) { values = append(values, leaf) })
	}
	return append(values, v.Choices...)
}

// String shows the value on one line.
func (v *Value) String() string {
	var parts []string
	switch v.Kind {
	case Absent:
		return "AWS::NoValue"
	case List:
		for _, item := range v.Items {
			parts = append(parts, item.String())
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case Map:
		for _, f := range v.Fields {
			parts = append(parts, f.Key+": "+f.Value.String())
		}
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		return v.Text
	}
}

// Fingerprint is equal for two values that are sure to be equal when deployed.
func (v *Value) Fingerprint() string {
	return hex.EncodeToString(v.hash())
}

func (v *Value) hash() []byte {
	sum := sha256.Sum256(v.appendContent(make([]byte, 0, 256)))
	return sum[:16]
}

func (v *Value) appendContent(out []byte) []byte {
	out = append(append(out, byte(v.Kind)), v.Text...)
	for _, symbol := range v.Symbols {
		out = append(append(out, 0), symbol.Revision...)
	}
	for _, item := range v.Items {
		out = item.appendContent(out)
	}
	fields := slices.Clone(v.Fields)
	slices.SortFunc(fields, func(a, b Field) int { return strings.Compare(a.Key, b.Key) })
	for _, f := range fields {
		out = f.Value.appendContent(append(out, f.Key...))
	}
	return append(out, 0xFF) // This byte ends a value, since UTF-8 never contains it.
}
