package simulator

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Call is one HTTP request that reached the simulator.
type Call struct {
	At time.Time
	// Service is "eks", "sts" or "cloudformation".
	Service   string
	Operation string
	// Cluster is the cluster that it concerns, if any.
	Cluster string
	// ClusterExists says that there was a cluster of that name when the call arrived.
	ClusterExists bool
	// Label is what WithLabel put in the context of an in-process call.
	Label any
	// Role and Session are those of the caller's assumed role, and empty for its own.
	Role, Session string
	Body          string
	// Retagged lists the tags that it changed, by key, with quoted values.
	Retagged []Change
	// Err is the error that it was answered with.
	Err *Error
	// Unanswered says that an injected fault kept the reply from the caller.
	Unanswered bool
	// Stale says that an injected fault had it answered from an earlier state of its stack.
	Stale bool
}

type labelKey struct{}

// WithLabel returns a context whose in-process calls carry a label, such as the
// CloudFormation request that they serve.
func WithLabel(ctx context.Context, label any) context.Context {
	return context.WithValue(ctx, labelKey{}, label)
}

// Action returns the IAM action of the call, such as "eks:DescribeCluster".
func (c Call) Action() string { return c.Service + ":" + c.Operation }

// Writes reports whether the operation is one that changes something.
func (c Call) Writes() bool {
	return c.Service == EKS && !strings.HasPrefix(c.Operation, "Describe") && !strings.HasPrefix(c.Operation, "List")
}

func (c Call) isInOtherAccount() bool { return strings.Contains(c.Role, OtherAccount) }

// Hooks run around every call, with the request's context and no lock held, so
// they may use the simulator or run another client of it. An error drops the
// connection: before the call has any effect, or after.
type Hooks struct {
	Before, After func(context.Context, Call) error
}

// SetHooks replaces the hooks.
func (s *Simulator) SetHooks(hooks Hooks) {
	defer s.lock()()
	s.hooks = hooks
}

// Calls returns the calls since the start or the last TakeCalls, in order.
func (s *Simulator) Calls() []Call {
	defer s.lock()()
	return slices.Clone(s.calls)
}

// TakeCalls returns what Calls would, and forgets them.
func (s *Simulator) TakeCalls() []Call {
	defer s.lock()()
	calls := s.calls
	s.calls = nil
	return calls
}

// request is a call under way.
type request struct {
	Call
	http *http.Request
	// query holds the parameters in the URL or, for STS and CloudFormation, in the body.
	query url.Values
}

// child returns the name or ID that follows the cluster's in the path.
func (r *request) child() string { return r.http.PathValue("child") }

// operation carries out a request, under the lock, and returns the reply's body.
type operation func(*request) ([]byte, *Error)

var errConnectionDropped = errors.New("connection reset by the simulator")

// dispatch takes a request through the hooks and faults to its operation. An
// error means that there is no reply; AWS's own errors are left in r.Err.
func (s *Simulator) dispatch(r *request, operate operation) ([]byte, error) {
	ctx := r.http.Context()
	hooks := s.identifyCaller(r)
	if hooks.Before != nil {
		if err := hooks.Before(ctx, r.Call); err != nil {
			return nil, err
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	body, fault := s.execute(r, operate)
	if fault.Hang {
		<-ctx.Done()
	}
	if hooks.After != nil {
		if err := hooks.After(ctx, r.Call); err != nil {
			return nil, err
		}
	}
	if fault.TimeOut {
		return nil, context.DeadlineExceeded
	}
	if r.Unanswered {
		return nil, errConnectionDropped
	}
	return body, nil
}

func (s *Simulator) identifyCaller(r *request) Hooks {
	defer s.lock()()
	caller := s.sessions[accessKey(r.http)]
	r.At, r.Role, r.Session = s.clock.now(), caller.role, caller.name
	return s.hooks
}

func (s *Simulator) execute(r *request, operate operation) (body []byte, fault Fault) {
	defer s.lock()()
	fault = s.faultFor(r)
	r.At, r.Err, r.Unanswered = s.clock.now(), fault.Err, fault.Hang || fault.TimeOut || fault.LoseReply
	r.ClusterExists, r.Stale = s.clusters[r.Cluster] != nil, fault.Stale
	if fault.Err == nil && !fault.Hang && !fault.TimeOut {
		body, r.Err = operate(r)
	}
	s.calls = append(s.calls, r.Call)
	return body, fault
}
