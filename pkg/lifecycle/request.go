package lifecycle

import (
	"cmp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/state"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// Phase says who asks.
type Phase int

// The phases.
const (
	OnEvent Phase = iota
	Poll
	// Preview is OnEvent for a deploy that has not started. Its caller stops at the first change.
	Preview
)

// Request is an event, and what follows from it alone.
type Request struct {
	cfn.Event
	stage            stage
	now              time.Time
	policiesDisabled bool

	kind spec.Kind
	// old is the zero value unless the event is an Update.
	old, new properties
	// id and owner stand for the request and its resource in the tags.
	id    string
	owner state.Owner
	// handed is what onEvent, or an earlier try of it, concluded and how far it got.
	handed state.Record
}

// NewRequest reads an event. It fails only for one that CloudFormation would not send to this provider.
func NewRequest(event cfn.Event, phase Phase, now time.Time, policiesDisabled bool) (Request, error) {
	if err := validation.Event(event, phase == Poll); err != nil {
		return Request{}, err
	}
	r := Request{Event: event, stage: stageOf(event, phase), now: now, policiesDisabled: policiesDisabled, id: state.IDOf(event), owner: state.OwnerOf(event)}
	r.handed = state.HandedOver(event.Started)
	r.kind, _ = spec.KindOf(event.ResourceType)
	read, rules := readCluster, validation.Options{PoliciesDisabled: policiesDisabled}
	if r.kind == spec.KindProfile {
		read = readProfile
	}
	r.new = read(event.ResourceProperties, rules)
	if event.RequestType == cfn.Update {
		r.old = read(event.OldResourceProperties, rules)
	}
	return r, nil
}

// Retrying returns the request for another try, with what the last one concluded about the same resource.
func (r Request) Retrying(last Action) Request {
	r.EksStackUnreadable = r.EksStackUnreadable || last.Started.EksStackUnreadable
	if r.stage == arrived && last.Started.PhysicalResourceID == "" && last.Started.EksRequest != "" {
		r.handed = state.HandedOver(last.Started)
	}
	return r
}

// sentAt returns when the request was sent or, failing that, when it arrived. Only the first puts requests in their true order.
func (r Request) sentAt() time.Time { return cmp.Or(r.SentAt(), r.now) }

// isOverADay is false if the start is not known.
func isOverADay(start, end time.Time) bool { return !start.IsZero() && end.Sub(start) > 24*time.Hour }

// wasSentBefore reports whether CloudFormation is known to have sent the request before a time on another clock.
func (r Request) wasSentBefore(moment time.Time) bool {
	const clockSkew = time.Minute
	sent := r.SentAt()
	return !sent.IsZero() && moment.After(sent.Add(clockSkew))
}

// isFromThisUpdate reports whether something is known to have happened since the stack's update began.
// A rollback may move that time, so what is from before it may still belong to the update.
func (r Request) isFromThisUpdate(moment time.Time, stack cfn.Stack) bool {
	return r.canCompareTimes(stack) && !moment.Before(stack.LastUpdated.Truncate(time.Second))
}

// canCompareTimes reports whether records and the stack both give times on CloudFormation's clock.
func (r Request) canCompareTimes(stack cfn.Stack) bool {
	return !r.SentAt().IsZero() && !stack.LastUpdated.IsZero()
}

// RoleFor returns whom to act as for a resource, under the session name that the CDK's handler uses.
func (r Request) RoleFor(ref Ref) eksclient.Role {
	stated := r.new
	if ref.inOldAccount {
		stated = r.old
	}
	if stated.AssumeRoleArn == "" {
		return eksclient.Role{}
	}
	const maxSessionName = 64
	session := state.Plain("AWSCDK.EKSCluster."+string(r.RequestType)+"."+r.RequestID, maxSessionName)
	return eksclient.Role{ARN: stated.AssumeRoleArn, ExternalID: stated.ExternalID, SessionName: strings.ReplaceAll(session, "/", "_")}
}

// accountOf returns the account in which properties act. Without a role that is the function's, taken to be the stack's.
func (r Request) accountOf(p properties) string {
	return cmp.Or(accountIn(spec.OrZero(p.Common).AssumeRoleArn), accountIn(r.StackID))
}

// accountIn returns "" for a text that is no ARN.
func accountIn(text string) string {
	parsed, _ := arn.Parse(text)
	return parsed.AccountID
}

func (r Request) changesAccount() bool {
	return r.RequestType == cfn.Update && r.accountOf(r.old) != r.accountOf(r.new)
}

// mayTakeName reports whether the physical ID is the resource's name, or can still become that.
func (r Request) mayTakeName(ref Ref) bool {
	return !r.stage.isPoll() || ref.name() == r.PhysicalResourceID
}

// newResource returns the resource that the request would create.
func (r Request) newResource() Ref {
	return r.new.ref(cmp.Or(r.new.name, r.GeneratedName(r.new.maxGeneratedName)))
}

// hasMadeUpID reports whether the physical ID stands for a Create that never named its resource.
func (r Request) hasMadeUpID() bool {
	// A waiter uses a marker that is no valid name as the ID when onEvent fails a Create.
	isMarker := r.RequestType != cfn.Create && !Ref{Cluster: r.PhysicalResourceID}.canExist()
	isStated := r.PhysicalResourceID == r.new.name || r.PhysicalResourceID == r.old.name
	return isMarker || strings.HasPrefix(r.PhysicalResourceID, r.MadeUpID("")) && !isStated
}
