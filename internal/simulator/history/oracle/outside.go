package oracle

import (
	"maps"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/internal/simulator/stack"
)

// This file holds what the oracle has to be told, since neither a request nor a call shows it.

// declared is the template of a whole stack.
type declared struct {
	resources []stack.Resource
	// hidden says that CloudFormation's API does not show it while it is being deployed.
	hidden bool
}

func (d declared) find(logicalID string) (stack.Resource, bool) {
	for _, resource := range d.resources {
		if resource.LogicalID == logicalID {
			return resource, true
		}
	}
	return stack.Resource{}, false
}

// NoteTemplate tells the oracle what is about to be deployed, and whether GetTemplate hides that meanwhile.
func (o *Oracle) NoteTemplate(resources []stack.Resource, hidden bool) {
	o.declared = declared{resources, hidden}
}

// NoteOtherOwner tells the oracle that a resource of another stack has just made or taken a cluster. That work is not judged.
func (o *Oracle) NoteOtherOwner(cluster, stackAndLogicalID string) {
	o.sim.TakeCalls()
	o.activities = len(o.sim.History())
	owned := o.resourceAt(address{cluster: cluster})
	owned.otherOwner, owned.untagged = stackAndLogicalID, false
}

// ChangeInConsole changes a cluster, unless it is busy or EKS would not allow the result.
func (o *Oracle) ChangeInConsole(cluster string, change func(*types.Cluster)) {
	changed := o.resourceAt(address{cluster: cluster})
	before := o.observe(changed.address)
	isBusy := !before.usable || changed.deleted || !maps.Equal(before.settings, before.settings.withPendingChanges())
	if isBusy || o.sim.Drift(cluster, change) != nil {
		return
	}
	for name, value := range o.settingsOf(changed.address) {
		if value == before.settings[name] {
			continue
		}
		if changed.sinceSettled != nil {
			changed.sinceSettled.console[name] = value
		}
		for _, r := range o.requests {
			delete(r.expected, name)
		}
	}
}

// NoteTagsLate tells the oracle that the tags which are about to be written will not show before a time.
func (o *Oracle) NoteTagsLate(until time.Time) { o.tagsShowAt = until }

// NoteTagsRemoved tells the oracle that another tool has just removed every tag that it did not know.
func (o *Oracle) NoteTagsRemoved() {
	o.tagsRemovedAfter = len(o.sim.History())
	for _, r := range o.requests {
		r.lostTags = true
	}
	for _, resource := range o.resources {
		resource.untagged, resource.ownerErased = true, o.settingsOf(resource.address)[tagPrefix+"aws:cloudformation:stack-id"] == ""
		if resource.recordLost = true; resource.sinceSettled != nil {
			resource.sinceSettled.recordLost = true
		}
		if resource.isUnknownToCloudFormation() {
			resource.leakExcusedBy = TagsMissing
		}
	}
}
