package template

import (
	"cmp"
	"regexp"
	"strings"
)

// Source is a place outside the template that holds values by name.
type Source string

// The sources. An output's name is STACK/OUTPUT.
const (
	Export         Source = "export"
	StackOutput    Source = "output"
	ParameterStore Source = "ssm"
	SecretsManager Source = "secretsmanager"
)

func (s *Stack) outside(source Source, name *Value) *Value {
	if s.options.Outside == nil {
		return nil
	}
	return s.options.Outside(source, name)
}

// stackOutput evaluates Fn::GetStackOutput.
func (s *Stack) stackOutput(arguments *Value) *Value {
	name := concatenate("Fn::GetStackOutput", []*Value{arguments.Get("StackName"), NewText("/"), arguments.Get("OutputName")})
	unknown := unknownResult("Fn::GetStackOutput", arguments)
	unknown.Symbols[0].Outside = true // Unlike an export, an output can change while it is in use.
	return cmp.Or(s.outside(StackOutput, name), unknown)
}

var storeReference = regexp.MustCompile(`\{\{resolve:(ssm|secretsmanager):((?:\$\{[^}]*\}|[^{}])*)\}\}`)

// withStoredValues fills in the dynamic references of a text for which Options.Outside has an answer.
func (s *Stack) withStoredValues(v *Value) *Value {
	if v.Kind != Unknown || !strings.Contains(v.Text, "{{resolve:") {
		return v
	}
	for _, match := range storeReference.FindAllStringSubmatch(v.Text, -1) {
		before, after, isLeft := strings.Cut(v.Text, match[0])
		switch stored := s.outside(Source(match[1]), v.part(match[2])); {
		case stored == nil || !isLeft:
		case before+after == "":
			return stored
		default:
			v = concatenate("A dynamic reference", []*Value{v.part(before), stored, v.part(after)})
		}
	}
	return v
}

// EntriesRead lists the names in Parameter Store that the value's dynamic references still read.
func (v *Value) EntriesRead() (names []*Value) {
	for _, match := range storeReference.FindAllStringSubmatch(v.Text, -1) {
		if Source(match[1]) == ParameterStore {
			names = append(names, v.part(match[2]))
		}
	}
	return names
}

// part returns a piece of an unknown text, with the symbols that it holds.
func (v *Value) part(text string) *Value {
	part := NewText(text)
	for _, symbol := range v.Symbols {
		if strings.Contains(text, symbol.spelling()) {
			part.Kind, part.Symbols = Unknown, append(part.Symbols, symbol)
		}
	}
	return part
}

// spelling is how the symbol appears in the text of an unknown value.
func (s Symbol) spelling() string {
	if strings.HasPrefix(s.Name, "{{resolve:") {
		return s.Name
	}
	return "${" + s.Name + "}"
}

var dynamicReference = regexp.MustCompile(`\{\{resolve:.*?\}\}`)

// withDynamicReferences makes a text unknown if CloudFormation fills part of
// it in from Parameter Store or Secrets Manager.
func withDynamicReferences(v *Value) *Value {
	if v.Kind != Text || !strings.Contains(v.Text, "{{resolve:") {
		return v
	}
	resolved := *v
	for _, reference := range dynamicReference.FindAllString(v.Text, -1) {
		resolved.Kind = Unknown
		resolved.Symbols = append(resolved.Symbols, Symbol{Name: reference, Outside: true})
	}
	return &resolved
}

var secureReference = regexp.MustCompile(`\{\{resolve:(secretsmanager|ssm-secure):`)

// SecureService returns "secretsmanager" or "ssm-secure" if the value's text
// holds a dynamic reference to that service, and otherwise "".
func (v *Value) SecureService() string {
	if match := secureReference.FindStringSubmatch(v.unmasked().Text); match != nil {
		return match[1]
	}
	return ""
}

// MayChangeOutside reports whether any part of the value can change while the template does not.
func (v *Value) MayChangeOutside() bool {
	var all Symbol
	all.dependOn(v)
	return all.Outside
}
