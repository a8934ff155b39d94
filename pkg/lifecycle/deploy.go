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
	if next != nil && !isRefused {
		return next
	}
	if d.stage == startedByOlderHandler && (isRefused || deploy.SwitchesResource()) {
		return d.doNothing(live, state.Update) // That onEvent has made the replacement, or saw no reason to refuse.
	}
	switch doubt := d.stopIfInDoubt(deploy, next, live); {
	case doubt != nil:
		return doubt
	case isRefused:
		return d.recordAndRefuse(w, next)
	case deploy.SwitchesResource():
		return d.switchResource(w, deploy)
	}
	return d.carryOut(w)
}

// recordAndRefuse leaves a record since, without a rollback, the next deploy may start from the refused properties.
func (d *decision) recordAndRefuse(w work, refused *Action) *Action {
	if w.live.record.Owner.Excludes(d.owner) { // Its owner needs the record that is there.
		return refused
	}
	w.request.Kind = state.Refused
	record := w.live.tagCall(d.unsavedTags(w))
	record.recordsRefusal = true
	next := cmp.Or(d.changeTagsIfAllowed(record), refused)
	if next.Verb == Do {
		next.Refusals = refused.Refusals
	}
	return next
}

// stopIfInDoubt lets an Update that may be a rollback go ahead only if that can do no harm.
func (d *decision) stopIfInDoubt(deploy plan.Plan, refused *Action, live resource) *Action {
	switch isReadable := d.stack().Status != unknownStatus; {
	case d.intent != deployOrRollback:
	case isReadable && (refused != nil || !d.isSameEitherWay(deploy, live)):
		return d.lookAtStackAgain()
	case refused != nil:
		return refuse(append(refused.Refusals, d.stackUnreadable())...)
	case !isReadable && d.wouldHarmAsRollback(deploy, live):
		return refuse(refusal.New(refusal.MayBeRollback), d.stackUnreadable())
	}
	return nil
}

// newDeploy returns the work of a deploy, with what it takes up from one that was not settled.
func (d *decision) newDeploy(live resource) work {
	w, last := d.newWork(live, state.Update), d.lastRequestTo(live)
	w.request.Successor, w.request.MayBeRollback = last.Request.Successor, d.intent == deployOrRollback
	if d.revertsFailure(last) && live.ownership.allowsChanges() {
		w.request.OnlyRecorded = true
		return w
	}
	if relation := last.relationToDeploy(); relation == unsettled || relation == own {
		w.takeUp(last.Record)
		w.request.From, w.request.FromAsSent = last.startOfUnsettledWork()
		w.request.MovesAddons = last.Request.MovesAddons && !last.IsFinished()
	}
	// A pause that was refused has left no record, and what follows it is no adoption.
	followsRefusedPause := live.ownership.allowsChanges() && !d.old.Allows(policy.Update) &&
		(d.oldWasRefused() || live.ownership.isTaggedAsOurs() && d.changesAccount())
	if d.oldMayNotBeApplied(last) || followsRefusedPause {
		w.oldMayNotBeApplied, w.step.Unverified = true, true
		w.request.OnlyRecorded = followsRefusedPause || last.leftResourceAsNew()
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
	if deploy.Action == plan.Replace && w.oldMayNotBeApplied && w.live.ownership == untagged {
		w.request.Adopted = true // The deploy that left no record may have been an adoption, which replaces nothing.
		deploy, next = d.planDeploy(*w)
	}
	if next != nil {
		return deploy, next
	}
	d.report.Plan = deploy
	w.setPlan(deploy)
	tooManyTags := d.fitRecord(w, deploy)
	w.request.ReadOnly = !d.isRecorded(*w, deploy, tooManyTags == nil)
	switch objections := d.objectionsTo(deploy, w.live); {
	case len(objections) > 0:
		return deploy, refuse(objections...)
	case deploy.SwitchesResource():
		return deploy, d.checkNotInUse(w.live, deploy)
	case deploy.HasWork() && tooManyTags != nil:
		return deploy, refuse(tooManyTags)
	}
	return deploy, cmp.Or(d.checkSteps(w.live, deploy), d.checkAddonPermission(w.live, deploy))
}

// isRecorded reports whether a deploy writes its record. One without work does so only if later requests gain from that.
func (r Request) isRecorded(w work, deploy plan.Plan, hasRoom bool) bool {
	mayWrite := w.live.ownership.allowsChanges() || w.live.exists() && deploy.Adopts && !r.takesOverUnasked(w.live)
	isNews := w.request.From != w.request.To || w.step.Unverified || deploy.SwitchesResource() || w.live.record.Request.ChangedNoSetting()
	return r.new.Allows(policy.Update) && mayWrite && (deploy.HasWork() || hasRoom && isNews)
}

// objectionsTo returns the refusals that need no further reading.
func (r Request) objectionsTo(deploy plan.Plan, live resource) []*refusal.Refusal {
	var objection *refusal.Refusal
	switch {
	case r.new.invalid() != nil:
		objection = r.new.invalid()
	case deploy.Action == plan.Refuse:
		return deploy.Refusals
	case deploy.SwitchesResource():
	case live.ref.inOldAccount:
		objection = refusal.New(refusal.InAnotherAccount, live.ref.String(), r.accountOf(r.old), r.accountOf(r.new)).At("AssumeRoleArn")
	case deploy.Adopts && r.takesOverUnasked(live):
		objection = refusal.New(refusal.TakeOverUnasked, live.ref.String(), live.ownerLabel())
	case deploy.Adopts && live.ownership == anothers && r.followsRefusal(), // It may only restore a spent TakeOverFrom.
		!deploy.Adopts && live.ownership == anothers && (deploy.HasWork() || r.namesOwnerInVain(live)):
		objection = refusal.New(refusal.OwnedByAnother, live.ref.String(), live.ownerLabel())
	default:
		objection = live.unusable()
	}
	if objection == nil {
		return nil
	}
	return []*refusal.Refusal{objection}
}

// switchResource gives the stack another resource, after which CloudFormation deletes the old one.
func (d *decision) switchResource(w work, deploy plan.Plan) *Action {
	successor := d.newResource()
	if !d.mayTakeName(successor) {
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
