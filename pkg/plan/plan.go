// Package plan decides what a change of properties does to a resource. It is
// pure: old and new properties and the live resource go in, and data comes out.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ekscfn/ekscfn/pkg/refusal"
)

// Action is what happens to a resource as a whole.
type Action string

// The actions.
const (
	None    Action = "none"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	Refuse  Action = "refuse"
)

// Plan is what one request does.
type Plan struct {
	Action Action
	// Steps carry out an Update, in order.
	Steps []Step
	// Causes are the changes that call for a replacement, even a refused one.
	Causes []Change
	// Refusals say why the Action is Refuse or, in a rollback, what has to stay.
	Refusals []*refusal.Refusal
	// Attach names an existing resource that this one stands for from now on.
	Attach string
	// Adopts is set when the stack becomes the resource's owner.
	Adopts bool
	// Found is what a rollback of this request, or the next deploy, needs to know.
	Found Found
	// Notes say what the plan assumes or leaves alone.
	Notes []string
}

// Step is one call that changes a resource.
type Step struct {
	// Name is that of its entry in the table of updates.
	Name    string
	Changes []Change
	// Request is an input of the SDK's with all but the cluster's name, or a Retag.
	Request  any
	Duration time.Duration
	Risks

	// MayWaitForUpgrade says that EKS may reject the step until the upgrade in the same plan is done.
	MayWaitForUpgrade bool
}

// Risks are the reasons to look twice at a step.
type Risks struct {
	OneWay          bool
	WidensAccess    bool
	NarrowsAccess   bool
	DestroysNodes   bool
	LiftsProtection bool
	LowersVersion   bool
}

// Exposes reports whether the step gives up something that keeps a cluster or its workloads safe.
func (r Risks) Exposes() bool {
	return r.WidensAccess || r.DestroysNodes || r.LiftsProtection || r.LowersVersion
}

// Change is one setting's move, in the normal form of spec.Settings.
type Change struct {
	Path, From, To string
}

// Retag is the request of a step that changes tags.
type Retag struct {
	Set    map[string]string
	Remove []string
	// Tidy holds keys of the provider's own that should go too. The change succeeds even if they stay.
	Tidy []string
}

// Updates returns the steps that are EKS updates: all but the change of tags.
func (p Plan) Updates() []Step {
	return slices.DeleteFunc(slices.Clone(p.Steps), func(step Step) bool { return step.Name == tagsKind })
}

// UpdateKinds returns the kind of each of the Updates.
func (p Plan) UpdateKinds() (kinds []string) {
	for _, step := range p.Updates() {
		kinds = append(kinds, step.Name)
	}
	return kinds
}

// Outline numbers the Updates on one line.
func (p Plan) Outline() string {
	var steps []string
	for i, step := range p.Updates() {
		steps = append(steps, fmt.Sprintf("%d. %s", i+1, step))
	}
	return cmp.Or(strings.Join(steps, "; "), "no update")
}

// CausePaths returns the paths of the Causes.
func (p Plan) CausePaths() []string {
	return Step{Changes: p.Causes}.paths()
}

// Retag returns the change of tags, which takes effect at once. It may be empty.
func (p Plan) Retag() Retag {
	for _, step := range p.Steps {
		if retag, ok := step.Request.(Retag); ok {
			return retag
		}
	}
	return Retag{}
}

// HasWork reports whether the plan changes the resource in place, or its owner.
func (p Plan) HasWork() bool { return len(p.Steps) > 0 || p.Adopts }

// SwitchesResource reports whether the plan ends with another resource than the one that it started with.
func (p Plan) SwitchesResource() bool {
	return p.Action == Replace || p.Action == Create || p.Attach != ""
}

// Duration estimates how long EKS takes over a cluster's plan.
func (p Plan) Duration() time.Duration {
	total := map[Action]time.Duration{Create: createTime, Replace: createTime, Delete: deleteTime}[p.Action]
	for _, step := range p.Steps {
		total += step.Duration
	}
	return total
}

func (s Step) paths() []string {
	paths := make([]string, len(s.Changes))
	for i, change := range s.Changes {
		paths[i] = change.Path
	}
	return paths
}

// String names the step and where it takes the resource.
func (s Step) String() string {
	targets := make([]string, len(s.Changes))
	for i, change := range s.Changes {
		targets[i] = change.Path[strings.LastIndex(change.Path, ".")+1:] + "=" + change.To
	}
	return s.Name + " (" + strings.Join(targets, " ") + ")"
}

func refused(refusals ...*refusal.Refusal) Plan {
	return Plan{Action: Refuse, Refusals: refusals}
}
