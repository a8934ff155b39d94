package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// Template is a template with its parameters and nested stacks, ready to deploy.
// Only its clusters, profiles, their dependents and nested stacks get events;
// all else in it is taken to succeed at once. A resource in a nested stack has
// its path, such as "Eks/Cluster", as its logical ID.
type Template struct {
	// Resources are its clusters and profiles in dependency order, with stand-ins
	// where they refer to each other.
	Resources []Resource
	// Omissions are the parts of it that a simulation has to leave out.
	Omissions []template.Problem

	root     *project.Template
	options  project.Options
	order    []template.Declaration
	declared declarations
}

// Prepare evaluates a template for this stack. The error joins the problems for
// which CloudFormation would turn it down before it changed anything.
func (s *Stack) Prepare(root *project.Template, parameters template.Parameters) (*Template, error) {
	t := &Template{root: root, options: project.Options{Options: template.Options{
		Guess:      true,
		Parameters: parameters,
		Pseudo: map[string]string{
			"AWS::AccountId": simulator.Account,
			"AWS::Partition": s.sim.Partition(),
			"AWS::Region":    s.sim.Region(),
			"AWS::StackName": s.options.Name,
		},
	}}}
	tree := project.NewTree(root, t.options)
	var err error
	if t.order, err = tree.Order(); err != nil {
		return nil, cmp.Or(tree.Err(), err)
	}
	s.sim.PlaceSubnets(subnetVPCs(tree))
	var problems []error
	for _, declaration := range t.order {
		t.noteIfUnopened(tree, declaration)
		if isClusterOrProfile(declaration.Type) {
			resource := tree.Resource(declaration.LogicalID)
			for _, problem := range resource.Problems() {
				problems = append(problems, problem)
			}
			t.add(tree, resource)
		}
	}
	t.declared, err = declareTree(tree, t.order)
	return t, cmp.Or(tree.Err(), errors.Join(problems...), err)
}

func (t *Template) noteIfUnopened(tree *project.Tree, d template.Declaration) {
	_, logicalID := project.Split(d.LogicalID)
	if (template.Declaration{LogicalID: logicalID}).IsMacro() {
		t.omit(d, "%s is left out, since only CloudFormation can expand it", d.LogicalID)
	} else if _, err := tree.Stack(d.LogicalID); project.IsUnavailable(err) && !project.IsCDKProvider(d.LogicalID) {
		t.omit(d, "what %s holds is left out, since %v", d.LogicalID, err)
	}
}

func (t *Template) omit(d template.Declaration, format string, args ...any) {
	t.Omissions = append(t.Omissions, template.Problem{Position: d.At, Message: fmt.Sprintf(format, args...)})
}

func (t *Template) add(tree *project.Tree, resource *template.Resource) {
	if providerStack := project.CDKProviderOf(resource); providerStack != "" && tree.HandlersIn(providerStack) == project.NodeHandlers {
		t.omit(resource.Declaration, "%s runs on the CDK's Node handlers, which are not simulated; this shows what it does after useEkscfn", resource.LogicalID)
	}
	propertiesOf(resource).Walk(nil, func(path *field.Path, value *template.Value) {
		if value.Kind == template.Unknown && !value.IsSent(path) && !t.deployTells(value) {
			t.Omissions = append(t.Omissions, resource.Problem(value.At, path,
				fmt.Sprintf("left out, since only a deployment knows %s", value)))
		}
	})
	t.Resources = append(t.Resources, resourceOf(resource))
}

// deployTells reports whether an unknown value comes from the resources before it.
func (t *Template) deployTells(value *template.Value) bool {
	for _, symbol := range value.Symbols {
		if !slices.ContainsFunc(t.Resources, func(r Resource) bool { return r.LogicalID == symbol.Resource }) {
			return false
		}
	}
	return len(value.Symbols) > 0
}

func resourceOf(resource *template.Resource) Resource {
	properties := propertiesOf(resource).Request(nil)
	if !resource.Properties.Get(serviceToken).Known() {
		delete(properties, serviceToken) // Two stand-ins would make a change of what may be one token.
	}
	return Resource{
		LogicalID:           resource.LogicalID,
		Type:                resource.Type,
		Properties:          properties,
		DeletionPolicy:      resource.DeletionPolicy.Text,
		UpdateReplacePolicy: resource.UpdateReplacePolicy.Text,
	}
}

// DeployTemplate is Deploy for a template. Ref and Fn::GetAtt of a cluster or a
// profile give what the provider answered for it.
func (s *Stack) DeployTemplate(ctx context.Context, trouble Trouble, t *Template) *Operation {
	var (
		failure error
		tree    *project.Tree
	)
	options := t.options
	options.Deployed = func(logicalID, attribute string) *template.Value {
		value, err := s.attribute(logicalID, attribute)
		if err != nil {
			failure = err
		}
		return cmp.Or(value, nativeAttribute(tree, logicalID, attribute))
	}
	tree = project.NewTree(t.root, options)
	return s.deploy(ctx, trouble, t.declared, func(yield func(Resource, error) bool) {
		for _, declaration := range t.order {
			// Other resources are evaluated too, since they may ask for an attribute that is missing.
			resource := tree.Resource(declaration.LogicalID)
			if problems := resource.Problems(); isClusterOrProfile(declaration.Type) && len(problems) > 0 {
				failure = errors.New(problems[0].Message)
			}
			if failure != nil {
				yield(Resource{}, fmt.Errorf("%s: %w", declaration.LogicalID, failure))
				return
			}
			if s.getsEvents(resource) && !yield(resourceOf(resource), nil) {
				return
			}
		}
	})
}

// attribute answers Fn::GetAtt, or Ref for an empty name, during a deploy. It
// returns nil for a resource that is neither a cluster nor a profile.
func (s *Stack) attribute(logicalID, name string) (*template.Value, error) {
	resource, deployed := find(s.attempted, logicalID)
	value, answered := resource.Attributes[name]
	switch {
	case !deployed, !isClusterOrProfile(resource.Type):
		return nil, nil
	case name == "":
		return template.NewText(resource.PhysicalID), nil
	case !answered && resource.Type == native.ClusterType:
		return nil, nil // It has attributes that the simulator lacks.
	case !answered:
		return nil, fmt.Errorf("%s has no attribute %s", logicalID, name)
	}
	return template.NewText(value), nil
}
