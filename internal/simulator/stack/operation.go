package stack

import (
	"strings"
	"time"

	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// Operation is what happened during one deploy, rollback or deletion.
type Operation struct {
	Started, Finished time.Time
	// Status is the one that the stack ended in.
	Status Status
	// Reason says why the operation failed, and is empty if it did not.
	Reason string
	// Phases are the statuses that the stack went through, the last included.
	Phases []*Phase
}

// Phase is the time that a stack spent in one status.
type Phase struct {
	Status   Status
	Started  time.Time
	Requests []*Request
	// Retained are the resources that a policy spared a Delete.
	Retained []Deployed
	// Skipped are the resources that a continued rollback was told to leave as they are.
	Skipped []Deployed
}

// Request is one event, and what came of it.
type Request struct {
	Event cfn.Event
	// During is the status that the stack had when it sent the request.
	During Status
	// Sent and Ended are when CloudFormation began and stopped waiting.
	Sent, Ended time.Time
	// Response is the first answer. A cancelled request has none.
	Response  cfn.Response
	Cancelled bool
	// Late holds the answers that came after the first or after a cancellation.
	// It can grow once the operation is over.
	Late []cfn.Response
	// Polls counts the calls of isComplete.
	Polls int

	stack *Stack
}

// StackIsAtRest reports whether the stack that sent the request has no operation under way now.
func (r *Request) StackIsAtRest() bool {
	return r.Event.StackID != r.stack.id || !strings.HasSuffix(string(r.stack.status), "_IN_PROGRESS")
}

// Deploys reports whether the request is part of a deploy, rather than of a rollback, a clean-up or a deletion.
func (r *Request) Deploys() bool { return isDeploying(r.During) && r.Event.RequestType != cfn.Delete }

// Requests returns the requests of all phases, in order.
func (o *Operation) Requests() []*Request {
	var requests []*Request
	for _, phase := range o.Phases {
		requests = append(requests, phase.Requests...)
	}
	return requests
}

// Abandoned returns the Deletes that failed in a clean-up, which fails no operation.
func (o *Operation) Abandoned() []*Request {
	var abandoned []*Request
	for _, phase := range o.Phases {
		for _, request := range phase.Requests {
			if phase.CleansUp() && request.Failure() != "" {
				abandoned = append(abandoned, request)
			}
		}
	}
	return abandoned
}

// Stuck reports whether the operation left the stack needing someone to step in.
func (o *Operation) Stuck() bool { return isStuck(o.Status) }

// CleansUp reports whether the phase deletes what an update or its rollback has made needless.
func (p *Phase) CleansUp() bool { return strings.HasSuffix(string(p.Status), "_CLEANUP_IN_PROGRESS") }

// Failure says why the request did not succeed, and is empty if it did.
func (r *Request) Failure() string {
	switch {
	case r.Cancelled:
		return r.Event.LogicalResourceID + ": cancelled"
	case r.Response.Status != cfn.Success:
		return r.Event.LogicalResourceID + ": " + r.Response.Reason
	}
	return ""
}

func (r *Request) ended() bool { return r.Cancelled || r.Response.Status != "" }

func (s *Stack) begin(trouble Trouble) {
	s.operation, s.trouble = &Operation{Started: s.sim.Now()}, trouble
}

func (s *Stack) enter(status Status) {
	s.status = status
	s.publishStatus()
	s.operation.Phases = append(s.operation.Phases, &Phase{Status: status, Started: s.sim.Now()})
}

func (s *Stack) phase() *Phase { return s.operation.Phases[len(s.operation.Phases)-1] }

func (s *Stack) end() *Operation {
	s.operation.Status, s.operation.Finished = s.status, s.sim.Now()
	return s.operation
}
