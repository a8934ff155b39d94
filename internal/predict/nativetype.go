package predict

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/native/schema"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// nativeType is AWS::EKS::Cluster. CloudFormation counts stating a default as a change.
type nativeType struct{ byTemplates }

func (nativeType) properties(stated *template.Value) *template.Value {
	return project.AsConfig(stated)
}

func (nativeType) replacing(c *resourceChange) []template.Pair {
	t, _ := schema.Of(native.ClusterType)
	var paths []string
	for _, path := range t.CreateOnly {
		paths = append(paths, capitals.ReplaceAllStringFunc(path, strings.ToLower))
	}
	return c.settings(paths...)
}

// capitals finds the first letter of each key of a path, which Config spells in lower case.
var capitals = regexp.MustCompile(`(^|\.)[A-Z]`)

// quickStart is AWSQS::EKS::Cluster, which has some of the native type's properties and some of its own.
type quickStart struct{ byTemplates }

var quickStartSettings = []string{"Name", "RoleArn", "Version", "ResourcesVpcConfig", "KubernetesNetworkConfig", "EncryptionConfig", "Tags"}

// properties leaves the type's own outside Config.
func (quickStart) properties(stated *template.Value) *template.Value {
	config, seen := *stated, &template.Value{Kind: template.Map}
	config.Fields = nil
	for _, f := range stated.Fields {
		if slices.Contains(quickStartSettings, f.Key) {
			config.Fields = append(config.Fields, f)
		} else {
			seen.Fields = append(seen.Fields, f)
		}
	}
	seen.Fields = append(seen.Fields, template.Field{Key: "Config", Value: &config})
	return seen
}

// replacing follows the createOnlyProperties of the extension's schema.
func (quickStart) replacing(c *resourceChange) []template.Pair {
	return c.settings(spec.Name, spec.RoleArn, spec.ServiceCidr, spec.SubnetIDs, spec.SecurityGroupIDs)
}

func (q quickStart) update(c *resourceChange) plan.Action {
	action := q.byTemplates.update(c)
	for _, p := range template.Pairs(c.old.Properties, c.updated.Properties) {
		if p.Key != "Config" && !c.unresolved.includesAny(p.Key) && template.Differ(p.Old, p.New) {
			c.Changes = append(c.Changes, differences(p.Key, p.Old, p.New)...)
		}
	}
	if action == plan.None && len(c.Changes) > 0 {
		return plan.Update
	}
	return action
}
