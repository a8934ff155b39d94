package lifecycle

import (
	"cmp"
	"strings"

	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// deploy begins an Update that is not known to be a rollback.
func (d *decision) deploy(live resource) *Action {
	if d.hasMadeUpID() && !live.exists() {
		return d.createOrAttach() // It is another try at a Create that failed without a rollback.
	}
	w := d.newDeploy(live)
	deploy, next := d.planAndCheck(&w)
	isRefused := next != nil && next.Verb == Refuse && next.Cause == nil
	switch {
	case next != nil && !isRefused:
		return next
	case d.stage == startedByOlderHandler && (isRefused || deploy.SwitchesResource()):
		return d.doNothing(live) // That onEvent has made the replacement, or saw no reason to refuse.
	case isRefused && d.intent == deployOrRollback:
		return refuse(append(next.Refusals, d.stackUnreadable())...)
	case isRefused:
		w.request.Kind = state.Refused
		record := live.tagCall(d.unsavedTags(w))
		record.recordsRefusal = true
		return cmp.Or(d.changeTagsIfAllowed(record), next)
	case d.intent == deployOrRollback && d.wouldHarmAsRollback(deploy, live):
		return refuse(refusal.New(refusal.MayBeRollback), d.stackUnreadable())
	case deploy.SwitchesResource():
		return d.switchResource(w, deploy)
	}
	return d.carryOut(w)
}

// newDeploy returns the work of a deploy, with what it takes up from one that was not settled.
func (d *decision) newDeploy(live resource) work {
	w, last := d.newWork(live, state.Update), d.lastRequestTo(live)
	w.request.Successor = last.Request.Successor
	if relation := last.relationToDeploy(); relation == unsettled || relation == own {
		w.takeUp(last.Record)
		w.request.MovesAddons = last.Request.MovesAddons && !last.IsFinished()
	}
	if d.oldMayNotBeApplied(last) {
		w.oldMayNotBeApplied, w.step.Unverified = true, true
	}
	return w
}

// planAndCheck plans a deploy and completes its record. It refuses one that must not start.
func (d *decision) planAndCheck(w *work) (plan.Plan, *Action) {
	w.request.MovesAddons = d.movesAddons(*w)
	if w.request.MovesAddons { // One read then serves the add-ons and the checks.
		withoutAddons := d.new.planDeploy(d.oldFor(*w), w.live, w.history(), inventory.Inventory{})
		if _, next := d.readInventory(w.live, plan.AddonParts|preflight.Needs(d.toCheck(w.live, withoutAddons))); next != nil {
			return plan.Plan{}, next
		}
	}
	deploy, next := d.planDeploy(*w)
	if next != nil {
		return deploy, next
	}
	d.report.Plan = deploy
	w.setPlan(deploy)
	tooManyTags := d.fitRecord(w, deploy)
	hasWork := len(deploy.Steps) > 0 || deploy.Adopts
	isAnothers := w.live.ownership == anothers && !deploy.Adopts
	isWorthRecording := hasWork || tooManyTags == nil && (w.request.From != w.request.To || w.step.Unverified || deploy.SwitchesResource())
	w.request.ReadOnly = !isWorthRecording || !d.new.Allows(policy.Update) || isAnothers || !w.live.exists()

	switch {
	case d.new.invalid() != nil:
		return deploy, refuse(d.new.invalid())
	case deploy.Action == plan.Refuse:
		return deploy, refuse(deploy.Refusals...)
	case deploy.SwitchesResource():
		return deploy, d.checkNotInUse(w.live, deploy)
	case hasWork && isAnothers:
		return deploy, refuse(refusal.New(refusal.OwnedByAnother, w.live.ref.String(), w.live.record.Owner.Label()))
	case w.live.unusable() != nil:
		return deploy, refuse(w.live.unusable())
	case hasWork && tooManyTags != nil:
		return deploy, refuse(tooManyTags)
	}
	return deploy, cmp.Or(d.checkSteps(w.live, deploy), d.checkAddonPermission(w.live, deploy))
}

// switchResource gives the stack another resource, after which CloudFormation deletes the old one.
func (d *decision) switchResource(w work, deploy plan.Plan) *Action {
	successor := d.newResource()
	if d.stage.isPoll() && successor.name() != d.PhysicalResourceID {
		return refuse(refusal.New(refusal.TooLateToReplace, string(d.kind)))
	}
	// Only onEvent can change the physical ID, so it does not wait for an earlier successor to go.
	canWait := successor.name() == d.PhysicalResourceID
	if next := d.cleanUpSuccessor(w.live, w.request); next != nil && (next.Verb != Wait || canWait || next.Cause != nil) {
		return next
	}
	switch {
	case deploy.Attach != "":
		return d.attach(deploy.Attach)
	case deploy.Action == plan.Create:
		d.warn("%s stays in its old cluster, %s", w.live.ref, w.live.ref.Cluster)
	default:
		d.note("%s replaces %s, for its new %s", successor, w.live.ref, strings.Join(deploy.CausePaths(), " and "))
	}
	// If the request is cancelled, CloudFormation never learns the successor's name, and the rollback has to clean up.
	w.request.Kind, w.request.Successor, w.request.SuccessorBy = state.Replace, successor.path(), d.id
	if next := d.saveIfPossible(w); next != nil {
		return next
	}
	return d.create(successor)
}
