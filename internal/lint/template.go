// Package lint applies the provider's validation to a template, and gives each
// problem the position in the file that causes it.
package lint

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// Report is what was found in one template.
type Report struct {
	Clusters int `json:"clusters"`
	Profiles int `json:"profiles"`
	// Dependents are the node groups, add-ons and other native resources that belong to a cluster.
	Dependents int `json:"dependents"`
	// Problems and Warnings are in the order of the file. Notes say what was not checked.
	Problems []template.Problem `json:"problems"`
	Warnings []template.Problem `json:"warnings"`
	Notes    []template.Problem `json:"notes"`
}

// Template is Stack for a template with these parameters and its defaults.
func Template(doc *template.Document, parameters template.Parameters) Report {
	return Stack(template.NewStack(doc, template.Options{Parameters: parameters}))
}

// Stack checks each cluster and profile twice: as the stack would deploy it, and
// then branch by branch with no parameter known. The report means nothing if the stack has an Err.
func Stack(deployed *template.Stack) Report {
	withoutParameters := deployed.WithOptions(func(o *template.Options) { o.Parameters, o.IgnoreDefaults = nil, true })
	c := checker{reported: map[template.Problem]bool{}}
	var ours []string
	for _, declaration := range deployed.Declarations() {
		if !c.countOrNote(declaration) {
			continue
		}
		r := deployed.Resource(declaration.LogicalID)
		c.Problems = append(c.Problems, deployed.AttributeProblems(r)...)
		if !r.Exists.Is("false") {
			c.checkProperties(deployed, r, nil)
		}
		c.checkBranches(withoutParameters, declaration)
		ours = append(ours, declaration.LogicalID)
	}
	c.Problems = append(c.Problems, c.onlyNew(slices.Concat(StackProblems(deployed), StackProblems(withoutParameters)), nil)...)
	c.checkDependents(deployed)
	c.checkDependents(withoutParameters)
	if len(ours) > 0 {
		c.checkOrder(deployed.WithOptions(func(o *template.Options) { o.Guess = true }), ours)
	}
	for _, list := range [][]template.Problem{c.Problems, c.Warnings} {
		slices.SortStableFunc(list, func(a, b template.Problem) int { return a.Compare(b.Position) })
	}
	return c.Report
}

type checker struct {
	Report
	reported map[template.Problem]bool
	// lastChecked identifies the properties that were checked last. The next branch often gives the same ones.
	lastChecked string
}

// countOrNote counts a cluster or profile and returns true. For another resource
// it returns false, and adds a note if the user may expect it to be checked.
func (c *checker) countOrNote(d template.Declaration) bool {
	kind, ours := spec.KindOf(d.Type)
	switch {
	case kind == spec.KindCluster:
		c.Clusters++
	case kind == spec.KindProfile:
		c.Profiles++
	case native.DependentOf(d.Type) != nil:
		c.Dependents++
	case d.IsMacro():
		c.note(d, "the resources that this expands to are not checked")
	case d.Type == native.ClusterType:
		c.note(d, "an AWS::EKS::Cluster is not checked; ekscfn adopt --from converts it")
	case d.Node.Kind != yaml.MappingNode:
		c.Problems = append(c.Problems, d.Problem(d.At, field.NewPath("Type"), "a resource must be a mapping with a Type; check for a missing or non-breaking space after a colon"))
	default:
		for _, ourType := range []string{spec.ClusterType, spec.ProfileType} {
			if strings.EqualFold(d.Type, ourType) {
				c.note(d, fmt.Sprintf("%s is another provider's type; this one's is spelled %s", d.Type, ourType))
			}
		}
	}
	return ours
}

func (c *checker) note(d template.Declaration, message string) {
	c.Notes = append(c.Notes, template.Problem{Position: d.At, LogicalID: d.LogicalID, Message: message})
}

func (c *checker) checkProperties(stack *template.Stack, r *template.Resource, assumptions []string) {
	variant := r.LogicalID + r.Properties.Fingerprint()
	if variant == c.lastChecked || stack.Err() != nil {
		return
	}
	c.lastChecked = variant
	p := read(r, validation.Options{Strict: true})
	c.Problems = append(c.Problems, c.onlyNew(append(p.problems(), p.roleNamesForARNs(stack)...), assumptions)...)
	c.Warnings = append(c.Warnings, c.onlyNew(append(p.warnings(stack), p.unretainedKeys(stack)...), assumptions)...)
}

// onlyNew returns the problems that are new, with the assumptions that led to them.
func (c *checker) onlyNew(problems []template.Problem, assumptions []string) []template.Problem {
	var kept []template.Problem
	for _, problem := range problems {
		key := problem
		key.Path = withoutIndexes(key.Path)
		if c.reported[key] {
			continue
		}
		c.reported[key] = true
		if len(assumptions) > 0 {
			problem.Message += " (when " + strings.Join(assumptions, " and ") + ")"
		}
		kept = append(kept, problem)
	}
	return kept
}

var index = regexp.MustCompile(`\[\d+\]`)

// withoutIndexes lets an item of a list be recognised when the items before it change.
func withoutIndexes(path string) string {
	return index.ReplaceAllLiteralString(path, "[]")
}

func (c *checker) checkOrder(stack *template.Stack, logicalIDs []string) {
	_, err := stack.Order(logicalIDs...)
	if cycle, found := errors.AsType[template.Problem](err); found {
		c.Problems = append(c.Problems, cycle)
	}
}
