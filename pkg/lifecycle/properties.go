package lifecycle

import (
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/state"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// properties are one template's, read as far as they can be.
type properties struct {
	*spec.Common
	resourceKind
	// One of cluster and profile is set.
	cluster *spec.Cluster
	profile *spec.Profile

	// name is empty if the provider generates it.
	name             string
	maxGeneratedName int
	tags             map[string]string
	// These are only worked out if they are needed, which in most polls they are not.
	fingerprint, asSent func() string
	// invalid returns nil if there is nothing wrong with them.
	invalid func() *refusal.Refusal
}

// resourceKind supplies what differs between clusters and profiles.
type resourceKind interface {
	ref(name string) Ref
	createInput(name string, tags map[string]string) any
	// mayStandFor is false for a namesake that cannot have been made from these properties.
	mayStandFor(live resource) bool
	// planDeploy and planRollback lead to these properties.
	planDeploy(old properties, live resource, history plan.History, addons inventory.Inventory) plan.Plan
	planRollback(old properties, live resource, history plan.History) plan.Plan
}

type clusterKind struct{ spec *spec.Cluster }

func readCluster(raw map[string]any, rules validation.Options) properties {
	cluster, _ := spec.DecodeCluster(raw)
	return properties{
		Common: &cluster.Common, resourceKind: clusterKind{cluster}, cluster: cluster,
		name: aws.ToString(cluster.Config.Name), maxGeneratedName: 100, tags: cluster.Config.Tags,
		fingerprint: sync.OnceValue(func() string {
			addons := slices.Sorted(slices.Values(cluster.VersionChanges.Addons))
			return state.Fingerprint(plan.Normal(&cluster.Config), cluster.Allows(policy.Update), addons)
		}),
		asSent: sync.OnceValue(func() string { return state.Fingerprint(raw) }),
		invalid: sync.OnceValue(func() *refusal.Refusal {
			_, problems := validation.ReadCluster(raw, rules)
			return validation.Refusal(problems)
		}),
	}
}

func (clusterKind) ref(name string) Ref { return Ref{Cluster: name} }

func (k clusterKind) createInput(name string, tags map[string]string) any {
	input := k.spec.CreateRequest()
	input.Name, input.Tags = &name, tags
	return &input
}

// A cluster's role is in the cluster's own account.
func (k clusterKind) mayStandFor(live resource) bool {
	stated, actual := accountIn(aws.ToString(k.spec.Config.RoleArn)), accountIn(aws.ToString(live.cluster.RoleArn))
	return stated == "" || actual == "" || stated == actual
}

func (k clusterKind) planDeploy(old properties, live resource, history plan.History, addons inventory.Inventory) plan.Plan {
	return plan.Cluster(plan.Request{Old: old.cluster, New: k.spec, Live: live.cluster, History: history, Addons: addons})
}

func (k clusterKind) planRollback(old properties, live resource, history plan.History) plan.Plan {
	return plan.Rollback(plan.Request{Old: old.cluster, New: k.spec, Live: live.cluster, History: history})
}

type profileKind struct{ spec *spec.Profile }

func readProfile(raw map[string]any, rules validation.Options) properties {
	profile, _ := spec.DecodeProfile(raw)
	return properties{
		Common: &profile.Common, resourceKind: profileKind{profile}, profile: profile,
		name: aws.ToString(profile.Config.FargateProfileName), maxGeneratedName: 63, tags: profile.Config.Tags,
		fingerprint: sync.OnceValue(func() string {
			return state.Fingerprint(spec.Flatten(&profile.Config), profile.Allows(policy.Update))
		}),
		asSent: sync.OnceValue(func() string { return state.Fingerprint(raw) }),
		invalid: sync.OnceValue(func() *refusal.Refusal {
			_, problems := validation.ReadProfile(raw, rules)
			return validation.Refusal(problems)
		}),
	}
}

func (k profileKind) ref(name string) Ref {
	return Ref{Cluster: aws.ToString(k.spec.Config.ClusterName), Profile: name}
}

func (k profileKind) createInput(name string, tags map[string]string) any {
	input := k.spec.Config
	input.FargateProfileName, input.Tags = &name, tags
	return &input
}

// A profile cannot change, and only a stated name can be another's too.
func (k profileKind) mayStandFor(live resource) bool {
	return aws.ToString(k.spec.Config.FargateProfileName) != live.ref.Profile || plan.Describes(k.spec, live.profile)
}

func (k profileKind) planDeploy(old properties, live resource, history plan.History, _ inventory.Inventory) plan.Plan {
	return plan.Profile(plan.ProfileRequest{Old: old.profile, New: k.spec, Live: live.profile, History: history})
}

func (k profileKind) planRollback(old properties, live resource, history plan.History) plan.Plan {
	return plan.ProfileRollback(plan.ProfileRequest{Old: old.profile, New: k.spec, Live: live.profile, History: history})
}
