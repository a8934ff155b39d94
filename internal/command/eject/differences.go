package eject

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// providerOnlyProperties lists the provider's properties that the native types lack, and what happens instead.
var providerOnlyProperties = []struct{ path, instead string }{
	{"AssumeRoleArn", "the stack's own role makes the calls, so the cluster must be in the stack's account"},
	{"ManagementPolicies", "the native resource always manages every setting"},
	{"DeletionPolicy", "CloudFormation's attribute DeletionPolicy: Retain keeps the resource"},
	{"ReplaceOnChanges", "CloudFormation decides what replaces the cluster"},
	{"SequenceUpdates", "CloudFormation decides which changes fit in one deploy"},
	{"VersionChanges.MaxMinorSteps", "upgrade one minor version in each deploy"},
	{"VersionChanges.AllowDowngrade", "CloudFormation and EKS decide whether a version may be lowered"},
	{"VersionChanges.SkipChecks", "no checks run before an upgrade"},
	{"VersionChanges.Addons", "pin each add-on's version with an AWS::EKS::Addon"},
}

// recentProperties are missing from the resource schemas that cfn-lint 1.47 ships.
var recentProperties = []string{
	"KubeApiServerConfig", "KubeControllerManagerConfig", "KubeSchedulerConfig",
	"KubernetesNetworkConfig.ElasticLoadBalancing.GatewayApi", "ResourcesVpcConfig.ControlPlaneEgressMode",
	"OutpostConfig.ControlPlanePlacement.SpreadLevel", "OutpostConfig.EtcdInstanceType", "OutpostConfig.EtcdPlacement",
}

// noteDifferences says what a resource loses, and which of its attributes change.
func (e *ejection) noteDifferences(d template.Declaration, target nativeType, properties *yaml.Node) {
	for _, lost := range providerOnlyProperties {
		if lookupPath(d.Node, "Properties."+lost.path) != nil {
			e.Notef("%s cannot express %s of %s: %s", target.name, lost.path, d.LogicalID, lost.instead)
		}
	}
	for _, path := range recentProperties {
		if lookupPath(properties, path) != nil {
			e.Notef("%s is a recent property of %s, which an older cfn-lint reports as unknown", path, target.name)
		}
	}
	if d.Type == spec.CDKClusterType || d.Type == spec.CDKProfileType {
		e.Notef("the CDK writes this template, so make each change in the app, and import with `cdk import`")
	}
	if target.kind == spec.KindProfile {
		e.Notef("%s has the attribute Arn in place of %s, and its Ref is not the profile's name alone", target.name, spec.ProfileArnAttribute)
		return
	}
	e.Notef("%s makes no checks before an upgrade, and replaces a cluster even if it is in use", target.name)
	e.noteAttributes(d.LogicalID)
}

func (e *ejection) noteAttributes(logicalID string) {
	used := e.AttributesUsed(logicalID)
	for _, attribute := range spec.Attributes() {
		switch {
		case !slices.Contains(used, attribute.Name), attribute.Native == attribute.Name:
		case attribute.Native != "":
			e.Notef("the template reads %s.%s, which the native type calls %s", logicalID, attribute.Name, attribute.Native)
		default:
			e.Notef("the template reads %s.%s, which the native type lacks: %s", logicalID, attribute.Name, replacementFor(attribute.Name))
		}
	}
}

func replacementFor(attribute string) string {
	switch attribute {
	case "Name":
		return "use Ref"
	case "OpenIdConnectIssuer":
		return `use !Select [1, !Split ["//", OpenIdConnectIssuerUrl]]`
	}
	return "state the value, or take it from a parameter"
}

// lookupPath follows keys in any letter case, as the functions do.
func lookupPath(n *yaml.Node, path string) *yaml.Node {
	for key := range strings.SplitSeq(path, ".") {
		n = template.LookupFold(n, key)
	}
	return n
}
