package eksclient_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/assert"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
)

func from(service, operation string, err error) error {
	return &smithy.OperationError{ServiceID: service, OperationName: operation, Err: fmt.Errorf("wrapped: %w", err)}
}

func reply(code, message string) error {
	return from("EKS", "Call", &smithy.GenericAPIError{Code: code + "Exception", Message: message})
}

func TestClassify(t *testing.T) {
	for want, errs := range map[eksclient.Class][]error{
		eksclient.NotFound: {reply("ResourceNotFound", ""), reply("NotFound", ""), reply("Client", "No cluster found for name: a.")},
		eksclient.Denied:   {reply("AccessDenied", "No cluster found for name: a.")},
		eksclient.Exists: {
			reply("ResourceInUse", "Cluster already exists with name: attached"),
			reply("ResourceInUse", "A Fargate Profile already exists with this name in this cluster."),
		},
		eksclient.HasChildren: {
			reply("ResourceInUse", "Cluster has nodegroups attached"), reply("ResourceInUse", "Cluster has capabilities attached"),
			reply("ResourceInUse", "Cluster has Fargate Profiles in ACTIVE/CREATING state"),
		},
		eksclient.Busy: {
			reply("ResourceInUse", "Cannot delete because cluster attached currently has an update in progress"),
			reply("ResourceInUse", "Cannot create Fargate Profile a because cluster c currently has Fargate profile b in status CREATING"),
		},
		eksclient.NoOp: {
			reply("InvalidParameter", "No changes needed for the logging config provided"),
			reply("InvalidParameter", "Cluster is already at the desired configuration with endpointPrivateAccess: true"),
			reply("InvalidRequest", "Cannot modify EKS Auto Mode configuration. Auto Mode is not enabled on this cluster."),
		},
		eksclient.Propagating: {
			reply("InvalidParameter", "Role with arn: r does not exist"), reply("InvalidParameter", "Misconfigured PodExecutionRole Trust Policy"),
			from("EKS", "Call", from("STS", "AssumeRole", &smithy.GenericAPIError{Code: "AccessDenied"})),
		},
		eksclient.Rejected: {reply("InvalidParameter", "The subnet ID 'a' does not exist"), reply("InvalidState", "Upgrade readiness issues detected.")},
		eksclient.Transient: {
			reply("InvalidRequest", "Request limit exceeded."),
			reply("Throttling", ""), reply("TooManyRequests", ""), reply("Server", ""), reply("ServiceUnavailable", ""),
			from("EKS", "Call", context.DeadlineExceeded), from("EKS", "Call", &smithyhttp.RequestSendError{Err: io.EOF}),
			from("EKS", "Call", &smithy.DeserializationError{Err: io.ErrUnexpectedEOF}), eksclient.ErrIncompleteReply,
		},
		eksclient.Other: {nil, errors.New("in progress"), reply("Client", "anything else"), reply("ResourceLimitExceeded", "")},
	} {
		for _, err := range errs {
			assert.Equal(t, want, eksclient.Classify(err), "%v", err)
		}
	}
}

func TestRunningUpdate(t *testing.T) {
	assert.Equal(t, "1f-2e", eksclient.RunningUpdate(reply("ResourceInUse", "Cannot X because cluster a currently has update 1f-2e in progress")))
	assert.Empty(t, eksclient.RunningUpdate(reply("ResourceInUse", "Cannot update because cluster a currently has an update in progress")))
	assert.Empty(t, eksclient.RunningUpdate(reply("ResourceInUse", "Cannot update because cluster a currently has update in progress")))
}

func TestExplainNamesTheCallThatFailed(t *testing.T) {
	err := from("EKS", "CreateCluster", from("STS", "AssumeRole", &smithy.GenericAPIError{Code: "AccessDenied", Message: "not authorized"}))
	assert.Equal(t, "STS AssumeRole: AccessDenied: not authorized", eksclient.Explain(err))
}
