package template

import (
	"cmp"
	"strconv"

	"go.yaml.in/yaml/v4"
)

// condition returns "true", "false", or an unknown or invalid value.
func (s *Stack) condition(name string) *Value {
	if v := s.assumed[name]; v != nil {
		return v
	}
	if s.conditions[name] != nil {
		return s.conditions[name]
	}
	definition := s.definition("Conditions", name)
	if definition == nil {
		return s.undefined("Conditions has no %s", name)
	}
	s.conditions[name] = invalid("condition %s depends on itself", name)
	s.conditions[name] = s.withDepthLimit(func() *Value { return s.evaluateBoolean(definition) })
	return s.conditions[name]
}

// name reads the name of a condition or a resource, which AWS::LanguageExtensions lets a function compute.
func (s *Stack) name(n *yaml.Node) *Value {
	if IsCall(n) {
		return s.evaluate(n)
	}
	return NewText(Resolve(n).Value)
}

func (s *Stack) conditionNamed(name *Value) *Value {
	if name.Kind == Invalid {
		return name
	}
	return computeIfKnown("Condition", name, func(name *Value) *Value { return s.condition(name.String()) })
}

// evaluateBoolean evaluates an expression that must be true or false. In such a
// place {Condition: Name} is a function, whereas elsewhere it is an ordinary map.
func (s *Stack) evaluateBoolean(n *yaml.Node) *Value {
	var v *Value
	if name := Lookup(n, "Condition"); name != nil {
		v = s.conditionNamed(s.name(name))
	} else {
		v = s.evaluate(n)
	}
	switch {
	case v.Kind == Unknown && s.assumed[v.Fingerprint()] != nil:
		v = s.assumed[v.Fingerprint()]
	case v.Kind == Unknown && s.options.Guess:
		v = boolean(false)
	case v.Kind != Unknown && v.Kind != Invalid && !v.Is("true") && !v.Is("false"):
		v = invalid("a condition must be true or false")
	}
	return v.withPosition(s.doc.Position(n))
}

func (s *Stack) evaluateLogic(function string, argument *yaml.Node) *Value {
	if argument.Kind != yaml.SequenceNode || len(argument.Content) == 0 || function == "Fn::Not" && len(argument.Content) > 1 {
		return invalid("Fn::And and Fn::Or take a list of conditions, and Fn::Not a list of one")
	}
	// One true operand decides Fn::Or and Fn::Not. One false operand decides Fn::And.
	decisive := boolean(function != "Fn::And").Text
	var undecided []*Value
	for _, operand := range argument.Content {
		switch v := s.evaluateBoolean(operand); {
		case v.Kind == Invalid:
			return v
		case v.Kind == Unknown:
			undecided = append(undecided, v)
		case v.Is(decisive):
			return boolean(function == "Fn::Or")
		}
	}
	if len(undecided) > 0 {
		return unknownResult(function, undecided...)
	}
	return boolean(function != "Fn::Or")
}

func (s *Stack) evaluateEquals(argument *yaml.Node) *Value {
	if argument.Kind != yaml.SequenceNode || len(argument.Content) != 2 {
		return invalid("Fn::Equals takes two values")
	}
	left, right := s.evaluate(argument.Content[0]), s.evaluate(argument.Content[1])
	a, b := left.unmasked(), right.unmasked()
	switch invalidPart := cmp.Or(a.find(Invalid), b.find(Invalid)); {
	case invalidPart != nil:
		return invalidPart
	case a.Fingerprint() == b.Fingerprint():
		return boolean(true)
	case !a.Known() || !b.Known(), a.isBlank() && b.isBlank(): // AWS does not say whether AWS::NoValue equals "".
		return unknownResult("Fn::Equals", left, right)
	}
	return boolean(false)
}

func (v *Value) isBlank() bool {
	return v.Kind == Absent || v.Is("")
}

func (v *Value) unmasked() *Value {
	if v.secret != nil {
		return v.secret
	}
	return v
}

func (s *Stack) evaluateIf(argument *yaml.Node) *Value {
	if argument.Kind != yaml.SequenceNode || len(argument.Content) != 3 {
		return invalid("Fn::If takes a condition's name and two values")
	}
	name := s.name(argument.Content[0])
	switch holds := s.conditionNamed(name); {
	case holds.Kind == Invalid:
		return holds
	case holds.Is("true"):
		return s.evaluate(argument.Content[1])
	case holds.Is("false"):
		return s.evaluate(argument.Content[2])
	default:
		return undecidedIf(name, holds, s.evaluate(argument.Content[1]), s.evaluate(argument.Content[2]))
	}
}

func undecidedIf(name, holds, whenTrue, whenFalse *Value) *Value {
	result := unknownResult("Fn::If", name, whenTrue, whenFalse)
	result.Choices, result.conditionName, result.holds = []*Value{whenTrue, whenFalse}, name, holds
	if name.Kind == Text {
		result.Condition = name.Text
	}
	result.Symbols[0].dependOn(holds)
	return result
}

// InEachBranch applies a function to each branch of an undecided Fn::If, and to any other value as a whole.
func (v *Value) InEachBranch(apply func(*Value) *Value) *Value {
	if v.holds == nil {
		return apply(v)
	}
	whenTrue, whenFalse := v.Choices[0].InEachBranch(apply), v.Choices[1].InEachBranch(apply)
	switch {
	case whenTrue == v.Choices[0] && whenFalse == v.Choices[1]:
		return v
	case Same(whenTrue, whenFalse):
		return whenTrue
	}
	return undecidedIf(v.conditionName, v.holds, whenTrue, whenFalse).withPosition(v.At)
}

// Assuming returns the stack with a condition taken to be true or false. It also
// infers what it can: if an Fn::And is true, so is each of its operands.
func (s *Stack) Assuming(condition string, holds bool) *Stack {
	key := Branch{condition, holds}
	if s.branches[key] == nil {
		s.branches[key] = s.fork()
		if s.condition(condition).Kind != Invalid {
			s.inferCondition(s.branches[key].assumed, condition, holds)
		}
	}
	return s.branches[key]
}

// Within returns the stack with these branches of Fn::If taken, or nil if one of them never is.
func (s *Stack) Within(branches ...Branch) *Stack {
	for _, branch := range branches {
		switch outcome := s.condition(branch.Condition); {
		case outcome.Kind == Unknown:
			s = s.Assuming(branch.Condition, branch.Holds)
		case !outcome.Is(strconv.FormatBool(branch.Holds)):
			return nil
		}
	}
	return s
}

func (s *Stack) inferCondition(outcomes map[string]*Value, name string, holds bool) {
	if definition := s.definition("Conditions", name); definition != nil && outcomes[name] == nil {
		outcomes[name] = boolean(holds)
		s.infer(outcomes, definition, holds)
	}
}

func (s *Stack) infer(outcomes map[string]*Value, n *yaml.Node, holds bool) {
	switch function, argument := Function(n); {
	case ConditionOf(n) != "":
		s.inferCondition(outcomes, ConditionOf(n), holds)
	case function == "Condition":
		s.inferCondition(outcomes, argument.Value, holds)
	case function == "Fn::Not", function == "Fn::And" && holds, function == "Fn::Or" && !holds:
		for _, operand := range argument.Content {
			s.infer(outcomes, operand, holds != (function == "Fn::Not"))
		}
	default:
		outcomes[s.evaluateBoolean(n).Fingerprint()] = boolean(holds)
	}
}
