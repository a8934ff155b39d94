// Package spec reads a resource's properties into the SDK's own request types,
// and gives configurations a normal form in which they can be compared.
package spec

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/pkg/policy"
)

// Kind is a kind of resource that the provider manages.
type Kind string

// The kinds of resource.
const (
	KindCluster Kind = "cluster"
	KindProfile Kind = "Fargate profile"
)

// The resource types that the provider answers to. Letter case matters:
// Custom::EksCluster is eksctl's.
const (
	ClusterType    = "Custom::EKSCluster"
	ProfileType    = "Custom::EKSFargateProfile"
	CDKClusterType = "Custom::AWSCDK-EKS-Cluster"
	CDKProfileType = "Custom::AWSCDK-EKS-FargateProfile"
)

// KindOf returns the kind of a resource type, if it is one of the provider's.
func KindOf(resourceType string) (Kind, bool) {
	switch resourceType {
	case ClusterType, CDKClusterType:
		return KindCluster, true
	case ProfileType, CDKProfileType:
		return KindProfile, true
	}
	return "", false
}

// IsOurs reports whether a resource type is one of the provider's.
func IsOurs(resourceType string) bool {
	_, ours := KindOf(resourceType)
	return ours
}

// Common holds the properties that clusters and profiles share.
type Common struct {
	policy.Policy
	AssumeRoleArn string
	ExternalID    string `spec:"ExternalId"`
	// TakeOverFrom is the STACK/LogicalId from which the resource may be adopted.
	TakeOverFrom string

	// These three are for CloudFormation and the waiter.
	ServiceToken, ServiceTimeout, AttributesRevision any
}

// Cluster is the properties of a Custom::EKSCluster.
type Cluster struct {
	Common
	Config eks.CreateClusterInput
	// ReplaceOnChanges holds paths within Config, spelled as in Settings.
	ReplaceOnChanges []string
	SequenceUpdates  bool
	VersionChanges   VersionChanges

	statesReplaceOnChanges bool
}

// StatesReplaceOnChanges reports whether ReplaceOnChanges comes from the template,
// which is the user's consent to replace a cluster that is in use.
func (c *Cluster) StatesReplaceOnChanges() bool {
	return c.statesReplaceOnChanges
}

// CreateRequest returns a copy of Config without the Auto Mode settings that have
// no effect. An existing cluster may keep them, but EKS rejects them in a new one.
func (c *Cluster) CreateRequest() eks.CreateClusterInput {
	request := c.Config
	if request.ComputeConfig == nil {
		return request
	}
	compute := *request.ComputeConfig
	if !aws.ToBool(compute.Enabled) {
		compute.NodePools = nil
	}
	if len(compute.NodePools) == 0 {
		compute.NodeRoleArn = nil
	}
	request.ComputeConfig = &compute
	return request
}

// VersionChanges says how far one deploy may move the Kubernetes version.
type VersionChanges struct {
	MaxMinorSteps  int32
	Force          bool
	AllowDowngrade bool
	// SkipChecks names the checks before an upgrade, or single insights, to waive.
	SkipChecks []string
	// Addons names the managed add-ons that follow the version. "*" is all that are installed.
	Addons []string
}

// AllAddons stands in VersionChanges.Addons for every add-on that is installed.
const AllAddons = "*"

// Skips reports whether SkipChecks waives a check or an insight. Letter case does
// not matter. The decoder splits a name at its commas, so each part must be listed.
func (v VersionChanges) Skips(name string) bool {
	for part := range strings.SplitSeq(name, ",") {
		if !slices.ContainsFunc(v.SkipChecks, func(item string) bool { return strings.EqualFold(item, strings.TrimSpace(part)) }) {
			return false
		}
	}
	return name != ""
}

// Follows reports whether an add-on follows the cluster's version.
func (v VersionChanges) Follows(addon string) bool {
	return slices.Contains(v.Addons, AllAddons) || slices.Contains(v.Addons, addon)
}

// Profile is the properties of a Custom::EKSFargateProfile.
type Profile struct {
	Common
	Config eks.CreateFargateProfileInput
}

// DecodeCluster reads a cluster's properties as far as they can be read, and
// reports every part that cannot.
func DecodeCluster(properties map[string]any) (*Cluster, field.ErrorList) {
	cluster := &Cluster{
		Common:          Common{Policy: policy.Default()},
		SequenceUpdates: true,
		VersionChanges:  VersionChanges{MaxMinorSteps: 1},
	}
	errs := decodeResource(properties, cluster, &cluster.Common)
	if cluster.statesReplaceOnChanges = cluster.ReplaceOnChanges != nil; !cluster.statesReplaceOnChanges {
		cluster.ReplaceOnChanges = []string{Name, RoleArn}
	}
	for i, name := range cluster.VersionChanges.Addons {
		cluster.VersionChanges.Addons[i] = strings.ToLower(name) // EKS's add-on names are all in lower case.
	}
	return cluster, append(errs, normalizePaths(cluster.ReplaceOnChanges, field.NewPath("ReplaceOnChanges"))...)
}

// DecodeProfile is DecodeCluster for a Fargate profile.
func DecodeProfile(properties map[string]any) (*Profile, field.ErrorList) {
	profile := &Profile{Common: Common{Policy: policy.Default()}}
	return profile, decodeResource(properties, profile, &profile.Common)
}

func decodeResource(properties map[string]any, resource any, common *Common) field.ErrorList {
	errs := decode(properties, resource)
	if !statesConfig(properties) {
		errs = append(errs, field.Required(field.NewPath("Config"), "it holds the request that creates the resource"))
	}
	// Falling back to the default policy would delete what the user meant to keep.
	if slices.ContainsFunc(errs, concernsPolicy) {
		common.Policy = policy.Policy{}
	}
	return errs
}

func statesConfig(properties map[string]any) bool {
	for key, value := range properties {
		if strings.EqualFold(key, "Config") && value != nil {
			return true
		}
	}
	return false
}

// concernsPolicy includes a policy whose key is misspelt or misplaced.
func concernsPolicy(err *field.Error) bool {
	key := err.Field[strings.LastIndex(err.Field, ".")+1:]
	return slices.ContainsFunc([]string{"ManagementPolicies", "DeletionPolicy"}, func(name string) bool {
		return strings.HasPrefix(err.Field, name) || resembles(key, name)
	})
}

// PolicyIsReadable reports whether the policies are what the user wrote, rather
// than the empty Policy that replaces unreadable ones.
func (c *Common) PolicyIsReadable() bool {
	return c.DeletionPolicy != ""
}
