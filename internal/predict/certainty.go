package predict

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/plan"
)

// ifCertain returns the action if it holds whatever the unresolved values turn out to be, and otherwise Unknown.
func (c *resourceChange) ifCertain(action plan.Action) plan.Action {
	mayNotExist := c.checkCondition(action)
	c.Unresolved = c.unresolved.changes
	switch {
	case action == plan.Update && c.IsMissing:
		return Unknown
	case len(c.Unresolved) == 0 || len(c.Problems) > 0 || !mayNotExist && c.isCertain(action):
		return action
	}
	c.mayGetNewID = c.mayGetNewID || action == plan.Replace || len(c.Causes) > 0
	c.mayGo = c.mayGo || c.old != nil && c.updated == nil
	return Unknown
}

func (c *resourceChange) isCertain(action plan.Action) bool {
	switch action {
	case plan.Replace:
		return !c.unresolved.includesAny("ManagementPolicies", "ReplaceOnChanges")
	case plan.Refuse:
		return !c.mayGetNewID && !slices.ContainsFunc(c.unresolved.changes, func(change Change) bool { return c.isRefused(change.Path) })
	default:
		return false
	}
}

// checkCondition reports whether it matters that the resource may not exist on one side.
func (c *resourceChange) checkCondition(action plan.Action) bool {
	before, after := existence(c.old), existence(c.updated)
	harmless := action == plan.None && (template.Same(before, after) || c.updated == nil)
	if harmless || isDecided(before) && isDecided(after) {
		return false
	}
	c.unresolved.add("Condition", before, after)
	return true
}

func isDecided(condition *template.Value) bool {
	return condition.Kind == template.Text
}

func existence(r *template.Resource) *template.Value {
	if r == nil {
		return template.NewText("false")
	}
	return r.Exists
}

// checkTokenAndAccount finds a request that may go to another provider, which
// CloudFormation rejects, or to another account, which lacks the resource.
// The provider's own stack may change, since it keeps its token.
func (c *resourceChange) checkTokenAndAccount(before, after *template.Value) {
	if old, updated := before.GetFold("ServiceToken"), after.GetFold("ServiceToken"); old.Text != strings.ReplaceAll(updated.Text, changeset.MayChangeMark, "") {
		c.unresolved.add("ServiceToken", old, updated)
	}
	old, updated := before.GetFold("AssumeRoleArn"), after.GetFold("AssumeRoleArn")
	if from, to := changeset.AccountOf(old), changeset.AccountOf(updated); from != "" && to != "" && from != to {
		c.unresolved.add("AssumeRoleArn", old, updated)
	}
}

// checkRefusedValues finds the unknown values that a refusal is about. The provider
// saw a default in their place, or compared their stand-in with the live resource.
func (c *resourceChange) checkRefusedValues() {
	c.updated.Properties.Walk(nil, func(path *field.Path, v *template.Value) {
		if v.Kind == template.Unknown && c.isRefused(path.String()) && (!v.IsSent(path) || c.live.Exists() && !v.IsNewID()) {
			c.unresolved.addIfUnknown(path.String(), v)
		}
	})
}

// isRefused reports whether a refusal is about a property, or about the list that holds it.
func (c *resourceChange) isRefused(path string) bool {
	setting, _, _ := strings.Cut(path, "[")
	for _, refusal := range c.Refusals {
		if slices.ContainsFunc(refusal.Paths, func(refused string) bool { return strings.EqualFold(refused, setting) }) {
			return true
		}
	}
	return false
}
