package oracle

import (
	"maps"
	"slices"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

// The five invariants. They hold for Fargate profiles as they do for clusters.
const (
	NotLost          Rule = "1, no cluster is lost"
	NotLeaked        Rule = "2, no cluster is leaked"
	SuccessIsTrue    Rule = "3, SUCCESS is true"
	RollbackRestores Rule = "4, a rollback finishes and restores what its deploy found"
	RestIsQuiet      Rule = "5, a stack at rest causes no change"
)

// 1. A cluster is deleted only if CloudFormation sent a Delete with its name and it
// is not another resource's, or if CloudFormation never learned its name.
func (o *Oracle) checkNotLost(r *request, deleted *resource) {
	switch {
	case deleted.deleteSent && !deleted.isAnothers():
	case deleted.isUnknownToCloudFormation() && deleted.createdBy.owner() == r.owner():
	case deleted.movedFrom && deleted.heldBy == r.owner():
	case !r.Deploys() && deleted.heldBy == r.owner() && deleted.isSameProfileElsewhere(r.addressOf(r.Event.PhysicalResourceID)):
	case o.waive(lossException(r, deleted)):
	default:
		o.Report(NotLost, "%s deleted %s", r, deleted)
	}
}

func (a address) isSameProfileElsewhere(other address) bool {
	return a.profile != "" && a.profile == other.profile && a.cluster != other.cluster
}

func (r *resource) isUnknownToCloudFormation() bool { return r.createdBy != nil && !r.nameReported }

// 2. One whose name CloudFormation never learned is deleted.
func (o *Oracle) checkNotLeaked(resource *resource) {
	if resource.isUnknownToCloudFormation() && !resource.deleted && !o.waive(o.leakException(resource)) {
		o.Report(NotLeaked, "%s made %s, whose name CloudFormation never learned", resource.createdBy, resource)
	}
}

// 3. After a successful deploy, every setting that it or an earlier unsettled deploy
// set out to change is as the template says.
func (o *Oracle) checkSuccessIsTrue(r *request, answered *resource) {
	if answered == nil && !r.updates && r.clusterName != "" {
		return // A profile that is only observed does not follow its template to another cluster.
	}
	var live *observation
	if answered != nil && !answered.deleted {
		live = o.observe(answered.address)
	}
	if live == nil || r.updates && !live.usable {
		o.Report(SuccessIsTrue, "%s succeeded, but %s is gone or not active", r, r.addressOf(r.Response.PhysicalResourceID))
		return
	}
	if answered.heldBy != r.owner() {
		o.Report(SuccessIsTrue, "%s succeeded with %s, which it neither made nor was told to attach to", r, answered)
	}
	for name, addon := range o.sim.Addons(answered.cluster) {
		target := o.sim.DefaultAddonVersion(name, live.settings[version])
		if r.addonsFollow && r.lists(name) && target != "" && (isOlder(addon.Version, target) || addon.Status != "ACTIVE") {
			o.Report(SuccessIsTrue, "%s succeeded, but %s is %s at %s and should be at %s", r, name, addon.Status, addon.Version, target)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.expected)) {
		expected := r.expected[name]
		for _, value := range live.currentAndPending(name) {
			if !slices.Contains(expected.values, value) && !o.waive(expected.exception) {
				o.Report(expected.rule, "%s succeeded, but %s is %q and should be %q", r, name, value, expected.values[0])
			}
		}
	}
}

// expectation is the values that a setting may have after a successful deploy.
type expectation struct {
	values    []string
	rule      Rule
	exception Exception
}

func (o *Oracle) expectations(r *request, answered *resource) map[string]expectation {
	expected := map[string]expectation{}
	for name := range o.settingNames(r.settings) {
		want := r.settings[name]
		switch {
		case o.mustMatch(r, answered, name):
			expected[name] = expectation{[]string{want}, SuccessIsTrue, r.successException(answered, name)}
		case answered != r.target || r.before.isChanging(name):
		case r.mayMatch(answered, name):
			expected[name] = expectation{values: []string{r.before[name], want}, rule: DriftStays}
		case r.updates && r.canSeeMissingRecord(answered) && !isRisky(name, r.before, r.settings):
			// It has to assume that the difference is unsettled work, to keep this invariant.
			expected[name] = expectation{values: []string{r.before[name], want}, rule: DriftStays}
		default:
			expected[name] = expectation{values: []string{r.before[name]}, rule: DriftStays}
		}
	}
	o.expectDependentSettings(r, answered, expected)
	return expected
}

// mustMatch reports whether a successful deploy has to leave a setting as its template says.
func (o *Oracle) mustMatch(r *request, answered *resource, name string) bool {
	switch {
	case answered.createdBy == r:
		return true
	case !r.updates:
		return false
	case answered.applied == nil || !answered.applied.updates:
		return r.states(name) // It adopts the cluster, or resumes after a pause.
	case answered != r.target:
		return true
	}
	return r.changesFrom(answered.applied)[name] || answered.unfinished[name]
}

// mayMatch reports whether a deploy can be excused for bringing a setting in line, as
// the provider cannot always tell which of these templates the cluster last had.
func (r *request) mayMatch(answered *resource, name string) bool {
	differs := func(other *template) bool {
		return other == nil || other.settings == nil || !other.updates || r.changesFrom(other)[name] || r.changesFrom(other)[dependsOn[name]]
	}
	return r.updates && (differs(answered.applied) || differs(r.old) || slices.ContainsFunc(answered.tried, differs))
}

// expectDependentSettings covers the settings that only count while another is on. Turning
// that on brings them in line too.
func (o *Oracle) expectDependentSettings(r *request, answered *resource, expected map[string]expectation) {
	live := o.settingsOf(answered.address)
	for name, feature := range dependsOn {
		switch _, known := r.settings[name]; {
		case !known || live[feature] == off || r.settings[feature] == off:
			delete(expected, name)
		case r.before[feature] == off && r.updates:
			expected[name] = expectation{values: []string{r.settings[name]}, rule: SuccessIsTrue}
		}
	}
}

// 3, for a Delete: SUCCESS means that it is gone.
func (o *Oracle) checkDelete(r *request) {
	for _, resource := range o.resources {
		resource.mustLift = o.mayLiftProtection(r, resource) && r.settings[protection] == on && !r.stackUnreadable
	}
	if r.Failure() != "" {
		o.checkDeleteFailedForAReason(r)
	} else if r.target != nil && r.target.deleteSent && r.target.wasEverOwned() && !r.target.deleted &&
		o.observe(r.target.address) != nil && !o.waive(r.target.sparingExcusedBy) {
		o.Report(SuccessIsTrue, "%s succeeded, but %s is still there", r, r.target)
	}
}

// 4. A rollback finishes...
func (o *Oracle) checkRollbackFinishes(r *request) {
	switch {
	case r.Failure() != "" && !o.waive(o.failureException(r)):
		o.Report(RollbackRestores, "%s failed", r)
	case r.Response.PhysicalResourceID != r.Event.PhysicalResourceID:
		o.Report(RollbackRestores, "%s answered with the physical ID %s", r, r.Response.PhysicalResourceID)
	}
	if restored := o.resourceAt(r.addressOf(r.Event.PhysicalResourceID)); restored != nil && r.Failure() == "" {
		restored.settle(r)
		restored.consent = restored.consent && (r.updates || r.stackUnreadable) // It may have looked like a deploy, which gives nothing back.
	}
}

// ...and restores what its deploy found, apart from one-way changes.
func (o *Oracle) checkRollbackRestores(restored *resource) {
	if restored == nil || restored.sinceSettled == nil || restored.sinceSettled.skipped {
		return
	}
	work, live := restored.sinceSettled, o.observe(restored.address)
	if last := work.lastDeploy(); work.rollback == nil && last.Failure() == "" && last.Response.PhysicalResourceID == last.Event.PhysicalResourceID {
		return // That deploy went back to the earlier template, so the rollback had no request to send.
	}
	if live == nil || restored.deleted {
		o.Report(RollbackRestores, "%s is gone after the rollback", restored)
		return
	}
	for _, name := range slices.Sorted(maps.Keys(o.settingNames(work.found))) {
		if !work.canRestore(name) {
			continue
		}
		for _, value := range live.currentAndPending(name) {
			switch want := work.restoredValues(name); {
			case slices.Contains(want, value):
			case o.waive(work.restoreException(name, value, live.settings)):
				if !work.rollback.wrote { // It is as if the rollback had skipped the resource.
					restored.untagged, restored.foundBeforeSkip, restored.tried = true, work.found, []*template{work.rollback.old}
				}
			default:
				o.Report(RollbackRestores, "%s of %s is %q after the rollback, but was %q", name, restored, value, want[0])
			}
		}
	}
}

// ...It never replaces a cluster, lowers the version or makes a one-way change of its own.
func (o *Oracle) checkRollbackStep(r *request, activity simulator.Activity) {
	isOneWay := slices.ContainsFunc(activity.Changes, func(c simulator.Change) bool { return isOneWay(c.Setting) })
	if !r.Deploys() && (activity.Kind == simulator.ClusterCreation || isOneWay) {
		o.Report(RollbackRestores, "%s started a %s of %s", r, activity.Kind, addressOf(activity))
	}
}

// 5. A stack at rest causes no change, other than a deletion that the second invariant demands.
func (o *Oracle) checkStackAtRestChangesNothing(r *request, deleted *resource, change string) {
	switch {
	case !r.StackIsAtRest(), deleted != nil && deleted.isUnknownToCloudFormation():
	case !o.waive(lateException(r)):
		o.Report(RestIsQuiet, "%s %s while its stack was at rest", r, change)
	case r.target != nil && r.target.foundBeforeSkip == nil: // It is now as if its rollback had skipped the resource.
		r.target.foundBeforeSkip, r.target.tried = r.before, append(r.target.tried, r.template)
	}
}
