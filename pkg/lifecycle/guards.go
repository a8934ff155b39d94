package lifecycle

import (
	"cmp"
	"strings"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/stacktree"
)

// signsOfUse returns the signs that a cluster runs workloads. One that cannot be read may.
func (d *decision) signsOfUse(live resource) (signs string, next *Action) {
	if live.ownership == absent {
		return "", nil
	}
	children, next := d.readInventory(live, preflight.InUseParts)
	return strings.Join(preflight.InUse(live.cluster, children, d.now), "; "), next
}

// checkNotInUse refuses to replace a cluster that may run workloads, unless the template consents.
func (d *decision) checkNotInUse(live resource, deploy plan.Plan) *Action {
	if deploy.Action != plan.Replace || d.new.cluster == nil || d.new.cluster.StatesReplaceOnChanges() {
		return nil
	}
	signs, next := d.signsOfUse(live)
	if next == nil && signs != "" {
		return refuse(preflight.ReplacementInUse(deploy, signs))
	}
	return next
}

// checkNoClusterLeaves refuses a new cluster in a deploy that removes one in use. That is how a new
// logical ID looks, and by the time of the old cluster's Delete its nodes would be gone.
func (d *decision) checkNoClusterLeaves() *Action {
	const check = "the check for a cluster that this one replaces under a new logical ID"
	isReplacement := d.old.cluster != nil && !d.hasMadeUpID()
	if d.new.cluster == nil || isReplacement {
		return nil
	}
	tree, next := d.readStackTree(check)
	leaving, lacksNewTemplate := tree.LeavingClusters(d.StackID, d.LogicalResourceID)
	if lacksNewTemplate {
		d.warn("%s was passed over, since CloudFormation does not show the new template", check)
	}
	for _, old := range leaving {
		live, next := d.readIfAllowed(Ref{Cluster: old.PhysicalID})
		if live.ownership == absent && d.accountOf(d.new) != d.accountOf(properties{}) {
			live.ownership = unreadable // It may be in the stack's own account.
		}
		signs, reading := d.signsOfUse(live)
		if next := cmp.Or(next, reading); next != nil {
			return next
		}
		if signs != "" {
			return refuse(refusal.New(refusal.NewLogicalID, old.PhysicalID, old.LogicalID, signs))
		}
	}
	return next
}

// findOtherHolder returns a resource of the same stacks that stands for the cluster that an update's clean-up would
// delete. That is how a new logical ID that attaches looks. A cluster that is not in use goes regardless.
func (d *decision) findOtherHolder(live resource) (string, *Action) {
	if live.cluster == nil || live.status == deleting {
		return "", nil
	}
	if next := d.refuseIfLate(); next != nil {
		return "", next
	}
	// A nested stack that leaves is being deleted, while its root cleans up.
	if !d.stack().Status.IsUpdating() && d.stack().RootID == "" {
		return "", nil
	}
	if signs, next := d.signsOfUse(live); signs == "" {
		return "", next
	}
	tree, next := d.readStackTree("the check for another resource that stands for the cluster")
	if holders := tree.OtherHolders(live.ref.Cluster, d.StackID, d.LogicalResourceID); len(holders) > 0 {
		return holders[0].LogicalID, nil
	}
	return "", next
}

// findUnretainedKey returns the stack's resource that holds the key which a deploy adds, if a rollback could delete that.
func (d *decision) findUnretainedKey(deploy preflight.Deploy) (string, *Action) {
	const check = "the key check"
	key := preflight.KeyToCheck(deploy)
	if key == "" {
		return "", nil
	}
	tree, next := d.readStackTree(check)
	path, lacksNewTemplate := tree.UnretainedKey(key)
	if lacksNewTemplate {
		d.warn("%s was passed over, since CloudFormation does not show the new template", check)
	}
	return path, next
}

// readStackTree returns an empty tree unless the root stack is being updated, or if the check has to be passed over.
func (d *decision) readStackTree(check string) (stacktree.Tree, *Action) {
	root, next := d.lookAtRoot(func(status cfn.StackStatus) bool { return status.MayAwait(d.RequestType) })
	call := Call{Operation: ReadStackTree, StackID: cmp.Or(d.stack().RootID, d.StackID), ChangeSetID: root.ChangeSetID}
	if !root.Status.InProgress() { // A nested stack can be updated by itself.
		root, call.StackID, call.ChangeSetID = d.stack(), d.StackID, d.stack().ChangeSetID
	}
	reply := d.observed.replyTo(call)
	switch {
	case next != nil:
	case root.Status == unknownStatus:
		d.warn("%s was passed over, since the stack cannot be read", check)
	case !root.Status.IsUpdating():
	case !reply.wasReceived():
		next = d.observed.read(call)
	case reply.Err != nil:
		return stacktree.Tree{}, d.failed("read the stack's resources and template", reply.Err)
	}
	for _, gap := range reply.Tree.Gaps {
		d.warn("%s passed over a stack; it needs cloudformation:ListStackResources and cloudformation:GetTemplate: %s", check, gap)
	}
	return reply.Tree, next
}
