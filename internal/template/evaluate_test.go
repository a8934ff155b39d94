package template

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const declarations = `
Parameters:
  Env: {Type: String, Default: prod}
  Open: {Type: String}
  Unquoted: {Type: String, Default: 1.30}
  List: {Type: CommaDelimitedList, Default: "a, b"}
  Stored: {Type: "AWS::SSM::Parameter::Value<String>", Default: /path}
  Secret: {Type: String, NoEcho: true, Default: hunter2}
  Choice: {Type: String, AllowedValues: [first, second]}
Mappings:
  Sizes:
    prod: {tier: xl, zones: [a, b]}
    dev: {tier: standard, loop: !FindInMap [Sizes, dev, loop]}
Conditions:
  Prod: !Equals [!Ref Env, prod]
  Dev: !Not [!Condition Prod]
  Maybe: !Equals [!Ref Open, x]
  NotMaybe: {"Fn::Not": [{Condition: Maybe}]}
  MaybeAgain: !Equals [!Ref Open, x]
  Both: !And [!Condition Maybe, !Equals [!Ref "AWS::Region", eu-west-1]]
  Never: !And [!Condition Maybe, !Condition Dev]
  Always: !Or [!Condition Maybe, !Condition Prod]
  HasSecret: !Not [!Equals [!Ref Secret, ""]]
  NoEnv: !Equals [!Ref Env, !Ref "AWS::NoValue"]
  Blank: !Equals ["", !Ref "AWS::NoValue"]
  Loop: !Not [!Condition Loop]
`

// withExpression returns a template whose resource A has the property x.
func withExpression(t *testing.T, expression string) *Document {
	t.Helper()
	return load(t, declarations+"Resources:\n  Role: {Type: AWS::IAM::Role}\n  Off: {Condition: Dev}\n  A:\n    Properties:\n      x: "+expression)
}

func valueOf(t *testing.T, expression string, options Options) *Value {
	t.Helper()
	return NewStack(withExpression(t, expression), options).Resource("A").Properties.Get("x")
}

func TestEvaluate(t *testing.T) {
	for kind, tests := range map[Kind]map[string]string{
		Text: {
			`1.30`: "1.3", `"1.30"`: "1.30", `1.0`: "1.0", `010`: "8", `089`: "089", `Yes`: "true", `"yes"`: "yes", `2010-09-09`: "2010-09-09",
			`!!str 1.30`:                            "1.30",
			`!Ref Env`:                              "prod",
			`{Ref: Unquoted}`:                       "1.3",
			`!Sub "${Env}-${!Literal}-${ Env }"`:    "prod-${Literal}-prod",
			`!Sub ["${Env}${n}", {Env: dev, n: 1}]`: "dev1",
			`!Join ["-", [a, !Ref "AWS::NoValue", !Ref Env]]`:       "a-prod",
			`{"Fn::Join": ["+", {Ref: List}]}`:                      "a+b",
			`!Select [1, !Split ["/", a/b]]`:                        "b",
			`!Select [0, [a, !Ref Open]]`:                           "a",
			`!FindInMap [Sizes, !Ref Env, tier]`:                    "xl",
			`!FindInMap [Sizes, test, tier, {DefaultValue: small}]`: "small",
			`!Base64 a`:                      "YQ==",
			`{"Fn::Length": !Ref List}`:      "2",
			`{"Fn::ToJsonString": {a: [b]}}`: `{"a":["b"]}`,
			`!If [Prod, a, !Ref Missing]`:    "a",
			`!If [NoEnv, a, b]`:              "b",
			`!If [Never, a, b]`:              "b",
			`!If [Always, a, b]`:             "a",
			`!If [HasSecret, a, b]`:          "a",
		},
		List: {
			`!Ref List`:                              "[a, b]",
			`[a, !If [Dev, b, !Ref "AWS::NoValue"]]`: "[a]",
			`!Cidr [10.0.0.0/16, 2, 8]`:              "[10.0.0.0/24, 10.0.1.0/24]",
			`!Cidr ["2001:db8::/56", 2, 64]`:         "[2001:db8::/64, 2001:db8:0:1::/64]",
		},
		Map: {
			`{a: !Ref "AWS::NoValue", Condition: Prod}`: "{Condition: Prod}",
			`{<<: {a: 1}, b: 2}`:                        "{a: 1, b: 2}",
		},
		Absent: {`!Ref AWS::NoValue`: "AWS::NoValue"},
		Unknown: {
			`!Ref Open`:                              "${Open}",
			`!Ref Stored`:                            "${Stored}",
			`!Sub "a-${Secret}"`:                     "a-${Secret}",
			`!GetAtt Role.Arn`:                       "${Role.Arn}",
			`{"Fn::GetAtt": [Role, Outputs.Arn]}`:    "${Role.Outputs.Arn}",
			`!Sub "${AWS::Region}/${Role.Arn}"`:      "${AWS::Region}/${Role.Arn}",
			`!ImportValue {"Fn::Sub": "${Env}-vpc"}`: "${ImportValue(prod-vpc)}",
			`!Select [0, !GetAZs ""]`:                "${Select(0, ${GetAZs()})}",
			`!If [Blank, a, b]`:                      "${If(Blank, a, b)}",
			`!If [Maybe, a, b]`:                      "${If(Maybe, a, b)}",
			`!FindInMap [Sizes, !Ref Open, tier]`:    "${FindInMap(Sizes, ${Open}, tier)}",
			`"{{resolve:ssm:/v}}"`:                   "{{resolve:ssm:/v}}",
			`!Sub "{{resolve:ssm:/${Env}}}"`:         "{{resolve:ssm:/prod}}",
			`{"Fn::Transform": {Name: M}, a: b}`:     "${Transform({Fn::Transform: {Name: M}, a: b})}",
			`!Rain::Include a.yaml`:                  "${Rain::Include(a.yaml)}",
		},
		Invalid: {
			`~`:                              "CloudFormation allows no empty or null value: give one or remove it",
			`!Ref Missing`:                   "no parameter or resource defines Missing",
			`!Sub "a${Missing.Arn}"`:         "no parameter or resource defines Missing.Arn",
			`!Ref Off`:                       "Off is not created, since its condition is false",
			`!GetAtt Role`:                   "Fn::GetAtt takes a logical ID and an attribute, as in Role.Arn",
			`!FindInMap [Sizes, dev, loop]`:  "a value in Mappings cannot use Fn::FindInMap",
			`!Reff Env`:                      "CloudFormation has no function Fn::Reff",
			`!If [Missing, a, b]`:            "Conditions has no Missing",
			`!If [Loop, a, b]`:               "condition Loop depends on itself",
			`!If [Prod, a]`:                  "Fn::If takes a condition's name and two values",
			`!Select [2, !Ref List]`:         "Fn::Select cannot take item 2 of a list of 2",
			`!Join ["", [[a]]]`:              "Fn::Join takes text here, not a list or a map",
			`!FindInMap [Sizes, dev, zones]`: "Mappings has no [Sizes, dev, zones]",
			`!Cidr [10.0.0.0/24, 3, 7]`:      "Fn::Cidr cannot cut 3 blocks with 7 host bits from 10.0.0.0/24",
		},
	} {
		for expression, want := range tests {
			t.Run(expression, func(t *testing.T) {
				v := valueOf(t, expression, Options{})
				assert.Equal(t, want, v.String())
				assert.Equal(t, kind, v.Kind)
			})
		}
	}
}

func TestEvaluateStopsATextThatMultiplies(t *testing.T) {
	expression := "x"
	for range 30 {
		expression = fmt.Sprintf(`!Sub ["%s", {a: %s}]`, strings.Repeat("${a}", 10), expression)
	}
	assert.Contains(t, valueOf(t, expression, Options{}).Text, "longer than the limit")
}

func TestOneBudgetCoversAllThatMultiplies(t *testing.T) {
	long := "x"
	for range 6 {
		long = fmt.Sprintf(`!Sub ["%s", {a: %s}]`, strings.Repeat("${a}", 9), long)
	}
	assert.Contains(t, valueOf(t, "!Split [x, "+long+"]", Options{}).Text, "splits into more than the limit")

	assert.Contains(t, NewStack(withExpression(t, strings.Repeat("a,", maxResourceValues)), Options{}).Resource("A").Properties.Text, "one resource expands")

	stack := NewStack(withExpression(t, "[&a "+long+strings.Repeat(", *a", 600)+"]"), Options{})
	require.NoError(t, stack.Err())
	stack.Assuming("Maybe", true).Resource("A")
	assert.ErrorContains(t, stack.Err(), "expands to more than the limit")
}

func TestOptions(t *testing.T) {
	deployed := func(logicalID, attribute string) *Value { return NewText(logicalID + "/" + attribute) }
	for _, test := range []struct {
		reason, expression string
		options            Options
		want               string
	}{
		{"a given value beats the default", `!Ref Env`, Options{Parameters: Parameters{"Env": NewText("dev")}}, "dev"},
		{"the previous value is not the default", `!Ref Env`, Options{Parameters: Parameters{"Env": nil}}, "${Env}"},
		{"a given value must be allowed", `!Ref Choice`, Options{Parameters: Parameters{"Choice": NewText("x")}}, "the value of parameter Choice is not one of its AllowedValues"},
		{"defaults can be ignored", `!Ref Env`, Options{IgnoreDefaults: true}, "${Env}"},
		{"pseudo parameters", `!Ref AWS::Region`, Options{Pseudo: map[string]string{"AWS::Region": "eu-west-1"}}, "eu-west-1"},
		{"deployed resources", `!Sub "${Role} ${Role.Arn}"`, Options{Deployed: deployed}, "Role/ Role/Arn"},
		{"other stacks' outputs", `{Fn::GetStackOutput: {StackName: a, OutputName: !Ref Env}}`, Options{Outside: outside}, "<output a/prod>"},
		{"exports", `!ImportValue a`, Options{Outside: outside}, "<export a>"},
		{"dynamic references", `!Sub "a{{resolve:ssm:/${Env}}}b{{resolve:ssm-secure:c}}"`, Options{Outside: outside}, "a<ssm /prod>b{{resolve:ssm-secure:c}}"},
		{"IDs that were joined", `!Split [",", !Sub "${Role},a,${Role}"]`, Options{}, "[${Role}, a, ${Role}]"},
		{"an attribute may hold commas", `!Split [",", !Sub "${Role.Arn},a"]`, Options{}, "${Split(,, ${Role.Arn},a)}"},
		{"a guess takes the first allowed value", `!Ref Choice`, Options{Guess: true}, "first"},
		{"guesses agree with each other", `[!If [Maybe, a, b], !If [NotMaybe, a, b]]`, Options{Guess: true}, "[b, a]"},
	} {
		t.Run(test.reason, func(t *testing.T) { assert.Equal(t, test.want, valueOf(t, test.expression, test.options).String()) })
	}
}

func outside(source Source, name *Value) *Value {
	return NewText("<" + string(source) + " " + name.Text + ">")
}

func TestAssumingSettlesRelatedConditions(t *testing.T) {
	stack := NewStack(withExpression(t, `[!If [Maybe, a, b], !If [NotMaybe, a, b], !If [MaybeAgain, a, b]]`), Options{})
	x := func(s *Stack) *Value { return s.Resource("A").Properties.Get("x") }

	assert.Equal(t, "[a, b, a]", x(stack.Assuming("Both", true)).String())
	assert.Equal(t, "[b, a, b]", x(stack.Assuming("NotMaybe", true)).String())
	assert.False(t, x(stack.Assuming("Both", false)).Known(), "either operand may be the false one")
	assert.False(t, x(stack).Known(), "the stack itself assumes nothing")
}

func TestValuesLeadToWhereTheyAreWritten(t *testing.T) {
	for expression, want := range map[string]Position{
		`!Ref Unquoted`:                  {"t", 5, 37},
		`!FindInMap [Sizes, prod, tier]`: {"t", 12, 18},
		`!If [Dev, a, b]`:                {"t", 32, 23},
		`!Select [0, !Split [",", a]]`:   {"t", 32, 22},
	} {
		assert.Equal(t, want, valueOf(t, expression, Options{}).At, expression)
	}
}

func TestFingerprint(t *testing.T) {
	fingerprint := func(expression string) string { return valueOf(t, expression, Options{}).Fingerprint() }
	assert.Equal(t, fingerprint(`!Join ["-", [!Ref Open, a]]`), fingerprint(`!Sub "${Open}-a"`))
	assert.Equal(t, fingerprint(`{a: 1, b: 2}`), fingerprint(`{b: "2", a: 1}`))
	assert.NotEqual(t, fingerprint(`!Ref Open`), fingerprint(`"${Open}"`))

	long := strings.Repeat("x", 2*maxNameLength)
	assert.NotEqual(t, fingerprint("!ImportValue "+long+"a"), fingerprint("!ImportValue "+long+"b"))
}

func TestNoEchoValuesStayInside(t *testing.T) {
	for _, expression := range []string{`!Ref Secret`, `!Base64 {Ref: Secret}`, `!Select [9, !Split [t, !Ref Secret]]`, `!FindInMap [Sizes, !Ref Secret, tier]`} {
		v := valueOf(t, "{name: "+expression+"}", Options{Guess: true})
		assert.NotContains(t, fmt.Sprint(v, v.Request(nil)), "hun", expression)
	}
}

func TestRequestMakesStandInsThatFitTheirPlace(t *testing.T) {
	expression := `{Name: !Sub "${Open}-a", roleArn: !GetAtt Role.Arn, version: !Ref Open, subnetIds: !Ref Open, cidrs: [!Ref Open], types: [api, !Ref Open], tags: {cidrs: !Ref Open}}`
	made := StandIns{}
	request := valueOf(t, "{Config: "+expression+"}", Options{}).Request(made)

	assert.Regexp(t, `^map\[Config:map\[Name:Open-a-\w{6} cidrs:\[100\.\d+\.\d+\.0/24\] roleArn:arn:aws:iam::123456789012:role/Role-Arn-\w{6} `+
		`subnetIds:\[subnet-\w{17} subnet-\w{17}\] tags:map\[cidrs:Open-\w{6}\] types:\[api\] version:<nil>\]\]$`, fmt.Sprint(request))
	assert.Len(t, made, 6)
	assert.Equal(t, request, valueOf(t, "{Config: "+expression+"}", Options{}).Request(nil), "stand-ins are stable")
}

func TestOrder(t *testing.T) {
	ordered, err := NewStack(load(t, declarations+`Resources:
  A: {Properties: {x: !Sub "${B.Arn}"}}
  B: {DependsOn: [C, Off], Properties: {x: !If [Prod, b, !Ref A]}}
  C: {}
  Off: {Condition: Dev}`), Options{}).Order()
	require.NoError(t, err)
	var logicalIDs []string
	for _, d := range ordered {
		logicalIDs = append(logicalIDs, d.LogicalID)
	}
	assert.Equal(t, []string{"C", "B", "A"}, logicalIDs)

	_, err = NewStack(load(t, "Resources:\n  A: {DependsOn: B}\n  B: {DependsOn: C}\n  C: {Properties: {x: !Ref B}}"), Options{}).Order()
	assert.EqualError(t, err, "t:3:3: B: circular dependency: B needs C needs B")
}

func TestEvaluateStopsAnEndlessChain(t *testing.T) {
	var text strings.Builder
	text.WriteString("Resources: {A: {Condition: C0}}\nConditions:\n")
	for i := range maxCalls + 1 {
		fmt.Fprintf(&text, "  C%d: !Condition C%d\n", i, i+1)
	}
	assert.Contains(t, NewStack(load(t, text.String()), Options{}).Resource("A").Exists.Text, "longer than the limit")
}
