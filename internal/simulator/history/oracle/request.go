package oracle

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/simulator"
	"github.com/ekscfn/ekscfn/internal/simulator/stack"
	"github.com/ekscfn/ekscfn/pkg/cfn"
)

// request is what the oracle knows of one of CloudFormation's requests.
type request struct {
	*stack.Request
	// template and old are its properties and its old properties.
	*template
	old *template
	// target is the cluster or profile that its physical ID names, if there is one.
	target *resource
	// before holds the target's settings when the request was sent.
	before settings
	// expected holds, once it has succeeded, the values that each setting may have.
	expected map[string]expectation
	// addonsFollow says that it had to bring the listed add-ons up to date.
	addonsFollow bool

	// wrote says that it made a call that writes, and changed that one of those altered a setting.
	wrote, changed bool
	crashed        bool
	// denials counts, by operation, its calls that AWS denied, but for those about a cluster that cannot exist.
	denials map[string]int
	// tagged says that it wrote tags that showed at once, and lostTags that tags have been removed since it was sent.
	tagged, lostTags bool
	// wasToldToRetry says that one of its calls was throttled or met a server error.
	wasToldToRetry bool
	// stackUnreadable says that CloudFormation denied one of its calls, or never answered.
	stackUnreadable bool
	// stackWasBusy says that CloudFormation failed a call of its onEvent, which alone sees the stack as the request found it.
	stackWasBusy bool
}

func (o *Oracle) newRequest(sent *stack.Request) *request {
	event := sent.Event
	r := &request{Request: sent, template: o.read(event.ResourceType, event.ResourceProperties), denials: map[string]int{}}
	r.old = r.template
	if event.OldResourceProperties != nil {
		r.old = o.read(event.ResourceType, event.OldResourceProperties)
	}
	if event.PhysicalResourceID != "" {
		r.target = o.resourceAt(r.old.addressOf(event.PhysicalResourceID))
	}
	o.requests[sent], o.awaited = r, r
	return r
}

func (r *request) String() string {
	return string(r.Event.RequestType) + "(" + r.Event.PhysicalResourceID + ") of " + string(r.During)
}

func (o *Oracle) noteCall(r *request, call simulator.Call) {
	isForbidden := call.Err != nil && call.Err.Status == http.StatusForbidden
	switch {
	case call.Operation == "DescribeStacks" && (isForbidden || call.Unanswered):
		r.stackUnreadable = true
	case isForbidden:
		if call.ClusterExists || call.Service != simulator.EKS || call.Cluster == r.Event.PhysicalResourceID && !r.hasMadeUpID() {
			r.denials[call.Operation]++
		}
		if call.Operation == "ListClusters" || call.Operation == "ListFargateProfiles" && r.clusterName != "" {
			o.excuseLeaks(r.Event.LogicalResourceID, NotPermitted)
		}
	case call.Err != nil:
		r.stackWasBusy = r.stackWasBusy || call.Operation == "DescribeStacks" && r.Polls == 0
		r.wasToldToRetry = r.wasToldToRetry || call.Err.Code == simulator.Throttled().Code || call.Err.Status >= http.StatusInternalServerError
	case call.Writes():
		r.wrote = true
		o.noteWrite(r, call)
		if r.Deploys() && !r.updates && r.target != nil && o.awaited != nil && !o.awaited.Deploys() {
			r.target.sparingExcusedBy = RollbackInDoubt
		}
		if call.Operation == "TagResource" && o.seemsAwaited(r) {
			o.noteTaggingAfterCreation(r)
		}
	}
}

func (o *Oracle) noteWrite(r *request, call simulator.Call) {
	if written := o.resourceAt(r.addressOf(cmp.Or(r.Event.PhysicalResourceID, r.name))); written != nil && written.cluster == call.Cluster {
		r.tagged = r.tagged || call.Operation == "TagResource" && !call.At.Before(o.tagsShowAt)
		o.checkNotTaken(r, written, call.Operation)
	}
}

// wasDenied reports whether AWS denied any of these operations.
func (r *request) wasDenied(operations ...string) bool {
	return slices.ContainsFunc(operations, func(operation string) bool { return r.denials[operation] > 0 })
}

// seemsAwaited reports whether CloudFormation is waiting for a request of a deploy, and no date shows that it is a later one.
func (o *Oracle) seemsAwaited(r *request) bool {
	return o.awaited != nil && o.awaited.Deploys() && (r.Event.SentAt().IsZero() || o.awaited.Sent.Sub(r.Sent) <= clockSkew)
}

// noteTaggingAfterCreation is for a request that had reason to record that its answer would be heard.
func (o *Oracle) noteTaggingAfterCreation(r *request) {
	for _, created := range o.resources {
		if creation, _ := o.sim.Activity(created.creation); created.createdBy == r && !creation.Finished.IsZero() {
			created.leakExcusedBy = SeemedAwaited
		}
	}
}

// owner identifies a resource of a stack.
type owner struct{ stackID, logicalID string }

func (r *request) owner() owner { return owner{r.Event.StackID, r.Event.LogicalResourceID} }

// failedInEKS reports whether EKS failed, during the request, work that a rollback or a Delete had started.
func (o *Oracle) failedInEKS(r *request) bool {
	return slices.ContainsFunc(o.undoActivities, func(index int) bool {
		activity, _ := o.sim.Activity(index)
		// A poll cannot tell whether a profile's DELETE_FAILED is old, unless onEvent has asked for that very deletion.
		mayBeOwn := (r.wasToldToRetry || r.hasMadeUpID()) && activity.Kind == simulator.ProfileDeletion
		return activity.Failed && (activity.Finished.After(r.Sent) || mayBeOwn)
	})
}

func (r *request) hasMadeUpID() bool {
	return strings.HasPrefix(r.Event.PhysicalResourceID, r.Event.MadeUpID("")) || strings.Contains(r.Event.PhysicalResourceID, ":")
}

func (r *request) rollsBack() bool { return strings.Contains(string(r.During), "ROLLBACK") }

// replaces reports whether its properties ask for another cluster or profile than the old ones.
func (r *request) replaces() bool {
	isFixed := func(name string) bool {
		return name == "role" || name == "IP family" || r.clusterName != "" && !isTag(name)
	}
	return r.name != r.old.name || r.clusterName != r.old.clusterName || r.changes(isFixed)
}

// changes reports whether its properties differ from the old ones in such a setting.
func (r *request) changes(matches func(name string) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(r.changesFrom(r.old))), matches)
}

// endedInSuccess counts an answer that CloudFormation no longer waited for.
func (r *request) endedInSuccess() bool {
	return r.Failure() == "" || slices.ContainsFunc(r.Late, func(late cfn.Response) bool { return late.Status == cfn.Success })
}
