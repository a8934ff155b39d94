package lint

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// These checks find values that would not reach the provider as their author intended.

// eachValue collects the messages that check returns for the resource's scalars and unknown values.
func (p *properties) eachValue(check func(path *field.Path, v *template.Value) (message string)) []template.Problem {
	var problems []template.Problem
	p.resource.Properties.Walk(nil, func(path *field.Path, v *template.Value) {
		if message := check(path, v); message != "" {
			problems = append(problems, p.resource.Problem(v.At, path, message))
		}
	})
	return problems
}

// misreadScalars finds unquoted text that CloudFormation reads as a number or a boolean.
func (p *properties) misreadScalars() []template.Problem {
	return p.eachValue(func(path *field.Path, v *template.Value) string {
		if v.Spelling == "" || !p.isMisread(path.String(), v) {
			return ""
		}
		return fmt.Sprintf("YAML and JSON read an unquoted %s as %s; write %q", v.Spelling, v.Text, v.Spelling)
	})
}

func (p *properties) isMisread(path string, v *template.Value) bool {
	return v.Spelling != "" && (strings.EqualFold(path, "Config."+spec.Version) || p.options.Strict && template.TakesStandIn(field.NewPath(path)))
}

// secureReferences finds the dynamic references that CloudFormation does not resolve for a custom resource.
func (p *properties) secureReferences() []template.Problem {
	return p.eachValue(func(_ *field.Path, v *template.Value) string {
		if v.SecureService() == "" || v.Condition != "" { // An undecided Fn::If may take its other branch.
			return ""
		}
		return fmt.Sprintf("CloudFormation does not resolve %s references in a custom resource; pass the value as a NoEcho parameter, or use a plain ssm reference", v.SecureService())
	})
}

// roleNamesForARNs finds each Ref of a role where its ARN is needed.
func (p *properties) roleNamesForARNs(stack *template.Stack) []template.Problem {
	return p.eachValue(func(path *field.Path, v *template.Value) string {
		if !isSingleID(v) || !strings.HasSuffix(strings.ToLower(path.String()), "rolearn") {
			return ""
		}
		role := v.Symbols[0].Resource
		if v.Text != "${"+role+"}" || stack.Declaration(role).Type != "AWS::IAM::Role" {
			return ""
		}
		return fmt.Sprintf("Ref gives a role's name, not its ARN; use Fn::GetAtt %s.Arn", role)
	})
}
