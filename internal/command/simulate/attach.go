package simulate

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/template"
)

// The simulated EKS gets as much of a dependent as the provider's checks look at.

// madeUpAddonVersion is the version of an add-on that neither the template nor the simulator has one for.
const madeUpAddonVersion = "v1.0.0-eksbuild.1"

func (e *environment) attach(d dependent, properties *template.Value) error {
	clusterVersion := *e.Account.Cluster(d.cluster).Version
	switch d.Type {
	case native.NodegroupType:
		live := e.nodegroup(d).Version
		version := cmp.Or(native.PinnedVersion(properties), live, clusterVersion)
		e.reportVersion(d, live, version)
		return e.Account.PutNodegroup(d.cluster, simulator.Nodegroup{Name: d.name, Version: version, AMIType: types.AMITypes(properties.Get("AmiType").Text)})
	case native.AddonType:
		live := e.Account.Addons(d.cluster)[d.name].Version
		version := cmp.Or(properties.Get("AddonVersion").Text, live, e.Account.DefaultAddonVersion(d.name, clusterVersion), madeUpAddonVersion)
		e.reportVersion(d, live, version)
		e.Account.OfferAddonVersion(d.name, version) // Otherwise the provider would warn of each real version that a template names.
		return e.Account.PutAddon(d.cluster, simulator.Addon{Name: d.name, Version: version})
	}
	if e.logicalIDs[d] != "" {
		e.journal.add(Step{Native: "update " + d.String()})
		return nil
	}
	e.journal.add(Step{Native: "create " + d.String()})
	if d.Type != native.ProfileType {
		return nil
	}
	return e.Account.SeedProfile(&eks.CreateFargateProfileInput{
		ClusterName: &d.cluster, FargateProfileName: &d.name, PodExecutionRoleArn: new(existingRole),
		Selectors: []types.FargateProfileSelector{{Namespace: new("default")}},
	})
}

// detach only starts the deletion of a node group or a profile.
func (e *environment) detach(ctx context.Context, d dependent) error {
	switch d.Type {
	case native.NodegroupType:
		return e.Account.DrainNodegroup(d.cluster, d.name)
	case native.ProfileType:
		_, err := eks.NewFromConfig(e.Account.AWSConfig()).DeleteFargateProfile(ctx, &eks.DeleteFargateProfileInput{ClusterName: &d.cluster, FargateProfileName: &d.name})
		return err
	case native.AddonType:
		_ = e.Account.RemoveAddon(d.cluster, d.name) // It fails only if the add-on is gone already.
	}
	e.journal.add(Step{Native: "delete " + d.String()})
	return nil
}

// isAttached reports whether EKS has it as a node group or a profile.
func (e *environment) isAttached(d dependent) bool {
	return d.Type == native.NodegroupType && e.nodegroup(d).Name != "" || d.Type == native.ProfileType && e.Account.Profiles(d.cluster)[d.name] != nil
}

// nodegroup returns the live node group, or the zero value if there is none.
func (e *environment) nodegroup(d dependent) simulator.Nodegroup {
	for _, group := range e.Account.Nodegroups(d.cluster) {
		if group.Name == d.name {
			return group
		}
	}
	return simulator.Nodegroup{}
}

func (e *environment) reportVersion(d dependent, from, to string) {
	if from == "" {
		e.journal.add(Step{Native: "create " + d.String() + " at " + to})
	} else if from != to {
		e.journal.add(Step{Native: d.String() + ": " + from + " → " + to})
	}
}
