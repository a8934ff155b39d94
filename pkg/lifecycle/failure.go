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
	default:
		action = refuse(because(refusal.CallFailed))
	}
	action.Cause = err
	return action
}

// meansNotYet reports whether the same call may succeed in a later poll.
func meansNotYet(err error) bool {
	class := eksclient.Classify(err)
	return class == eksclient.Transient || class == eksclient.Busy
}
