package predict

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

const (
	nodegroupType = "AWS::EKS::Nodegroup"
	addonType     = "AWS::EKS::Addon"
	// nativeProfileType also stands for ekscfn's profiles among a cluster's children.
	nativeProfileType = "AWS::EKS::FargateProfile"
)

// child is a node group, an add-on or a Fargate profile that the old template gives a cluster.
type child struct {
	old *template.Resource
	// updated is nil if the new template lacks it.
	updated *template.Resource
}

// childrenOf lists a cluster's children of one type.
func (p *planner) childrenOf(cluster, resourceType string) (children []child) {
	if p.children == nil {
		p.children = p.indexChildren()
	}
	for _, old := range p.children[resourceType+p.changes.OldAttribute(cluster, "").Fingerprint()] {
		children = append(children, child{old, changeset.Existing(p.changes.AsStated, old.LogicalID)})
	}
	return children
}

// indexChildren lists the old children by their type and their cluster's name.
func (p *planner) indexChildren() map[string][]*template.Resource {
	index := map[string][]*template.Resource{}
	for _, d := range p.changes.Old.Declarations() {
		childType, clusterPath := d.Type, "ClusterName"
		if kindOf(d.Type) == spec.KindProfile {
			childType, clusterPath = nativeProfileType, "Config."+spec.ProfileCluster
		}
		if childType != nodegroupType && childType != addonType && childType != nativeProfileType {
			continue
		}
		if r := p.changes.Old.Resource(d.LogicalID); r.Exists.Is("true") {
			key := childType + r.Properties.Find(clusterPath).Fingerprint()
			index[key] = append(index[key], r)
		}
	}
	return index
}

var minorVersion = regexp.MustCompile(`^v?(\d+\.\d+)`)

// minorOf returns the "1.35" of a known "1.35", "1.35.2-20261201" or "v1.35.2-eksbuild.1", or else "".
func minorOf(v *template.Value) string {
	if match := minorVersion.FindStringSubmatch(v.Text); match != nil && v.Kind == template.Text {
		return match[1]
	}
	return ""
}

// pinnedVersion returns the Kubernetes version that a template gives a node group, or "".
func pinnedVersion(nodegroup *template.Resource) string {
	if version := minorOf(nodegroup.Properties.Get("Version")); version != "" {
		return version
	}
	// Bottlerocket's release versions are its own, not those of Kubernetes.
	if !strings.HasPrefix(nodegroup.Properties.Get("AmiType").Text, "BOTTLEROCKET") {
		return minorOf(nodegroup.Properties.Get("ReleaseVersion"))
	}
	return ""
}

// mayReach reports whether the deploy removes a node group, or may bring it to a version.
func (c child) mayReach(version string) bool {
	return c.updated == nil || pinnedVersion(c.updated) == version || !c.updated.Properties.Get("Version").Known()
}

// changesVersion reports whether the deploy removes an add-on, or pins it to another version.
func (c child) changesVersion() bool {
	return c.updated == nil || c.old.Properties.Get("AddonVersion").Text != c.updated.Properties.Get("AddonVersion").Text
}

// templateInventory stands in for what EKS would list, with the template's node groups and profiles.
func (p *planner) templateInventory(cluster string) inventory.Inventory {
	inv := inventory.Inventory{Parts: inventory.Nodegroups | inventory.Profiles}
	for _, c := range p.childrenOf(cluster, nativeProfileType) {
		inv.Profiles = append(inv.Profiles, inventory.Child{Name: c.old.LogicalID})
	}
	for _, c := range p.childrenOf(cluster, nodegroupType) {
		inv.Nodegroups = append(inv.Nodegroups, inventory.Nodegroup{
			Name: c.old.LogicalID, Version: pinnedVersion(c.old), AMIType: c.old.Properties.Get("AmiType").Text,
		})
	}
	return inv
}

// markUpdatedAfterwards tells the checks which node groups and add-ons the same deploy updates.
func (p *planner) markUpdatedAfterwards(inv *inventory.Inventory, cluster, target string) {
	nodegroups, addons := p.childrenOf(cluster, nodegroupType), p.childrenOf(cluster, addonType)
	for i, live := range inv.Nodegroups {
		inv.Nodegroups[i].UpdatedAfterwards = slices.ContainsFunc(nodegroups, func(c child) bool {
			isSame := live.Name == c.old.LogicalID || strings.HasSuffix(p.snapshot.Resources[c.old.LogicalID].PhysicalID, "/"+live.Name)
			return isSame && c.mayReach(target)
		})
	}
	for i, live := range inv.Addons {
		inv.Addons[i].UpdatedAfterwards = slices.ContainsFunc(addons, func(c child) bool {
			return c.old.Properties.Get("AddonName").Is(live.Name) && c.changesVersion()
		})
	}
}

// warnOfPinnedChildren checks what the new template pins against the version that an upgrade ends at.
func (c *resourceChange) warnOfPinnedChildren(target string, versions spec.VersionChanges) {
	for _, nodegroup := range c.planner.childrenOf(c.LogicalID, nodegroupType) {
		if nodegroup.updated == nil {
			continue
		}
		if ahead, _ := validation.MinorDistance(target, pinnedVersion(nodegroup.updated)); ahead > 0 {
			c.warn("The node group %s is pinned to %s, and EKS allows none ahead of its cluster at %s.", nodegroup.old.LogicalID, pinnedVersion(nodegroup.updated), target)
		}
	}
	if c.live.Exists() {
		return // EKS has said which add-ons are compatible.
	}
	for _, addon := range c.planner.childrenOf(c.LogicalID, addonType) {
		name, version := addon.old.Properties.Get("AddonName"), addon.old.Properties.Get("AddonVersion")
		if version.Kind == template.Absent || addon.changesVersion() || versions.Follows(name.Text) || name.Is("kube-proxy") && minorOf(version) == target {
			continue
		}
		c.warn("The add-on %s (%s) stays pinned to %s, which may not support Kubernetes %s. Use --stack to ask EKS.", addon.old.LogicalID, name, version, target)
	}
}
