package oracle

import (
	"maps"
	"slices"
	"time"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// address names a cluster, or a Fargate profile in one.
type address struct{ cluster, profile string }

func addressOf(activity simulator.Activity) address {
	if activity.Kind == simulator.ProfileCreation || activity.Kind == simulator.ProfileDeletion {
		return address{activity.Cluster, activity.Child}
	}
	return address{cluster: activity.Cluster}
}

func (a address) String() string {
	if a.profile == "" {
		return "cluster " + a.cluster
	}
	return "profile " + a.profile + " in " + a.cluster
}

// resource is one cluster or profile, from its creation to its deletion.
type resource struct {
	address
	// createdBy is nil for one that was there before the stack.
	createdBy *request
	// creation is the index of the activity that created it.
	creation int
	// nameReported says that a response has told CloudFormation its name.
	nameReported bool
	// everSucceeded says that a successful response has named it.
	everSucceeded bool
	// heldBy is the stack and logical ID whose physical ID it is, if any.
	heldBy owner
	// deleteSent says that CloudFormation has asked for its deletion, under policies that allow it.
	deleteSent bool
	// movedFrom says that it is a named profile whose template has moved it to another cluster.
	movedFrom bool
	deleted   bool
	// retained says that a policy kept its Delete from being sent.
	retained bool
	// otherOwner is the STACK/LogicalId of a resource of another stack that has owned it. It may be
	// taken while a template consents, and once the tags that showed that owner are gone.
	otherOwner           string
	consent, ownerErased bool
	// mustLift says that the last Delete had to lift the protection that its template gave it.
	mustLift bool
	// untagged says that no request has left a finished record on it since it was found or its tags were removed.
	untagged bool
	// leakExcusedBy, if set, is why the provider had no chance to delete it.
	leakExcusedBy Exception
	// sparingExcusedBy, if set, is why the provider may have given it back to an earlier owner.
	sparingExcusedBy Exception

	// applied is the template of the last request that succeeded on it, or that a rollback went back to.
	applied *template
	// unfinished are the settings that failed deploys set out to change since then.
	unfinished set
	// tried are the templates of those deploys.
	tried []*template
	// recordLost says that its tags were removed since then, and unrecordedDeploy that one of those deploys wrote nothing.
	recordLost, unrecordedDeploy bool
	// foundBeforeSkip holds its settings before a deploy whose rollback skipped it.
	foundBeforeSkip settings
	// sinceSettled is nil unless a deploy has reached it since the stack last settled.
	sinceSettled *unsettledWork
}

// wasEverOwned is false for a resource that the stack has attached to and not yet adopted.
func (r *resource) wasEverOwned() bool {
	return (r.createdBy != nil || r.applied != nil && r.applied.updates) && (r.otherOwner == "" || r.consent)
}

func (r *resource) isAnothers() bool { return r.otherOwner != "" && !r.consent && !r.ownerErased }

func (o *Oracle) noteConsent(r *request) {
	if named := o.resourceAt(r.addressOf(r.name)); named != nil && r.Deploys() && r.updates && r.takesOverFrom == named.otherOwner {
		named.consent = true
	}
}

// unsettledWork is what a rollback would have to undo.
type unsettledWork struct {
	// found holds the settings before the first deploy.
	found, foundBeforeSkip settings
	// deploys are the Updates since then.
	deploys []*request
	// rollback is the last request to roll them back.
	rollback *request
	skipped  bool
	// console holds the settings that someone has changed in the console since the first.
	console settings
	// recordLost says that the provider's record of them was removed, or that one failed before it could write the first.
	recordLost bool
	// sawStaleTags says that one of them began before the last change of tags showed.
	sawStaleTags bool
}

func (w *unsettledWork) lastDeploy() *request { return w.deploys[len(w.deploys)-1] }

// canRestore leaves out one-way settings, those that were changing, and those that another setting rules out.
func (w *unsettledWork) canRestore(name string) bool {
	isOnlyEndpoint := name == privateEndpoint && w.console[publicEndpoint] == off
	isUnused := w.found[dependsOn[name]] == off || w.console[dependsOn[name]] == off
	return !isOneWay(name) && !w.found.isChanging(name) && !isOnlyEndpoint && !isUnused
}

// restoredValues returns the values that a setting may have after the rollback.
func (w *unsettledWork) restoredValues(name string) []string {
	values := []string{w.found[name]}
	if w.foundBeforeSkip != nil { // A skipped rollback settles nothing, so what the deploy before it found counts too.
		values = append(values, w.foundBeforeSkip[name])
	}
	setOut := func(r *request) bool {
		return r.changesFrom(r.old)[name] || r.changesFrom(r.old)[dependsOn[name]] || r.updates && r.settings[name] != r.before[name]
	}
	switch value, changed := w.console[name]; {
	case !changed:
		return values
	case slices.ContainsFunc(w.deploys, setOut), w.foundBeforeSkip != nil:
		return append(values, value)
	default:
		return []string{value}
	}
}

// resourceAt returns the latest resource with this address, or nil if there has been none.
func (o *Oracle) resourceAt(at address) *resource {
	for _, resource := range slices.Backward(o.resources) {
		if resource.address == at {
			return resource
		}
	}
	if o.observe(at) == nil {
		return nil
	}
	existing := &resource{address: at, untagged: true, unfinished: set{}}
	o.resources = append(o.resources, existing)
	return existing
}

// clockSkew is how close two of AWS's times may be without showing which came first.
const clockSkew = time.Minute

func (o *Oracle) noteCreation(r *request, at address) {
	created := &resource{address: at, createdBy: r, creation: o.activities, applied: r.template, unfinished: set{}}
	switch {
	case created.creation < o.tagsRemovedAfter: // It was within the same invocation.
		created.leakExcusedBy = TagsMissing
	case o.awaited != r && o.seemsAwaited(r):
		created.leakExcusedBy = SeemedAwaited
	}
	o.resources = append(o.resources, created)
}

// noteAnswer returns the resource that the response names, which the stack may hold from now on.
func (o *Oracle) noteAnswer(r *request) *resource {
	if r.Cancelled || r.Event.RequestType == cfn.Delete {
		return nil
	}
	answered := o.resourceAt(r.addressOf(r.Response.PhysicalResourceID))
	if answered == nil {
		return nil
	}
	succeeded, moves := r.Failure() == "", r.addressOf(r.Event.PhysicalResourceID) != r.old.addressOf(r.Event.PhysicalResourceID)
	isNew := answered.createdBy != nil && answered.createdBy.owner() == r.owner() && !answered.nameReported
	if isNew || succeeded && (!r.creates || answered.heldBy == r.owner()) {
		answered.nameReported, answered.heldBy, answered.deleteSent, answered.movedFrom = true, r.owner(), false, false
	}
	if moves && r.target != nil && answered.profile == r.target.profile {
		// Both have the physical ID, so no Delete will come for the one that the stack does not keep.
		r.target.movedFrom, answered.movedFrom = r.target.movedFrom || succeeded, !succeeded
	}
	return answered
}

func (o *Oracle) noteDelete(r *request) {
	if r.target != nil && r.target.heldBy == r.owner() {
		r.target.heldBy, r.target.deleteSent = owner{}, r.deletes
	}
	if !r.deletes {
		o.excuseLeaks(r.Event.LogicalResourceID, KeptByPolicy)
	}
}

// excuseLeaks records why the provider had no chance to delete what it has created and not reported for a logical ID.
func (o *Oracle) excuseLeaks(logicalID string, reason Exception) {
	for _, resource := range o.resources {
		if resource.createdBy != nil && !resource.nameReported && resource.createdBy.Event.LogicalResourceID == logicalID {
			resource.leakExcusedBy = reason
		}
	}
}

func (o *Oracle) noteRetainedAndSkipped(operation *stack.Operation) {
	for _, phase := range operation.Phases {
		for _, retained := range phase.Retained {
			if resource := o.resourceAt(o.read(retained.Type, retained.Properties).addressOf(retained.PhysicalID)); resource != nil {
				resource.heldBy, resource.retained = owner{}, true
			} else {
				o.excuseLeaks(retained.LogicalID, KeptByPolicy)
			}
		}
		for _, skipped := range phase.Skipped {
			o.excuseLeaks(skipped.LogicalID, RollbackSkipped)
			resource := o.resourceAt(o.read(skipped.Type, skipped.Properties).addressOf(skipped.PhysicalID))
			if resource != nil && resource.sinceSettled != nil {
				resource.sinceSettled.skipped = true
				if resource.foundBeforeSkip == nil {
					resource.foundBeforeSkip = resource.sinceSettled.found
				}
			}
		}
	}
}

func (o *Oracle) noteDeploy(r *request) {
	r.before = o.settingsOf(r.target.address)
	if r.target.sinceSettled == nil {
		r.target.sinceSettled = &unsettledWork{found: r.before, foundBeforeSkip: r.target.foundBeforeSkip, console: settings{}}
	}
	r.target.sinceSettled.sawStaleTags = r.target.sinceSettled.sawStaleTags || r.Sent.Before(o.tagsShowAt)
	r.target.sinceSettled.deploys = append(r.target.sinceSettled.deploys, r)
}

// setOutToChange returns the settings that a deploy's template changed and that the
// resource did not have yet. One that was refused, or was to replace it, never set out.
func (r *request) setOutToChange() set {
	changed, wasRefused := set{}, r.Response.Status == cfn.Failed && !r.crashed && !r.changed
	for name := range r.changesFrom(r.old) {
		if r.wrote && !wasRefused && !r.replaces() && (name == addons || r.before[name] != r.settings[name]) {
			changed[name] = true
		}
	}
	return changed
}

func (o *Oracle) noteFailedDeploy(r *request) {
	if r.target != nil {
		maps.Copy(r.target.unfinished, r.setOutToChange())
		r.target.tried = append(r.target.tried, r.template)
		r.target.unrecordedDeploy = r.target.unrecordedDeploy || !r.wrote
		r.target.sinceSettled.recordLost = r.target.sinceSettled.recordLost || r.target.untagged && !r.tagged && r.settings != nil
	}
}

func (o *Oracle) noteSuccessfulDeploy(r *request, answered *resource) {
	if answered != nil {
		r.expected, r.addonsFollow = o.expectations(r, answered), answered == r.target && o.mustMatch(r, answered, addons)
		answered.applied, answered.everSucceeded = r.template, true
		answered.settle(r)
	}
}

// settle notes that a request has left no work unfinished.
func (r *resource) settle(by *request) {
	r.untagged = r.untagged && (!by.tagged || by.lostTags)
	r.unfinished, r.tried, r.foundBeforeSkip, r.recordLost, r.unrecordedDeploy = set{}, nil, nil, false, false
}

// noteRollback makes the work of the deploys unfinished again, until the rollback succeeds.
func (o *Oracle) noteRollback(r *request) {
	if !r.deletes {
		o.excuseLeaks(r.Event.LogicalResourceID, KeptByPolicy)
	}
	restored := o.resourceAt(r.addressOf(r.Event.PhysicalResourceID))
	if restored == nil || restored.sinceSettled == nil {
		return
	}
	restored.sinceSettled.rollback, restored.applied, r.before = r, r.template, o.settingsOf(restored.address)
	for _, deploy := range restored.sinceSettled.deploys {
		maps.Copy(restored.unfinished, deploy.setOutToChange())
		restored.tried = append(restored.tried, deploy.template)
	}
	maps.DeleteFunc(restored.unfinished, func(name string, _ bool) bool { return isOneWay(name) })
}
