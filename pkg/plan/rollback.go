package plan

import (
	"maps"
	"slices"

	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// Rollback plans the way back from a deploy, for a request whose New is the
// earlier template. It neither refuses nor replaces, and never lowers the version.
// Its refusals are the changes that it leaves in place.
func Rollback(request Request) Plan {
	return request.diff().rollback(request.Old.Policy, request.New.Policy, request.New.VersionChanges.Force)
}

// ProfileRollback is Rollback for a profile, of which only the tags can have changed.
func ProfileRollback(request ProfileRequest) Plan {
	return request.diff().rollback(request.Old.Policy, request.New.Policy, false)
}

func (d diff) rollback(deployed, earlier policy.Policy, force bool) Plan {
	if !earlier.Allows(policy.Update) {
		return Plan{Action: None}
	}
	// The way back leads to what the deploy found, which is not the template where that had drifted.
	drift := d.history.Found.Drift
	d.new = overlay(d.new, drift, slices.Collect(maps.Keys(drift)))
	if !deployed.Allows(policy.Update) || d.history.OnlyRecorded && !d.history.Found.AllButDrift {
		d.inPlay, d.adopts = nil, false // The deploy of the old properties changed nothing that is not recorded.
	}
	d.addToPlay(d.carriedOver())

	r := d.route(spec.VersionChanges{MaxMinorSteps: 1, Force: force})
	r.allows = func(step Step) bool { return !step.OneWay && !step.Exposes() || d.surelyUndoes(step) }
	steps, left := r.steps()
	plan := d.inPlace(steps, nil)
	plan.Found, plan.Refusals = d.foundByRollback(), left
	return plan
}

// surelyUndoes reports whether the record shows that the deploy ran this kind of
// step, and that it found the values to which this one returns.
func (d diff) surelyUndoes(step Step) bool {
	unconfirmed := func(change Change) bool {
		return slices.Contains(d.inPlay, change.Path) && !d.history.Found.confirms(change.Path, change.To)
	}
	return slices.Contains(d.history.Tried, step.Name) && !slices.ContainsFunc(step.Changes, unconfirmed)
}
