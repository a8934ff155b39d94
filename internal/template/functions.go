package template

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// call evaluates an intrinsic function.
func (s *Stack) call(name string, argument *yaml.Node) *Value {
	// These functions decide for themselves which parts of the argument to evaluate.
	switch name {
	case "Fn::If":
		return s.evaluateIf(argument)
	case "Fn::And", "Fn::Or", "Fn::Not":
		return s.evaluateLogic(name, argument)
	case "Fn::Sub":
		return s.evaluateSub(argument)
	case "Fn::Equals":
		return s.evaluateEquals(argument)
	}
	v := s.evaluate(argument)
	if invalidPart := v.find(Invalid); invalidPart != nil {
		return invalidPart
	}
	return s.apply(name, v)
}

// apply calls a function whose argument has been evaluated.
func (s *Stack) apply(name string, v *Value) *Value {
	switch name {
	case "Ref":
		return computeIfKnown(name, v, func(v *Value) *Value { return s.ref(v.String()) })
	case "Fn::GetAtt":
		return computeIfKnown(name, v, s.getAtt)
	case "Condition":
		return s.conditionNamed(v)
	case "Fn::FindInMap":
		return s.findInMap(v)
	case "Fn::Join":
		return join(v)
	case "Fn::Select":
		return selectItem(v)
	case "Fn::Split":
		return split(v)
	case "Fn::Cidr":
		return computeIfKnown(name, v, cidr)
	case "Fn::Base64":
		return computeIfKnown(name, v, toBase64)
	case "Fn::Length":
		return computeIfKnown(name, v, length)
	case "Fn::ToJsonString":
		return computeIfKnown(name, v, toJSON)
	case "Fn::GetStackOutput":
		return s.stackOutput(v)
	case "Fn::ImportValue":
		return cmp.Or(s.outside(Export, v), unknownResult(name, v))
	case "Fn::GetAZs", "Fn::Transform":
		return unknownResult(name, v)
	}
	// Macros and preprocessors name their functions like Fn::ForEach::X and !Rain::Include.
	if s.hasMacros || strings.Count(name, "::") > 1 {
		return unknownResult(name, v)
	}
	return invalid("CloudFormation has no function %s", name)
}

func computeIfKnown(name string, argument *Value, compute func(*Value) *Value) *Value {
	if !argument.Known() {
		return unknownResult(name, argument)
	}
	return compute(argument)
}

// hasArguments reports whether v is a list whose items are of these kinds, or unknown.
func (v *Value) hasArguments(kinds ...Kind) bool {
	if len(v.Items) != len(kinds) {
		return false
	}
	for i, item := range v.Items {
		if item.Kind != kinds[i] && item.Kind != Unknown {
			return false
		}
	}
	return true
}

func join(v *Value) *Value {
	if !v.hasArguments(Text, List) {
		return invalid("Fn::Join takes a delimiter and a list")
	}
	delimiter, list := v.Items[0], v.Items[1]
	if list.Kind == Unknown {
		return unknownResult("Fn::Join", v.Items...)
	}
	var parts []*Value
	for i, item := range list.Items {
		if i > 0 {
			parts = append(parts, delimiter)
		}
		parts = append(parts, item)
	}
	return concatenate("Fn::Join", parts)
}

// maxTextBytes stops nested functions that multiply a text. No template that
// CloudFormation accepts is this long.
const maxTextBytes = 1 << 20

// concatenate joins known and unknown parts into one text, such as "${Env}-cluster".
// So Fn::Join and Fn::Sub give equal values if they are given the same parts.
func concatenate(function string, parts []*Value) *Value {
	var text strings.Builder
	result := &Value{Kind: Text}
	for _, part := range parts {
		switch {
		case part.Kind == Invalid:
			return part
		case part.Kind != Text && part.Kind != Unknown && part.Kind != Absent:
			return invalid("%s takes text here, not a list or a map", function)
		case text.Len()+len(part.Text) > maxTextBytes:
			return invalid("%s makes a text longer than the limit of %d MB", function, maxTextBytes>>20)
		case part.Kind == Unknown:
			result.Kind, result.Symbols = Unknown, append(result.Symbols, part.Symbols...)
		case part.Spelling != "" && len(parts) == 1:
			return part
		}
		text.WriteString(part.Text)
	}
	if result.Text = text.String(); slices.ContainsFunc(parts, (*Value).hasAlternatives) {
		result.parts = parts
	}
	return withDynamicReferences(result)
}

func selectItem(v *Value) *Value {
	if !v.hasArguments(Text, List) {
		return invalid("Fn::Select takes an index and a list")
	}
	index, list := v.Items[0], v.Items[1]
	if index.Kind == Unknown || list.Kind == Unknown {
		result := unknownResult("Fn::Select", index, list)
		result.candidates = list
		return result
	}
	i, err := strconv.Atoi(index.Text)
	if err != nil || i < 0 || i >= len(list.Items) {
		return invalid("Fn::Select cannot take item %s of a list of %d", index.Text, len(list.Items))
	}
	return list.Items[i]
}

func split(v *Value) *Value {
	if !v.hasArguments(Text, Text) {
		return invalid("Fn::Split takes a delimiter and a text")
	}
	if v.Known() {
		return splitText(v.Items[1].Text, v.Items[0].Text)
	}
	if list := v.Items[1].joinedIDs(); list != nil && v.Items[0].Is(",") {
		return list
	}
	return unknownResult("Fn::Split", v.Items...)
}

// joinedIDs returns the list that an unknown text such as "${SubnetA},${SubnetB}" was
// joined from, which is how a list gets to another stack. It is nil for any other value.
func (v *Value) joinedIDs() *Value {
	list, symbols := &Value{Kind: List}, v.Symbols
	for text := range strings.SplitSeq(v.Text, ",") {
		switch {
		case len(symbols) > 0 && symbols[0].Single && text == "${"+symbols[0].Name+"}":
			list.Items, symbols = append(list.Items, NewUnknown(symbols[0])), symbols[1:]
		case strings.Contains(text, "{"):
			return nil
		default:
			list.Items = append(list.Items, NewText(text))
		}
	}
	if v.Kind != Unknown || len(symbols) > 0 {
		return nil
	}
	return list
}

// maxListItems stops a long text from becoming a list that takes hundreds of times its memory.
const maxListItems = 100_000

func splitText(text, delimiter string) *Value {
	if strings.Count(text, delimiter) >= maxListItems {
		return invalid("a text splits into more than the limit of %d items", maxListItems)
	}
	return textList(strings.Split(text, delimiter))
}

// maxBlockBits is 8 because Fn::Cidr returns at most 256 blocks.
const maxBlockBits = 8

func cidr(v *Value) *Value {
	if !v.hasArguments(Text, Text, Text) {
		return invalid("Fn::Cidr takes a block, a count and a number of host bits")
	}
	block, err := netip.ParsePrefix(v.Items[0].Text)
	count, _ := strconv.Atoi(v.Items[1].Text)
	hostBits, _ := strconv.Atoi(v.Items[2].Text)
	address := block.Masked().Addr().AsSlice()
	bits := len(address)*8 - hostBits
	blockBits := bits - block.Bits()
	if err != nil || hostBits < 1 || blockBits < 0 || count < 1 || count > 1<<min(blockBits, maxBlockBits) {
		return invalid("Fn::Cidr cannot cut %s blocks with %s host bits from %s", v.Items[1], v.Items[2], v.Items[0])
	}
	next, step := new(big.Int).SetBytes(address), new(big.Int).Lsh(big.NewInt(1), uint(hostBits))
	blocks := make([]string, count)
	for i := range blocks {
		start, _ := netip.AddrFromSlice(next.FillBytes(address))
		blocks[i] = netip.PrefixFrom(start, bits).String()
		next.Add(next, step)
	}
	return textList(blocks)
}

func toBase64(v *Value) *Value {
	if v.Kind != Text {
		return invalid("Fn::Base64 takes a text")
	}
	return concatenate("Fn::Base64", []*Value{NewText(base64.StdEncoding.EncodeToString([]byte(v.Text)))})
}

func length(v *Value) *Value {
	if v.Kind != List {
		return invalid("Fn::Length takes a list")
	}
	return NewText(strconv.Itoa(len(v.Items)))
}

func toJSON(v *Value) *Value {
	text, err := json.Marshal(v.requestValue(nil, nil))
	if err != nil {
		return invalid("Fn::ToJsonString: %v", err)
	}
	return concatenate("Fn::ToJsonString", []*Value{NewText(string(text))})
}
