package oracle

import (
	"time"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// What the manual promises beside the invariants.
const (
	DriftStays       Rule = "a setting that no template changed is left alone"
	OnlyOurs         Rule = "only the resource's own cluster is updated, and only under a policy that allows it"
	DeleteFinishes   Rule = "a Delete fails only if something is in its way"
	InUseStays       Rule = "a cluster in use is not replaced by default"
	UpgradeIsChecked Rule = "a deploy whose upgrade fails a check changes nothing"
	AddonsOnlyRise   Rule = "only listed add-ons are updated, only upward, and never by a rollback"
)

func (o *Oracle) checkUpdateIsAllowed(r *request, activity simulator.Activity) {
	updated := o.resourceAt(addressOf(activity))
	if r.Event.RequestType == cfn.Delete && activity.Kind == simulator.DeletionProtectionUpdate {
		if !o.mustLiftProtection(r, updated) {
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
			return
		}
	}
	if !o.waive(o.failureException(r)) {
		o.Report(DeleteFinishes, "%s failed", r)
	}
}

// isUndeletable reports whether a cluster has protection or children, which the provider never removes.
func (o *Oracle) isUndeletable(resource *resource) bool {
	live := o.observe(resource.address)
	return live != nil && (live.settings[protection] == on || live.hasChildren)
}

func (o *Oracle) checkReplacementIsAllowed(r *request, activity simulator.Activity) {
	if activity.Kind != simulator.ClusterCreation || r.target == nil || r.target.deleted || r.allowsReplacement {
		return
	}
	if o.isInUse(r, r.target) {
		o.Report(InUseStays, "%s began to replace %s", r, r.target)
	}
}

// isInUse goes by what the request could see.
func (o *Oracle) isInUse(r *request, cluster *resource) bool {
	live := o.observe(cluster.address)
	runsNodes := live.settings[autoMode] == on || live.settings["remote node networks"] != "none"
	return live.hasChildren && !r.denied || runsNodes || r.Sent.Sub(live.created) > 24*time.Hour
}

// mustLiftProtection reports whether a Delete rolls back the creation of a cluster that is not in use.
func (o *Oracle) mustLiftProtection(r *request, cluster *resource) bool {
	return r.rollsBack() && r.deletes && cluster.createdBy != nil && cluster.createdBy.owner() == r.owner() && !o.isInUse(r, cluster)
}
