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
	kindKey         spec.Kind = "key"
	kindRole        spec.Kind = "role"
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
	// Unchanged counts the dependents that have no entry.
	Unchanged int
	// Skipped holds the values of --skip that were used.
	Skipped []string
}

// Resource is the plan for a cluster, for something that goes with one, or for a stack or macro that may hold some.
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
	// Changes are those that are part of no step.
	Changes []Change
	// Risks are those of no step in particular. PossibleRisks depend on what is unresolved.
	Risks, PossibleRisks []Risk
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

	// LosesCluster is set if a cluster is lost in another way than by its own deletion or replacement.
	LosesCluster bool
	// MayLoseCluster is set if the action is unknown, and may lose a cluster.
	MayLoseCluster bool
}

// Step is one call that changes a resource.
type Step struct {
	Name     string
	Changes  []Change
	Duration time.Duration
	Risks    []Risk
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

// Verdict returns what one resource means for the clusters.
func (r *Resource) Verdict() Verdict {
	switch {
	case r.Action == plan.Refuse:
		return Refused
	case r.DestroysCluster() || r.LosesCluster:
		return LosesCluster
	case r.MayLoseCluster:
		return CannotTell
	}
	return Safe
}

// Verdict returns the first of the verdicts that a resource has.
func (r *Result) Verdict() Verdict {
	for _, verdict := range []Verdict{Refused, LosesCluster, CannotTell} {
		if slices.ContainsFunc(r.Resources, func(r Resource) bool { return r.Verdict() == verdict }) {
			return verdict
		}
	}
	return Safe
}

// cannotTell marks an entry that may lose a cluster unseen.
func (r *Resource) cannotTell() {
	r.Action, r.MayLoseCluster = Unknown, true
}

const vouched = "--skip vouches that it loses no cluster."

// cannotTellUnless is cannotTell for an entry that the user may vouch for.
func (r *Resource) cannotTellUnless(isSkipped bool) {
	if isSkipped {
		r.note(vouched)
		return
	}
	r.cannotTell()
	r.note("If you know that it loses no cluster, add --skip %s.", r.LogicalID)
}
