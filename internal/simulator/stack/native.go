package stack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

func isClusterOrProfile(resourceType string) bool {
	return spec.IsOurs(resourceType) || resourceType == native.ClusterType
}

// getsEvents leaves out the dependents of clusters that the simulator does not have.
func (s *Stack) getsEvents(resource *template.Resource) bool {
	if d := native.DependentOf(resource.Type); d != nil {
		return s.sim.Cluster(standIn("name", d.ClusterName(resource.Properties))) != nil
	}
	return isClusterOrProfile(resource.Type) || project.IsNestedStack(resource.Type)
}

// propertiesOf returns the properties that a resource's events carry. Those of
// an AWS::EKS::Cluster come as a Config, and a nested stack's are left out.
func propertiesOf(resource *template.Resource) *template.Value {
	switch {
	case resource.Type == native.ClusterType:
		return project.AsConfig(resource.Properties)
	case project.IsNestedStack(resource.Type):
		return &template.Value{Kind: template.Map}
	case native.DependentOf(resource.Type) != nil:
		return withStandIns(resource.Properties)
	}
	return resource.Properties
}

// withStandIns gives every unknown value a made-up text, so that a change to any of them shows.
func withStandIns(v *template.Value) *template.Value {
	if v.Kind == template.Unknown {
		return template.NewText(standIn("name", v))
	}
	copied := *v
	copied.Items, copied.Fields = slices.Clone(v.Items), slices.Clone(v.Fields)
	for i, item := range v.Items {
		copied.Items[i] = withStandIns(item)
	}
	for i, f := range v.Fields {
		copied.Fields[i].Value = withStandIns(f.Value)
	}
	return &copied
}

// standIn returns the text that an event carries for a value under a key.
func standIn(key string, v *template.Value) string {
	properties := template.Value{Kind: template.Map, Fields: []template.Field{{Key: key, Value: v}}}
	sent := properties.Request(nil)[key]
	if list, isList := sent.([]any); isList && len(list) > 0 {
		sent = list[0]
	}
	return fmt.Sprint(sent)
}

// nativeAttribute answers Ref and Fn::GetAtt where a made-up value would hide what a deploy
// does: an alias's name, and a launch template's latest version. It returns nil for the others.
func nativeAttribute(tree *project.Tree, path, attribute string) *template.Value {
	resourceType := tree.Declaration(path).Type
	if resourceType == native.AliasType && attribute == "" {
		return tree.Resource(path).Properties.Get("AliasName")
	}
	symbol := template.ResourceSymbol(path, attribute)
	for _, property := range native.PropertiesBehind(resourceType, attribute) {
		symbol.Revision += tree.Resource(path).Properties.Get(property).Fingerprint()
	}
	if symbol.Revision == "" {
		return nil
	}
	return template.NewUnknown(symbol)
}

// keysAndAliases returns the resources that a stack lists although it sends them no events.
// Their IDs are those within the ARNs that a cluster's events carry.
func keysAndAliases(tree *project.Tree, order []template.Declaration) (listed []Deployed) {
	for _, d := range order {
		resource := Deployed{Resource: Resource{LogicalID: d.LogicalID, Type: d.Type}}
		switch {
		case d.Type == native.AliasType:
			resource.PhysicalID = standIn("name", nativeAttribute(tree, d.LogicalID, ""))
		case native.IsKey(d.Type):
			stackPath, logicalID := project.Split(d.LogicalID)
			instance, _ := tree.Stack(stackPath) // It has listed the key.
			_, resource.PhysicalID, _ = strings.Cut(standIn("keyArn", instance.Attribute(logicalID, "Arn")), "/")
		default:
			continue
		}
		listed = append(listed, resource)
	}
	return listed
}

// subnetVPCs returns a made-up VPC ID for the made-up ID of each subnet that a template defines.
func subnetVPCs(tree *project.Tree) map[string]string {
	vpcs := map[string]string{}
	for _, stack := range tree.Stacks() {
		for _, d := range stack.Declarations() {
			if d.Type == "AWS::EC2::Subnet" {
				vpcs[standIn("subnetIds", stack.Attribute(d.LogicalID, ""))] = standIn("name", stack.Resource(d.LogicalID).Properties.Get("VpcId"))
			}
		}
	}
	return vpcs
}

// deletionPolicy returns the policy that applies to a resource as it leaves the
// stack. A nested stack that leaves with it and is retained keeps all that it holds.
func deletionPolicy(leaving Deployed, all, kept []Deployed) string {
	for path, _ := project.Split(leaving.LogicalID); path != "" && index(kept, path) < 0; path, _ = project.Split(path) {
		if nested, _ := find(all, path); nested.DeletionPolicy == Retain || nested.DeletionPolicy == RetainExceptOnCreate && leaving.DeletionPolicy != Retain {
			return nested.DeletionPolicy
		}
	}
	return leaving.DeletionPolicy
}
