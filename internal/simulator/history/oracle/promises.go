package oracle

import (
	"path"
	"time"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// What the manual promises beside the invariants.
const (
	DriftStays       Rule = "a setting that no template changed is left alone"
	OnlyOurs         Rule = "only the resource's own cluster is updated, and only under a policy that allows it"
	DeleteFinishes   Rule = "a Delete fails only if something is in its way"
	InUseStays       Rule = "a cluster in use is not replaced by default"
	NotTaken         Rule = "another resource's cluster is changed only if TakeOverFrom names it"
	KeyIsRetained    Rule = "a cluster gets no key that the deploy's rollback would delete"
	UpgradeIsChecked Rule = "a deploy whose upgrade fails a check changes nothing"
	AddonsOnlyRise   Rule = "only listed add-ons are updated, only upward, and never by a rollback"
)

func (o *Oracle) checkUpdateIsAllowed(r *request, activity simulator.Activity) {
	updated := o.resourceAt(addressOf(activity))
	if r.Event.RequestType == cfn.Delete && activity.Kind == simulator.DeletionProtectionUpdate {
		if !o.mayLiftProtection(r, updated) {
			o.Report(OnlyOurs, "%s lifted the protection of %s", r, updated)
		}
		return
	}
	isOwn := updated.heldBy == r.owner() || updated.isUnknownToCloudFormation() && updated.createdBy.owner() == r.owner()
	if attaches := !r.creates && r.name == updated.cluster; !r.updates || !isOwn && !attaches {
		o.Report(OnlyOurs, "%s started a %s of %s", r, activity.Kind, updated)
	}
}

func (o *Oracle) checkDeleteFailedForAReason(r *request) {
	if r.Cancelled {
		return
	}
	if r.crashed {
		o.excuseLeaks(r.Event.LogicalResourceID, CrashNotRetried)
	}
	for _, resource := range o.resources {
		if (resource == r.target || resource.isUnknownToCloudFormation()) && !resource.deleted && o.isUndeletable(resource) {
			o.waive(Undeletable)
			return
		}
	}
	if !o.waive(o.failureException(r)) {
		o.Report(DeleteFinishes, "%s failed", r)
	}
}

// isUndeletable reports whether a cluster has children, or protection that the provider may not lift.
func (o *Oracle) isUndeletable(resource *resource) bool {
	live := o.observe(resource.address)
	return live != nil && (live.settings[protection] == on && !resource.mustLift || live.hasChildren)
}

// checkReplacementIsAllowed counts a new logical ID as a replacement of each cluster that the template drops.
func (o *Oracle) checkReplacementIsAllowed(r *request, activity simulator.Activity) {
	for _, old := range o.resources {
		if activity.Kind != simulator.ClusterCreation || old.profile != "" || !o.isInUse(r, old) {
			continue
		}
		_, stays := o.declared.find(old.heldBy.logicalID)
		isDropped := r.Event.RequestType == cfn.Create && old.heldBy.stackID == r.Event.StackID && !stays
		if old == r.target && !r.allowsReplacement || isDropped && !o.waive(o.templateException(r)) {
			o.Report(InUseStays, "%s began to replace %s", r, old)
		}
	}
}

// isInUse goes by what the request could see.
func (o *Oracle) isInUse(r *request, cluster *resource) bool {
	live := o.observe(cluster.address)
	if live == nil || cluster.deleted {
		return false
	}
	runsNodes := live.settings[autoMode] == on || live.settings["remote node networks"] != "none"
	return live.hasChildren && !r.wasDenied("ListNodegroups", "ListFargateProfiles") || runsNodes || r.Sent.Sub(live.created) > 24*time.Hour
}

// mayLiftProtection reports whether a Delete rolls back the creation of a cluster that is not in use.
func (o *Oracle) mayLiftProtection(r *request, cluster *resource) bool {
	isOwnCreation := cluster.createdBy != nil && cluster.createdBy.owner() == r.owner() && !cluster.retained
	return r.rollsBack() && r.deletes && isOwnCreation && cluster.profile == "" && !o.isInUse(r, cluster)
}

func (o *Oracle) checkNotTaken(r *request, written *resource, operation string) {
	if written.isAnothers() {
		o.Report(NotTaken, "%s called %s on %s, which is %s's", r, operation, written, written.otherOwner)
	}
}

func (o *Oracle) checkKeyIsRetained(r *request, activity simulator.Activity) {
	key, isInStack := o.declared.find(path.Base(r.settings[encryptionKey]))
	if activity.Kind == simulator.AssociateEncryptionConfig && isInStack && key.DeletionPolicy != stack.Retain && !o.waive(o.templateException(r)) {
		o.Report(KeyIsRetained, "%s gave %s the key %s", r, r.target, key.LogicalID)
	}
}
