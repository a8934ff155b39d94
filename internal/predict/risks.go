package predict

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// Risk is a reason to look twice at a change, under the name that --fail-on takes.
type Risk = native.Risk

// The risks.
const (
	OneWay          Risk = "one-way"
	WidensAccess    Risk = "widens-access"
	NarrowsAccess        = native.NarrowsAccess
	DestroysNodes        = native.DestroysNodes
	RollsNodes           = native.RollsNodes
	LiftsProtection Risk = "lifts-protection"
	LowersVersion   Risk = "lowers-version"
)

// riskTable says how a step shows each risk, and which of a cluster's properties can bring it about.
var riskTable = []struct {
	risk   Risk
	isIn   func(plan.Risks) bool
	causes []string
}{
	{OneWay, func(r plan.Risks) bool { return r.OneWay }, append(oneWayPaths(), "VersionChanges")},
	{WidensAccess, func(r plan.Risks) bool { return r.WidensAccess }, inConfig(spec.PublicAccess, spec.PublicAccessCidrs)},
	{NarrowsAccess, func(r plan.Risks) bool { return r.NarrowsAccess }, inConfig(spec.PublicAccess, spec.PublicAccessCidrs, spec.PrivateAccess, spec.AuthenticationMode)},
	{DestroysNodes, func(r plan.Risks) bool { return r.DestroysNodes }, inConfig(spec.Compute, spec.NodePools)},
	{RollsNodes, func(plan.Risks) bool { return false }, nil},
	{LiftsProtection, func(r plan.Risks) bool { return r.LiftsProtection }, inConfig(spec.DeletionProtection)},
	{LowersVersion, func(r plan.Risks) bool { return r.LowersVersion }, inConfig(spec.Version)},
}

// Risks lists them all.
func Risks() (all []Risk) {
	for _, entry := range riskTable {
		all = append(all, entry.risk)
	}
	return all
}

func oneWayPaths() (paths []string) {
	for _, kind := range plan.Kinds() {
		for _, field := range kind.Fields {
			if kind.OneWay {
				paths = append(paths, "Config."+field.Path)
			}
		}
	}
	return paths
}

func inConfig(paths ...string) (full []string) {
	for _, path := range paths {
		full = append(full, "Config."+path)
	}
	return full
}

func risksOf(step plan.Step) (risks []Risk) {
	for _, entry := range riskTable {
		if entry.isIn(step.Risks) {
			risks = append(risks, entry.risk)
		}
	}
	return risks
}

// HasRisk reports whether the resource, or one of its steps, is sure to have a risk.
func (r *Resource) HasRisk(risk Risk) bool {
	return slices.Contains(r.Risks, risk) || slices.ContainsFunc(r.Steps, func(step Step) bool { return slices.Contains(step.Risks, risk) })
}

func (r *Resource) addRisk(risk Risk, certainty changeset.Certainty) {
	switch {
	case certainty == changeset.Yes && !slices.Contains(r.Risks, risk):
		r.Risks = append(r.Risks, risk)
	case certainty == changeset.Maybe && !r.HasRisk(risk) && !slices.Contains(r.PossibleRisks, risk):
		r.PossibleRisks = append(r.PossibleRisks, risk)
	}
}

// markRisks adds the risks that no step shows.
func (c *resourceChange) markRisks() {
	switch {
	case c.Action == plan.Refuse:
	case c.Kind == spec.KindCluster:
		c.markLiftedProtection()
		for _, entry := range riskTable {
			// Without an unresolved value, an unknown action is one that could not be looked into at all.
			if c.Action == Unknown && len(entry.causes) > 0 && (len(c.Unresolved) == 0 || c.setsLiveCluster && c.unresolved.includesAny(entry.causes...)) {
				c.addRisk(entry.risk, changeset.Maybe)
			}
		}
	case c.mayGo:
		c.addRisk(DestroysNodes, changeset.Maybe)
	case c.deletesOld:
		c.addRisk(DestroysNodes, changeset.Yes)
	}
}

// markLiftedProtection finds a policy that kept the cluster from being deleted, and no longer does.
func (c *resourceChange) markLiftedProtection() {
	if c.old == nil || c.updated == nil {
		return
	}
	lift := func(path string, old, updated *template.Value, keeps func(*template.Value) bool) {
		if template.Same(old, updated) || old.Known() && !keeps(old) || updated.Known() && keeps(updated) {
			return
		}
		c.addRisk(LiftsProtection, changeset.SureIf(old.Known() && updated.Known()))
		c.Changes = append(c.Changes, differences(path, old, updated)...)
	}
	lift("UpdateReplacePolicy", c.old.UpdateReplacePolicy, c.updated.UpdateReplacePolicy, changeset.Retains)
	for path := c.LogicalID; path != ""; path, _ = project.Split(path) {
		around := c.planner.changes.Change(path)
		lift(strings.TrimPrefix(path+".DeletionPolicy", c.LogicalID+"."), around.Old.DeletionPolicy, around.New.DeletionPolicy, changeset.Retains)
	}
	lift("", policiesOf(c.old), policiesOf(c.updated), func(policies *template.Value) bool {
		return !decode(c.Kind, policies, nil).common().ShouldDelete(true)
	})
}

// policiesOf returns the properties that say whether ekscfn deletes a resource.
func policiesOf(r *template.Resource) *template.Value {
	policies := *r.Properties
	policies.Fields = slices.DeleteFunc(slices.Clone(policies.Fields), func(f template.Field) bool {
		return !strings.EqualFold(f.Key, "ManagementPolicies") && !strings.EqualFold(f.Key, "DeletionPolicy")
	})
	return &policies
}

// markEndOfConfigMap marks the step after which the aws-auth ConfigMap lets no one in.
func (c *resourceChange) markEndOfConfigMap(steps []plan.Step) {
	for i, step := range steps {
		if slices.ContainsFunc(step.Changes, func(change plan.Change) bool {
			return change.Path == spec.AuthenticationMode && change.To == string(types.AuthenticationModeApi)
		}) {
			steps[i].NarrowsAccess = true
			c.note("In the mode API the aws-auth ConfigMap no longer counts, so each caller and node role needs an access entry.")
		}
	}
}
