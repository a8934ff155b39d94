package lifecycle

import (
	"cmp"
	"time"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// reasonToDelete answers the question "Why may this be deleted?". This file gives
// every such reason, and nothing is deleted without one.
type reasonToDelete string

const (
	noReason      reasonToDelete = ""
	namedByDelete reasonToDelete = "CloudFormation sent a Delete with its name"
	neverReported reasonToDelete = "CloudFormation never learned its name"
	// A profile that moves to another cluster keeps its physical ID, so no Delete ever names the new one.
	moveUndone reasonToDelete = "the move that made it is being rolled back"
	moveFailed reasonToDelete = "an earlier move to its cluster left it unusable"
)

func (r Request) policiesAllowDeletion() bool {
	return r.new.ShouldDelete(!r.policiesDisabled)
}

// reasonToDeleteNamed judges the resource that has a Delete's physical ID. If that has to stay, it says why.
func (r Request) reasonToDeleteNamed(live resource) (reason reasonToDelete, objection string) {
	// Without a rollback, a Delete may carry the properties of a deploy that was refused.
	adoptionWasRefused := live.record.Request.Adopted && r.wroteRecordOf(live)
	onlyObservedIt := !r.new.Allows(policy.Update) && cmp.Or(r.new.name, live.ref.name()) != live.ref.name()
	switch {
	case !r.policiesAllowDeletion():
		return noReason, "the policies keep it"
	case live.ownership == anothers:
		return noReason, "it belongs to " + live.ownerLabel()
	case r.wasSentBefore(live.createdAt), r.EksCreatedAt != "" && r.EksCreatedAt != live.creationTime():
		return noReason, "it was created after this request was sent"
	case live.ownership == untagged && (adoptionWasRefused || onlyObservedIt):
		return noReason, "this stack has only ever observed it"
	}
	return namedByDelete, ""
}

// reasonToCleanUp judges a resource that a cancelled or undone request may have made.
// The rollback is the record of this request if it is one, and otherwise empty.
func (r Request) reasonToCleanUp(found resource, rollback state.Request) reasonToDelete {
	// The polls of the cancelled Create may mark it as reported while a Delete waits to delete it.
	wasUnreported := found.ownership == ours && r.EksCreatedAt == found.creationTime()
	// One that CloudFormation's own Retain has kept stays marked, and may have been put to use. EKS refuses to delete one with children.
	runsNodes := found.cluster != nil && len(preflight.InUse(found.cluster, inventory.Inventory{}, found.createdAt)) > 0
	creation := found.record.Request
	switch {
	case !r.policiesAllowDeletion(), runsNodes && isOverADay(found.createdAt, r.sentAt()), r.RequestType == cfn.Delete && r.precedesCreationOf(found):
		return noReason
	case found.ownership == unreported, wasUnreported:
		return neverReported
	case rollback.Kind == state.Rollback && found.ref.Profile == r.PhysicalResourceID && creation.Kind == state.Create && creation.ID == rollback.SuccessorBy:
		return moveUndone
	}
	return noReason
}

// precedesCreationOf reports whether the resource came after this request, which is then a late duplicate.
// The date of the request that made it is on the same clock as this one's, and so needs no margin.
func (r Request) precedesCreationOf(found resource) bool {
	return r.wasSentBefore(found.createdAt) || !r.SentAt().IsZero() && found.record.Request.StartedAt.Truncate(time.Second).After(r.SentAt())
}

// mayBeSuccessor reports whether a replacement of the live resource may have made the candidate. An
// unreported profile can also be the stack's own from earlier, under a role that may not mark it as reported.
func (r Request) mayBeSuccessor(candidate, live resource, stack cfn.Stack) bool {
	isNewer := live.exists() && candidate.createdAt.After(live.createdAt) || r.isFromThisUpdate(candidate.createdAt, stack)
	return candidate.ownership == unreported && (candidate.cluster != nil || isNewer)
}

// reasonToMakeRoom judges a resource that has the name that this request wants to create.
func (r Request) reasonToMakeRoom(found resource) reasonToDelete {
	switch {
	case found.cluster != nil && r.RequestType == cfn.Update: // It may retry a request that was cancelled without a rollback.
		return r.reasonToCleanUp(found, state.Request{})
	case r.leftBehind(found) && found.unusable() != nil:
		return moveFailed
	}
	return noReason
}

// leftBehind reports whether this is the stack's profile in a cluster that it has been in before, and now returns to.
func (r Request) leftBehind(found resource) bool {
	return found.ownership.isTaggedAsOurs() && r.RequestType == cfn.Update && found.ref.Profile == r.PhysicalResourceID
}

// creationTime tells a resource from a later one of its name.
func (r resource) creationTime() string {
	return r.createdAt.UTC().Format(time.RFC3339Nano)
}
