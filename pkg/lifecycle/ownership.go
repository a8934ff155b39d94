package lifecycle

import (
	"cmp"

	"github.com/ekscfn/ekscfn/pkg/cfn"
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
func (r Request) ownershipOf(live resource) ownership {
	switch owner := live.owner(); {
	case owner == "" && !r.isStrangers(live):
		return untagged
	case !owner.Is(r.owner):
		return anothers
	case live.isMarkedUnreported():
		return unreported
	}
	return ours
}

// isStrangers judges a resource without an owner. One that neither template
// can stand for is not this resource's, unless an earlier request has recorded itself on it.
func (r Request) isStrangers(live resource) bool {
	isRecorded := live.record.Request.ID != "" && r.wroteRecordOf(live)
	return !isRecorded && !r.new.mayStandFor(live) && (r.RequestType != cfn.Update || !r.old.mayStandFor(live))
}

// ownerLabel names the owner of a resource that is another's.
func (r resource) ownerLabel() string { return cmp.Or(r.owner().Label(), "someone else") }

// owner goes by the provider's tag or, failing that, by those that CloudFormation gives its own types.
func (r resource) owner() state.Owner {
	return cmp.Or(r.record.Owner, state.NativeOwner(r.tags))
}

// isInOldAccount reports whether a deploy's resource is in the account of its old role, whatever was found under the new one.
func (r Request) isInOldAccount(found resource) bool {
	isKnown := found.ownership.isTaggedAsOurs() || found.record.Request.Writer == r.owner.AsWriter()
	onlyObserves := r.new.Attaches() && !r.new.Allows(policy.Update)
	return r.changesAccount() && !onlyObserves && !isKnown
}

// takesOverUnasked reports whether an adoption would take the resource from another of the
// provider's. CloudFormation's tags stay on a cluster that it has retained, so they need no consent.
func (r Request) takesOverUnasked(live resource) bool {
	return live.record.Owner.Excludes(r.owner) && !r.new.takesOverFrom(live.record.Owner)
}

// namesOwnerInVain reports whether either template has a TakeOverFrom for the present owner.
// Its author believes that the resource is theirs, so a deploy that does not adopt it must not succeed.
func (r Request) namesOwnerInVain(live resource) bool {
	return r.new.takesOverFrom(live.owner()) || r.new.Allows(policy.Update) && r.old.takesOverFrom(live.owner())
}

// adoptsAnyway reports whether a deploy adopts the resource although its old properties allow Update too.
// Either it takes up an adoption that failed without a rollback, or it is the first to name the owner in TakeOverFrom.
func (r Request) adoptsAnyway(w work) bool {
	owner := w.live.owner()
	isFirstToAsk := r.new.takesOverFrom(owner) && !r.old.takesOverFrom(owner)
	return w.request.Adopted || isFirstToAsk && !w.live.ownership.isTaggedAsOurs()
}

// givesBack reports whether the work is a rollback to the properties from before an adoption.
func (r Request) givesBack(w work) bool {
	if !w.isRollback() || !w.request.Adopted {
		return false
	}
	previous := w.request.PreviousOwner
	return r.old.Allows(policy.Update) && !r.new.Allows(policy.Update) || r.old.takesOverFrom(previous) && !r.new.takesOverFrom(previous)
}

// mayUndoAttachment reports whether the resource was adopted by attaching, in
// a request that never finished or may be the one that is being rolled back.
func (r Request) mayUndoAttachment(live resource) bool {
	attachment, deployed := live.record.Request, r.new
	if r.RequestType == cfn.Update {
		deployed = r.old
	}
	isRecent := cmp.Or(attachment.ToAsSent, deployed.asSent()) == deployed.asSent() && !isOverADay(attachment.StartedAt, r.sentAt())
	return attachment.Kind == state.Attach && live.ownership.isTaggedAsOurs() && (!live.record.IsFinished() || isRecent)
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
