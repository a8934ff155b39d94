package predict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// refuseIfInUse makes the provider's check before a replacement, for a plan that could not ask it.
func (c *resourceChange) refuseIfInUse(replacement plan.Plan, updated *spec.Cluster) []*refusal.Refusal {
	if updated.StatesReplaceOnChanges() {
		return nil
	}
	if signs := c.signsOfUse(); signs != "" {
		return []*refusal.Refusal{preflight.ReplacementInUse(replacement, signs)}
	}
	return nil
}

func (c *resourceChange) signsOfUse() string {
	return strings.Join(preflight.InUse(c.cluster(), c.inventory(preflight.InUseParts), c.planner.options.Now()), "; ")
}

// cluster returns the live cluster, or else one that has only the template's settings for Auto Mode and hybrid nodes.
func (c *resourceChange) cluster() *types.Cluster {
	stated := c.decode(cmp.Or(c.old, c.updated).Properties).cluster.Config
	return cmp.Or(c.live.Cluster, &types.Cluster{
		ComputeConfig:       &types.ComputeConfigResponse{Enabled: spec.OrZero(stated.ComputeConfig).Enabled},
		RemoteNetworkConfig: &types.RemoteNetworkConfigResponse{RemoteNodeNetworks: spec.OrZero(stated.RemoteNetworkConfig).RemoteNodeNetworks},
	})
}

// deploy returns what the checks look at. The provider reads the key's policy from the template that is being deployed.
func (c *resourceChange) deploy(steps []plan.Step, versions spec.VersionChanges) preflight.Deploy {
	deploy := preflight.Deploy{Cluster: c.cluster(), Steps: steps, VersionChanges: versions, Timeout: c.Timeout, Now: c.planner.options.Now()}
	if arn := preflight.KeyToCheck(deploy); arn != "" {
		deploy.UnretainedKey = c.planner.changes.UnretainedKey(cmp.Or(c.standIns[arn], template.NewText(arn)))
	}
	return deploy
}

// check makes the checks before some steps, shows what they warn of, and returns all that they find.
func (c *resourceChange) check(steps []plan.Step, versions spec.VersionChanges, read func(inventory.Part) inventory.Inventory) preflight.Findings {
	deploy := c.deploy(steps, versions)
	findings := preflight.Check(deploy, c.withoutRepeats(read(preflight.Needs(deploy))))
	c.Warnings = append(c.Warnings, sentences(findings.Warnings())...)
	for _, line := range findings.Waived() {
		c.note("Waived: %s.", line)
	}
	return findings
}

// withoutRepeats keeps the checks from warning that a node group or add-on is left behind, if its own entry does.
func (c *resourceChange) withoutRepeats(inv inventory.Inventory) inventory.Inventory {
	hasOwnEntry := func(resourceType, name string) bool {
		return slices.ContainsFunc(c.dependents(), func(d dependentFact) bool {
			return d.hasOwnEntry && d.resourceType == resourceType && (d.liveName == name || d.path == name)
		})
	}
	inv.Nodegroups, inv.Addons = slices.Clone(inv.Nodegroups), slices.Clone(inv.Addons)
	for i, group := range inv.Nodegroups {
		inv.Nodegroups[i].UpdatedAfterwards = hasOwnEntry(native.NodegroupType, group.Name)
	}
	for i, addon := range inv.Addons {
		inv.Addons[i].UpdatedAfterwards = hasOwnEntry(native.AddonType, addon.Name)
	}
	return inv
}

func (c *resourceChange) dependents() []dependentFact {
	if c.old == nil {
		return nil
	}
	return changeset.Find[dependentFact](c.planner.view, dependentsKey(c.planner.changes.OldAttribute(c.LogicalID, "")))
}

// inventory reads what belongs to the live cluster or, failing that, takes it from the templates.
func (c *resourceChange) inventory(parts inventory.Part) inventory.Inventory {
	if c.live.Cluster != nil {
		return c.planner.snapshot.Inventory(aws.ToString(c.live.Cluster.Name), parts)
	}
	inv := inventory.Inventory{Parts: inventory.Nodegroups | inventory.Profiles}
	for _, d := range c.dependents() {
		switch d.resourceType {
		case native.NodegroupType:
			inv.Nodegroups = append(inv.Nodegroups, inventory.Nodegroup{Name: d.path, Version: d.version, AMIType: d.amiType})
		case native.ProfileType:
			inv.Profiles = append(inv.Profiles, inventory.Child{Name: d.path})
		}
	}
	return inv
}

// checkVPC refuses subnets in another VPC than the cluster's, which EKS allows no provider.
func (c *resourceChange) checkVPC() {
	subnets, changes := c.settings(spec.SubnetIDs)[0], c.planner.changes
	var current *template.Value
	for _, subnet := range subnets.Old.Items {
		vpc, _ := changes.VPCOf(subnet)
		current = cmp.Or(current, vpc)
	}
	if c.live.Cluster != nil {
		current = template.NewText(aws.ToString(spec.OrZero(c.live.Cluster.ResourcesVpcConfig).VpcId))
	}
	for _, subnet := range subnets.New.Items {
		isAdded := !slices.ContainsFunc(subnets.Old.Items, func(old *template.Value) bool { return template.Same(old, subnet) })
		if _, vpc := changes.VPCOf(subnet); isAdded && vpc != nil && (vpc.IsNewID() || current != nil && !current.Is("") && template.Differ(current, vpc)) {
			message := fmt.Sprintf("%s is in %s, and EKS cannot move a cluster to another VPC. Keep the VPC, or create a new cluster in the new one.", subnet, vpc)
			c.Problems = append(c.Problems, c.updated.Problem(subnets.New.At, field.NewPath("Config."+spec.SubnetIDs), message))
			return
		}
	}
}
