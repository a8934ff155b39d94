package lifecycle

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/state"
)

func (d *decision) delete() *Action {
	d.started = cfn.Started{PhysicalResourceID: d.PhysicalResourceID, EksPending: cfn.Deleting}
	d.report.Plan.Action = plan.None
	if next := d.deleteIfOurs(); next != nil {
		return next
	}
	// The polls must not take a resource that gets the name later for this one.
	d.started.EksPending, d.started.EksRequest = "", state.Request{ID: d.id, ReadOnly: true}.String()
	return &Action{Verb: Done}
}

// deleteIfOurs returns nil once there is nothing to delete or to wait for.
func (d *decision) deleteIfOurs() *Action {
	ref, read := d.new.ref(d.PhysicalResourceID), d.readResource
	if !d.policiesAllowDeletion() {
		d.note("nothing is deleted, since the policies keep the %s", d.kind)
		if mayHaveAdopted := d.new.Attaches() && d.new.Allows(policy.Update); !mayHaveAdopted {
			return nil
		}
	}
	if d.hasMadeUpID() || !d.policiesAllowDeletion() {
		read = d.readIfAllowed
	}
	if next := d.checkStackFirst(ref); next != nil {
		return next
	}
	live, next := read(ref)
	d.report.Owner = live.record.Owner
	hasDeletedCluster := d.new.cluster != nil && d.EksCreatedAt != ""
	switch {
	case next != nil:
		return next
	case live.exists():
		return d.deleteNamed(live)
	case d.hasMadeUpID(), hasDeletedCluster: // A cancelled replacement may have left no record on that.
		return d.cleanUpCancelledCreate()
	}
	return nil
}

func (d *decision) deleteNamed(live resource) *Action {
	reason, objection := d.reasonToDeleteNamed(live)
	switch {
	case !d.policiesAllowDeletion():
		return d.giveBackIfAttached(live)
	case reason == noReason:
		d.warn("%s is not deleted, since %s", live.ref, objection)
		return nil
	case d.stage.hasStarted() && live.unusable() == nil: // onEvent has asked EKS already.
		return wait("")
	}
	switch holder, next := d.findOtherHolder(live); {
	case next != nil:
		return next
	case holder != "":
		d.warn("%s is not deleted, since it is in use and %s stands for it now", live.ref, holder)
		return nil
	}
	d.report.Plan.Action, d.started.EksCreatedAt = plan.Delete, live.creationTime()
	// Without a rollback, this record is all that is left of a cancelled replacement.
	return cmp.Or(d.cleanUpSuccessor(live, state.Request{Successor: live.record.Request.Successor}), d.remove(live, reason))
}

func (d *decision) cleanUpCancelledCreate() *Action {
	candidates, next := d.findCandidates(d.new)
	if next != nil {
		return next
	}
	for _, live := range slices.Backward(candidates) {
		if reason := d.reasonToCleanUp(live, state.Request{}); reason != noReason {
			d.started.EksCreatedAt = live.creationTime()
			return d.remove(live, reason)
		}
		if next := d.giveBackIfAttached(live); next != nil {
			return next
		}
	}
	return nil
}

// cleanUpSuccessor deletes what an earlier request made to replace the resource, if that
// request never finished. The request neither waits for a cluster to go, nor fails if it stays.
func (d *decision) cleanUpSuccessor(live resource, record state.Request) *Action {
	ref := parsePath(record.Successor)
	ref.inOldAccount = d.changesAccount() && !live.ref.inOldAccount // It is in the other of the two accounts.
	if ref == live.ref {
		return nil
	}
	successor, next := d.readIfAllowed(ref)
	next = cmp.Or(next, d.awaitCreationTags(successor))
	switch reason := d.reasonToCleanUp(successor, record); {
	case next != nil:
	case reason == noReason && d.intent == toDelete:
		return nil // The stack holds it now.
	case reason == noReason:
		return d.giveBackIfAttached(successor)
	case successor.status == deleting && successor.cluster != nil:
		return nil
	default:
		next = d.remove(successor, reason)
	}
	if next.Verb != Refuse {
		return next
	}
	d.warn("%s is left behind: %v", ref, refusal.Join(next.Refusals))
	return d.refuseIfLate()
}

// remove asks EKS to delete a resource, and waits. It never deletes children.
func (d *decision) remove(live resource, reason reasonToDelete) *Action {
	switch {
	case live.status == deleting:
		return wait("")
	case live.status == string(types.ClusterStatusUpdating): // The update may be the one that lifts its protection.
		return d.requireActive(live)
	case live.status == active && live.cluster != nil && aws.ToBool(live.cluster.DeletionProtection):
		return d.liftProtectionOrRefuse(live)
	case live.status == string(types.FargateProfileStatusDeleteFailed) && d.stage.isPoll():
		return refuse(live.unusable())
	}
	call := Call{Operation: DeleteResource, Ref: live.ref}
	sent := d.observed.replyTo(call)
	switch class := eksclient.Classify(sent.Err); {
	case !sent.wasReceived():
		d.note("deleting %s, since %s", live.ref, reason)
		return d.do(call)
	case class == eksclient.NotFound:
		return wait("")
	case class == eksclient.HasChildren:
		return d.awaitChildren(live, sent.Err)
	}
	return d.failed("delete "+live.ref.String(), sent.Err)
}
