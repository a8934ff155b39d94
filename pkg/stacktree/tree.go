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
	// Template is nil if it is not known, or was not needed.
	Template Template
	// IsFromChangeSet says that Template is certainly the one that is being deployed.
	IsFromChangeSet bool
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

// stacksLacking returns the stacks whose template lacks the resource, or the nested stack that leads to it.
func (s *Stack) stacksLacking(logicalID string) (lacking []*Stack) {
	for ; s != nil; s, logicalID = s.Parent, s.LogicalID {
		if _, declared := s.Template[logicalID]; s.Template != nil && !declared {
			lacking = append(lacking, s)
		}
	}
	return lacking
}

// LeavingClusters returns the clusters that a deploy removes, with the path of each as its LogicalID.
// The arguments name a resource that the deploy is creating: a template that lacks it is the old one.
// GetTemplate then gives old templates for the other stacks too, so only those of change sets count.
func (t Tree) LeavingClusters(stackID, logicalID string) (leaving []Resource, sawOldTemplate bool) {
	var old []*Stack
	if i := slices.IndexFunc(t.Stacks, func(s *Stack) bool { return s.ID == stackID }); i >= 0 {
		old = t.Stacks[i].stacksLacking(logicalID)
	}
	isNew := func(s *Stack) bool { return len(old) == 0 || s.IsFromChangeSet && !slices.Contains(old, s) }
	for _, stack := range t.Stacks {
		for _, resource := range stack.Resources {
			if resource.isCluster() && slices.ContainsFunc(stack.stacksLacking(resource.LogicalID), isNew) {
				resource.LogicalID = stack.pathTo(resource.LogicalID)
				leaving = append(leaving, resource)
			}
		}
	}
	return leaving, len(old) > 0
}

// UnretainedKey returns the path of the resource that holds the key of this ARN or alias, if
// that lacks DeletionPolicy: Retain. A template that lacks the resource is the old one.
func (t Tree) UnretainedKey(key string) (path string, sawOldTemplate bool) {
	for _, stack := range t.Stacks {
		for _, resource := range stack.Resources {
			id := resource.PhysicalID
			if resource.isCluster() || key != id && !strings.HasSuffix(key, ":key/"+id) && !strings.HasSuffix(key, ":"+id) {
				continue
			}
			logicalID := resource.LogicalID
			if _, declared := stack.Template[logicalID]; !declared {
				return "", stack.Template != nil
			}
			if resource.Type == aliasType {
				logicalID = stack.Template[logicalID].target()
			}
			holdsIt := slices.ContainsFunc(stack.Resources, func(r Resource) bool { return r.isKey() && r.LogicalID == logicalID })
			if holdsIt && stack.Template[logicalID].DeletionPolicy != "Retain" {
				return stack.pathTo(logicalID), false
			}
		}
	}
	return "", false
}
