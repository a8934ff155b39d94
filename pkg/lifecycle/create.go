package lifecycle

import (
	"cmp"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/state"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// createOrAttach starts a resource that joins its stack.
func (d *decision) createOrAttach() *Action {
	if invalid := d.new.invalid(); invalid != nil {
		return refuse(invalid)
	}
	d.report.Plan = d.new.planDeploy(properties{}, resource{}, plan.History{}, inventory.Inventory{})
	switch first := d.report.Plan; {
	case first.Action == plan.Refuse:
		return refuse(first.Refusals...)
	case first.Attach != "":
		return d.attach(first.Attach)
	}
	return d.create(d.newResource())
}

func (d *decision) pollCreate() *Action {
	if d.hasMadeUpID() && d.stage == pending && d.intent == toCreate {
		return refuse(refusal.New(refusal.CreateUnconfirmed, d.newResource().String()))
	}
	if d.intent == toAttach {
		return d.attach(d.PhysicalResourceID)
	}
	return d.create(d.new.ref(d.PhysicalResourceID))
}

// create makes a new resource and sees it through. A Delete of the physical ID follows
// any failure, so a stated name becomes that ID only once it is known to be this request's.
func (d *decision) create(ref Ref) *Action {
	if !d.mayTakeName(ref) {
		return refuse(refusal.New(refusal.TooLateToReplace, string(d.kind)))
	}
	d.intent = toCreate
	if d.new.name == "" && !d.stage.isPoll() { // Nobody else can have a generated name, so there is no need to look.
		d.claim(ref, cfn.Creating)
		return cmp.Or(d.checkStackFirst(Ref{}), d.sendCreate(ref))
	}
	if d.RequestType == cfn.Create {
		// If AWS stays busy, the polls fail under this ID, and its Delete removes whatever was made.
		d.started.PhysicalResourceID, d.started.EksPending = d.MadeUpID("unconfirmed"), cfn.Creating
	}
	if next := d.checkStackFirst(ref); next != nil {
		return next
	}
	live, next := d.readResource(ref)
	switch {
	case next != nil:
		return next
	case live.exists():
		return d.createdAlready(live)
	case d.stage.hasStarted():
		return d.awaitCreation(live)
	case ref.Profile != "": // A cluster is often too busy for a profile, which then has to wait in the polls.
		d.claim(ref, cfn.Creating)
	}
	return d.sendCreate(ref)
}

// claim makes the resource's name the physical ID, and tells the polls what work is left to start.
func (d *decision) claim(ref Ref, left cfn.Work) {
	d.started.PhysicalResourceID, d.started.EksPending = ref.name(), left
	d.started.EksRequest, d.started.EksStep = state.Request{ID: d.id, Kind: state.Create}.String(), ""
}

// createdAlready decides whose resource has the name.
func (d *decision) createdAlready(live resource) *Action {
	switch reason := d.reasonToMakeRoom(live); {
	case live.record.Request.ID == d.id && live.record.Request.Kind == state.Create, d.new.name == "", d.stage.hasStarted():
		// This request made it, as its record, its generated name or onEvent shows.
	case d.stage.isPoll() && live.ownership == untagged && live.profile != nil && plan.Describes(d.new.profile, live.profile):
		// The name was free at first, and the role may not tag.
	case live.ownership.isTaggedAsOurs() && live.status == deleting:
		d.claim(live.ref, cfn.Creating)
		return wait("the deletion of the earlier " + live.ref.String())
	case reason != noReason:
		d.claim(live.ref, cfn.Creating)
		return d.remove(live, reason)
	case d.leftBehind(live):
		if next := d.takeBackProfile(live); next != nil {
			return next
		}
	case d.stage.isPoll() && d.awaitCreationTags(live) != nil: // An earlier poll may have created it.
		return d.awaitCreationTags(live)
	default:
		return refuse(refusal.New(refusal.NameTaken, live.ref.String()))
	}
	d.claim(live.ref, "")
	if !d.stage.isPoll() {
		return wait("")
	}
	return d.awaitCreation(live)
}

func (d *decision) sendCreate(ref Ref) *Action {
	request := d.newRecord(state.Create)
	isKept := d.new.cluster != nil && !d.policiesAllowDeletion() // No later request may take it for a leftover.
	tags := union(request.Tags(), d.new.tags, map[string]string{
		state.OwnerTag: string(d.owner),
		state.StepTag:  state.Step{Request: d.id, Unreported: !isKept}.String(),
	})
	call := Call{Operation: CreateResource, Ref: ref, Input: d.new.createInput(ref.name(), tags)}
	if ref.Profile != "" && len(d.new.tags) == 0 && eksclient.Classify(d.observed.replyTo(call).Err) == eksclient.Denied {
		// The CDK's role for a named cluster may not tag its profiles.
		call.Input, call.key = d.new.createInput(ref.name(), nil), "without tags"
	}

	sent := d.observed.replyTo(call)
	switch class := eksclient.Classify(sent.Err); {
	case d.stage == previewed: // A real request warns when the cluster is ready, which keeps that read out of onEvent.
		return cmp.Or(d.warnOfVersion(ref), d.do(call))
	case !sent.wasReceived():
		return cmp.Or(d.refuseIfLate(), d.checkNoClusterLeaves(), d.do(call))
	case sent.Err == nil, class == eksclient.Exists && d.new.name == "":
		d.claim(ref, "")
		return wait("")
	case class == eksclient.Exists:
		return cmp.Or(d.observed.readAfter(sent.position, ref.readCall()),
			d.failed("create "+ref.String()+", which EKS says exists but does not show", eksclient.ErrIncompleteReply))
	case class == eksclient.Rejected && d.new.cluster != nil:
		if advice := validation.QuoteAdvice(aws.ToString(d.new.cluster.Config.Version)); advice != "" {
			return refuse(refusal.New(refusal.UnquotedVersionRejected, "create "+ref.String(), eksclient.Explain(sent.Err), advice).InConfig("version"))
		}
	}
	return d.failed("create "+ref.String(), sent.Err)
}

// awaitCreation is the polls' part, once EKS has accepted the resource.
func (d *decision) awaitCreation(live resource) *Action {
	if !live.exists() {
		return cmp.Or(d.observed.lookAgain(live.ref.readCall(), looksAtNewResource, shortPause), refuse(live.unusable()))
	}
	if live.status == creating {
		return wait("")
	}
	if next := cmp.Or(d.warnOfVersion(live.ref), d.markReported(live)); next != nil {
		return next
	}
	return cmp.Or(d.requireActive(live), d.complete(live))
}

// markReported records that CloudFormation knows the resource's name, or is about to
// through a success or a failure. A resource without that mark may be deleted as the
// remains of a cancelled request, so the answer waits until EKS shows the mark.
func (d *decision) markReported(live resource) *Action {
	if !live.shownRecord.IsUnreported() || !live.ownership.isTaggedAsOurs() || live.status == deleting {
		return nil
	}
	if !live.record.IsUnreported() { // This invocation has written the mark, or a record that replaces it.
		return d.awaitTags(live, d.lastTagsWritten())
	}
	if next := d.refuseIfLateTwice(); next != nil { // A cancelled Create that is marked would never be cleaned up.
		return next
	}
	mark := state.Step{Request: live.record.Request.ID, Finished: true}
	call := live.tagCall(plan.Retag{Set: map[string]string{state.StepTag: mark.String()}})
	if live.unusable() != nil || live.profile != nil { // EKS or the CDK's role may not allow tags on these.
		return d.changeTagsIfAllowed(call)
	}
	return d.changeTags(call)
}

// takeBackProfile returns a named profile to a cluster in which it left one behind, and nil once that is done.
func (d *decision) takeBackProfile(live resource) *Action {
	cluster, next := d.readIfAllowed(Ref{Cluster: live.ref.Cluster})
	if next != nil {
		return next
	}
	back := plan.ProfileReturn(d.new.profile, live.profile, cluster.cluster)
	if back.Action == plan.Refuse {
		return refuse(back.Refusals...)
	}
	w := d.newWork(live, state.Update)
	if live.record.Request.ID == d.id {
		w.request, w.step = live.record.Request, live.record.Step
	}
	if next := cmp.Or(d.save(w), d.changeTags(live.tagCall(back.Retag()))); next != nil {
		return next
	}
	w.step.Finished = true
	return d.save(w)
}
