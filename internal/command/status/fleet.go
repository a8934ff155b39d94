package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/sync/errgroup"

	"github.com/ekscfn/ekscfn/internal/command/cli"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// fleet is the clusters of some Regions, or of a stack. Its JSON form is documented in docs/status.md.
type fleet struct {
	FormatVersion int          `json:"formatVersion"`
	Clusters      []report     `json:"clusters"`
	Unreadable    []unreadable `json:"unreadable"`
	// Failure is that of the stack that was asked for, which may have no cluster left.
	Failure *failure `json:"failure,omitempty"`
	Notes   []string `json:"notes,omitempty"`

	mutex sync.Mutex
}

// unreadable is a cluster or, without a name, a whole Region.
type unreadable struct {
	Region string `json:"region"`
	Name   string `json:"name,omitempty"`
	Error  string `json:"error"`
}

func newFleet() *fleet {
	return &fleet{FormatVersion: cli.FormatVersion, Clusters: []report{}, Unreadable: []unreadable{}}
}

// readRegions reads every cluster, and each Region at its own pace.
func readRegions(ctx context.Context, regions []*region) *fleet {
	f := newFleet()
	var reads sync.WaitGroup
	for _, r := range regions {
		reads.Go(func() {
			names, err := inventory.Names(ctx, r.eks, "")
			if err != nil {
				f.addUnreadable(r.name, "", err)
			}
			readers := make([]*reader, len(names))
			for i, name := range names {
				readers[i] = &reader{region: r, cluster: name, mayBeGone: true}
			}
			f.read(ctx, readers, overview)
		})
	}
	reads.Wait()
	return f
}

// findInStack returns a stack's failure, if it has one, and a reader for each of its clusters.
func findInStack(ctx context.Context, r *region, nameOrID string) (*fleet, []*reader, error) {
	stack, err := r.describeStack(ctx, nameOrID)
	var clusters []resource
	if err == nil {
		clusters, err = r.clustersOf(ctx, aws.ToString(stack.StackId))
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read stack %q in %s: %s", nameOrID, r.name, eksclient.Explain(err))
	}
	f, usesProvider := newFleet(), len(clusters) == 0
	var readers []*reader
	for _, cluster := range clusters {
		usesProvider = usesProvider || spec.IsOurs(cluster.Type)
		readers = append(readers, &reader{region: r, cluster: cluster.physicalID, holder: cluster, mayBeGone: cluster.Status.HasFailed()})
	}
	if f.Failure, err = r.diagnose(ctx, stack, usesProvider); err != nil {
		f.Notes = []string{"could not read why the stack failed: " + eksclient.Explain(err)}
	}
	if len(clusters) == 0 && f.Failure == nil {
		return nil, nil, fmt.Errorf("stack %q is %s, and has no EKS cluster", nameOrID, stack.StackStatus)
	}
	return f, readers, nil
}

func (f *fleet) read(ctx context.Context, readers []*reader, depth depth) {
	var reads errgroup.Group
	reads.SetLimit(callsAtOnce)
	for _, r := range readers {
		reads.Go(func() error {
			switch observed, err := r.read(ctx, depth); {
			case err == nil:
				f.add(newReport(observed, time.Now()))
			case !r.mayBeGone || eksclient.Classify(err) != eksclient.NotFound:
				f.addUnreadable(r.name, r.cluster, err)
			}
			return nil
		})
	}
	_ = reads.Wait() // Each error is a line of the result.
}

func (f *fleet) add(r report) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.Clusters = append(f.Clusters, r)
	slices.SortFunc(f.Clusters, func(a, b report) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Region, b.Region)) })
}

func (f *fleet) addUnreadable(region, name string, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.Unreadable = append(f.Unreadable, unreadable{region, name, eksclient.Explain(err)})
	slices.SortFunc(f.Unreadable, func(a, b unreadable) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Region, b.Region)) })
}
