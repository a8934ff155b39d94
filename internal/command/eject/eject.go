// Package eject writes the native resources that take a template's clusters and
// Fargate profiles over from the provider, through CloudFormation's resource import.
package eject

import (
	"errors"
	"reflect"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"go.yaml.in/yaml/v4"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/internal/command/migration"
	"github.com/ekscfn/ekscfn/internal/lint"
	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// nativeType describes the native counterpart of a kind of resource.
type nativeType struct {
	kind spec.Kind
	name string
	// request is the type of Config.
	request reflect.Type
	// nameKey is the property that holds the resource's name.
	nameKey string
	// identifiers are the properties by which an import finds the resource.
	identifiers []string
	required    []string
}

// nativeTypes has clusters first, since profiles refer to them.
var nativeTypes = []nativeType{
	{
		kind: spec.KindCluster, name: native.ClusterType, request: reflect.TypeFor[eks.CreateClusterInput](),
		nameKey: "Name", identifiers: []string{"Name"}, required: []string{"RoleArn", "ResourcesVpcConfig"},
	},
	{
		kind: spec.KindProfile, name: native.ProfileType, request: reflect.TypeFor[eks.CreateFargateProfileInput](),
		nameKey: "FargateProfileName", identifiers: []string{"ClusterName", "FargateProfileName"}, required: []string{"PodExecutionRoleArn", "Selectors"},
	},
}

// Template converts each cluster and profile of a template, keeping its intrinsics.
// The result also holds, unchanged, the definitions that they need.
func Template(source *template.Document, parameters template.Parameters) (*migration.Migration, error) {
	e := ejection{Conversion: migration.NewConversion(source, parameters), names: map[string]string{}}
	// A default need not be the deployed value, and a wrong name would import another cluster.
	e.deployed = e.Stack.WithOptions(func(o *template.Options) { o.IgnoreDefaults = true })
	var problems []error
	for _, target := range nativeTypes {
		for _, d := range e.Stack.Declarations() {
			if kind, _ := spec.KindOf(d.Type); kind == target.kind {
				problems = append(problems, e.convert(d, target))
			}
		}
	}
	// Once the budget is used up every value looks invalid, and Finish reports the real cause.
	if problem := errors.Join(problems...); problem != nil && e.Stack.Err() == nil {
		return nil, cli.Invalid.Exit(problem)
	}
	return e.Finish("there is no "+spec.ClusterType+" or "+spec.ProfileType+" to convert", e.steps()...)
}

type ejection struct {
	*migration.Conversion
	// deployed knows only the parameters that were given.
	deployed *template.Stack
	// names holds the name of each converted resource, by its new logical ID.
	names   map[string]string
	imports []resourceImport
}

func (e *ejection) convert(d template.Declaration, target nativeType) error {
	properties, err := e.nativeProperties(d, target)
	if err != nil {
		return err
	}
	resource := migration.Single("Type", migration.Text(target.name))
	// An import requires a deletion policy, and Retain makes a failed one harmless.
	migration.Set(resource, "DeletionPolicy", migration.Text("Retain"))
	migration.Set(resource, "UpdateReplacePolicy", migration.Text("Retain"))
	if dependencies := template.Lookup(d.Node, "DependsOn"); dependencies != nil {
		migration.Set(resource, "DependsOn", e.dependsOnSuccessors(dependencies))
	}
	migration.Set(resource, "Properties", properties)
	e.noteDifferences(d, target, properties)
	e.addImport(d, e.Add(d, "Native", resource), target, properties)
	return nil
}

func (e *ejection) nativeProperties(d template.Declaration, target nativeType) (*yaml.Node, error) {
	var problems []error
	for _, problem := range lint.Resource(e.deployed.Resource(d.LogicalID), false) {
		problems = append(problems, problem)
	}
	config := lookupPath(d.Node, "Properties.Config")
	switch {
	case len(problems) > 0:
		return nil, errors.Join(problems...)
	case !isPlainMapping(config):
		return nil, d.Problem(d.At, nil, "Config must be written out to be converted, and not come from a function")
	}
	c := converter{e.Conversion, d.LogicalID, target.kind}
	properties := c.convert("", migration.Copy(config), target.request)
	for _, key := range target.required {
		if template.Lookup(properties, key) == nil {
			return nil, d.Problem(d.At, nil, target.name+" requires "+key+", which Config does not state; ekscfn adopt --cluster prints a cluster's whole Config")
		}
	}
	e.RequireName(d.LogicalID, properties, target.nameKey)
	if force := lookupPath(d.Node, "Properties.VersionChanges.Force"); force != nil {
		migration.Set(properties, "Force", c.convert("force", migration.Copy(force), reflect.TypeFor[bool]()))
	}
	if cluster := template.Lookup(properties, "ClusterName"); cluster != nil {
		if successor := e.Successor(namedResource(e.deployed.Evaluate(cluster))); successor != "" {
			*cluster = *migration.Single("Ref", migration.Text(successor))
		}
	}
	if target.kind == spec.KindProfile { // An empty label cannot be left out, since the profile would select other pods.
		for _, finding := range native.DependentOf(target.name).Assess(native.Change{New: e.deployed.Evaluate(properties)}).Findings {
			problems = append(problems, d.Problem(d.At, nil, finding.Message))
		}
	}
	return properties, errors.Join(problems...)
}

// namedResource returns the logical ID of the resource whose Ref or Name a value is, or "".
func namedResource(v *template.Value) string {
	if len(v.Symbols) != 1 {
		return ""
	}
	if logicalID := v.Symbols[0].Resource; v.Text == "${"+logicalID+"}" || v.Text == "${"+logicalID+".Name}" {
		return logicalID
	}
	return ""
}

// dependsOnSuccessors returns a DependsOn that names the native resources where there are any.
func (e *ejection) dependsOnSuccessors(dependsOn *yaml.Node) *yaml.Node {
	copied := migration.Copy(dependsOn)
	for _, name := range template.Items(copied) {
		if successor := e.Successor(name.Value); successor != "" {
			name.Value = successor
		}
	}
	return copied
}
