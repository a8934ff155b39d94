package lifecycle

import (
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// intent answers the question "What is this request?".
type intent int

const (
	// deployOrRollback is an Update that may be either. CloudFormation sends the
	// rollback of a change from A to B exactly as it sends a deploy from B to A.
	deployOrRollback intent = iota
	toCreate
	toAttach
	toDeploy
	toReplace
	toRollBack
	toDelete
	toDoNothing
)

// stage says how far a request had got when this invocation began.
type stage int

const (
	// previewed is a deploy that has not started, about which ekscfn plan asks.
	previewed stage = iota
	// arrived is onEvent, which alone can change the physical ID.
	arrived
	// pending is a poll that may have to start the work, because AWS was too busy for onEvent.
	pending
	// started is a poll of a request whose work onEvent has started, or found needless.
	started
	// startedByOlderHandler is a poll after the onEvent of release 0.1 or of the CDK, which hand over no conclusion.
	startedByOlderHandler
)

func stageOf(event cfn.Event, phase Phase) stage {
	switch {
	case phase == Preview:
		return previewed
	case phase == OnEvent:
		return arrived
	case event.EksPending != "":
		return pending
	case event.EksRequest == "":
		return startedByOlderHandler
	}
	return started
}

func (s stage) isPoll() bool { return s == pending || s.hasStarted() }

func (s stage) hasStarted() bool { return s == started || s == startedByOlderHandler }

// intentOfEvent returns what the event alone says, with the fields that onEvent has added to it.
func (r Request) intentOfEvent() intent {
	switch {
	case r.RequestType == cfn.Delete && r.handed.Request.ReadOnly:
		return toDoNothing // onEvent found nothing to delete, so whatever has the name now came later.
	case r.RequestType == cfn.Delete:
		return toDelete
	case r.RequestType == cfn.Create && r.new.Attaches():
		return toAttach
	case r.RequestType == cfn.Create, r.EksPending == cfn.Creating:
		return toCreate
	case r.EksPending == cfn.Updating, r.stage == previewed:
		return toDeploy
	case r.EksPending == cfn.RollingBack:
		return toRollBack
	}
	return deployOrRollback
}

// intentOfOwnRecord returns what an Update that has begun concluded about itself.
func intentOfOwnRecord(own state.Request) intent {
	switch own.Kind {
	case state.Create:
		return toCreate
	case state.Attach:
		return toAttach
	case state.Replace:
		return toReplace
	case state.Rollback:
		return toRollBack
	}
	if own.MayBeRollback {
		return deployOrRollback
	}
	return toDeploy
}

// intentOfStatus returns what an Update is, if the stack's status is up to date.
func intentOfStatus(status cfn.StackStatus) intent {
	switch {
	case status == unknownStatus:
		return deployOrRollback
	case status.IsRollback():
		return toRollBack
	}
	return toDeploy
}

// isAwaitedIn reports whether CloudFormation can be waiting for a request with this intent.
func (i intent) isAwaitedIn(status cfn.StackStatus, requestType cfn.RequestType) bool {
	fitsEitherWay := i == deployOrRollback || i == toDelete
	return status.MayAwait(requestType) && (fitsEitherWay || status.IsRollback() == (i == toRollBack))
}

// asPending returns what tells the polls to start an Update with this intent.
func (i intent) asPending() cfn.Work {
	switch i {
	case deployOrRollback:
		return cfn.Undecided
	case toRollBack:
		return cfn.RollingBack
	default:
		return cfn.Updating
	}
}
