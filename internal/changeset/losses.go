package changeset

import (
	"strings"

	"github.com/ekscfn/ekscfn/internal/template"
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
	// unlessItIs holds the ARN that a role has if an unfinished update has no new Path in store for it.
	unlessItIs string
}

// Losses lists the keys and roles that are deleted, replaced or disabled, or may be.
func (s *Set) Losses() []Loss {
	return s.losses()
}

func (s *Set) findLosses() (losses []Loss) {
	account := s.stack.Pseudo["AWS::AccountId"]
	for _, path := range s.Paths(isKeyOrRole) {
		c := s.change(path, only("Enabled"))
		action, certainty := s.lossOf(c)
		loss := Loss{Path: path, Action: action, Certainty: certainty, account: account}
		if certainty == No && s.stack.IsUnfinished && c.Old != nil && c.New != nil && c.Old.Type == RoleType && !c.IsRetained {
			loss.Action, loss.Certainty, loss.unlessItIs = plan.Replace, Maybe, s.OldAttribute(path, "Arn").Text
		}
		if loss.Certainty != No {
			loss.Type, loss.name = c.Old.Type, s.Old.Resource(path).Properties.Get("RoleName")
			loss.ids = []string{s.OldAttribute(path, "").Text, s.OldAttribute(path, "Arn").Text}
			losses = append(losses, loss)
		}
	}
	for _, gap := range s.Undeclared(isKeyOrRole) {
		losses = append(losses, Loss{
			Path: gap.Path, Type: gap.Type, Action: plan.Delete, Certainty: Maybe,
			ids: []string{s.stack.Resources[gap.Path].PhysicalID}, name: &template.Value{}, account: account,
		})
	}
	return losses
}

func (s *Set) lossOf(c Change) (plan.Action, Certainty) {
	switch {
	case c.Old == nil || c.New == nil && s.isSureToBeKept(c.Path):
		return plan.None, No
	case c.New == nil:
		return plan.Delete, SureIf(!c.IsRetained && c.Old.Exists.Known() && c.Old.DeletionPolicy.Known())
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
