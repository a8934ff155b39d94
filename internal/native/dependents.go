package native

import (
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/template"
)

// CloudFormation's own types for a cluster and for what depends on one.
const (
	ClusterType     = "AWS::EKS::Cluster"
	NodegroupType   = "AWS::EKS::Nodegroup"
	AddonType       = "AWS::EKS::Addon"
	AccessEntryType = "AWS::EKS::AccessEntry"
	PodIdentityType = "AWS::EKS::PodIdentityAssociation"
	ProfileType     = "AWS::EKS::FargateProfile"
)

// Dependent is a type of resource that belongs to a cluster.
type Dependent struct {
	Type, Noun string
	// clusterProperty names the cluster, and nameProperties tell it from the others there.
	clusterProperty string
	nameProperties  []string
	// nameIsOptional is set if CloudFormation generates a name where none is stated.
	nameIsOptional bool
	// lossRisk is the risk of deleting or replacing it.
	lossRisk Risk
	// oldRules run for each one that the old template has, and newRules for each
	// that the new one has, whether or not it changes.
	oldRules, newRules []func(*assessment)
}

var dependents = []*Dependent{
	{
		Type: NodegroupType, Noun: "node group",
		clusterProperty: "ClusterName", nameProperties: []string{"NodegroupName"}, nameIsOptional: true,
		lossRisk: DestroysNodes,
		oldRules: []func(*assessment){nodesGoBackFirst},
		newRules: []func(*assessment){
			settleNodeVersion, nodesRoll, versionChangesAlone, launchTemplateStays, sizesAreInOrder,
			releaseMatchesVersion, amazonLinux2Ends, nodesAreNotAhead, nodesKeepUp,
		},
	},
	{
		Type: AddonType, Noun: "add-on",
		clusterProperty: "ClusterName", nameProperties: []string{"AddonName"},
		newRules: []func(*assessment){addonVersionIsOffered, addonVersionIsSetOnce},
		oldRules: []func(*assessment){addonIsPreserved},
	},
	{
		Type: AccessEntryType, Noun: "access entry",
		clusterProperty: "ClusterName", nameProperties: []string{"PrincipalArn"},
		lossRisk: NarrowsAccess,
		newRules: []func(*assessment){accessEntriesAreEnabled, grantsStay},
	},
	{
		Type: PodIdentityType, Noun: "pod identity association",
		clusterProperty: "ClusterName", nameProperties: []string{"Namespace", "ServiceAccount"},
		lossRisk: NarrowsAccess,
	},
	{
		Type: ProfileType, Noun: "Fargate profile",
		clusterProperty: "ClusterName", nameProperties: []string{"FargateProfileName"}, nameIsOptional: true,
		lossRisk: DestroysNodes,
		newRules: []func(*assessment){valuesAreNotEmpty},
	},
}

// DependentOf returns a type's entry in the table, or nil.
func DependentOf(resourceType string) *Dependent {
	if i := slices.IndexFunc(dependents, func(d *Dependent) bool { return d.Type == resourceType }); i >= 0 {
		return dependents[i]
	}
	return nil
}

// ClusterName returns the name of the cluster that a resource belongs to.
func (d *Dependent) ClusterName(properties *template.Value) *template.Value {
	return at(properties, d.clusterProperty)
}

// Name returns a resource's name within its cluster, or "" if that is generated.
func (d *Dependent) Name(properties *template.Value) string {
	var parts []string
	for _, property := range d.nameProperties {
		parts = append(parts, properties.Get(property).Text)
	}
	return strings.Join(parts, "/")
}

// Key is equal for two resources that are sure to have the same type, cluster and
// name, and so cannot both exist. It is "" if the name may be generated.
func (d *Dependent) Key(properties *template.Value) string {
	key := []string{d.Type, d.ClusterName(properties).Fingerprint()}
	for _, property := range d.nameProperties {
		name := properties.Get(property)
		if !isStated(name) {
			return ""
		}
		key = append(key, name.Fingerprint())
	}
	return strings.Join(key, " ")
}

// isStated reports whether a property is sure to be set. An undecided Fn::If may choose AWS::NoValue.
func isStated(v *template.Value) bool {
	return v.Kind == template.Text && v.Text != "" || v.Kind == template.Unknown && v.Condition == ""
}

// text returns a scalar that is known, or else "".
func text(v *template.Value) string {
	if v.Kind != template.Text {
		return ""
	}
	return v.Text
}
