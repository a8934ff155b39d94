// Package oracle judges a provider by what CloudFormation sent and heard and by
// what EKS did. It never reads the provider's tags or messages, and uses none of
// its logic.
//
// invariants.go states the five invariants, promises.go the manual's other promises, and
// exceptions.go every case in which one of them is waived.
package oracle

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// ErrCrashed is the error of an invocation that died and was not tried again.
var ErrCrashed = errors.New("the function crashed")

// Rule is an invariant or a promise.
type Rule string

// Violation is one breach of a rule.
type Violation struct {
	Rule   Rule
	Detail string
}

func (v Violation) String() string { return string(v.Rule) + ": " + v.Detail }

// Oracle watches one stack, as its stack.Observer. It consumes the simulator's list of calls.
type Oracle struct {
	sim *simulator.Simulator

	requests  map[*stack.Request]*request
	awaited   *request    // CloudFormation is waiting for its answer.
	resources []*resource // Oldest first. A name can come back.
	// activities is how many of the simulator's activities have been judged.
	activities int
	// undoActivities are the indexes of those that rollbacks and Deletes started.
	undoActivities []int
	// tagsRemovedAfter is how many there had been when tags were last removed.
	tagsRemovedAfter int
	tagsShowAt       time.Time
	// tagKeys are the keys that a template has stated. All other tags are ignored.
	tagKeys set
	// declared is the template of the latest deploy.
	declared declared

	violations []Violation
	exceptions []Exception
}

// New returns an oracle for a stack that has not been deployed yet.
func New(sim *simulator.Simulator) *Oracle {
	return &Oracle{sim: sim, requests: map[*stack.Request]*request{}, tagKeys: set{}}
}

// Violations returns the breaches so far.
func (o *Oracle) Violations() []Violation { return o.violations }

// Exceptions returns the exceptions that have waived a rule so far.
func (o *Oracle) Exceptions() []Exception { return o.exceptions }

// Report records a breach, which may be of a rule that the caller checks.
func (o *Oracle) Report(rule Rule, format string, args ...any) {
	if violation := (Violation{rule, fmt.Sprintf(format, args...)}); !slices.Contains(o.violations, violation) {
		o.violations = append(o.violations, violation)
	}
}

// Sent notes what CloudFormation asks for.
func (o *Oracle) Sent(sent *stack.Request) {
	r := o.newRequest(sent)
	o.noteConsent(r)
	switch {
	case r.Event.RequestType == cfn.Delete:
		o.noteDelete(r)
	case !r.Deploys():
		o.noteRollback(r)
	case r.target != nil:
		o.noteDeploy(r)
	}
}

// Invoked judges what one invocation did in EKS.
func (o *Oracle) Invoked(sent *stack.Request, err error) {
	r := o.requests[sent]
	if errors.Is(err, ErrCrashed) {
		r.crashed = true
	}
	for _, call := range o.sim.TakeCalls() {
		o.noteCall(r, call)
		if i := slices.IndexFunc(call.Retagged, func(c simulator.Change) bool { return o.tagKeys[c.Setting] }); i >= 0 {
			r.changed = true
			o.checkStackAtRestChangesNothing(r, nil, "changed the tag "+call.Retagged[i].Setting)
		}
	}
	for ; ; o.activities++ {
		activity, exists := o.sim.Activity(o.activities)
		if !exists {
			return
		}
		if activity.By.Operation != "" {
			if !r.Deploys() {
				o.undoActivities = append(o.undoActivities, o.activities)
			}
			o.judgeActivity(r, activity)
		}
	}
}

func (o *Oracle) judgeActivity(r *request, activity simulator.Activity) {
	var deleted *resource
	r.changed = true
	switch activity.Kind {
	case simulator.ClusterCreation, simulator.ProfileCreation:
		o.checkReplacementIsAllowed(r, activity)
		o.noteCreation(r, addressOf(activity))
	case simulator.ClusterDeletion, simulator.ProfileDeletion:
		deleted = o.resourceAt(addressOf(activity))
		o.checkNotLost(r, deleted)
		deleted.deleted = true
	default:
		o.checkUpdateIsAllowed(r, activity)
		o.checkUpgradeIsReady(r, activity)
		o.checkAddonUpdate(r, activity)
		o.checkKeyIsRetained(r, activity)
	}
	o.checkRollbackStep(r, activity)
	o.checkStackAtRestChangesNothing(r, deleted, fmt.Sprintf("started a %s of %s", activity.Kind, addressOf(activity)))
}

// Ended judges what CloudFormation heard.
func (o *Oracle) Ended(sent *stack.Request) {
	r := o.requests[sent]
	o.awaited = nil
	answered := o.noteAnswer(r)
	o.excuseOutOfReach(r)
	switch {
	case r.Event.RequestType == cfn.Delete:
		o.checkDelete(r)
	case !r.Deploys():
		o.checkRollbackFinishes(r)
	case r.Failure() != "":
		o.noteFailedDeploy(r)
	default:
		o.noteSuccessfulDeploy(r, answered)
		o.checkSuccessIsTrue(r, answered)
	}
}

// Finished judges an operation as a whole. It must be called after each.
func (o *Oracle) Finished(operation *stack.Operation, resources []stack.Deployed) {
	o.noteRetainedAndSkipped(operation)
	switch operation.Status {
	case "CREATE_COMPLETE", "UPDATE_COMPLETE":
		// Once more, since the clean-up and the other resources have had their turn.
		for _, sent := range operation.Requests() {
			if r := o.requests[sent]; r.Deploys() {
				o.checkSuccessIsTrue(r, o.resourceAt(r.addressOf(r.Response.PhysicalResourceID)))
			}
		}
	case "UPDATE_ROLLBACK_COMPLETE":
		for _, deployed := range resources {
			o.checkRollbackRestores(o.resourceAt(o.read(deployed.Type, deployed.Properties).addressOf(deployed.PhysicalID)))
		}
	case "ROLLBACK_COMPLETE", "DELETE_COMPLETE":
	default:
		return
	}
	for _, resource := range o.resources {
		resource.sinceSettled = nil
	}
}

// CheckAtRest judges the account once every waiter has answered and EKS has finished its work.
func (o *Oracle) CheckAtRest(s *stack.Stack) {
	if s.Unsettled() || s.Stuck() {
		return // CloudFormation has yet to send what cleans up.
	}
	for _, resource := range o.resources {
		o.checkNotLeaked(resource)
	}
}
