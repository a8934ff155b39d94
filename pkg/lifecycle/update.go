package lifecycle

import (
	"slices"

	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// update decides an Update, which is a deploy or a rollback.
func (d *decision) update() *Action {
	action := d.resumeOrBegin()
	if action.Verb == Refuse && d.intent == toRollBack && !isOvertaken(action.Refusals[0]) {
		action.Refusals = append(action.Refusals, refusal.New(refusal.RollbackStopped))
	}
	return action
}

func isOvertaken(r *refusal.Refusal) bool {
	return r.Code == refusal.Late || r.Code == refusal.Superseded
}

// conclude settles what an Update is. It also tells the polls, in case the work has to be left to them.
func (d *decision) conclude(what intent) {
	d.intent, d.started.EksPending = what, what.asPending()
}

func (d *decision) resumeOrBegin() *Action {
	d.conclude(d.intent)
	if next := d.checkStackFirst(d.old.ref(d.PhysicalResourceID)); next != nil {
		return next
	}
	if d.stage == arrived { // It decides where to look for the resource, and stands only if the tags bear it out.
		d.conclude(intentOfStatus(d.stack().Status))
	}
	live, next := d.readCurrent()
	if next != nil {
		return d.blameInvalidProperties(next)
	}
	d.report.Owner = live.record.Owner
	w, hasBegun := d.resume(live)
	switch {
	case d.isSuperseded(live):
		return refuse(refusal.New(refusal.Superseded))
	case d.intent == toCreate:
		return d.create(live.ref)
	case !hasBegun:
		return d.begin(live)
	}
	switch d.conclude(intentOfOwnRecord(w.request)); {
	case d.intent == toCreate:
		return d.create(live.ref)
	case d.intent == toReplace:
		return d.create(parsePath(w.request.Successor))
	case w.request.Kind == state.Refused: // It is a duplicate, and is judged again.
		return d.deploy(live)
	default:
		return d.carryOut(w)
	}
}

// begin concludes what an Update is, and starts it.
func (d *decision) begin(live resource) *Action {
	if d.intentOfEvent() == deployOrRollback {
		status, next := d.readStack()
		if next != nil {
			return next
		}
		what, isSure := weigh(intentOfStatus(status), d.intentOfHistoryIn(live, d.stack()), len(d.stackStatuses()))
		if d.conclude(what); !isSure {
			return d.lookAtStackAgain()
		}
	}
	if d.intent == toRollBack {
		return d.rollBack(live)
	}
	return d.deploy(live)
}

// blameInvalidProperties explains a failed call by the properties that may have caused it, such as a misspelt AssumeRoleArn.
func (d *decision) blameInvalidProperties(action *Action) *Action {
	if action.Verb != Refuse || d.intent == toRollBack {
		return action
	}
	if invalid := d.new.invalid(); invalid != nil {
		action.Refusals, action.Retry = slices.Insert(action.Refusals, 0, invalid), false
	}
	return action
}

// readCurrent reads the resource that has the physical ID.
func (d *decision) readCurrent() (resource, *Action) {
	from, to := d.old.ref(d.PhysicalResourceID), d.new.ref(d.PhysicalResourceID)
	hasBegun := d.handed.Request.ID != "" || d.stage.hasStarted() || d.intent == toCreate
	switch {
	case from != to && !hasBegun && d.intent != toRollBack:
		return d.readMovingProfile(from, to)
	case d.hasMadeUpID():
		return d.readIfAllowed(to)
	}
	live, next := d.readIfAllowed(to)
	if next == nil && !hasBegun && d.intent != toRollBack && d.isInOldAccount(live) {
		there := to
		there.inOldAccount = true
		// Without a rollback, the old properties may be those of a move that was refused.
		if old, next := d.readIfAllowed(there); next != nil || old.ownership != absent || !live.exists() {
			return old, next
		}
	}
	if live.ownership != unreadable {
		return live, next
	}
	// Once a cluster is renamed, the CDK's role covers only the new name.
	if d.new.name != "" && d.new.name != to.name() && d.intent != toRollBack {
		if renamed, next := d.readIfAllowed(d.newResource()); renamed.ownership != unreadable {
			return live, next
		}
	}
	return d.readResource(to)
}

// readMovingProfile looks in the old properties' cluster, which the role may no longer
// cover. If the move to that cluster never finished, the profile is still in the other.
func (d *decision) readMovingProfile(from, to Ref) (resource, *Action) {
	live, next := d.readIfAllowed(from)
	if next != nil || live.ownership != absent && live.ownership != unreported {
		return live, next
	}
	other, next := d.readIfAllowed(to)
	mayBeOurs := other.ownership.isTaggedAsOurs() || other.ownership == untagged && plan.Describes(d.new.profile, other.profile)
	if isNew := other.record.Request.Kind == state.Create && other.record.Request.ID == d.id; mayBeOurs && !isNew {
		return other, nil
	}
	return live, next
}
