// Package stacktree reads what a root stack and its nested stacks hold, and the
// templates that they are being given. A request carries neither, and two checks need both.
package stacktree

import (
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/pkg/spec"
)

// Tree is a root stack and all that are nested in it, each before its own nested stacks.
type Tree struct {
	Stacks []*Stack
	// Gaps say what could not be read. The answers pass over those parts.
	Gaps []string
}

// Stack is one stack of a tree.
type Stack struct {
	ID string
	// Parent is nil for the root. LogicalID is the stack's in its parent.
	Parent    *Stack
	LogicalID string
	// Resources are its clusters, keys and aliases.
	Resources []Resource
	// Shown is the template that GetTemplate gives. During an update, AWS does not say whether that
	// is the new one, as OfChangeSet is. Either is nil if it is not known, or was not needed.
	Shown, OfChangeSet Template
}

// Resource is a resource that a stack holds.
type Resource struct{ LogicalID, PhysicalID, Type string }

const (
	stackType = "AWS::CloudFormation::Stack"
	aliasType = "AWS::KMS::Alias"
)

func (r Resource) isCluster() bool {
	kind, _ := spec.KindOf(r.Type)
	return kind == spec.KindCluster || strings.HasSuffix(strings.ToLower(r.Type), "::eks::cluster") || r.Type == "Custom::EksCluster"
}

func (r Resource) isKey() bool { return r.Type == "AWS::KMS::Key" || r.Type == "AWS::KMS::ReplicaKey" }

// pathTo returns a logical ID after those of the nested stacks around it.
func (s *Stack) pathTo(logicalID string) string {
	if s.Parent == nil {
		return logicalID
	}
	return s.Parent.pathTo(s.LogicalID) + "/" + logicalID
}

// lacks reports whether a resource, or a nested stack around it, is missing from one of the templates.
func (s *Stack) lacks(logicalID string, templateOf func(*Stack) Template) bool {
	_, declared := templateOf(s)[logicalID]
	return templateOf(s) != nil && !declared || s.Parent != nil && s.Parent.lacks(s.LogicalID, templateOf)
}

func shown(s *Stack) Template       { return s.Shown }
func ofChangeSet(s *Stack) Template { return s.OfChangeSet }

// find returns the resources that match, with the path of each as its LogicalID.
func (t Tree) find(matches func(*Stack, Resource) bool) (found []Resource) {
	for _, stack := range t.Stacks {
		for _, resource := range stack.Resources {
			if matches(stack, resource) {
				resource.LogicalID = stack.pathTo(resource.LogicalID)
				found = append(found, resource)
			}
		}
	}
	return found
}

// LeavingClusters returns the clusters that a deploy removes. The arguments name
// a resource that the deploy is creating, so a template that lacks it is the old one.
func (t Tree) LeavingClusters(stackID, logicalID string) (leaving []Resource, lacksNewTemplate bool) {
	templateOf := shown
	if i := slices.IndexFunc(t.Stacks, func(s *Stack) bool { return s.ID == stackID }); i >= 0 && t.Stacks[i].lacks(logicalID, shown) {
		if t.Stacks[i].lacks(logicalID, ofChangeSet) {
			return nil, true
		}
		templateOf, lacksNewTemplate = ofChangeSet, t.Stacks[i].OfChangeSet == nil
	}
	return t.find(func(s *Stack, r Resource) bool { return r.isCluster() && s.lacks(r.LogicalID, templateOf) }), lacksNewTemplate
}

// OtherHolders returns the resources, apart from the one named, that stand for a cluster and may be staying.
// The templates are known to be the new ones only if they lack the one named.
func (t Tree) OtherHolders(cluster, stackID, logicalID string) []Resource {
	areNew := slices.ContainsFunc(t.Stacks, func(s *Stack) bool { return s.ID == stackID && s.lacks(logicalID, shown) })
	return t.find(func(s *Stack, r Resource) bool {
		isLeaving := areNew && s.lacks(r.LogicalID, shown)
		return r.isCluster() && r.PhysicalID == cluster && (s.ID != stackID || r.LogicalID != logicalID) && !isLeaving
	})
}

// UnretainedKey returns the path of the resource that holds the key of this ARN or alias, if
// that lacks DeletionPolicy: Retain. A template that lacks the resource is the old one.
func (t Tree) UnretainedKey(key string) (path string, lacksNewTemplate bool) {
	isNamed := func(r Resource) bool {
		return !r.isCluster() && (key == r.PhysicalID || strings.HasSuffix(key, ":key/"+r.PhysicalID) || strings.HasSuffix(key, ":"+r.PhysicalID))
	}
	var behindAlias []string
	undeclared := t.find(func(s *Stack, r Resource) bool {
		declaration, declared := s.declarationOf(r.LogicalID)
		if isNamed(r) {
			behindAlias = append(behindAlias, declaration.targets(s)...)
		}
		return isNamed(r) && !declared && s.Shown != nil
	})
	unretained := t.find(func(s *Stack, r Resource) bool {
		declaration, declared := s.declarationOf(r.LogicalID)
		isTarget := slices.ContainsFunc(behindAlias, func(target string) bool { return strings.HasPrefix(s.pathTo(r.LogicalID)+"/", target+"/") })
		return r.isKey() && (isNamed(r) || isTarget) && declared && declaration.DeletionPolicy != "Retain"
	})
	if len(unretained) > 0 {
		return unretained[0].LogicalID, false
	}
	return "", len(undeclared) > 0
}

func (s *Stack) declarationOf(logicalID string) (Declaration, bool) {
	if declaration, declared := s.OfChangeSet[logicalID]; declared {
		return declaration, true
	}
	declaration, declared := s.Shown[logicalID]
	return declaration, declared
}
