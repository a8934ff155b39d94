package lifecycle

import (
	"cmp"

	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// ownership answers the question "Whose is this resource?".
type ownership int

const (
	absent ownership = iota
	// unreadable is a resource that may exist, although the request's role cannot see it.
	unreadable
	anothers
	// untagged is ours if CloudFormation names it, since the CDK's handler tags nothing.
	untagged
	// unreported is ours, but CloudFormation has never learned its name.
	unreported
	ours
)

// ownershipOf judges a resource that exists.
func ownershipOf(live resource, claimant state.Owner) ownership {
	switch owner := live.owner(); {
	case owner == "":
		return untagged
	case !owner.Is(claimant):
		return anothers
	case live.isMarkedUnreported():
		return unreported
	}
	return ours
}

// owner goes by the provider's tag or, failing that, by those that CloudFormation gives its own types.
func (r resource) owner() state.Owner {
	return cmp.Or(r.record.Owner, state.NativeOwner(r.tags))
}

// isInOldAccount reports whether a deploy's resource is in the account of its old role, whatever was found under the new one.
func (r Request) isInOldAccount(found resource) bool {
	isKnown := found.ownership.isTaggedAsOurs() || found.record.Request.Writer == r.owner.AsWriter()
	return r.changesAccount() && !r.new.Attaches() && !isKnown
}

// takesOverUnasked reports whether an adoption would take the resource from another of the
// provider's. CloudFormation's tags stay on a cluster that it has retained, so they need no consent.
func (r Request) takesOverUnasked(live resource) bool {
	return live.record.Owner.Excludes(r.owner) && !r.new.takesOverFrom(live.record.Owner)
}

// adoptsAnyway reports whether a deploy adopts the resource although its old properties allow Update too.
// Either it takes up an adoption that failed without a rollback, or it is the first to name the owner in TakeOverFrom.
func (r Request) adoptsAnyway(w work) bool {
	owner := w.live.owner()
	isFirstToAsk := r.new.takesOverFrom(owner) && (!r.old.takesOverFrom(owner) || r.old.invalid() != nil)
	return !w.live.ownership.isTaggedAsOurs() && (w.request.Adopted || isFirstToAsk)
}

// givesBack reports whether the work is a rollback to the properties from before an adoption.
func (r Request) givesBack(w work) bool {
	previous := w.request.PreviousOwner
	return w.isRollback() && w.request.Adopted && (!r.new.Allows(policy.Update) || r.old.takesOverFrom(previous) && !r.new.takesOverFrom(previous))
}

func (p properties) takesOverFrom(owner state.Owner) bool {
	return p.Common != nil && p.Allows(policy.Update) && owner.IsNamed(p.TakeOverFrom)
}

func (r resource) isMarkedUnreported() bool {
	if request := r.record.Request; request.Version == 1 { // Release 0.1 set no mark, and reported a resource once it was created.
		return request.Kind == state.Create && (r.status == creating || r.status == deleting)
	}
	return r.record.IsUnreported()
}

func (o ownership) isTaggedAsOurs() bool { return o == ours || o == unreported }

// allowsChanges reports whether a request that names the resource may change it without adopting it.
func (o ownership) allowsChanges() bool { return o == untagged || o.isTaggedAsOurs() }
