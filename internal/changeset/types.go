package changeset

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// QuickStartType is the cluster of AWS's Quick Start for EKS.
const QuickStartType = "AWSQS::EKS::Cluster"

// hasPlainConfig is true of the types of cluster whose properties are their settings.
func hasPlainConfig(resourceType string) bool {
	return resourceType == native.ClusterType || resourceType == QuickStartType
}

// IsDependent reports whether a type is one of AWS's own that belong to a cluster.
func IsDependent(resourceType string) bool {
	return native.DependentOf(resourceType) != nil
}

// KindOf returns the kind of a cluster or profile that plan can look into, or "" for any other type.
func KindOf(resourceType string) spec.Kind {
	if hasPlainConfig(resourceType) {
		return spec.KindCluster
	}
	kind, _ := spec.KindOf(resourceType)
	return kind
}

// opaqueTypes may be or hold a cluster, but plan cannot look into them: stack
// sets, Service Catalog products, modules from the registry or from a file, and
// other providers' clusters, such as eksctl's Custom::EksCluster.
var opaqueTypes = regexp.MustCompile(
	`^AWS::CloudFormation::StackSet$|^AWS::ServiceCatalog::CloudFormationProvisionedProduct$|::MODULE$|^LocalModule$|(?i:\.(ya?ml|json|template)$|eks[-_:]*cluster$)`)

// MayBeOrHoldCluster reports whether resources of a type are, or may hold, clusters or profiles.
func MayBeOrHoldCluster(resourceType string) bool {
	return KindOf(resourceType) != "" || project.IsNestedStack(resourceType) || opaqueTypes.MatchString(resourceType)
}

// ConfigOf returns the settings of a cluster or profile.
func ConfigOf(r *template.Resource) *template.Value {
	if hasPlainConfig(r.Type) && r.Properties.GetFold("Config").Kind == template.Absent {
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

// AccountOf returns the account of an ARN, or "" if that is not known.
func AccountOf(v *template.Value) string {
	if name, err := arn.Parse(v.Text); err == nil && v.Known() {
		return name.AccountID
	}
	return ""
}
