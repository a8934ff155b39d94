package lifecycle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/state"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// Ref names a cluster or, if Profile is set, a Fargate profile.
type Ref struct {
	Cluster, Profile string
	// inOldAccount is set if only the role of the old properties can see it.
	inOldAccount bool
}

func (r Ref) name() string { return cmp.Or(r.Profile, r.Cluster) }

func (r Ref) String() string {
	if r.Profile != "" {
		return fmt.Sprintf("%s %q", spec.KindProfile, r.Profile)
	}
	return fmt.Sprintf("%s %q", spec.KindCluster, r.Cluster)
}

// path returns the form in which a record names another resource, and parsePath undoes it.
func (r Ref) path() string { return strings.TrimSuffix(r.Cluster+"/"+r.Profile, "/") }

func parsePath(path string) Ref {
	cluster, profile, _ := strings.Cut(path, "/")
	return Ref{Cluster: cluster, Profile: profile}
}

// canExist is false for a name that EKS allows nobody, such as the physical ID of a Create that made nothing.
func (r Ref) canExist() bool {
	const maxName = 100
	isName := func(name string) bool { return name == state.Plain(name, maxName) && !strings.ContainsAny(name, "./@") }
	return r.Cluster != "" && isName(r.Cluster) && isName(r.Profile)
}

func (r Ref) readCall() Call { return Call{Operation: ReadResource, Ref: r} }

// The statuses that clusters and profiles share.
const (
	active   = string(types.ClusterStatusActive)
	creating = string(types.ClusterStatusCreating)
	deleting = string(types.ClusterStatusDeleting)
)

// resource is a cluster or a profile as it was last read, with the changes that were made since.
type resource struct {
	ref       Ref
	ownership ownership
	// Neither is set if it is absent or unreadable.
	cluster *types.Cluster
	profile *types.FargateProfile

	arn, status string
	createdAt   time.Time
	tags        map[string]string
	// record is what the tags say, and shownRecord what EKS showed, which may lack the latest writes.
	record, shownRecord state.Record
	shownMarker         string
}

func (r resource) exists() bool { return r.status != "" }

func (r resource) unusable() *refusal.Refusal {
	return validation.Unusable(r.ref.String(), r.cluster, r.profile)
}

// readResource returns a resource, which need not exist.
func (d *decision) readResource(ref Ref) (resource, *Action) {
	if !ref.canExist() {
		return resource{ref: ref}, nil
	}
	if next := d.observed.read(ref.readCall()); next != nil {
		return resource{}, next
	}
	reply := d.observed.replyTo(ref.readCall())
	if eksclient.Classify(reply.Err) == eksclient.NotFound {
		return resource{ref: ref}, nil
	}
	if err := cmp.Or(reply.Err, checkReply(reply.Result)); err != nil {
		return resource{}, d.failed("read "+ref.String(), err)
	}
	live := d.withChanges(resourceIn(reply.Result))
	live.ownership = d.ownershipOf(live)
	return live, nil
}

// readIfAllowed is readResource for a name that the role may not cover.
func (d *decision) readIfAllowed(ref Ref) (resource, *Action) {
	if d.observed.replyTo(ref.readCall()).wasDenied() {
		return resource{ref: ref, ownership: unreadable}, nil
	}
	return d.readResource(ref)
}

// readInventory reads parts of a cluster's inventory, and all add-ons unless some are named.
func (d *decision) readInventory(live resource, parts inventory.Part, addons ...string) (inventory.Inventory, *Action) {
	if parts == 0 || !live.exists() {
		return inventory.Inventory{}, nil
	}
	reply := d.observed.latest(func(call Call) bool { return call.Ref == live.ref && call.Parts&parts == parts })
	switch {
	case !reply.wasReceived():
		return reply.Inventory, d.observed.read(Call{Operation: ReadInventory, Ref: live.ref, Parts: parts, Addons: addons})
	case eksclient.Classify(reply.Err) == eksclient.NotFound:
		return reply.Inventory, wait(vanished(live))
	case reply.Err != nil:
		return reply.Inventory, d.failed("read what belongs to "+live.ref.String(), reply.Err)
	}
	return reply.Inventory, nil
}

// vanished is a reason to wait: the next poll decides what it means.
func vanished(live resource) string {
	return "another look at " + live.ref.String() + ", since EKS no longer finds it or a part of it"
}

func checkReply(result Result) error {
	problems := validation.ClusterStatus(result.Cluster)
	if result.Call.Ref.Profile != "" {
		problems = validation.ProfileStatus(result.Profile)
	}
	if len(problems) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %w", eksclient.ErrIncompleteReply, problems.ToAggregate())
}

func resourceIn(result Result) resource {
	r := resource{ref: result.Call.Ref, cluster: result.Cluster, profile: result.Profile}
	if c := r.cluster; c != nil {
		r.arn, r.status, r.createdAt, r.tags = aws.ToString(c.Arn), string(c.Status), aws.ToTime(c.CreatedAt), c.Tags
	} else if p := r.profile; p != nil {
		r.arn, r.status, r.createdAt, r.tags = aws.ToString(p.FargateProfileArn), string(p.Status), aws.ToTime(p.CreatedAt), p.Tags
	}
	r.shownRecord = state.Read(r.tags)
	r.record, r.shownMarker = r.shownRecord, r.tags[state.MarkerTag]
	return r
}

// withChanges adds what this invocation has done to the resource, which EKS may be slow to show.
func (d *decision) withChanges(r resource) resource {
	for _, result := range d.observed {
		switch call := result.Call; {
		case call.Ref != r.ref || result.Err != nil:
		case call.Operation == DeleteResource:
			r.status = deleting
		case call.Operation == ChangeTags && !call.recordsRefusal:
			r = r.withTags(call.Tags)
		}
	}
	return r
}

func (r resource) withTags(change plan.Retag) resource {
	tags := union(r.tags, change.Set)
	maps.DeleteFunc(tags, func(key, _ string) bool {
		return slices.Contains(change.Remove, key)
	})
	r.tags, r.record = tags, state.Read(tags)
	if r.cluster != nil {
		r.cluster = new(*r.cluster)
		r.cluster.Tags = tags
	} else {
		r.profile = new(*r.profile)
		r.profile.Tags = tags
	}
	return r
}

// union returns a new map, in which later values replace earlier ones.
func union(all ...map[string]string) map[string]string {
	result := map[string]string{}
	for _, tags := range all {
		maps.Copy(result, tags)
	}
	return result
}
