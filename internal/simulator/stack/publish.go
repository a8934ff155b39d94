package stack

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
)

// KeyType is the type of a resource that Deploy lists in the stack, but sends no events.
const KeyType = "AWS::KMS::Key"

// declarations are what a deploy gives CloudFormation.
type declarations struct {
	// templates are by the path of their stack, which is "" for the root.
	templates map[string]string
	keys      []Deployed
}

// declare writes the template of one stack that holds these resources. A key's ID is its logical ID.
func declare(resources []Resource) declarations {
	type entry struct {
		Type                                string
		DeletionPolicy, UpdateReplacePolicy string         `json:",omitempty"`
		Properties                          map[string]any `json:",omitempty"`
	}
	entries := map[string]entry{}
	var keys []Deployed
	for _, r := range resources {
		entries[r.LogicalID] = entry{r.Type, r.DeletionPolicy, r.UpdateReplacePolicy, r.Properties}
		if r.Type == KeyType {
			keys = append(keys, Deployed{Resource: r, PhysicalID: r.LogicalID})
		}
	}
	text, _ := json.Marshal(map[string]any{"Resources": entries}) // They are plain data.
	return declarations{map[string]string{"": string(text)}, keys}
}

// declareTree gives the templates with their loops expanded, as the processed ones are.
func declareTree(tree *project.Tree, order []template.Declaration) (declarations, error) {
	declared := declarations{map[string]string{}, keysAndAliases(tree, order)}
	for _, instance := range tree.Stacks() {
		text, err := instance.Document().Encode()
		if err != nil {
			return declared, err
		}
		declared.templates[instance.Path] = string(text)
	}
	return declared, nil
}

// publishStatus gives the stack's new status to it and to its nested stacks.
func (s *Stack) publishStatus() {
	for _, id := range s.stackIDs() {
		s.sim.SetStackStatus(id, string(s.status))
	}
	s.publish()
}

// publish makes CloudFormation's API show the resources and the templates of the stack and its nested stacks.
func (s *Stack) publish() {
	listed, ids := map[string][]simulator.StackResource{}, s.stackIDs()
	for _, resource := range s.listed() {
		stackPath, logicalID := project.Split(resource.LogicalID)
		listed[stackPath] = append(listed[stackPath], simulator.StackResource{LogicalID: logicalID, PhysicalID: resource.PhysicalID, Type: resource.Type})
	}
	for stackPath, id := range ids {
		s.sim.ChangeStack(id, func(stack *simulator.Stack) {
			stack.Status = cmp.Or(stack.Status, string(s.status)) // A nested stack may be new.
			stack.Resources, stack.OldTemplate = listed[stackPath], s.declared.templates[stackPath]
			if text, stays := s.deploying.templates[stackPath]; stays {
				stack.Template = text
			}
			if parent, _ := project.Split(stackPath); stackPath != "" {
				stack.ParentID, stack.RootID = ids[parent], s.id
			}
			if s.options.ChangeSets {
				stack.ChangeSetID = fmt.Sprintf("%s/changeSet-%d", id, stack.LastUpdated.Unix())
			}
		})
	}
}

// listed returns the latest of each logical ID. What a deploy removes is there until the clean-up has ended.
func (s *Stack) listed() (listed []Deployed) {
	for _, resource := range slices.Concat(s.resources, s.unsettled, s.attempted, s.deploying.keys) {
		if i := index(listed, resource.LogicalID); i >= 0 {
			listed[i] = resource
		} else {
			listed = append(listed, resource)
		}
	}
	return listed
}

// stackIDs returns the ARNs of the stack and its nested stacks, by path.
func (s *Stack) stackIDs() map[string]string {
	ids := map[string]string{"": s.id}
	for _, resource := range slices.Concat(s.resources, s.unsettled, s.attempted) {
		if project.IsNestedStack(resource.Type) {
			ids[resource.LogicalID] = resource.PhysicalID
		}
	}
	return ids
}
