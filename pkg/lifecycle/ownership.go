package lifecycle

import (
	"github.com/ekscfn/ekscfn/pkg/state"
)

// ownership answers the question "Whose is this resource?".
type ownership int

const (
	absent ownership = iota
	// unreadable is a resource that may exist, although the request's role cannot see it.
	unreadable
	anothers
	// untagged is ours if CloudFormation names it, since the CDK's handler tags nothing.
	untagged
	// unreported is ours, but CloudFormation has never learned its name.
	unreported
	ours
)

// ownershipOf judges a resource that exists.
func ownershipOf(live resource, claimant state.Owner) ownership {
	switch owner := live.record.Owner; {
	case owner == "":
		return untagged
	case !owner.Is(claimant):
		return anothers
	case live.isMarkedUnreported():
		return unreported
	}
	return ours
}

func (r resource) isMarkedUnreported() bool {
	if request := r.record.Request; request.Version == 1 { // Release 0.1 set no mark, and reported a resource once it was created.
		return request.Kind == state.Create && (r.status == creating || r.status == deleting)
	}
	return r.record.IsUnreported()
}

func (o ownership) isTaggedAsOurs() bool { return o == ours || o == unreported }

// allowsChanges reports whether a request that names the resource may change it without adopting it.
func (o ownership) allowsChanges() bool { return o == untagged || o.isTaggedAsOurs() }
