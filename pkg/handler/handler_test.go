package handler_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/handler"
)

func TestEachInvocationAnswersBeforeItsDeadline(t *testing.T) {
	for reason, fault := range map[string]simulator.Fault{"AWS hangs": {Hang: true}, "AWS throttles": {Err: simulator.Throttled()}} {
		t.Run(reason, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { // Its clock is virtual.
				sim := simulator.New(simulator.Options{})
				sim.Inject(fault)
				h := handler.New(eksclient.New(sim.AWSConfig()), handler.Options{})
				event := mockEvent(cfn.Create, parse(minimal, `"name": "prod"`), nil)
				delete(event.ResourceProperties, "AssumeRoleArn")

				ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
				defer cancel()
				started, err := h.OnEvent(ctx, event)
				assert.NoError(t, err)
				assert.Equal(t, "fake-stack-id-MyResourceId-unconfirmed", started.PhysicalResourceID)
				assert.NoError(t, ctx.Err())

				progress, err := h.IsComplete(ctx, event)
				assert.NoError(t, err)
				assert.Contains(t, progress.WaitingFor, "AWS is busy or cannot be reached")
				assert.NoError(t, ctx.Err())
			})
		})
	}
}

func TestAReplyWithMissingPartsGivesNoWrongAttribute(t *testing.T) {
	event := mockEvent(cfn.Create, nil, nil)
	for _, incomplete := range []*types.Cluster{nil, {}} {
		m := newMocked(t, event)
		m.answers("DescribeCluster", &eks.DescribeClusterOutput{Cluster: incomplete}, nil)

		progress, err := m.IsComplete(t.Context(), event)

		require.NoError(t, err)
		assert.False(t, progress.IsComplete)
	}

	m := newMocked(t, event)
	*m.cluster = types.Cluster{Status: "ACTIVE", Identity: &types.Identity{}, EncryptionConfig: []types.EncryptionConfig{{}}}
	progress, err := m.IsComplete(t.Context(), event)
	require.NoError(t, err)
	assert.Len(t, progress.Data, 14)
	for name, value := range progress.Data {
		assert.Equal(t, map[string]string{"Name": mockID}[name], value, name)
	}
}

func TestAnEventThatCloudFormationWouldNotSendIsNamed(t *testing.T) {
	for want, damage := range map[string]func(*cfn.Event){
		"unknown RequestType":   func(e *cfn.Event) { e.RequestType = "update" },
		"unknown ResourceType":  func(e *cfn.Event) { e.ResourceType = "Custom::EksCluster" },
		"no RequestId":          func(e *cfn.Event) { e.RequestID = "" },
		"no StackId":            func(e *cfn.Event) { e.StackID = "" },
		"no LogicalResourceId":  func(e *cfn.Event) { e.LogicalResourceID = "" },
		"no PhysicalResourceId": func(e *cfn.Event) { e.PhysicalResourceID = "" },
	} {
		event := mockEvent(cfn.Create, nil, nil)
		m := newMocked(t, event)
		damage(&event)

		_, err := m.IsComplete(t.Context(), event)

		assert.ErrorContains(t, err, want)
		assert.Empty(t, m.aws.Calls)
	}
}

func TestAReasonLeavesRoomInTheResponse(t *testing.T) {
	event := mockEvent(cfn.Create, parse(`"`+strings.Repeat("é", 5000)+`": "1"`), nil)

	_, err := newMocked(t, event).OnEvent(t.Context(), event)

	assert.InDelta(t, 2399, len(err.Error()), 1)
	assert.True(t, utf8.ValidString(err.Error()))
}

func TestARequestIsCalledLateOnlyAfterTenSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // Its clock is virtual.
		sim, event := simulator.New(simulator.Options{}), mockEvent(cfn.Create, parse(minimal), nil)
		event.StackID = sim.NewStackID("app")
		sim.SetStackStatus(event.StackID, "CREATE_COMPLETE")
		delete(event.ResourceProperties, "AssumeRoleArn")
		began := time.Now()

		_, err := handler.New(eksclient.New(sim.AWSConfig()), handler.Options{}).OnEvent(t.Context(), event)

		assert.ErrorContains(t, err, "no longer waits")
		assert.InDelta(t, 10, time.Since(began).Seconds(), 0.1)
	})
}
