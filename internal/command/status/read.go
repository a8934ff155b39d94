package status

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/preflight"
	"github.com/ekscfn/ekscfn/pkg/state"
)

// observation is all that was read about a cluster at one time.
type observation struct {
	region  string
	cluster *types.Cluster
	record  state.Record
	owner   *owner
	failure *failure
	updates []update
	// inventory is nil if it was not asked for, and empty if it could not be read.
	inventory *inventory.Inventory
	// children are read only if the stack could not delete something.
	children inventory.Inventory
	// notes say what could not be read.
	notes []string
}

// depth says how much to read.
type depth int

const (
	// progressOnly leaves out the checks and the stack's events.
	progressOnly depth = iota
	// overview leaves out all updates but the deploy's own, since each takes a call.
	overview
	everything
)

// reader reads one cluster, as often as it is asked to.
type reader struct {
	*region
	cluster string
	// wantedARN is set if the user gave an ARN, and holder if the cluster was found in a stack.
	wantedARN string
	holder    resource
	// mayBeGone says that it is no error if the cluster does not exist.
	mayBeGone bool
	// endedUpdates holds the updates that can no longer change, by ID.
	endedUpdates sync.Map
	// watchedAddons are the add-ons that any read so far has found updating or failed.
	watchedAddons []string
}

func newReader(in *region, nameOrARN string) (*reader, error) {
	r := &reader{region: in, cluster: nameOrARN}
	if parsed, err := arn.Parse(nameOrARN); err == nil {
		r.cluster, r.wantedARN = strings.TrimPrefix(parsed.Resource, "cluster/"), nameOrARN
	}
	if !isClusterName(r.cluster) {
		return nil, fmt.Errorf("%q is not the name or ARN of an EKS cluster", nameOrARN)
	}
	return r, nil
}

func isClusterName(name string) bool { return name != "" && !strings.ContainsAny(name, "/:") }

// read fails only if the cluster itself cannot be read. Whatever else is missing becomes a note.
func (r *reader) read(ctx context.Context, depth depth) (observation, error) {
	cluster, err := r.describeCluster(ctx)
	if err != nil {
		return observation{}, err
	}
	o := observation{region: r.name, cluster: cluster, record: state.Read(cluster.Tags)}
	var stackErr, updatesErr, inventoryErr, addonsErr, childrenErr error
	var reads sync.WaitGroup
	reads.Go(func() { o.owner, o.failure, stackErr = r.readOwner(ctx, cluster.Tags, o.record.Owner, depth) })
	reads.Go(func() { o.updates, updatesErr = r.clusterUpdates(ctx, o.record.Step, depth) })
	if depth != progressOnly && cluster.ConnectorConfig == nil {
		upgrade, _ := nextUpgrade(cluster)
		o.inventory = &inventory.Inventory{}
		reads.Go(func() {
			*o.inventory, inventoryErr = inventory.Read(ctx, r.eks, r.cluster, inventory.Versions|preflight.Needs(upgrade))
		})
	}
	reads.Wait()

	if depth != overview {
		var ofAddons []update
		ofAddons, addonsErr = r.addonUpdates(ctx, o.addonsBeingUpdated())
		o.updates = inOrder(append(o.updates, ofAddons...))
	}
	if o.failure.stopsDeletion() {
		o.children, childrenErr = inventory.Read(ctx, r.eks, r.cluster, childParts)
	}
	o.note("the owner's stack", stackErr)
	o.note("the cluster's updates", updatesErr)
	o.note("the add-ons' updates", addonsErr)
	o.note("what the checks need", inventoryErr)
	o.note("what is in the way of a deletion", childrenErr)
	for _, action := range o.children.MissingActions(childParts) {
		o.notes = append(o.notes, "more may be in the way of a deletion; to see it, allow "+action)
	}
	return o, nil
}

const childParts = inventory.Nodegroups | inventory.Profiles | inventory.Capabilities

func (o *observation) note(what string, err error) {
	if err != nil {
		o.notes = append(o.notes, fmt.Sprintf("could not read %s: %s", what, eksclient.Explain(err)))
	}
}

func (r *reader) describeCluster(ctx context.Context) (*types.Cluster, error) {
	reply, err := r.eks.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &r.cluster})
	if err == nil && reply.Cluster == nil {
		err = eksclient.ErrIncompleteReply
	}
	if err != nil {
		return nil, &unreadableError{name: r.cluster, region: r.name, cause: err}
	}
	if found := aws.ToString(reply.Cluster.Arn); r.wantedARN != "" && found != r.wantedARN {
		return nil, fmt.Errorf("these credentials are for the account of %s, not %s; choose others with --profile", found, r.wantedARN)
	}
	return reply.Cluster, nil
}

// unreadableError says why a cluster could not be read, without the SDK's wrapping.
type unreadableError struct {
	name, region string
	cause        error
}

func (e *unreadableError) Error() string {
	return fmt.Sprintf("cannot read cluster %q in %s: %s", e.name, e.region, eksclient.Explain(e.cause))
}

func (e *unreadableError) Unwrap() error { return e.cause }
