package lifecycle

import (
	"cmp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/refusal"
)

// liftProtectionOrRefuse lifts deletion protection in one case only: the stack is rolling
// back the creation that turned it on, and the cluster is not in use.
func (d *decision) liftProtectionOrRefuse(live resource) *Action {
	protected := refuse(refusal.New(refusal.Protected, live.ref.String()))
	if d.intent != toDelete || live.record.Request.Adopted || !aws.ToBool(d.new.cluster.Config.DeletionProtection) {
		return protected
	}
	if signs, next := d.signsOfUse(live); next != nil || signs != "" {
		return cmp.Or(next, protected)
	}
	if isRollingBack, next := d.isRollingBack(); !isRollingBack {
		return cmp.Or(next, protected)
	}

	call := Call{Operation: StartUpdate, Ref: live.ref, Input: &eks.UpdateClusterConfigInput{DeletionProtection: new(false)}}
	switch sent := d.observed.replyTo(call); {
	case !sent.wasReceived():
		d.note("lifting the deletion protection of %s, since the stack is rolling back its creation", live.ref)
		return d.do(call)
	case sent.Err != nil && eksclient.Classify(sent.Err) != eksclient.NoOp:
		return d.failed("lift the deletion protection of "+live.ref.String(), sent.Err)
	}
	return wait("the end of the deletion protection of " + live.ref.String())
}
