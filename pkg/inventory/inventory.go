// Package inventory reads what belongs to a cluster but is not part of
// DescribeCluster's reply: its node groups, add-ons and insights, and the
// versions that EKS offers. The result is plain values, so that the code that
// decides needs no client.
package inventory

import (
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
)

// Part is a set of the things that can be read.
type Part uint8

// The parts. Combine them with |.
const (
	Versions Part = 1 << iota
	Nodegroups
	// ProfileNames fills in Profiles without their Status, which takes a call for each.
	ProfileNames
	profileStatuses
	Capabilities
	Insights
	Addons
	// AddonVersions fills in Addon.Offered, and so implies Addons.
	AddonVersions

	Profiles = ProfileNames | profileStatuses
)

// Inventory is what was read. Every list but Versions is sorted by name.
type Inventory struct {
	// Parts are those that were asked for. The others' lists are empty and mean nothing.
	Parts Part
	// Denied holds the missing IAM action of each part that could not be read in
	// full. If only the Describe call was denied, the part's list has the names.
	Denied map[Part]string

	Versions     []Version
	Nodegroups   []Nodegroup
	Profiles     []Child
	Capabilities []Child
	Insights     []Insight
	Addons       []Addon
}

// Has reports whether all of the parts were asked for and read in full.
func (inv Inventory) Has(parts Part) bool {
	return inv.Parts&parts == parts && len(inv.MissingActions(parts)) == 0
}

// MissingActions returns the IAM actions that were denied when the parts were read.
func (inv Inventory) MissingActions(parts Part) []string {
	var actions []string
	for part, action := range inv.Denied {
		if parts&part != 0 {
			actions = append(actions, action)
		}
	}
	slices.Sort(actions)
	return actions
}

// Children names what has to go before the cluster can be deleted: those that are being
// deleted, and the others. It leaves out any that may be listed but not described.
func (inv Inventory) Children() (leaving, staying []string) {
	add := func(kind, name, status string) {
		if label := fmt.Sprintf("%s %q", kind, name); status == string(types.NodegroupStatusDeleting) {
			leaving = append(leaving, label)
		} else if status != "" {
			staying = append(staying, label)
		}
	}
	for _, group := range inv.Nodegroups {
		add("node group", group.Name, group.Status)
	}
	for _, profile := range inv.Profiles {
		add("Fargate profile", profile.Name, profile.Status)
	}
	for _, capability := range inv.Capabilities {
		add("capability", capability.Name, capability.Status)
	}
	return leaving, staying
}

// IsUpdatingAddon reports whether an add-on is installed and is being updated. EKS forgets an
// add-on's updates when it is removed, so this tells such an update from one that does not show yet.
func (inv Inventory) IsUpdatingAddon(name string) bool {
	return slices.ContainsFunc(inv.Addons, func(addon Addon) bool {
		return addon.Name == name && addon.Status == string(types.AddonStatusUpdating)
	})
}

// Version returns what EKS says about a Kubernetes version, if it lists it.
func (inv Inventory) Version(name string) (Version, bool) {
	i := slices.IndexFunc(inv.Versions, func(version Version) bool { return version.Name == name })
	if i < 0 {
		return Version{}, false
	}
	return inv.Versions[i], true
}

// Version is a Kubernetes version that EKS offers or once offered.
type Version struct {
	Name                 string
	Status               types.VersionStatus
	EndOfStandardSupport time.Time
	EndOfExtendedSupport time.Time
}

// Child is a Fargate profile or a capability.
type Child struct {
	Name, Status string
}

// Nodegroup is a managed node group.
type Nodegroup struct {
	Name, Status, Version, AMIType string
	Issues                         []string
	// UpdatedAfterwards says that the same deploy brings it up to the cluster's new
	// version. Only a template can tell, so Read never sets it.
	UpdatedAfterwards bool
}

// Addon is a managed add-on that is installed.
type Addon struct {
	Name, Status, Version string
	Issues                []string
	// RoleARN is the IAM role of its service account, if it has one.
	RoleARN string
	// Offered holds every version of the add-on that EKS has, in no order.
	Offered []AddonVersion
	// UpdatedAfterwards says that the same deploy gives it another version through
	// an AWS::EKS::Addon. Only a template can tell, so Read never sets it.
	UpdatedAfterwards bool
}

// IsCompatibleWith reports whether EKS offers the installed version for a Kubernetes version.
func (a Addon) IsCompatibleWith(kubernetes string) bool {
	return slices.ContainsFunc(a.Offered, func(offered AddonVersion) bool {
		return offered.Name == a.Version && slices.Contains(offered.CompatibleWith, kubernetes)
	})
}

// AddonVersion is one version of an add-on.
type AddonVersion struct {
	Name string
	// CompatibleWith and DefaultFor hold Kubernetes versions.
	CompatibleWith, DefaultFor []string
}

// Insight is an upgrade insight that is not passing.
type Insight struct {
	Name   string
	Status types.InsightStatusValue
	// KubernetesVersion is the version that it is about. It may be empty.
	KubernetesVersion string
	Reason            string

	// The rest comes from DescribeInsight.
	Recommendation string
	Callers        []Caller
	// IncompatibleAddons is set by the insight about add-on compatibility.
	IncompatibleAddons []string
}

// Caller is a client that has used a deprecated API in the last 30 days.
type Caller struct {
	UserAgent, API string
	LastRequest    time.Time
}
