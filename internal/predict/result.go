// Package predict says what a deploy does to each EKS cluster and to what goes with
// it. It takes the requests that CloudFormation would send from package changeset,
// works out what each provider would do with them, and says "unknown" wherever a
// cluster could be lost unseen.
package predict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// Unknown is the action where the outcome depends on what plan cannot see.
const Unknown plan.Action = "unknown"

// Besides clusters and profiles, a plan lists what keeps it from seeing them.
const (
	kindAssembly    spec.Kind = "cloud assembly"
	kindStack       spec.Kind = "stack"
	kindNestedStack spec.Kind = "nested stack"
	kindMacro       spec.Kind = "macro"
	kindOther       spec.Kind = "resource"
)

func kindOf(resourceType string) spec.Kind {
	switch {
	case resourceType == "":
		return kindMacro
	case project.IsNestedStack(resourceType):
		return kindNestedStack
	}
	return cmp.Or(changeset.KindOf(resourceType), kindOther)
}

// Result is the plan of a deploy.
type Result struct {
	// Resources are in the new template's order, followed by those that leave.
	Resources []Resource
	// Assumed names what lies outside the templates and is taken to stay as it is.
	Assumed []string
	Notes   []string
	// Skipped holds the values of --skip that were used.
	Skipped []string
	// changedOutputs names the root stack's outputs that may get another value.
	changedOutputs []string
}

// Resource is the plan for one cluster or profile, or for a stack or macro that may hold some.
type Resource struct {
	// Stack names the root stack, if it comes from a cloud assembly.
	Stack string
	// LogicalID is a path for a resource in a nested stack, such as "Eks/Cluster".
	LogicalID, Type string
	Kind            spec.Kind
	// Provider carries out the change. It is empty for a stack or macro.
	Provider project.Provider
	// Name is empty where it is generated and not known yet.
	Name   string
	Action plan.Action
	// Settings are those of a create. Causes are the changes that call for a replacement.
	Settings, Causes []Change
	Steps            []Step
	// Problems and Refusals say why the action is to refuse.
	Problems []template.Problem
	Refusals []*refusal.Refusal
	// Unresolved are the values that may or may not change.
	Unresolved []Change
	// Drift goes from the deployed template to the live resource.
	Drift []Change
	// IsMissing is set if the stack has the resource and EKS does not.
	IsMissing bool
	// Warnings say what is likely to go wrong. Notes explain the action.
	Warnings, Notes []string
	// Duration is an estimate, and Timeout how long CloudFormation waits.
	Duration, Timeout time.Duration

	// mayGetNewID is set if the resource may come to stand for another cluster or profile.
	mayGetNewID bool
	// deletesOld is set if the deploy ends by deleting the resource as it was.
	deletesOld bool
}

// Step is one call that changes a resource.
type Step struct {
	Name     string
	Changes  []Change
	Duration time.Duration
	plan.Risks
}

// Change is a setting's old and new value. From and To are nil where it is
// absent, and show what only a deployment knows as ${Name}.
type Change struct {
	Path string  `json:"path"`
	From *string `json:"from"`
	To   *string `json:"to"`
	// Removed and Added are set if the setting holds several items.
	Removed []string `json:"removed,omitempty"`
	Added   []string `json:"added,omitempty"`
}

// DestroysCluster reports whether the resource is a cluster that is replaced or deleted.
func (r *Resource) DestroysCluster() bool {
	return r.Kind == spec.KindCluster && (r.Action == plan.Replace || r.Action == plan.Delete)
}

func (r *Resource) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Resource) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// TakesTooLong reports whether CloudFormation would give up before the end.
func (r *Resource) TakesTooLong() bool {
	return r.Timeout > 0 && r.Duration >= r.Timeout
}

// Verdict is what a plan as a whole means for the clusters.
type Verdict string

// The verdicts.
const (
	Refused      Verdict = "refused"
	LosesCluster Verdict = "loses a cluster"
	CannotTell   Verdict = "cannot tell"
	Safe         Verdict = "safe"
)

// Verdict returns the first of the verdicts that applies.
func (r *Result) Verdict() Verdict {
	switch {
	case slices.ContainsFunc(r.Resources, func(r Resource) bool { return r.Action == plan.Refuse }):
		return Refused
	case slices.ContainsFunc(r.Resources, func(r Resource) bool { return r.DestroysCluster() }):
		return LosesCluster
	case slices.ContainsFunc(r.Resources, func(r Resource) bool { return r.Action == Unknown }):
		return CannotTell
	}
	return Safe
}
