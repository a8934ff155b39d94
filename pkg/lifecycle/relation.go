package lifecycle

import (
	"cmp"
	"reflect"
	"time"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// relation answers the question "What is the stored record to this request?".
type relation int

const (
	// missing is no record, another owner's, or one about other properties.
	missing relation = iota
	own
	// itsDeploy is the record of the deploy that this rollback undoes.
	itsDeploy
	// unsettled is the record of an earlier request that left the resource other than as the stack has it.
	unsettled
	// settled is the record of an earlier request that left the resource as the stack has it.
	settled
)

// lastRequest is the record on an Update's resource, beside the Update's own properties.
type lastRequest struct {
	state.Record
	// id is the Update's. old and new are the fingerprints of what its properties mean, and the others of how they were sent.
	id, old, new, oldAsSent, newAsSent string
	sentAt                             time.Time
}

// lastRequestTo returns an empty record unless the last request to the resource was from this stack's.
func (r Request) lastRequestTo(live resource) lastRequest {
	last := lastRequest{id: r.id, old: r.old.fingerprint(), new: r.new.fingerprint(), oldAsSent: r.old.asSent(), newAsSent: r.new.asSent(), sentAt: r.sentAt()}
	if r.wroteRecordOf(live) {
		last.Record = live.record
		last.Request = last.Request.WithFingerprints(r.Event, last.old, last.new)
	}
	return last
}

// wroteRecordOf goes by the owner for the formats that name no writer. In those,
// an adoption that was refused or given back has left its record on another's resource.
func (r Request) wroteRecordOf(live resource) bool {
	request := live.record.Request
	if request.Writer != "" {
		return request.Writer == r.owner.AsWriter()
	}
	return live.ownership != anothers && (!request.Adopted || request.Kind == state.Update || request.Kind == state.Attach)
}

func (l lastRequest) relationToDeploy() relation {
	switch {
	case l.Request.ID == "":
		return missing
	case l.Request.ID == l.id:
		return own
	case l.isUnsettledAt(l.old):
		return unsettled
	}
	return settled
}

// relationToRollback relies on a deploy recording itself before its first change. So a finished
// record that ends where the rollback does is an earlier request's, and leaves nothing to undo.
func (l lastRequest) relationToRollback() relation {
	request := l.Request
	switch {
	case request.ID == "":
		return missing
	case request.To == l.new && (request.Kind == state.Create || l.IsFinished()) && !l.isReversed():
		return settled
	case request.Kind == state.Create, l.isEarlierAdoption():
		return missing
	case request.To == l.old:
		return itsDeploy
	case request.From == l.new, l.isUnsettledAt(l.new):
		return unsettled
	}
	return missing
}

// isReversed reports whether the Update swaps the very properties of the recorded deploy.
func (l lastRequest) isReversed() bool {
	return l.Request.Kind == state.Update && l.Request.FromAsSent == l.newAsSent && l.Request.ToAsSent == l.oldAsSent
}

// isEarlierAdoption tells an adoption that a pause has followed, which leaves no record, from the one that is
// being rolled back. The pause may have the very properties from before the adoption, so its age counts too.
func (l lastRequest) isEarlierAdoption() bool {
	request := l.Request
	startsAtNew := request.FromAsSent == l.newAsSent || request.Writer == "" && request.From == l.new
	return request.Adopted && l.IsFinished() && (!startsAtNew || isOverADay(request.StartedAt, l.sentAt))
}

// leftResourceAsNew reports whether the recorded request left the resource as the Update's new properties say.
func (l lastRequest) leftResourceAsNew() bool {
	return l.relationToRollback() == settled || l.changedNothing() && l.Request.From == l.new
}

// revertsFailure reports whether a deploy only returns from properties that were never applied to the resource. Comparing
// with those would put settings in play that nobody meant to change, such as all of them after a misspelt Config.
func (r Request) revertsFailure(l lastRequest) bool {
	oldChangedNothing := l.changedNothing() && l.Request.To == l.old
	return r.new.invalid() == nil && l.old != l.new && l.leftResourceAsNew() && (oldChangedNothing || r.oldWasRefused())
}

// followsRefusal reports whether the request is an Update of an existing resource, from properties that were refused.
func (r Request) followsRefusal() bool {
	return r.RequestType == cfn.Update && !r.hasMadeUpID() && r.oldWasRefused()
}

// oldWasRefused reports whether the old properties are invalid, or attach to another resource than the one that the stack has.
func (r Request) oldWasRefused() bool {
	return r.old.invalid() != nil || r.old.Attaches() && cmp.Or(r.old.name, r.PhysicalResourceID) != r.PhysicalResourceID
}

// coversRollback reports whether the record holds all that has changed since the
// properties to which a rollback returns. If not, the rollback goes by the templates too.
func (l lastRequest) coversRollback() bool {
	if l.Request.To == l.old && l.old != l.new {
		return l.Request.From == l.new && l.changedNothing()
	}
	return l.Request.From == l.new || l.Request.To == l.new
}

// changedNothing reports whether the request was refused or made a replacement, and took up no earlier work.
func (l lastRequest) changedNothing() bool {
	isInPlace := l.Request.Kind != state.Refused && l.Request.Kind != state.Replace
	return !isInPlace && l.Step.Request == l.Request.ID && !l.Step.Unverified
}

// leadsBackToSameMeaning reports whether the Update changes no setting, and returns to the very properties that the record ends at.
func (l lastRequest) leadsBackToSameMeaning() bool {
	return l.old == l.new && l.Request.ToAsSent == l.newAsSent
}

// isRecordOfThisDeploy reports whether a rollback need not wait for a later record to show.
func (r Request) isRecordOfThisDeploy(l lastRequest, stack cfn.Stack) bool {
	if l.relationToRollback() != itsDeploy {
		return false
	}
	if r.canCompareTimes(stack) {
		return r.isFromThisUpdate(l.Request.StartedAt, stack)
	}
	return l.Request.Kind == state.Update // Without a rollback, the same deploy may have been refused once and run later.
}

// isUnsettledAt reports whether the last request left the resource other than as these properties say.
func (l lastRequest) isUnsettledAt(properties string) bool {
	switch request := l.Request; request.Kind {
	case state.Create:
		return false
	case state.Refused, state.Replace:
		return request.To == properties || l.Step.Unverified
	default:
		// After a failure elsewhere in the stack, the next deploy may start from the same old properties.
		// A finished adoption does not count: a pause leaves no record, so the end of one starts from those properties too.
		return !l.IsFinished() || request.Kind == state.Update && !request.Adopted && request.From == properties && request.To != properties
	}
}

// startOfUnsettledWork returns the properties that the stack was last at, to which a rollback of it all returns.
func (l lastRequest) startOfUnsettledWork() (meaning, asSent string) {
	if l.Request.Kind != state.Rollback && (l.Request.To == l.old || l.Request.ID == l.id) {
		return cmp.Or(l.Request.From, l.old), cmp.Or(l.Request.FromAsSent, l.oldAsSent)
	}
	return l.old, l.oldAsSent
}

// oldMayNotBeApplied reports whether the deploy of the old properties left no record, or none that shows yet.
func (r Request) oldMayNotBeApplied(l lastRequest) bool {
	switch request := l.Request; {
	case !r.old.Allows(policy.Update):
		return false
	case request.ID == "": // CloudFormation sends unchanged properties only to retry a deploy that failed.
		return reflect.DeepEqual(r.OldResourceProperties, r.ResourceProperties)
	default:
		return request.Version != 1 && request.To != l.old && (request.From != l.old || request.Kind == state.Create)
	}
}

// mayBeCancelledDeploy reports whether an Update that finds the stack rolling back may be the very
// deploy that is being rolled back, arriving late. Taking that for a rollback would apply its properties.
func (r Request) mayBeCancelledDeploy(l lastRequest, stack cfn.Stack) bool {
	request := l.Request
	isDeploy := request.Kind != state.Create && request.Kind != state.Attach && request.Kind != state.Rollback
	switch {
	case r.canCompareTimes(stack) && !r.isFromThisUpdate(r.SentAt(), stack): // It was sent before the rollback moved the stack's time.
		return true
	case r.isFromThisUpdate(request.StartedAt, stack): // The deploy has arrived already.
		return false
	case r.stage.isPoll() && r.intentOfEvent() != toRollBack: // Only onEvent saw the stack as the request found it.
		hasWorkToUndo := isDeploy && (request.From == l.new || request.To == l.old && !l.IsFinished())
		return request.To != l.new && !hasWorkToUndo
	}
	// No deploy has taken the resource to the old properties, so there is none to undo.
	return !isDeploy && request.To == l.old && l.old != l.new
}

// trustedByRollback leaves out a finished record that passes for the rollback's deploy, but may be the one before it:
// the request may be a deploy that has arrived during its own rollback. A rollback may move the stack's time,
// so a record from shortly before that time still counts if the request reverses it.
func (l lastRequest) trustedByRollback(stack cfn.Stack) lastRequest {
	startedAt := l.Request.StartedAt
	isEarlier := !startedAt.IsZero() && startedAt.Before(stack.LastUpdated.Truncate(time.Second))
	if l.relationToRollback() == itsDeploy && l.IsFinished() && isEarlier && (l.Request.From != l.new || isOverADay(startedAt, stack.LastUpdated)) {
		l.Record = state.Record{}
	}
	return l
}

// isSuperseded reports whether a later request has recorded itself on the resource. That
// is no concern of a request that only observes, or that has not touched another owner's.
func (r Request) isSuperseded(live resource) bool {
	latest, handed := live.shownRecord.Request, r.handed.Request
	isWriting := handed.ID != "" && !handed.ReadOnly || live.ownership != anothers && r.new.Allows(policy.Update)
	startedAt := cmp.Or(r.SentAt(), handed.StartedAt)
	if handed.Kind == state.Rollback && latest.Kind == state.Rollback && latest.To == handed.To {
		return false // A late deploy of unchanged properties looks like their rollback, and does the same.
	}
	return latest.ID != r.id && (latest.Follows(r.id) || isWriting && !startedAt.IsZero() && latest.StartedAt.After(startedAt))
}
