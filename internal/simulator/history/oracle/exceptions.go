package oracle

import (
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// Exception is a case in which a rule is waived, because no provider could keep it
// or because the user has asked for something else. The empty one waives nothing.
type Exception string

// What AWS, the waiter or the user does.
const (
	// CrashNotRetried is a function that died under a waiter that does not try again,
	// as the CDK's does not. That fails the request. If it was the onEvent of a Create,
	// or a Delete in a clean-up, the provider is never called for that cluster again.
	CrashNotRetried Exception = "the function crashed and was not tried again"
	// DeleteSwallowed is a Create that is retried under the marker ID of the CDK's waiter, and then cancelled.
	DeleteSwallowed Exception = "the CDK's waiter keeps the Delete from the provider"
	// FailedInEKS is an undo step or a deletion that EKS ended in failure.
	FailedInEKS Exception = "EKS failed an undo step"
	// NeededCallDenied is a rollback or a Delete that may not make a call without which it cannot do its work.
	NeededCallDenied Exception = "a call that a rollback or a Delete needs is denied"
	// NotPermitted is a role that may not tag a new profile, or may not list what it has created under generated names.
	NotPermitted Exception = "the role may not tag or list what it creates"
	// RoleForgotten is a cluster, or its record, in an account where a later request names no role.
	RoleForgotten Exception = "no request names a role in the cluster's account any more"
	// NameForgotten is a replacement under another name, when the old cluster's record of it is removed or late.
	// Finding it would take reading every cluster of the account.
	NameForgotten Exception = "neither a request nor a record names a replacement any more"
	// KeptByPolicy is a cancelled Create under Retain, which gets no Delete, or under a policy that forbids deletion.
	KeptByPolicy Exception = "a policy keeps the cluster of a cancelled Create"
	// Undeletable is a cluster with deletion protection or children.
	Undeletable Exception = "the cluster has deletion protection or children"
	// RollbackSkipped is a resource that the user told a rollback to leave as it is.
	RollbackSkipped Exception = "the user skipped the resource in a rollback"
	// RollbackMayNotUpdate is the rollback of an adoption, which goes back to policies without Update.
	RollbackMayNotUpdate Exception = "the rollback's policies forbid updates"
)

// What a provider cannot tell apart.
const (
	// StackUnreadable is a cancelled or repeated request that cannot read its stack, and so
	// looks exactly like one that CloudFormation is waiting for.
	StackUnreadable Exception = "a late request could not read its stack"
	// TemplateUnreadable is a request that cannot see which resources its deploy drops or retains.
	TemplateUnreadable Exception = "the template that is being deployed cannot be read"
	// RollbackInDoubt is an Update that may be a deploy or a rollback: it cannot read its stack,
	// or it is a deploy that has left no record and arrives again during its rollback.
	RollbackInDoubt Exception = "an Update could not tell whether it is a rollback"
	// SeemedAwaited is a Create that CloudFormation did not hear, though its stack was deploying. It was
	// cancelled just as it ended, or a duplicate answered first, or the next deploy had begun and no date shows that.
	SeemedAwaited Exception = "the stack seemed to wait for a Create, and did not"
	// TagsMissing is a new cluster that lost its tags, and looks like one that was there before.
	TagsMissing Exception = "the tags that identify an unreported cluster are missing"
	// LooksLikeDrift is a setting that an unsettled deploy left wrong, when no record says so.
	LooksLikeDrift Exception = "unsettled work cannot be told from drift"
	// NoRecord is a rollback that cannot know what its deploy found. It goes by the
	// earlier template, unless that would widen access, destroy nodes or lift protection.
	NoRecord Exception = "there is no record of what the deploy found"
	// KeyAlias is a cluster that has a key already, whose ARN cannot be compared with an alias.
	KeyAlias Exception = "a key alias cannot be compared with a key"
)

// waive reports whether there is an exception, and notes its use.
func (o *Oracle) waive(exception Exception) bool {
	if exception != "" && !slices.Contains(o.exceptions, exception) {
		o.exceptions = append(o.exceptions, exception)
	}
	return exception != ""
}

// lossException waives the first invariant for a cluster that no deploy has succeeded with. Its name
// reached CloudFormation in the waiter's answer to a crash, so it looks like that of a cancelled request.
func lossException(r *request, deleted *resource) Exception {
	if creator := deleted.createdBy; creator != nil && creator.crashed && creator.owner() == r.owner() && !deleted.everSucceeded {
		return CrashNotRetried
	}
	return ""
}

// leakException waives the second invariant.
func (o *Oracle) leakException(leaked *resource) Exception {
	switch creator := leaked.createdBy; {
	case creator.crashed && creator.Event.PhysicalResourceID == "":
		return CrashNotRetried
	case creator.Event.PhysicalResourceID == stack.NeverCreated:
		return DeleteSwallowed
	case !creator.deletes || !creator.old.deletes, creator.target != nil && creator.target.retained:
		return KeptByPolicy
	case creator.wasDenied("TagResource", "CreateFargateProfile") && leaked.profile != "":
		return NotPermitted
	case o.isUndeletable(leaked):
		return Undeletable
	case creator.stackUnreadable && (creator.Cancelled || len(creator.Late) > 0):
		return StackUnreadable
	}
	return leaked.leakExcusedBy
}

// excuseOutOfReach is for what neither the old nor the new properties of a request lead to.
func (o *Oracle) excuseOutOfReach(r *request) {
	reaches := func(t *template) bool {
		return t.inOtherAccount == r.inOtherAccount || t.inOtherAccount == r.old.inOtherAccount
	}
	for _, resource := range o.resources {
		switch creator := resource.createdBy; {
		case creator == nil:
		case resource == r.target && !reaches(creator.template):
			resource.sparingExcusedBy = RoleForgotten
			o.waive(RoleForgotten)
		case !reaches(creator.template), !reaches(creator.old): // The record of a replacement is on the old cluster.
			resource.leakExcusedBy = RoleForgotten
		case creator != r && !r.leadsTo(creator) && (creator.lostTags || o.tagsShowAt.After(creator.Sent)):
			resource.leakExcusedBy = NameForgotten
		}
	}
}

// leadsTo reports whether a request's properties say where to find what another created. An unmarked profile
// may be the stack's own, under a role that may not tag, so only the rollback of its replacement can claim it.
func (r *request) leadsTo(creator *request) bool {
	if creator.clusterName != "" && creator.target != nil {
		return r.rollsBack() && r.Event.RequestType == cfn.Update && r.old == creator.template
	}
	return creator.name == r.name || creator.name == r.old.name
}

// successException waives the third invariant for one setting.
func (r *request) successException(answered *resource, name string) Exception {
	if answered.createdBy == r {
		return ""
	}
	endsLogs := name == "logs" && !includes(r.settings[name], r.before[name]) // They may be someone's audit trail.
	isOutOfReach := endsLogs || isRisky(name, r.before, r.settings) || cannotGoBack(name, r.before, r.settings)
	mayBeAnotherToolsTag := isTag(name) && r.settings[name] == ""
	switch {
	case name == encryptionKey && answered == r.target && r.before[name] != "none" && strings.Contains(r.before[name]+r.settings[name], "alias/"):
		return KeyAlias
	case r.stackUnreadable && r.template == answered.applied && isOutOfReach:
		return RollbackInDoubt // It goes back from an unfinished deploy, exactly as its rollback would.
	case r.changesFrom(r.old)[name]:
	case r.canSeeMissingRecord(answered) && (isOutOfReach || mayBeAnotherToolsTag):
		return LooksLikeDrift
	case !r.canSeeMissingRecord(answered) && answered.recordLost: // It looks like a cluster from the CDK's handler.
		return LooksLikeDrift
	}
	return ""
}

// canSeeMissingRecord reports whether a deploy can tell that an earlier one has left no record:
// the record is an older deploy's, or there is none and the deploy is a retry with the same properties.
func (r *request) canSeeMissingRecord(answered *resource) bool {
	if answered.recordLost {
		return r.template == r.old
	}
	return answered.unrecordedDeploy
}

// failureException lets a rollback or a Delete fail.
func (o *Oracle) failureException(r *request) Exception {
	switch {
	case r.crashed:
		return CrashNotRetried
	case o.failedInEKS(r):
		return FailedInEKS
	case r.lacksPermission():
		return NeededCallDenied
	case r.stackUnreadable && r.Event.RequestType == cfn.Update && r.isUnsafeAsADeploy():
		return RollbackInDoubt
	}
	return ""
}

// lacksPermission leaves out lists, the provider's own tags, and a denial that a rollback did not try again.
func (r *request) lacksPermission() bool {
	for operation, times := range r.denials {
		isOptional := strings.HasPrefix(operation, "List") || operation == "GetTemplate" || strings.HasSuffix(operation, "agResource") && !r.changes(isTag)
		if !isOptional && (times > 1 || !r.rollsBack()) {
			return true
		}
	}
	return false
}

// isUnsafeAsADeploy reports whether an Update that cannot read its stack has to stop, since as a
// deploy it would replace, take over or expose its resource, or could not truly succeed.
func (r *request) isUnsafeAsADeploy() bool {
	for name, want := range r.settings {
		isInPlay := r.target != nil && r.mayMatch(r.target, name) && r.before[name] != want
		if isInPlay && (isOneWay(name) || isRisky(name, r.before, r.settings)) {
			return true
		}
	}
	return r.updates && !r.old.updates || r.replaces()
}

// templateException waives the rules that need the stack's resources and its new template.
func (o *Oracle) templateException(r *request) Exception {
	if o.declared.hidden || r.stackUnreadable || r.wasDenied("ListStackResources", "GetTemplate") {
		return TemplateUnreadable
	}
	return ""
}

// restoreException lets a rollback leave a setting at a value that its deploy did not find.
func (w *unsettledWork) restoreException(name, value string, live settings) Exception {
	if w.rollback == nil {
		return ""
	}
	// The provider is not told when a deploy fails after its own request has succeeded,
	// so the next deploy's record replaces that one's. It also replaces the record which showed that a deploy wrote nothing.
	recordReplaced := slices.ContainsFunc(w.deploys[:len(w.deploys)-1], func(r *request) bool { return r.endedInSuccess() || !r.wrote })
	foundLater := slices.ContainsFunc(w.deploys, func(r *request) bool { return r.before[name] == value || r.before[changingPrefix+name] == value })
	tookRiskyStep := isRisky(name, w.found, live) && isRisky(name, w.rollback.before.withPendingChanges(), live)
	followsTemplate := value == w.rollback.settings[name] && !tookRiskyStep
	looksLikeNextDeploy := w.lastDeploy().Failure() == "" && w.lastDeploy().old != w.rollback.template
	switch {
	case !w.rollback.updates:
		return RollbackMayNotUpdate
	case (w.recordLost || recordReplaced) && (followsTemplate || foundLater || isRisky(name, live, w.rollback.settings)):
		return NoRecord
	case w.sawStaleTags && isTag(name):
		return NoRecord
	case w.rollback.stackUnreadable && (followsTemplate || looksLikeNextDeploy && value == w.rollback.settings[name]):
		return RollbackInDoubt
	case w.rollback.stackWasBusy && !w.rollback.changed && (looksLikeNextDeploy || w.lastDeploy().template != w.rollback.old):
		// The rollback of several deploys looks like a next one that has been cancelled since.
		return RollbackInDoubt
	}
	return ""
}

// lateException waives the fifth invariant.
func lateException(r *request) Exception {
	if r.stackUnreadable {
		return StackUnreadable
	}
	return ""
}
