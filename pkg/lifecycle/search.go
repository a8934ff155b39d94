package lifecycle

import (
	"slices"
	"time"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
)

// findCandidates returns the resources that a request with these properties may have
// made or attached to: the one of the stated name, or else all with a generated name, oldest first.
func (d *decision) findCandidates(p properties) ([]resource, *Action) {
	refOf := func(name string) Ref {
		ref := p.ref(name)
		ref.inOldAccount = d.changesAccount() // The only Update that searches is a rollback, with its deploy's properties.
		return ref
	}
	names := []string{p.name}
	if p.name == "" {
		var next *Action
		if names, next = d.listGeneratedNames(refOf("")); next != nil {
			return nil, next
		}
	}
	candidates := make([]resource, len(names))
	for i, name := range names {
		var next *Action
		if candidates[i], next = d.readIfAllowed(refOf(name)); next != nil {
			return nil, next
		}
		if next := d.awaitCreationTags(candidates[i]); next != nil {
			return nil, next
		}
	}
	slices.SortStableFunc(candidates, func(a, b resource) int { return a.createdAt.Compare(b.createdAt) })
	return candidates, nil
}

// findSuccessor looks for what the deploy of the old properties made or attached to
// in the resource's place, in case it could not record that.
func (d *decision) findSuccessor(w *work) *Action {
	candidates, next := d.findCandidates(d.old)
	for _, candidate := range candidates {
		if candidate.ref.path() != w.live.ref.path() && (d.old.Attaches() || d.mayBeSuccessor(candidate, w.live, d.stack())) {
			w.request.Successor = candidate.ref.path()
		}
	}
	return next
}

// awaitCreationTags waits while a resource is too new to tell whose it is.
func (d *decision) awaitCreationTags(live resource) *Action {
	const longestLag = 2 * time.Minute
	if live.status == creating && live.ownership == untagged && d.now.Sub(live.createdAt) < longestLag {
		return wait(tagsToShow(live))
	}
	return nil
}

func (d *decision) listGeneratedNames(within Ref) ([]string, *Action) {
	if d.new.profile != nil && !within.canExist() {
		return nil, nil
	}
	call := Call{Operation: ListResources, Ref: within}
	if next := d.observed.read(call); next != nil {
		return nil, next
	}
	list := d.observed.replyTo(call)
	switch {
	case list.wasDenied():
		d.warn("a %s that a cancelled request made may be left behind: %s", d.kind, eksclient.Explain(list.Err))
	case list.Err != nil && eksclient.Classify(list.Err) != eksclient.NotFound:
		return nil, d.failed("look for a "+string(d.kind)+" that a cancelled request made", list.Err)
	}
	return slices.DeleteFunc(slices.Clone(list.Names), func(name string) bool { return !d.MayHaveGenerated(name) }), nil
}
