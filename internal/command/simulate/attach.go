package simulate

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/inventory"
)

// The simulated EKS gets as much of a dependent as the provider's checks look at.

// madeUpAddonVersion is the version of an add-on that neither the template nor the simulator has one for.
const madeUpAddonVersion = "v1.0.0-eksbuild.1"

func (e *environment) attach(ctx context.Context, d dependent, properties *template.Value) error {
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
		return cmp.Or(e.Account.PutAddon(d.cluster, simulator.Addon{Name: d.name, Version: version}), e.offerInstalledVersion(ctx, d))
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
		_, err := e.client().DeleteFargateProfile(ctx, &eks.DeleteFargateProfileInput{ClusterName: &d.cluster, FargateProfileName: &d.name})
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

func (e *environment) client() *eks.Client { return eks.NewFromConfig(e.Account.AWSConfig()) }

// offerInstalledVersion adds a version that the simulator has never heard of to
// its made-up list, as compatible with everything. Otherwise the provider would
// warn of each real version that a template names.
func (e *environment) offerInstalledVersion(ctx context.Context, d dependent) error {
	inv, err := inventory.Read(ctx, e.client(), d.cluster, inventory.Versions|inventory.AddonVersions, d.name)
	if err != nil || len(inv.Addons) == 0 {
		return err
	}
	addon := inv.Addons[0]
	if slices.ContainsFunc(addon.Offered, func(offered inventory.AddonVersion) bool { return offered.Name == addon.Version }) {
		return nil
	}
	versions := []simulator.AddonVersion{{Version: addon.Version}}
	for _, kubernetes := range inv.Versions {
		versions[0].Compatible = append(versions[0].Compatible, kubernetes.Name)
	}
	if len(addon.Offered) == 0 {
		versions[0].DefaultFor = versions[0].Compatible
	}
	for _, offered := range addon.Offered {
		versions = append(versions, simulator.AddonVersion{Version: offered.Name, Compatible: offered.CompatibleWith, DefaultFor: offered.DefaultFor})
	}
	e.Account.SetAddonVersions(addon.Name, versions...)
	return nil
}

func (e *environment) reportVersion(d dependent, from, to string) {
	if from == "" {
		e.journal.add(Step{Native: "create " + d.String() + " at " + to})
	} else if from != to {
		e.journal.add(Step{Native: d.String() + ": " + from + " → " + to})
	}
}
