package lint

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// Resource lists the problems of a cluster or profile, and skips what only a
// deployment knows. Unless strict, it applies only the rules of the functions.
func Resource(r *template.Resource, strict bool) []template.Problem {
	return read(r, validation.Options{Strict: strict}).problems()
}

// Deploy lists the problems that would fail the deploy of a cluster or profile:
// what the functions refuse, and what EKS would reject among the changes. It does
// not check the format of IDs and ARNs. Old is nil if the deploy creates or
// replaces the resource.
func Deploy(old, updated *template.Resource) []template.Problem {
	if problems := Resource(updated, false); len(problems) > 0 {
		return problems
	}
	options := validation.Options{Strict: true, Exists: old != nil}
	p := read(updated, options)
	if options.Exists && !p.common().Allows(policy.Update) {
		return nil // EKS never sees the Config.
	}
	existedBefore := map[string]bool{}
	if options.Exists {
		for _, err := range read(old, options).errs {
			existedBefore[errorKey(err)] = true
		}
	}
	return p.toProblems(slices.DeleteFunc(p.errs, func(err *field.Error) bool {
		return err.Origin == validation.OriginForm || existedBefore[errorKey(err)]
	}))
}

func errorKey(err *field.Error) string {
	return fmt.Sprint(err.Type, withoutIndexes(err.Field), err.BadValue)
}

// Warnings lists what is likely, but not sure, to be wrong with a cluster or profile.
func Warnings(stack *template.Stack, r *template.Resource) []template.Problem {
	return read(r, validation.Options{}).warnings(stack)
}

// properties are those of a cluster or profile, as the functions would read them.
type properties struct {
	resource  *template.Resource
	locations locations
	options   validation.Options
	errs      field.ErrorList
	// One of these is set.
	cluster *spec.Cluster
	profile *spec.Profile
}

func read(r *template.Resource, options validation.Options) *properties {
	p := &properties{resource: r, locations: locationsOf(r), options: options}
	p.options.Unknown = p.locations.isUnknown
	if kind, _ := spec.KindOf(r.Type); kind == spec.KindProfile {
		p.profile, p.errs = validation.ReadProfile(r.Properties.Request(nil), p.options)
	} else {
		p.cluster, p.errs = validation.ReadCluster(r.Properties.Request(nil), p.options)
	}
	return p
}

func (p *properties) problems() []template.Problem {
	r := p.resource
	if r.Properties.Kind == template.Text || r.Properties.Kind == template.List {
		return append(r.Problems(), r.Problem(r.Properties.At, nil, "must be a mapping"))
	}
	return slices.Concat(r.Problems(), p.misreadScalars(), p.secureReferences(), p.toProblems(p.errs))
}

func (p *properties) common() *spec.Common {
	if p.profile != nil {
		return &p.profile.Common
	}
	return &p.cluster.Common
}

// forbids reports whether the management policies are sure to leave an action out.
func (p *properties) forbids(action policy.Action) bool {
	return !p.locations.isUnknown("ManagementPolicies") && p.common().PolicyIsReadable() && !p.common().Allows(action)
}

// toProblems gives each error its position in the file. It drops those that are only
// about a stand-in for an unknown value, or that misreadScalars explains better.
func (p *properties) toProblems(errs field.ErrorList) []template.Problem {
	var problems []template.Problem
	for _, err := range errs {
		location := p.locations.nearest(err.Field)
		if err.Type == field.ErrorTypeDuplicate && isSingleID(location.value) {
			err.BadValue = location.value.Text
		} else if err.Origin != spec.OriginKey && (p.locations.isUnknown(err.Field) || p.isMisread(err.Field, location.value)) {
			continue
		}
		problems = append(problems, template.Problem{Position: location.positionFor(err), LogicalID: p.resource.LogicalID, Path: err.Field, Message: err.ErrorBody()})
	}
	return problems
}

func (p *properties) warnings(stack *template.Stack) []template.Problem {
	var errs field.ErrorList
	if p.profile != nil {
		errs = validation.ProfileWarnings(p.profile, p.options)
	} else {
		errs = append(validation.ClusterWarnings(p.cluster, p.vpcRanges(stack), p.options), misspeltChecks(p.cluster.VersionChanges)...)
	}
	errs = append(errs, p.idleTakeOver()...)
	hasProblem := map[string]bool{}
	for _, err := range p.errs {
		hasProblem[err.Field] = true
	}
	var warnings []template.Problem
	for _, err := range errs {
		if !p.locations.isUnknown(err.Field) && !hasProblem[err.Field] {
			warnings = append(warnings, template.Problem{Position: p.locations.nearest(err.Field).positionFor(err), LogicalID: p.resource.LogicalID, Path: err.Field, Message: err.Detail})
		}
	}
	return warnings
}
