package lifecycle_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// recorded is one line of a file in testdata.
type recorded struct {
	Event       *cfn.Event
	StackStatus string
	Started     *cfn.Started
	Settle      bool
	Call        string
	Input       json.RawMessage
	// Made is the ID or ARN in the call's reply, which differs in today's simulator.
	Made string
}

// handOver is an account in which an earlier release has been replaced in the middle of a request.
type handOver struct {
	*world
	event cfn.Event
	// hasStarted is set if onEvent has returned.
	hasStarted bool
}

// atEveryHandOver runs a test from each point within the last request of a recording, in every earlier format.
func atEveryHandOver(t *testing.T, name string, test func(*handOver)) {
	t.Helper()
	atEveryHandOverIn(t, "version1/"+name, test)
	atEveryHandOverIn(t, "version2/"+name, test)
}

func atEveryHandOverIn(t *testing.T, name string, test func(*handOver)) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name + ".jsonl")
	require.NoError(t, err)
	lines := slices.Collect(strings.Lines(string(text)))
	for end := len(lines); !strings.HasPrefix(lines[end-1], `{"event"`); end-- {
		t.Run(fmt.Sprint(name, "/line ", end), func(t *testing.T) { test(replay(t, lines[:end])) })
	}
}

func replay(t *testing.T, lines []string) *handOver {
	t.Helper()
	h := &handOver{world: newWorld(t, simulator.Options{})}
	var renamed []string
	for _, text := range lines {
		var line recorded
		require.NoError(t, json.Unmarshal([]byte(strings.NewReplacer(renamed...).Replace(text)), &line))
		switch {
		case line.Event != nil:
			h.event, h.hasStarted = *line.Event, false
			h.sim.SetStackStatus(h.event.StackID, line.StackStatus)
		case line.Started != nil:
			h.event, h.hasStarted = h.event.With(*line.Started), true
		case line.Settle:
			h.sim.Settle()
		default:
			if made := repeatCall(t, eks.NewFromConfig(h.sim.AWSConfig()), line); made != "" {
				renamed = append(renamed, line.Made, made)
			}
		}
	}
	return h
}

func repeatCall(t *testing.T, client *eks.Client, line recorded) (made string) {
	t.Helper()
	switch line.Call {
	case "CreateCluster":
		callWith(t, client.CreateCluster, line.Input)
	case "DeleteCluster":
		callWith(t, client.DeleteCluster, line.Input)
	case "TagResource":
		callWith(t, client.TagResource, line.Input)
	case "UntagResource":
		callWith(t, client.UntagResource, line.Input)
	case "CreateFargateProfile":
		return *callWith(t, client.CreateFargateProfile, line.Input).FargateProfile.FargateProfileArn
	case "UpdateClusterConfig":
		return *callWith(t, client.UpdateClusterConfig, line.Input).Update.Id
	default:
		return *callWith(t, client.UpdateClusterVersion, line.Input).Update.Id
	}
	return ""
}

func callWith[In, Out any](t *testing.T, call func(context.Context, *In, ...func(*eks.Options)) (*Out, error), text []byte) *Out {
	t.Helper()
	var input In
	require.NoError(t, json.Unmarshal(text, &input))
	output, err := call(t.Context(), &input)
	require.NoError(t, err)
	return output
}

// finish has today's handler see the request through.
func (h *handOver) carryOn() {
	h.t.Helper()
	if !h.hasStarted {
		h.event = h.start(h.event)
	}
	require.NoError(h.t, h.finish(h.event))
	h.sim.Settle()
}

// rollBack sends what CloudFormation does once it has given up on the request, which had this physical ID.
func (h *handOver) rollBack(physicalID string) {
	h.t.Helper()
	e := h.event
	e.RequestID, e.Started = "rollback", cfn.Started{PhysicalResourceID: physicalID}
	if e.RequestType == cfn.Create {
		e.RequestType = cfn.Delete
	} else {
		e.ResourceProperties, e.OldResourceProperties = e.OldResourceProperties, e.ResourceProperties
	}
	h.sim.SetStackStatus(e.StackID, "UPDATE_ROLLBACK_IN_PROGRESS")
	h.event, h.hasStarted = e, false
	h.carryOn()
}

func (h *handOver) has(settings ...string) {
	h.t.Helper()
	live := h.settingsOf("prod")
	for pair := range slices.Chunk(settings, 2) {
		assert.Equal(h.t, pair[1], cmp.Or(live[pair[0]], "absent"), pair[0])
	}
}

func TestRequestsOfEarlierReleasesAreFinished(t *testing.T) {
	updated := func(h *handOver) {
		h.has("logs", "api", "public endpoint", "off", "version", "1.33", "tag team", "=b")
		assert.Len(h.t, h.sim.Updates("prod"), 3)
	}
	for name, check := range map[string]func(*handOver){
		"create":    func(h *handOver) { h.has("version", "1.32") },
		"update":    updated,
		"postponed": updated,
		"rollback":  func(h *handOver) { h.has("logs", "none", "public CIDRs", "1.2.3.4/32") },
		"attach":    func(h *handOver) { h.has("logs", "api", "public endpoint", "off") },
		"delete":    func(h *handOver) { assert.Empty(h.t, h.sim.Clusters()) },
		"replace": func(h *handOver) {
			assert.Equal(h.t, "Cluster-request2", h.event.PhysicalResourceID)
			assert.Equal(h.t, []string{"Cluster-request1", "Cluster-request2"}, h.sim.Clusters())
		},
		"profile": func(h *handOver) { assert.Equal(h.t, "b", h.sim.Profiles("prod")["web"].Tags["team"]) },
	} {
		atEveryHandOver(t, name, func(h *handOver) {
			h.carryOn()
			check(h)
		})
	}
}

func TestDeploysOfEarlierReleasesAreRolledBack(t *testing.T) {
	atEveryHandOver(t, "update", func(h *handOver) {
		h.rollBack("prod")
		h.has("logs", "none", "public endpoint", "on", "tag team", "absent")
	})
	atEveryHandOver(t, "drift", func(h *handOver) {
		h.rollBack("prod")
		h.has("logs", "none", "public CIDRs", "1.2.3.4/32")
	})
	atEveryHandOver(t, "profile", func(h *handOver) {
		h.rollBack("web")
		assert.Equal(h.t, "a", h.sim.Profiles("prod")["web"].Tags["team"])
	})
	atEveryHandOver(t, "attach", func(h *handOver) {
		h.rollBack("app-Cluster-MADEUP")
		assert.NotContains(h.t, h.sim.Cluster("prod").Tags, state.OwnerTag)
	})
}

func TestAClusterOfRelease01IsUnreportedOnlyWhileItIsCreated(t *testing.T) {
	for name, ids := range map[string][2]string{"create": {"app-Cluster-MADEUP", "prod"}, "replace": {"Cluster-request1", "Cluster-request2"}} {
		atEveryHandOverIn(t, "version1/"+name, func(h *handOver) {
			made := h.sim.Cluster(ids[1])
			h.rollBack(ids[0])
			assert.Equal(h.t, made != nil && made.Status == "ACTIVE", h.sim.Cluster(ids[1]) != nil)
		})
	}
}

func TestAClusterOfRelease02IsUnreportedUntilItIsMarked(t *testing.T) {
	for name, ids := range map[string][2]string{"create": {"app-Cluster-MADEUP", "prod"}, "replace": {"Cluster-request1", "Cluster-request2"}} {
		atEveryHandOverIn(t, "version2/"+name, func(h *handOver) {
			made := h.sim.Cluster(ids[1])
			h.rollBack(ids[0])
			assert.Equal(h.t, made != nil && strings.Contains(made.Tags[state.StepTag], "finished"), h.sim.Cluster(ids[1]) != nil)
		})
	}
}

func TestAnEarlierReleasesLastDeployIsNotUndoneByTheNextOnesRollback(t *testing.T) {
	for _, version := range []string{"version1", "version2"} {
		text, err := os.ReadFile("testdata/" + version + "/drift.jsonl")
		require.NoError(t, err)
		h := replay(t, slices.Collect(strings.Lines(string(text))))
		before := h.settingsOf("prod")
		h.event.OldResourceProperties = h.event.ResourceProperties
		h.event.ResourceProperties = maps.Clone(h.event.ResourceProperties)
		h.event.ResourceProperties["AttributesRevision"] = "2"

		h.rollBack("prod")

		assert.Equal(t, before, h.settingsOf("prod"), version)
	}
}
