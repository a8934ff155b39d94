package status

import (
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"

	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/state"
)

var now = time.Date(2027, time.January, 10, 12, 0, 0, 0, time.UTC)

func ago(minutes int) time.Time { return now.Add(-time.Duration(minutes) * time.Minute) }

// atSecondStep is a deploy of three steps whose second has been running for a minute.
func atSecondStep() observation {
	return observation{
		cluster: &types.Cluster{Name: new("shop"), Status: "ACTIVE", Version: new("1.35")},
		owner:   &owner{Stack: "app", StackStatus: "UPDATE_IN_PROGRESS"},
		record: state.Record{
			Owner:   "app/Cluster@digest",
			Request: state.Request{ID: "r", Kind: state.Update, StartedAt: ago(4), Steps: []string{"logging", "access", "version"}},
			Step:    state.Step{Request: "r", Kind: "access", Number: 2, UpdateID: "u"},
		},
		updates: []update{{ID: "u", Type: "EndpointAccessUpdate", Status: "InProgress", StartedAt: ago(1)}},
	}
}

func TestTheStatesOfADeploy(t *testing.T) {
	for name, test := range map[string]struct {
		change      func(*observation)
		steps, says string
		isIdle      bool
	}{
		"a step runs": {
			change: func(*observation) {}, steps: "done running waiting",
			says: "A deploy is in progress: step 2 of 3 (4m0s so far, about 12m to go)",
		},
		"a step takes longer than usual": {
			change: func(o *observation) { o.updates[0].StartedAt = ago(9) }, steps: "done running waiting", says: "about 10m to go",
		},
		"the step's update may not be read": {change: func(o *observation) { o.updates = nil }, steps: "done running waiting", says: "running, usually 3m"},
		"between two steps":                 {change: func(o *observation) { o.updates[0].Status = "Successful" }, steps: "done done waiting", says: "about 10m to go"},
		"another update is in the way": {
			change: func(o *observation) { o.record.Step.UpdateID, o.record.Step.Blocker = "", "u" },
			steps:  "done waiting waiting", says: "waiting for update u",
		},
		"the step is an earlier request's": {
			change: func(o *observation) { o.record.Step.Request = "earlier" }, steps: "waiting waiting waiting", says: "A deploy is in progress (",
		},
		"the step was not planned": {
			change: func(o *observation) { o.record.Step.Kind = "network" }, steps: "done running waiting waiting", says: "step 2 of 4",
		},
		"the step's number is out of range": {
			change: func(o *observation) { o.record.Step.Number = 1 << 40 }, steps: "done done done running", says: "step 4 of 4",
		},
		"a rollback": {change: func(o *observation) { o.record.Request.Kind = state.Rollback }, steps: "done running waiting", says: "A rollback is in progress"},
		"a step failed": {
			change: func(o *observation) {
				o.owner.StackStatus, o.updates[0].Status, o.updates[0].Errors = "UPDATE_FAILED", "Failed", []string{"IpNotAvailable: none left"}
			},
			steps: "done failed stopped", says: "IpNotAvailable: none left", isIdle: true,
		},
		"the stack gave up while a step runs": {
			change: func(o *observation) { o.owner.StackStatus = "UPDATE_FAILED" }, steps: "done running stopped", says: "The deploy stopped at step 2 of 3",
		},
		"no stack waits this long": {
			change: func(o *observation) { o.owner.StackStatus, o.record.Request.StartedAt, o.updates = "", ago(61), nil },
			steps:  "done stopped stopped", says: "(started 2027-01-10 10:59 UTC)", isIdle: true,
		},
		"finished, in a stack that goes on": {
			change: func(o *observation) { o.record.Step.Finished, o.updates = true, nil }, steps: "done done done", says: "The deploy finished",
		},
		"refused": {
			change: func(o *observation) {
				o.record.Request, o.owner.StackStatus, o.updates = state.Request{ID: "next", Kind: state.Refused}, "UPDATE_FAILED", nil
			},
			says: "was refused", isIdle: true,
		},
		"being created": {
			change: func(o *observation) {
				o.record.Request, o.cluster.Status = state.Request{ID: "next", Kind: state.Create, StartedAt: ago(4)}, "CREATING"
			},
			says: "A creation is in progress (4m0s so far, about 6m to go)",
		},
		"being replaced": {
			change: func(o *observation) {
				o.record.Request = state.Request{ID: "next", Kind: state.Replace, Successor: "green"}
			},
			says: "A replacement by green is in progress",
		},
		"replaced, in a stack that cleans up": {
			change: func(o *observation) {
				o.record.Request = state.Request{ID: "next", Kind: state.Replace, Successor: "green"}
				o.owner.StackStatus = "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS"
			},
			says: "set out to replace this cluster with green",
		},
	} {
		t.Run(name, func(t *testing.T) {
			observed := atSecondStep()
			test.change(&observed)
			r := newReport(observed, now)
			var states []string
			for _, s := range r.Deploy.Steps {
				states = append(states, string(s.State))
			}
			assert.Equal(t, test.steps, strings.Join(states, " "))
			assert.Contains(t, r.text(), test.says)
			assert.Equal(t, !test.isIdle, r.isBusy())
		})
	}
}

func TestTheTagsOfTheFirstReleaseGiveOnlyTheCurrentStep(t *testing.T) {
	observed, key := atSecondStep(), state.KeyOf("access")
	observed.record = state.Read(map[string]string{
		"ekscfn:owner":   "app/Cluster@digest",
		"ekscfn:request": "v=1 id=r kind=update from=a to=b",
		"ekscfn:step":    "request=r name=access key=" + key + " update=u started=" + key,
	})
	r := newReport(observed, now)
	assert.Contains(t, r.text(), "A deploy is in progress: one of an unknown number of steps\n  ▸ access  running for 1m0s")
	assert.Zero(t, r.Deploy.Remaining)
}

func TestAFailedUpdateShowsUntilItIsOldOrARetrySucceeds(t *testing.T) {
	updates := []update{
		{ID: "old", Type: "LoggingUpdate", Status: "Failed", StartedAt: now.AddDate(0, 0, -8)},
		{ID: "retried", Type: "AddonUpdate", Addon: "coredns", Status: "Failed", StartedAt: ago(6)},
		{ID: "another add-on", Type: "AddonUpdate", Addon: "vpc-cni", Status: "Failed", StartedAt: ago(5)},
		{ID: "success", Type: "AddonUpdate", Addon: "coredns", Status: "Successful", StartedAt: ago(4)},
		{ID: "after the success", Type: "AddonUpdate", Addon: "coredns", Status: "Cancelled", StartedAt: ago(3)},
		{ID: "running", Type: "VersionUpdate", Status: "InProgress", StartedAt: ago(2)},
	}
	assert.Equal(t, []update{updates[2], updates[4], updates[5]}, runningOrFailed(updates, now))
}

func TestReadiness(t *testing.T) {
	for name, test := range map[string]struct {
		change   func(*inventory.Inventory)
		want     readiness
		findings int
	}{
		"nodes at the cluster's version": {change: func(*inventory.Inventory) {}, want: ready},
		"nodes that are behind already":  {change: func(inv *inventory.Inventory) { inv.Nodegroups[0].Version = "1.34" }, want: ready, findings: 1},
		"nodes too far behind":           {change: func(inv *inventory.Inventory) { inv.Nodegroups[0].Version = "1.32" }, want: blocked, findings: 1},
		"the newest version":             {change: func(inv *inventory.Inventory) { inv.Versions[0].Name = "1.35" }, want: notOffered},
		"nothing could be read":          {change: func(inv *inventory.Inventory) { *inv = inventory.Inventory{} }, want: unknown},
		"a read was denied": {
			change: func(inv *inventory.Inventory) {
				inv.Denied = map[inventory.Part]string{inventory.Insights: "eks:ListInsights"}
			},
			want: unknown, findings: 1,
		},
	} {
		cluster := atSecondStep().cluster
		upgrade, _ := nextUpgrade(cluster)
		inv := inventory.Inventory{
			Parts: preflight.Needs(upgrade), Versions: []inventory.Version{{Name: "1.36"}}, Nodegroups: []inventory.Nodegroup{{Name: "a", Version: "1.35"}},
		}
		test.change(&inv)
		next := nextVersionOf(cluster, inv, now)
		assert.Equal(t, test.want, next.Readiness, name)
		assert.Len(t, next.Findings, test.findings, name)
	}
}

func TestTagsAndMessagesCannotSteerTheTerminal(t *testing.T) {
	const escape = "\x1b[2J\r"
	observed := atSecondStep()
	observed.owner.Stack, observed.record.Step.Addon, observed.notes = escape, escape, []string{escape}
	observed.updates = append(observed.updates, update{ID: escape, Type: escape, Status: "Failed", StartedAt: now, Errors: []string{escape}})
	var out strings.Builder
	assert.NoError(t, logDisplay{&out}.progress(newReport(observed, now), true))
	assert.NoError(t, logDisplay{&out}.final(newReport(observed, now)))
	assert.NotRegexp(t, "[\x1b\r]", out.String())
}
