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

// opaqueTypes are modules, from the registry or from a file, and other providers' clusters, such as eksctl's Custom::EksCluster.
var opaqueTypes = regexp.MustCompile(`::MODULE$|^LocalModule$|(?i:\.(ya?ml|json|template)$|eks[-_:]*cluster$)`)

// isOpaque is true of the types that may be or hold a cluster, and that do not show it.
func isOpaque(resourceType string) bool {
	if service, isAWS := strings.CutPrefix(resourceType, "AWS::"); isAWS && !strings.HasSuffix(service, "::MODULE") {
		return service == "CloudFormation::StackSet" || service == "ServiceCatalog::CloudFormationProvisionedProduct"
	}
	return opaqueTypes.MatchString(resourceType)
}

// MayBeOrHoldCluster reports whether resources of a type are, or may hold, clusters or profiles.
func MayBeOrHoldCluster(resourceType string) bool {
	return KindOf(resourceType) != "" || project.IsNestedStack(resourceType) || isOpaque(resourceType)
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
