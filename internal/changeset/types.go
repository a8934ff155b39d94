package changeset

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// KindOf returns the kind of a cluster or profile that plan can look into, or "" for any other type.
func KindOf(resourceType string) spec.Kind {
	if resourceType == project.NativeClusterType {
		return spec.KindCluster
	}
	kind, _ := spec.KindOf(resourceType)
	return kind
}

// opaqueTypes may be or hold a cluster, but plan cannot look into them: stack
// sets, Service Catalog products, modules, and other providers' clusters, such
// as AWSQS::EKS::Cluster and eksctl's Custom::EksCluster.
var opaqueTypes = regexp.MustCompile(
	`^AWS::CloudFormation::StackSet$|^AWS::ServiceCatalog::CloudFormationProvisionedProduct$|::MODULE$|(?i:eks[-_:]*cluster$)`)

// MayBeOrHoldCluster reports whether resources of a type are, or may hold, clusters or profiles.
func MayBeOrHoldCluster(resourceType string) bool {
	return KindOf(resourceType) != "" || project.IsNestedStack(resourceType) || opaqueTypes.MatchString(resourceType)
}

// ConfigOf returns the settings of a cluster or profile.
func ConfigOf(r *template.Resource) *template.Value {
	if r.Type == project.NativeClusterType && r.Properties.GetFold("Config").Kind == template.Absent {
		return r.Properties
	}
	return r.Properties.Find("Config")
}

// NameOf returns the name that the template gives a cluster or profile.
func NameOf(r *template.Resource) *template.Value {
	if KindOf(r.Type) == spec.KindProfile {
		return ConfigOf(r).GetFold(spec.ProfileName)
	}
	return ConfigOf(r).GetFold(spec.Name)
}

// IsDeliveryProperty is true of the properties that say how a request is delivered, not what the resource is.
func IsDeliveryProperty(path *field.Path) bool {
	names := []string{"servicetoken", "servicetimeout", "attributesrevision", "assumerolearn", "externalid"}
	return slices.Contains(names, strings.ToLower(path.String()))
}
