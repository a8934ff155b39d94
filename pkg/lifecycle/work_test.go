package lifecycle

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/state"
)

func TestWhatADeployTakesUp(t *testing.T) {
	for reason, tc := range map[string]struct {
		kind state.Kind
		step state.Step
		want state.Step
	}{
		"an update that may still run":    {state.Update, state.Step{UpdateID: "u"}, state.Step{Blocker: "u", Unverified: true}},
		"not one that has ended":          {state.Update, state.Step{UpdateID: "u", Finished: true}, state.Step{Unverified: true}},
		"nor an add-on's":                 {state.Update, state.Step{UpdateID: "u", Addon: "coredns"}, state.Step{Unverified: true}},
		"a refusal has started nothing":   {state.Refused, state.Step{}, state.Step{}},
		"nor has a replacement, in place": {state.Replace, state.Step{}, state.Step{}},
	} {
		var w work
		w.takeUp(recordOf(tc.kind, "A", "B", tc.step))
		assert.Equal(t, tc.want, w.step, reason)
	}
}

func TestWhatAPollAssumesOfItsSteps(t *testing.T) {
	for reason, tc := range map[string]struct {
		phase    Phase
		recorded string
		want     []string
	}{
		"any may have run if the tags are gone": {Poll, "", []string{"logging"}},
		"but not if they are only late":         {Poll, "earlier", nil},
		"nor in another try of onEvent":         {OnEvent, "", nil},
	} {
		d := decision{Request: requestOf(t, cfn.Event{RequestType: cfn.Update}, tc.phase)}
		d.handed = state.Record{Request: state.Request{ID: d.id, Steps: []string{"logging"}}, Step: state.Step{Request: d.id}}

		w, _ := d.resume(resource{record: state.Record{Request: state.Request{ID: tc.recorded}}})

		assert.Equal(t, tc.want, w.step.Tried, reason)
	}

	d := decision{Request: requestOf(t, cfn.Event{RequestType: cfn.Update}, Poll)}
	w, _ := d.resume(resource{record: state.Record{Request: state.Request{ID: d.id, Kind: state.Update}, Step: state.Step{UpdateID: "earlier"}}})
	assert.Equal(t, state.Step{Request: d.id}, w.step, "only a rollback keeps an earlier request's step")
}

func TestWhichStepsMayHaveBeenSentBefore(t *testing.T) {
	request := requestOf(t, cfn.Event{RequestType: cfn.Update}, Poll)
	announced := state.Step{Request: request.id, Key: "step", MayBeSent: true}
	for reason, tc := range map[string]struct {
		shown, handed state.Step
		want          bool
	}{
		"the tags show it":       {shown: announced, want: true},
		"onEvent handed it over": {handed: announced, want: true},
		"EKS turned it down":     {shown: state.Step{Request: request.id, Key: "step"}},
		"it is another step":     {shown: state.Step{Request: request.id, Key: "other", MayBeSent: true}},
		"or another request's":   {shown: state.Step{Request: "other", Key: "step", MayBeSent: true}},
	} {
		live := aCluster(ours, noon)
		read := Result{Call: live.ref.readCall(), Cluster: &types.Cluster{Tags: map[string]string{state.StepTag: tc.shown.String()}}}
		d := decision{Request: request, observed: Observed{read}}
		d.handed.Step = tc.handed

		assert.Equal(t, tc.want, d.wasAnnouncedEarlier(work{live: live, step: announced}), reason)
	}
}

func TestWhichAnnouncementsNeedNoConfirmation(t *testing.T) {
	live := aCluster(ours, noon)
	announcement := live.tagCall(plan.Retag{Set: map[string]string{state.StepTag: "step"}})
	withRecord := live.tagCall(plan.Retag{Set: map[string]string{state.StepTag: "step", state.OwnerTag: "owner"}})
	for reason, tc := range map[string]struct {
		observed Observed
		want     bool
	}{
		"it was written by itself":    {Observed{{Call: announcement}}, false},
		"it came with the record":     {Observed{{Call: withRecord}}, true},
		"it was there already":        {Observed{{Call: stackCall}}, true},
		"it could not be written now": {Observed{{Call: announcement, Err: assert.AnError}}, true},
	} {
		d := decision{Request: requestOf(t, cfn.Event{RequestType: cfn.Update}, OnEvent), observed: tc.observed}
		assert.Equal(t, tc.want, d.confirmAnnouncement(work{live: live}) == nil, reason)
	}
}

func TestOnlyADeployWithWorkNeedsItsRecord(t *testing.T) {
	for reason, tc := range map[string]struct {
		request state.Request
		fails   bool
	}{
		"it has steps":    {state.Request{Kind: state.Update, Steps: []string{"logging"}}, true},
		"it adopts":       {state.Request{Kind: state.Update, Adopted: true}, true},
		"it does neither": {state.Request{Kind: state.Update}, false},
		"it rolls back":   {state.Request{Kind: state.Rollback, Steps: []string{"logging"}}, false},
	} {
		d := decision{Request: requestOf(t, cfn.Event{RequestType: cfn.Update}, OnEvent)}
		w := work{live: aCluster(ours, noon), request: tc.request}
		d.observed = Observed{{Call: w.live.tagCall(d.unsavedTags(w)), Err: assert.AnError}}

		assert.Equal(t, tc.fails, d.save(w) != nil, reason)
	}
}

func TestOnlyADeployThatHasNotBegunLooksInTheOldRolesAccount(t *testing.T) {
	for reason, tc := range map[string]struct {
		phase  Phase
		intent intent
		handed string
		want   bool
	}{
		"a deploy":                            {OnEvent, toDeploy, "", true},
		"a rollback":                          {OnEvent, toRollBack, "", false},
		"another try of one that has begun":   {OnEvent, toDeploy, "id=r", false},
		"a poll after an older onEvent":       {Poll, toDeploy, "", false},
		"a replacement that is being created": {OnEvent, toCreate, "", false},
	} {
		event := cfn.Event{RequestType: cfn.Update, Started: cfn.Started{EksRequest: tc.handed}}
		d := decision{Request: requestOf(t, event, tc.phase, `"AssumeRoleArn": "arn:aws:iam::444455556666:role/r"`), intent: tc.intent}
		d.observed = Observed{{Call: Ref{Cluster: "prod"}.readCall(), Err: &types.ResourceNotFoundException{}}}

		_, next := d.readCurrent()

		assert.Equal(t, tc.want, next != nil && next.Calls[0].Ref.inOldAccount, reason)
	}
}
