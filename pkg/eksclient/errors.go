package eksclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Class is what an error from AWS means to the provider.
type Class int

// The classes of error.
const (
	// Other is any error not listed here, and nil.
	Other Class = iota
	// Transient is throttling, a server's fault, or no answer.
	Transient
	// Busy means that another operation has to finish first.
	Busy
	// Propagating is how a new role looks until IAM has caught up, and a wrong one for good.
	Propagating
	// NotFound means that the resource does not exist.
	NotFound
	// Exists means that the name is taken.
	Exists
	// HasChildren means that the cluster still has node groups, profiles or capabilities.
	HasChildren
	// NoOp means that the cluster is already as the update asks.
	NoOp
	// Denied means that a permission is missing. It says nothing about the resource.
	Denied
	// Rejected means that EKS will not take the request as it is.
	Rejected
)

// ErrIncompleteReply is a reply that lacks what it should have. It is Transient.
var ErrIncompleteReply = errors.New("AWS sent an incomplete reply")

// rule matches an error by its code and, if there are phrases, by one of them.
type rule struct {
	class   Class
	codes   []string
	phrases []string
}

var (
	inUse    = []string{"ResourceInUse"}
	rejected = []string{"InvalidParameter", "InvalidRequest", "InvalidState"}
)

// rules are tried in order. EKS has few codes, so the wording has to tell them apart.
var rules = []rule{
	{Denied, []string{"AccessDenied"}, nil},
	{Transient, []string{"Server", "ServiceUnavailable"}, nil},
	{Transient, rejected, []string{"request limit exceeded", "rate exceeded"}},
	{NotFound, []string{"ResourceNotFound", "NotFound"}, nil},
	{NotFound, []string{"Client"}, []string{"no cluster found"}},
	{Exists, inUse, []string{"already exists"}},
	{Busy, inUse, []string{"currently has"}},
	{HasChildren, inUse, []string{" attached", "has fargate profiles"}},
	{Busy, inUse, nil},
	{Busy, rejected, []string{"in progress"}},
	{NoOp, rejected, []string{"no changes", "already at the desired", "already enabled", "auto mode is not enabled"}},
	{Propagating, []string{"InvalidParameter"}, []string{
		"could not be assumed", "error in role params", "managed policies associated", "role's policy must include", "trust policy",
	}},
	{Rejected, rejected, nil},
}

// Classify says what an error from any of the clients means.
func Classify(err error) Class {
	if err == nil {
		return Other
	}
	switch class := classifyReply(err); {
	case class == Denied && failedOperation(err).ServiceID == sts.ServiceID:
		return Propagating
	case class != Other:
		return class
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, ErrIncompleteReply), isRetryable(err):
		return Transient
	}
	return Other
}

func classifyReply(err error) Class {
	reply, ok := errors.AsType[smithy.APIError](err)
	if !ok {
		return Other
	}
	code, message := strings.TrimSuffix(reply.ErrorCode(), "Exception"), strings.ToLower(reply.ErrorMessage())
	says := func(phrase string) bool { return strings.Contains(message, phrase) }
	if code == "InvalidParameter" && says("does not exist") && says("role") { // A subnet that does not exist never will.
		return Propagating
	}
	for _, r := range rules {
		if slices.Contains(r.codes, code) && (r.phrases == nil || slices.ContainsFunc(r.phrases, says)) {
			return r.class
		}
	}
	return Other
}

func isRetryable(err error) bool {
	_, cutShort := errors.AsType[*smithy.DeserializationError](err)
	return cutShort || retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool()
}

// HadNoEffect reports whether AWS certainly turned a call down. After no answer, or a server's fault, nobody knows.
func HadNoEffect(err error) bool {
	reply, ok := errors.AsType[*smithyhttp.ResponseError](err)
	return ok && reply.HTTPStatusCode()/100 == 4
}

// AsksToTryLater reports whether AWS answered with throttling or a fault of its own, rather than not at all.
func AsksToTryLater(err error) bool {
	reply, ok := errors.AsType[*smithyhttp.ResponseError](err)
	return ok && reply.HTTPStatusCode() >= http.StatusBadRequest && Classify(err) == Transient
}

// RunningUpdate returns the ID of the update that a Busy error names, if it does.
func RunningUpdate(err error) string {
	_, rest, _ := strings.Cut(Explain(err), "currently has update ")
	if id, _, found := strings.Cut(rest, " in progress"); found && !strings.Contains(id, " ") {
		return id
	}
	return ""
}

// Explain returns what AWS said, and to which call, without the SDK's wrapping.
func Explain(err error) string {
	operation := failedOperation(err)
	if operation.Err == nil {
		return err.Error()
	}
	if reply, ok := errors.AsType[smithy.APIError](operation.Err); ok {
		return fmt.Sprintf("%s %s: %s: %s", operation.ServiceID, operation.OperationName, reply.ErrorCode(), reply.ErrorMessage())
	}
	return fmt.Sprintf("%s %s: %v", operation.ServiceID, operation.OperationName, operation.Err)
}

// failedOperation returns the innermost call: an EKS call fails for STS's reason
// when its role cannot be assumed.
func failedOperation(err error) (innermost smithy.OperationError) {
	for {
		operation, ok := errors.AsType[*smithy.OperationError](err)
		if !ok {
			return innermost
		}
		innermost, err = *operation, operation.Err
	}
}
