package lifecycle

import (
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/refusal"
)

// failed decides what a call's error means for the request. The goal says what the call was for.
func (d *decision) failed(goal string, err error) *Action {
	because := func(code refusal.Code) *refusal.Refusal { return refusal.New(code, goal, eksclient.Explain(err)) }
	var action *Action
	switch eksclient.Classify(err) {
	case eksclient.Busy:
		action = wait(because(refusal.CallFailed).Error())
	case eksclient.Transient:
		// onEvent tries harder than a poll, since only it can name a new resource.
		action = wait(because(refusal.AWSBusy).Error())
		action.Retry = !d.stage.isPoll()
	case eksclient.Propagating:
		action = refuse(because(refusal.RoleUnusable))
		action.Retry = true
	case eksclient.Denied:
		action = refuse(because(refusal.CallDenied))
		action.Retry = d.mayBeRollback()
	default:
		action = refuse(because(refusal.CallFailed))
	}
	action.Cause = err
	return action
}

// mayBeRollback reports whether a failure could leave the stack stuck in its rollback. A denial is
// then tried again, since the CDK restores a role's policy just before, and IAM takes a while to follow.
func (d *decision) mayBeRollback() bool {
	status := d.stack().Status
	isOpen := d.intent == toDelete || d.intent == deployOrRollback
	return d.intent == toRollBack || isOpen && (status == unknownStatus || status.IsRollback() || d.intent == toDelete && d.stack().RootID != "")
}

// repeatDeniedCall gives a rollback's call a second try, since even one that it can do without may leave a cluster behind.
func (d *decision) repeatDeniedCall() *Action {
	for _, result := range d.observed {
		call := result.Call
		if result.wasDenied() && call.Operation != ReadStack && d.mayBeRollback() && len(d.observed.repliesTo(call)) == 1 {
			return &Action{Verb: Do, Calls: []Call{call}, Pause: shortPause}
		}
	}
	return nil
}

// meansNotYet reports whether the same call may succeed in a later poll.
func meansNotYet(err error) bool {
	class := eksclient.Classify(err)
	return class == eksclient.Transient || class == eksclient.Busy
}
