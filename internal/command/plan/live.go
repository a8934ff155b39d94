package plan

import (
	"context"
	"fmt"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"golang.org/x/sync/errgroup"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// live is a resource as EKS describes it. The zero value is one that was not read.
type live struct {
	cluster *types.Cluster
	profile *types.FargateProfile
	// isMissing is set if EKS has no such resource.
	isMissing bool
}

func (l live) wasRead() bool {
	return l.cluster != nil || l.profile != nil
}

func (l live) isProtected(deployed decoded) bool {
	if l.cluster != nil {
		return aws.ToBool(l.cluster.DeletionProtection)
	}
	return deployed.settings().IsOn(spec.DeletionProtection)
}

func (l live) drift(deployed decoded) []plan.Change {
	if l.profile != nil {
		return plan.ProfileDrift(deployed.profile, l.profile)
	}
	return plan.Drift(deployed.cluster, l.cluster)
}

// readLive describes the stack's clusters and profiles, all at once.
func (d *Deployment) readLive(ctx context.Context, client *eks.Client) error {
	deployed := newPlanner(ctx, d, d.Side, Options{}).old
	var (
		group errgroup.Group
		mu    sync.Mutex
	)
	group.SetLimit(concurrentReads)
	for _, declaration := range deployed.Declarations() {
		path, kind := declaration.LogicalID, kindOf(declaration.Type)
		name, cluster := d.resources[path].physicalID, ""
		if kind == "" || name == "" {
			continue
		}
		if kind == spec.KindProfile {
			stated := configOf(deployed.Resource(path)).GetFold(spec.ProfileCluster)
			if cluster = stated.Text; stated.Kind != template.Text {
				continue
			}
		}
		group.Go(func() error {
			l, err := describe(ctx, client, kind, cluster, name)
			if l.isMissing = eksclient.Classify(err) == eksclient.NotFound; err != nil && !l.isMissing {
				return fmt.Errorf("cannot read %s %q: %s", kind, name, eksclient.Explain(err))
			}
			mu.Lock()
			defer mu.Unlock()
			d.live[path] = l
			return nil
		})
	}
	return group.Wait()
}

func describe(ctx context.Context, client *eks.Client, kind spec.Kind, cluster, name string) (live, error) {
	if kind == spec.KindCluster {
		reply, err := client.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &name})
		return live{cluster: spec.OrZero(reply).Cluster}, err
	}
	reply, err := client.DescribeFargateProfile(ctx, &eks.DescribeFargateProfileInput{ClusterName: &cluster, FargateProfileName: &name})
	return live{profile: spec.OrZero(reply).FargateProfile}, err
}
