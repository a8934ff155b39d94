package native

import (
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/plan"
)

func accessEntriesAreEnabled(a *assessment) {
	if a.creates() && strings.EqualFold(a.After.AuthenticationMode, "CONFIG_MAP") {
		a.fail(AccessEntriesAreOff, "ClusterName", "The cluster's authenticationMode is CONFIG_MAP, which is the default and allows no access entries. "+
			"Set accessConfig.authenticationMode to API_AND_CONFIG_MAP.")
	}
}

// grant is a Kubernetes group, or an access policy in one namespace or in all.
type grant struct {
	name, namespace *template.Value
}

var everywhere = template.NewText("*")

// grantsStay marks an update that takes a group, a policy or a namespace away.
func grantsStay(a *assessment) {
	if a.Action != plan.Update {
		return
	}
	kept := grantsOf(a.New)
	for _, old := range grantsOf(a.Old) {
		if !slices.ContainsFunc(kept, old.isWithin) {
			a.risk(NarrowsAccess, !slices.ContainsFunc(kept, old.mayBeWithin))
		}
	}
}

func grantsOf(properties *template.Value) (grants []grant) {
	for _, group := range items(at(properties, "KubernetesGroups")) {
		grants = append(grants, grant{group, everywhere})
	}
	for _, policy := range items(at(properties, "AccessPolicies")) {
		namespaces := items(at(policy, "AccessScope.Namespaces"))
		if len(namespaces) == 0 {
			namespaces = []*template.Value{everywhere}
		}
		for _, namespace := range namespaces {
			grants = append(grants, grant{at(policy, "PolicyArn"), namespace})
		}
	}
	return grants
}

// items takes an unresolved list for one item.
func items(list *template.Value) []*template.Value {
	if list.Kind == template.Unknown {
		return []*template.Value{list}
	}
	return list.Items
}

func (g grant) isWithin(other grant) bool {
	// EKS lets a namespace end in a wildcard.
	prefix, isWildcard := strings.CutSuffix(text(other.namespace), "*")
	return template.Same(g.name, other.name) && (template.Same(g.namespace, other.namespace) || isWildcard && strings.HasPrefix(text(g.namespace), prefix))
}

func (g grant) mayBeWithin(other grant) bool {
	if template.Differ(g.name, other.name) {
		return false
	}
	return !template.Differ(g.namespace, other.namespace) || g.isWithin(grant{g.name, other.namespace})
}
