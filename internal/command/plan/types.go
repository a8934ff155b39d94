package plan

import (
	"regexp"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// kindOf returns the kind of a cluster or profile that plan can look into, or "" for any other type.
func kindOf(resourceType string) spec.Kind {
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

// mayBeOrHoldCluster reports whether resources of a type are, or may hold, clusters or profiles.
func mayBeOrHoldCluster(resourceType string) bool {
	return kindOf(resourceType) != "" || project.IsNestedStack(resourceType) || opaqueTypes.MatchString(resourceType)
}

// configOf returns the settings of a cluster or profile.
func configOf(r *template.Resource) *template.Value {
	if r.Type == project.NativeClusterType {
		return r.Properties
	}
	return r.Properties.Find("Config")
}
