package plan

import (
	"maps"
	"slices"

	"github.com/ekscfn/ekscfn/pkg/refusal"

	"github.com/ekscfn/ekscfn/pkg/spec"
)

// diff is a resource's two templates and its live state, in normal form.
type diff struct {
	old, new, live spec.Settings
	history        History
	adopts         bool
	// inPlay are the paths that the request may change. Drift in any other stays.
	inPlay []string
	// notes say what the comparison had to assume.
	notes []string
}

// withoutDefault are the settings for which an absent value means "whatever it is now".
var withoutDefault = []string{
	spec.Name, spec.RoleArn, spec.Version, spec.ServiceCidr, spec.SubnetIDs, spec.ProfileName, profileSubnets,
}

// putInPlay sets the paths that the request may change: those that the template
// changed or, when it adopts the resource, all that it states; and those that an
// unsettled deploy set out to change.
func (d *diff) putInPlay(stated spec.Settings) {
	if d.adopts {
		d.inPlay = slices.Collect(maps.Keys(stated))
	} else {
		d.inPlay = differences(d.old, d.new)
	}
	// Dropping a name or a version that an unsettled deploy never applied asks for nothing.
	found := d.history.Found
	d.inPlay = slices.DeleteFunc(d.inPlay, func(path string) bool {
		wasNeverApplied := found.has(path) && !found.confirms(path, d.old[path]) || path == spec.Name && d.old[path] != d.live[path]
		return d.leavesOpen(path) && wasNeverApplied
	})
	d.addToPlay(d.carriedOver())
}

func (d *diff) addToPlay(paths []string) {
	d.inPlay = slices.Compact(slices.Sorted(slices.Values(append(d.inPlay, paths...))))
}

// carriedOver returns the paths that History.Found has in play.
func (d diff) carriedOver() (paths []string) {
	for _, settings := range []spec.Settings{d.new, d.live, d.history.Found.Drift} {
		for path := range settings {
			if d.history.Found.has(path) && !d.leavesOpen(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// leavesOpen reports whether the new template has no value for a setting, not even a default.
func (d diff) leavesOpen(path string) bool {
	return d.new[path] == "" && slices.Contains(withoutDefault, path)
}

// target returns the live state with the template's values for the paths in play.
func (d diff) target() spec.Settings {
	target := overlay(d.live, d.new, d.inPlay)
	for _, kind := range kinds {
		if kind.adjustTarget != nil && len(within(d.inPlay, kind.Fields)) > 0 {
			kind.adjustTarget(d.live, d.new, target)
		}
	}
	return target
}

// route returns the way from the live state to the target.
func (d diff) route(versions spec.VersionChanges) route {
	r := route{state: d.live, target: d.target(), versions: versions}
	if d.history.TagsMayBeStale {
		looksDone := slices.DeleteFunc(below(d.inPlay, spec.Tags), func(path string) bool { return d.live[path] != d.new[path] })
		r.state = overlay(d.live, d.old, looksDone)
	}
	return r
}

// catchUpWithOld puts in play what the old template may have failed to apply. Nothing
// tells that from drift, so it leaves out any change that would expose or replace the cluster, or turn a log off.
func (d *diff) catchUpWithOld(cluster *spec.Cluster) {
	everything := *d
	everything.inPlay = slices.DeleteFunc(differences(d.live, d.new), func(path string) bool {
		mayBeAnotherToolsTag := isTag(path) && d.new[path] == ""
		turnsLogOff := path == spec.Logging && slices.ContainsFunc(d.live.List(path), func(log string) bool { return !slices.Contains(d.new.List(path), log) })
		return d.leavesOpen(path) || mayBeAnotherToolsTag || turnsLogOff
	})
	r := everything.route(cluster.VersionChanges)
	r.allows = func(step Step) bool { return !step.Exposes() }
	steps, _ := r.steps()
	for _, step := range steps {
		if len(below(step.paths(), cluster.ReplaceOnChanges...)) == 0 {
			d.addToPlay(step.paths())
		}
	}
	d.addToPlay(below(everything.inPlay, spec.Name, spec.RoleArn)) // These cannot drift.
}

// inPlace returns the plan that makes these steps, unless there are refusals.
func (d diff) inPlace(steps []Step, refusals []*refusal.Refusal) Plan {
	plan := Plan{Action: None, Adopts: d.adopts, Notes: d.notes}
	if len(refusals) > 0 {
		plan.Action, plan.Refusals = Refuse, refusals
	} else if len(steps) > 0 {
		plan.Action, plan.Steps = Update, steps
	}
	return plan
}
