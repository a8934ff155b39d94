package lifecycle

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// movesAddons reports whether the listed add-ons have to be brought up to date, for this deploy or an unsettled one.
func (d *decision) movesAddons(w work) bool {
	if w.live.cluster == nil || len(d.new.cluster.VersionChanges.Addons) == 0 {
		return false
	}
	return w.request.MovesAddons || w.oldMayNotBeApplied || plan.Request{Old: d.oldFor(w).cluster, New: d.new.cluster}.MovesAddons()
}

// readAddons reads the listed add-ons, if the deploy moves them.
func (d *decision) readAddons(w work) (inventory.Inventory, *Action) {
	if !w.request.MovesAddons {
		return inventory.Inventory{}, nil
	}
	listed := d.new.cluster.VersionChanges.Addons
	if slices.Contains(listed, spec.AllAddons) {
		listed = nil
	}
	return d.readInventory(w.live, plan.AddonParts, listed...)
}

// checkAddonPermission finds out whether the role may update add-ons, before an upgrade makes that
// necessary. IAM is asked first, so an update to a version that does not exist tells, and changes nothing.
func (d *decision) checkAddonPermission(live resource, deploy plan.Plan) *Action {
	i := slices.IndexFunc(deploy.Steps, func(step plan.Step) bool { return step.Name == plan.AddonStep })
	if i < 0 {
		return nil
	}
	input := *deploy.Steps[i].Request.(*eks.UpdateAddonInput)
	input.AddonVersion = new("v0.0.0-eksbuild.0")
	call := Call{Operation: StartUpdate, Ref: live.ref, Input: &input, key: "permission"}
	sent := d.observed.replyTo(call)
	switch class := eksclient.Classify(sent.Err); {
	case !sent.wasReceived():
		return d.do(call)
	case class == eksclient.Denied:
		return refuse(plan.AddonsDenied("eks:UpdateAddon"))
	case class == eksclient.Transient:
		return d.failed("check that the add-ons may be updated", sent.Err)
	}
	return nil
}
