package state_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/state"
)

var event = cfn.Event{StackID: "arn:aws:cloudformation:us-east-1:111122223333:stack/prod/1f", LogicalResourceID: "Cluster", RequestID: "2e"}

// Clusters keep these tags for years. Never change a stored text here: add a new version beside it.

func TestFormatVersion1(t *testing.T) {
	stored := map[string]string{
		"ekscfn:owner":    "prod/Cluster@OWNERDIGEST",
		"ekscfn:request":  "v=1 id=B kind=update from=F to=T earlier=A:Z before=1 adopted=true was=old/Cluster@D next=prod2",
		"ekscfn:before-1": "eyJ2ZXJzaW9uIjoiMS4zMiJ9",
		"ekscfn:step":     "request=B name=version key=opjd oneway=true update=1f-2e blocker=3d started=ChSY:opjd unsure=L undo=M waits=3 finished=true",
	}
	assert.Equal(t, state.Record{
		Owner: "prod/Cluster@OWNERDIGEST",
		Request: state.Request{
			Version: 1, ID: "B", Kind: state.Update, From: "F", To: "T", Earlier: []string{"A", "Z"},
			Adopted: true, PreviousOwner: "old/Cluster@D", Successor: "prod2", SuccessorBy: "B",
			Found: plan.Found{Drift: spec.Settings{"version": "1.32"}, AllButDrift: true},
		},
		Step: state.Step{
			Request: "B", Kind: "version", Key: "opjd", MayBeSent: true, UpdateID: "1f-2e", Blocker: "3d",
			Tried: []string{"logging"}, Waits: 3, Finished: true,
		},
	}, state.Read(stored))

	assert.Equal(t, []string{"ekscfn:before-1"}, state.Leftovers(stored, state.Request{}.Tags()))
	delete(stored, "ekscfn:before-1")
	assert.Zero(t, state.Read(stored).Request.Found, "drift that was lost must not read as no drift")
	assert.True(t, state.Read(map[string]string{"ekscfn:request": "v=1 id=B"}).Request.Found.AllButDrift)

	presumed := state.ParseStep("request=B name=logging key=ChSY update=1f unsure=ChSY")
	assert.Equal(t, state.Step{Request: "B", Kind: "logging", Key: "ChSY", MayBeSent: true, Blocker: "1f", Tried: []string{"logging"}}, presumed)
}

func TestAVersion1RequestGetsTodaysFingerprints(t *testing.T) {
	update := event
	update.OldResourceProperties = map[string]any{"Config": map[string]any{"name": "prod"}}
	stored := state.Request{Version: 1, From: "another", To: "RWpJrcHxZiLh"}

	assert.Equal(t, state.Request{Version: 1, To: "old"}, stored.WithFingerprints(update, "old", "new"))
	stored.Version = 2
	assert.Equal(t, stored, stored.WithFingerprints(update, "old", "new"))
}

func TestFormatVersions2And3(t *testing.T) {
	stored := map[string]string{
		"ekscfn:owner": "prod/Cluster@OWNERDIGEST",
		"ekscfn:request": "v=2+id=B+kind=update+at=myc87pc0+from=F+to=T+earlier=A:Z+readonly=true+adopted=true+was=old/Cluster@D+next=prod/web+by=Y" +
			"+steps=lanuzptcrmAGEVD+addons=true+all=true+found=AAAAAaaBBBBBbb+drift=eyJYS1R6IjoiMS4zMiIsInRhZ3MuYSI6ImIifQ",
		"ekscfn:step": "request=B+name=addon+n=15+key=K+addon=coredns+sent=true+update=1f-2e+blocker=3d+tried=lV+unverified=true+unreported=true+waits=3+finished=true",
	}
	want := state.Record{
		Owner: "prod/Cluster@OWNERDIGEST",
		Request: state.Request{
			Version: 2, ID: "B", Kind: state.Update, StartedAt: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), From: "F", To: "T", Earlier: []string{"A", "Z"},
			ReadOnly: true, Adopted: true, PreviousOwner: "old/Cluster@D", Successor: "prod/web", SuccessorBy: "Y", MovesAddons: true,
			Steps: []string{
				"logging", "access", "network", "upgrade-policy", "zonal-shift", "protection", "tier", "components", "remote-networks", "auto-mode",
				"authentication", "egress", "encryption", "version", "addon",
			},
			Found: plan.Found{Checksums: []string{"AAAAAaa", "BBBBBbb"}, Drift: spec.Settings{"version": "1.32", "tags.a": "b"}, AllButDrift: true},
		},
		Step: state.Step{
			Request: "B", Kind: "addon", Number: 15, Key: "K", Addon: "coredns", MayBeSent: true, UpdateID: "1f-2e", Blocker: "3d",
			Tried: []string{"logging", "version"}, Unverified: true, Unreported: true, Waits: 3, Finished: true,
		},
	}
	assert.Equal(t, want, state.Read(stored))

	stored["ekscfn:request"] = strings.NewReplacer("v=2", "v=3", "+to=T", "+to=T+of=W+old=O+new=N+doubt=true+only=true").Replace(stored["ekscfn:request"])
	request := &want.Request
	request.Version, request.FromAsSent, request.ToAsSent, request.MayBeRollback, request.OnlyRecorded = 3, "O", "N", true, true
	request.Writer = "W"
	assert.Equal(t, want, state.Read(stored))
	assert.Equal(t, stored["ekscfn:request"], want.Request.String())
	assert.Equal(t, stored["ekscfn:step"], want.Step.String())

	assert.Equal(t, []state.Kind{"create", "attach", "replace", "rollback", "refused"},
		[]state.Kind{state.Create, state.Attach, state.Replace, state.Rollback, state.Refused})
	assert.EqualValues(t, "prod/Cluster@jJZVQmYW7XECYNSW", state.OwnerOf(event))
	assert.Equal(t, "xoMTR4f9m_A3", state.IDOf(event))
	assert.Equal(t, "SJ6eP4fP", state.Fingerprint(spec.Settings{"name": "prod"}, true))
}

func TestEveryKindOfStepCanBeStored(t *testing.T) {
	kinds := []string{plan.AddonStep}
	for _, kind := range plan.Kinds() {
		if kind.Type != "" {
			kinds = append(kinds, kind.Name)
		}
	}
	longest := state.Step{
		Request: state.IDOf(event), Kind: "remote-networks", Number: 999, Key: state.KeyOf(""), MayBeSent: true,
		Blocker: strings.Repeat("u", 36), Tried: kinds, Unverified: true, Waits: 90, Finished: true,
	}
	addon := longest
	addon.Kind, addon.Addon, addon.Waits, addon.Finished = plan.AddonStep, strings.Repeat("a", 100), 0, false

	for _, step := range []state.Step{longest, addon} {
		assert.Equal(t, step, state.ParseStep(step.String()))
		assert.LessOrEqual(t, len(step.String()), 256)
	}
}

func TestARequestOfAnyLengthIsSplitOverTags(t *testing.T) {
	huge := cfn.Event{StackID: "a/" + strings.Repeat("é, ", 100) + "/b", LogicalResourceID: strings.Repeat("L", 255)}
	stale := state.Request{Found: plan.Found{Drift: spec.Settings{"tags.x": strings.Repeat("x", 2000)}}}.Tags()
	for length := range 600 {
		request := state.Request{Version: state.Version, Steps: slices.Repeat([]string{"version"}, length+1)}
		if length%2 == 0 {
			request.PreviousOwner, request.Found.Drift = state.OwnerOf(huge), spec.Settings{"tags.é": "界,"}
		}
		written := request.Tags()
		for key, value := range written {
			assert.Regexp(t, `^[\w +\-=.:/@]{1,256}$`, value, key)
		}
		assert.Equal(t, len(request.String()) <= 256, len(written) == 1)
		assert.Len(t, state.Leftovers(stale, written), len(stale)-len(written))

		tags := maps.Clone(stale)
		maps.Copy(tags, written)
		assert.Equal(t, request, state.Read(tags).Request, "an earlier request's further tags are passed over")
	}
}

func TestARequestRemembersTheLastFewBeforeIt(t *testing.T) {
	var request state.Request
	for i := range 6 {
		request = state.Request{ID: fmt.Sprint(i, "-request")}.After(request)
	}
	assert.Equal(t, []string{"4-requ", "3-requ", "2-requ", "1-requ"}, request.Earlier)
	assert.Equal(t, request, request.After(request), "a duplicate does not follow itself")
	assert.True(t, request.Follows("1-request"))
	assert.False(t, request.Follows("5-request"))
	assert.False(t, state.ParseRequest("earlier=:").Follows("1-request"))
}

func TestAStepSpeaksOnlyOfItsOwnRequest(t *testing.T) {
	record := state.Record{Request: state.Request{ID: "A", Kind: state.Create}, Step: state.Step{Request: "A", Finished: true, Unreported: true}}
	assert.True(t, record.IsFinished())
	assert.True(t, record.IsUnreported())

	record.Request = state.Request{ID: "B", Kind: state.Update}
	assert.False(t, record.IsFinished())
	assert.False(t, record.IsUnreported())
}

func TestAStepCountsAsTriedOnceItMayHaveBeenSent(t *testing.T) {
	step := state.Step{Kind: "access", Tried: []string{"logging"}}
	assert.Equal(t, []string{"logging"}, step.AllTried())
	step.MayBeSent = true
	assert.Equal(t, []string{"logging", "access"}, step.AllTried())
	step.Tried = step.AllTried()
	assert.True(t, slices.Equal(step.Tried, step.AllTried()))
}

func TestOwnership(t *testing.T) {
	me, sibling, successor := event, event, event
	sibling.LogicalResourceID, successor.StackID = "Other", event.StackID+"0"

	assert.Equal(t, "prod/Cluster", state.OwnerOf(me).Label())
	assert.False(t, state.Owner("").Excludes(state.OwnerOf(me)), "the CDK's handler tags nothing")
	assert.False(t, ("relabelled" + state.OwnerOf(me)).Excludes(state.OwnerOf(me)))
	assert.True(t, state.OwnerOf(sibling).Excludes(state.OwnerOf(me)))
	assert.True(t, state.OwnerOf(successor).Excludes(state.OwnerOf(me)), "a new stack of the same name is another stack")
	assert.True(t, state.Owner("scribbled").Excludes(state.OwnerOf(me)), "doubt spares the cluster")
}

func TestPlainKeepsOnlyWhatEveryTagAllows(t *testing.T) {
	assert.Equal(t, "azAZ09-_./@_______", state.Plain("azAZ09-_./@`{[: +é!", 18))
}

func TestDamagedTagsAreReadAsFarAsPossible(t *testing.T) {
	got := state.Read(map[string]string{"ekscfn:request": "id=B+later=field+=+more=2000000000+drift=!+steps=?", "ekscfn:step": "waits=x"})
	assert.Equal(t, state.Record{Request: state.Request{ID: "B"}}, got)
}
