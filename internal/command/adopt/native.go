package adopt

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ekscfn/ekscfn/internal/command/migration"
	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// Native converts each AWS::EKS::Cluster of a template, keeping its intrinsics.
// The result also holds, unchanged, the definitions that they need. The parameters
// decide what each Fn::ForEach expands to.
func Native(source *template.Document, parameters template.Parameters, providerStack string) (*migration.Migration, error) {
	c := migration.NewConversion(source, parameters)
	for _, d := range c.Stack.Declarations() {
		if d.Type == native.ClusterType {
			c.Add(d, "Adopted", successor(c, d, providerStack))
		}
	}
	return c.Finish(
		"there is no "+native.ClusterType+" to convert; for a cluster made in any other way, use --cluster",
		migration.RetainStep(c.Predecessors(), "Without it, step 3 deletes the cluster."),
		migration.Step{Text: "Merge this output into the template with `ekscfn merge`, and deploy. The new resource only observes: nothing is written."},
		c.RemoveStep(),
		takeOverStep,
	)
}

// successor converts one cluster. Config takes most of the native properties as they are.
func successor(c *migration.Conversion, d template.Declaration, providerStack string) *yaml.Node {
	config := migration.Mapping()
	if properties := template.Lookup(d.Node, "Properties"); properties != nil && properties.Kind == yaml.MappingNode {
		config = migration.Copy(properties)
	}
	c.RequireName(d.LogicalID, config, "Name")
	// Unquoted, 1.30 would reach the provider as 1.3.
	if version := template.Lookup(config, "Version"); !template.IsNull(version) && version.Kind == yaml.ScalarNode && version.Style == 0 {
		version.Tag, version.Style = "!!str", yaml.DoubleQuotedStyle
	}
	for _, path := range project.NativeOnly {
		parent, key := config, path
		if block, inner, nested := strings.Cut(path, "."); nested {
			parent, key = template.Lookup(config, block), inner
		}
		if migration.Take(parent, key) != nil {
			c.Notef("%s of %s is left out, since the provider does not manage it", path, d.LogicalID)
		}
	}
	resource := observingResource(providerStack, config, policiesFor(c, d.LogicalID)...)
	if force := migration.Take(config, "Force"); force != nil {
		migration.Set(template.Lookup(resource, "Properties"), "VersionChanges", migration.Single("Force", force))
	}
	return resource
}

// policiesFor returns the policies under which the successor has each attribute
// that the template reads, and notes those that differ from the native type's.
func policiesFor(c *migration.Conversion, logicalID string) []policy.Action {
	policies, attributes := []policy.Action{policy.Observe}, spec.Attributes()
	for _, used := range c.AttributesUsed(logicalID) {
		i := slices.IndexFunc(attributes, func(a spec.Attribute) bool { return a.Native == used })
		if i < 0 {
			c.Notef("the template reads %s.%s, and the provider has no such attribute", logicalID, used)
			continue
		}
		if attributes[i].Name != used {
			c.Notef("the template reads %s.%s, which the provider calls %s", logicalID, used, attributes[i].Name)
		}
		if attributes[i].NeedsLateInitialize {
			c.Notef("ManagementPolicies includes LateInitialize, without which there is no attribute %s", attributes[i].Name)
			policies = []policy.Action{policy.Observe, policy.LateInitialize}
		}
	}
	return policies
}
