package changeset

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
)

// The types that a cluster cannot live without.
const (
	RoleType       = "AWS::IAM::Role"
	keyType        = "AWS::KMS::Key"
	replicaKeyType = "AWS::KMS::ReplicaKey"
)

func isKey(resourceType string) bool {
	return resourceType == keyType || resourceType == replicaKeyType
}

func isKeyOrRole(resourceType string) bool {
	return isKey(resourceType) || resourceType == RoleType
}

// Certainty is the answer to a question that values may leave open.
type Certainty int

// The answers, in their order.
const (
	No Certainty = iota
	Maybe
	Yes
)

// Loss is a key or a role that the deploy takes out of use.
type Loss struct {
	Path, Type string
	// Action is to delete it, to replace it or, for a key that is disabled, to update it.
	Action    plan.Action
	Certainty Certainty
	// ids are its Ref and its ARN, and name is the one that the template gives a role.
	ids     []string
	name    *template.Value
	account string
}

// Losses lists the keys and roles that are deleted, replaced or disabled, or may be.
func (s *Set) Losses() (losses []Loss) {
	account := s.stack.Pseudo["AWS::AccountId"]
	for _, path := range s.Paths(isKeyOrRole) {
		c := s.change(path, only("Enabled"))
		if action, certainty := s.lossOf(c); certainty != No {
			ids := []string{s.OldAttribute(path, "").Text, s.OldAttribute(path, "Arn").Text}
			losses = append(losses, Loss{path, c.Old.Type, action, certainty, ids, s.Old.Resource(path).Properties.Get("RoleName"), account})
		}
	}
	for _, gap := range s.Undeclared(isKeyOrRole) {
		losses = append(losses, Loss{gap.Path, gap.Type, plan.Delete, Maybe, []string{s.stack.Resources[gap.Path].PhysicalID}, &template.Value{}, account})
	}
	return losses
}

func (s *Set) lossOf(c Change) (plan.Action, Certainty) {
	switch {
	case c.Old == nil || c.New == nil && c.IsRetained:
		return plan.None, No
	case c.New == nil:
		return plan.Delete, SureIf(c.Old.Exists.Known() && c.Old.DeletionPolicy.Known())
	case c.MayLeave() && !Retains(c.Old.DeletionPolicy):
		return plan.Delete, Maybe
	}
	before, after := c.Old.Properties.Find("Enabled"), c.New.Properties.Find("Enabled")
	if isKey(c.Old.Type) && (s.stack.IsUnfinished || !template.Same(before, after)) && after.Kind != template.Absent && !strings.EqualFold(after.Text, "true") {
		return plan.Update, SureIf(after.Known())
	}
	if fate := s.Fate(c.Path); fate != Kept && !c.IsRetained {
		return plan.Replace, SureIf(fate == Replaced && c.New.UpdateReplacePolicy.Known())
	}
	return plan.None, No
}

// SureIf returns Yes or Maybe.
func SureIf(isSure bool) Certainty {
	if isSure {
		return Yes
	}
	return Maybe
}

// Need is a value that a cluster's key or role may have.
type Need struct {
	isKey     bool
	value     *template.Value
	certainty Certainty
	account   string
}

// Needs lists what a deployed cluster's keyArn or roleArn stands for, or a value that may hold
// one: each of its parts, the branches of an undecided Fn::If, and the key behind an alias.
func (s *Set) Needs(value *template.Value, isKey bool, certainty Certainty) (needs []Need) {
	value.Walk(nil, func(_ *field.Path, leaf *template.Value) {
		account := cmp.Or(AccountOf(leaf), s.stack.Pseudo["AWS::AccountId"])
		for _, choice := range leaf.Choices {
			needs = append(needs, s.Needs(choice, isKey, Maybe)...)
		}
		if target := s.aliasIn(leaf).Old; isKey && target != nil {
			leaf = target
		}
		needs = append(needs, Need{isKey, leaf, certainty, account})
	})
	return needs
}

// aliasIn returns the target of the alias that a key's ARN ends with, if the project has that alias.
func (s *Set) aliasIn(key *template.Value) written {
	start := max(strings.LastIndex(key.Text, "alias/"), 0)
	if start == 0 && !strings.HasPrefix(key.Text, "alias/") {
		start = strings.LastIndex(key.Text, ":${") + 1
	}
	w, _ := s.writtenAs(aliasTarget, template.NewText(key.Text[start:]))
	return w
}

// Breaks says whether the loss takes away what is needed.
func (l Loss) Breaks(need Need) Certainty {
	if need.isKey != isKey(l.Type) || !project.MayBeSame(l.account, need.account) {
		return No
	}
	return min(l.isNamedBy(need.value), l.Certainty, need.certainty)
}

func (l Loss) isNamedBy(value *template.Value) Certainty {
	if endsWithAny(value, append(slices.Clip(l.ids), l.name.Text)...) {
		return Yes
	}
	if slices.ContainsFunc(l.ids, func(id string) bool { return strings.HasPrefix(id, "${") && strings.Contains(value.Text, id) }) {
		return Maybe // A function computes the value from it.
	}
	pattern := strings.ToLower(value.Pattern())
	name := pattern[strings.LastIndex(pattern, "/")+1:]
	switch isIDUnknown := strings.HasPrefix(l.ids[0], "${"); {
	case strings.Trim(name, template.Wildcard) == "": // Nothing suggests that a value from outside is this resource.
		return No
	case isKey(l.Type) && isIDUnknown && (strings.Contains(pattern, "key/") || strings.Contains(pattern, "alias/")):
		return Maybe
	case strings.Contains(pattern, "role/") && template.MayMatch(name, strings.ToLower(l.name.Pattern())):
		return Maybe
	}
	return No
}

// endsWithAny reports whether a value is one of some IDs or names, or an ARN that ends with one.
func endsWithAny(value *template.Value, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return name != "" && strings.HasSuffix(strings.ToLower("/"+value.Text), strings.ToLower("/"+name))
	})
}

// NewKeyNamedBy returns the key of the new template that an ARN or an alias stands for, or nil.
func (s *Set) NewKeyNamedBy(value *template.Value) *template.Resource {
	value = cmp.Or(s.aliasIn(value).New, value)
	for _, path := range s.Paths(isKey) {
		if key := existingWith(s.New, path, only()); key != nil && endsWithAny(value, s.NewAttribute(path, "").Text, s.NewAttribute(path, "Arn").Text) {
			return key
		}
	}
	return nil
}
