package native

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// Change is what is known of one dependent and its cluster, before and after a deploy.
type Change struct {
	// Old is nil for a resource that is created, and New for one that leaves the stack.
	Old, New *template.Value
	// Retained is set if DeletionPolicy, or for a replacement UpdateReplacePolicy, keeps the old one.
	Retained bool
	// KeyHeldBy names another resource that has the new one's [Dependent.Key] when it is created.
	KeyHeldBy string

	// Before is zero if the deploy creates or replaces the cluster.
	Before, After Cluster
	// GoesFirst is set if CloudFormation updates it before the cluster.
	GoesFirst bool
	// LiveVersion is that of a node group or an add-on, if EKS was asked.
	LiveVersion string
	// Offered holds an add-on's versions, if EKS was asked.
	Offered []inventory.AddonVersion
}

// Cluster is what the rules need to know of a cluster. A field that is unknown is empty.
type Cluster struct {
	Version, AuthenticationMode string
	VersionChanges              spec.VersionChanges
}

// Outcome is what a deploy does to a dependent.
type Outcome struct {
	// Action is what CloudFormation attempts, so it is never Refuse. An update may turn out to change nothing.
	Action plan.Action
	// Changed properties are sure to differ, and Unresolved ones may.
	Changed, Unresolved  []string
	Replacement          Replacement
	Risks, PossibleRisks []Risk
	Findings             []Finding
	// Version is a node group's Kubernetes version after the deploy, if that is known.
	Version string
}

// Refused reports whether the deploy is sure to fail.
func (o Outcome) Refused() bool {
	return slices.ContainsFunc(o.Findings, func(f Finding) bool { return f.Fails })
}

// Risk is a reason to look twice at a change, under the name that --fail-on takes.
type Risk string

// The risks.
const (
	DestroysNodes Risk = "destroys-nodes"
	RollsNodes    Risk = "rolls-nodes"
	NarrowsAccess Risk = "narrows-access"
)

// Finding is a reason why a deploy fails, or else a warning. Its message ends with the way forward.
type Finding struct {
	Rule              Rule
	Fails             bool
	Property, Message string
}

// Rule identifies a kind of finding.
type Rule string

// The rules.
const (
	NameInUse           Rule = "name-in-use"
	VersionNotAlone     Rule = "version-not-alone"
	OtherLaunchTemplate Rule = "other-launch-template"
	SizesOutOfOrder     Rule = "sizes-out-of-order"
	ReleaseMismatch     Rule = "release-mismatch"
	AmazonLinux2        Rule = "amazon-linux-2"
	NodesAhead          Rule = "nodes-ahead"
	NodesLeftBehind     Rule = "nodes-left-behind"
	AddonNotOffered     Rule = "add-on-not-offered"
	AddonLeftBehind     Rule = "add-on-left-behind"
	AddonSetTwice       Rule = "add-on-set-twice"
	AddonNotPreserved   Rule = "add-on-not-preserved"
	AccessEntriesAreOff Rule = "access-entries-off"
	EmptyValue          Rule = "empty-value"
)

// assessment is what each rule reads and adds to.
type assessment struct {
	*Dependent
	Change
	Outcome
}

// Assess applies the type's rules. An upgrade can affect a dependent that does not change.
func (d *Dependent) Assess(change Change) Outcome {
	a := &assessment{Dependent: d, Change: change}
	a.compare()
	if a.deletesOld() || len(a.Replacement.Possible) > 0 && !a.Retained {
		a.risk(d.lossRisk, a.deletesOld())
	}
	if a.Old != nil {
		a.apply(d.oldRules)
	}
	if a.New != nil {
		a.nameIsFree()
		a.apply(d.newRules)
	}
	return a.Outcome
}

func (a *assessment) apply(rules []func(*assessment)) {
	for _, rule := range rules {
		rule(a)
	}
}

func (a *assessment) compare() {
	switch {
	case a.Old == nil:
		a.Action = plan.Create
		return
	case a.New == nil:
		a.Action = plan.Delete
		return
	}
	for _, name := range changedKeys(a.Old, a.New) {
		if template.Differ(at(a.Old, name), at(a.New, name)) {
			a.Changed = append(a.Changed, name)
		} else {
			a.Unresolved = append(a.Unresolved, name)
		}
	}
	switch a.Replacement = ReplacementOf(a.Type, a.Old, a.New); {
	case len(a.Replacement.Sure) > 0:
		a.Action = plan.Replace
	case len(a.Changed)+len(a.Unresolved)+len(a.Replacement.Possible) > 0:
		a.Action = plan.Update
	default:
		a.Action = plan.None
	}
}

// creates reports whether the deploy makes a new physical resource.
func (a *assessment) creates() bool {
	return a.Action == plan.Create || a.Action == plan.Replace
}

func (a *assessment) deletesOld() bool {
	return (a.Action == plan.Delete || a.Action == plan.Replace) && !a.Retained
}

// sets reports whether the deploy is sure to send EKS a new value of a property.
func (a *assessment) sets(property string) bool {
	return a.creates() || slices.Contains(a.Changed, property)
}

// nameIsFree is a rule for every type, since CloudFormation creates before it deletes.
func (a *assessment) nameIsFree() {
	key, property := a.Key(a.New), a.nameProperties[0]
	if key == "" || !a.creates() {
		return
	}
	switch {
	case a.KeyHeldBy != "":
		a.fail(NameInUse, property, "The cluster already has the %s %s, as %s, and CloudFormation creates before it deletes. "+
			"Keep one logical ID for it, or %s.", a.Noun, a.Name(a.New), a.KeyHeldBy, a.wayToFreeName())
	case a.Old != nil && a.Key(a.Old) == key:
		a.fail(NameInUse, property, "A change of %s replaces the %s, but the old one still has the %s %s when the new one is created. "+
			"To replace it, %s.", strings.Join(a.Replacement.Sure, " and "), a.Noun, property, a.Name(a.New), a.wayToFreeName())
	}
}

func (d *Dependent) wayToFreeName() string {
	if d.nameIsOptional {
		return "change or remove " + d.nameProperties[0]
	}
	return "remove it in one deploy and add it in the next"
}

func (a *assessment) risk(risk Risk, isSure bool) {
	switch {
	case risk == "", slices.Contains(a.Risks, risk):
	case isSure:
		a.Risks = append(a.Risks, risk)
		a.PossibleRisks = slices.DeleteFunc(a.PossibleRisks, func(r Risk) bool { return r == risk })
	case !slices.Contains(a.PossibleRisks, risk):
		a.PossibleRisks = append(a.PossibleRisks, risk)
	}
}

func (a *assessment) fail(rule Rule, property, format string, args ...any) {
	a.Findings = append(a.Findings, Finding{rule, true, property, fmt.Sprintf(format, args...)})
}

func (a *assessment) warn(rule Rule, property, format string, args ...any) {
	a.Findings = append(a.Findings, Finding{rule, false, property, fmt.Sprintf(format, args...)})
}
