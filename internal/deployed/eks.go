package deployed

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// Live is a cluster or profile as EKS describes it. The zero value is one that was not read.
type Live struct {
	Cluster *types.Cluster
	Profile *types.FargateProfile
	// IsMissing is set if EKS has no such resource.
	IsMissing bool
}

// Exists reports whether the resource was read and found.
func (l Live) Exists() bool {
	return l.Cluster != nil || l.Profile != nil
}

// Cluster describes a cluster.
func (s *Snapshot) Cluster(name string) Live {
	return s.describe(fmt.Sprintf("cluster %q", name), func(ctx context.Context, client *eks.Client) (Live, error) {
		reply, err := client.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &name})
		return Live{Cluster: spec.OrZero(reply).Cluster}, err
	})
}

// Profile describes a Fargate profile.
func (s *Snapshot) Profile(cluster, name string) Live {
	return s.describe(fmt.Sprintf("Fargate profile %q of %q", name, cluster), func(ctx context.Context, client *eks.Client) (Live, error) {
		reply, err := client.DescribeFargateProfile(ctx, &eks.DescribeFargateProfileInput{ClusterName: &cluster, FargateProfileName: &name})
		return Live{Profile: spec.OrZero(reply).FargateProfile}, err
	})
}

func (s *Snapshot) describe(what string, read func(context.Context, *eks.Client) (Live, error)) Live {
	live, _ := ask(s, what, func(ctx context.Context) (Live, error) {
		live, err := read(ctx, eks.NewFromConfig(*s.config))
		if eksclient.Classify(err) == eksclient.NotFound {
			return Live{IsMissing: true}, nil
		}
		return live, cannotRead(what, err)
	})
	return live
}

// Inventory lists what belongs to a cluster. It has no parts until they have been read.
func (s *Snapshot) Inventory(cluster string, parts inventory.Part) inventory.Inventory {
	inv, _ := ask(s, fmt.Sprint("inventory ", parts, " of ", cluster), func(ctx context.Context) (inventory.Inventory, error) {
		inv, err := inventory.Read(ctx, eks.NewFromConfig(*s.config), cluster, parts)
		return inv, cannotRead(fmt.Sprintf("cluster %q", cluster), err)
	})
	return inv
}

// AllClusters describes the clusters of the stack's account and Region, and reports whether it may not see some.
func (s *Snapshot) AllClusters() (clusters []*types.Cluster, isDenied bool) {
	names, isDenied := askIfAllowed(s, "the Region's clusters", func(ctx context.Context, client *eks.Client) ([]string, error) {
		return inventory.Names(ctx, client, "")
	})
	for _, name := range names {
		cluster, isHidden := askIfAllowed(s, fmt.Sprintf("the listed cluster %q", name), func(ctx context.Context, client *eks.Client) (*types.Cluster, error) {
			reply, err := client.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &name})
			return spec.OrZero(reply).Cluster, err
		})
		if isDenied = isDenied || isHidden; cluster != nil {
			clusters = append(clusters, cluster)
		}
	}
	return clusters, isDenied
}

// AddonVersions lists the versions of an add-on that EKS offers. It is empty without the permission.
func (s *Snapshot) AddonVersions(addon string) []inventory.AddonVersion {
	offered, _ := askIfAllowed(s, fmt.Sprintf("the versions of add-on %q", addon), func(ctx context.Context, client *eks.Client) ([]inventory.AddonVersion, error) {
		return inventory.Offered(ctx, client, addon)
	})
	return offered
}

// askIfAllowed is ask for what a plan can do without. The answer is zero if that is denied, or gone.
func askIfAllowed[T any](s *Snapshot, what string, read func(context.Context, *eks.Client) (T, error)) (answer T, isDenied bool) {
	type reply struct {
		answer   T
		isDenied bool
	}
	r, _ := ask(s, what, func(ctx context.Context) (reply, error) {
		answer, err := read(ctx, eks.NewFromConfig(*s.config))
		if class := eksclient.Classify(err); class == eksclient.Denied || class == eksclient.NotFound {
			return reply{isDenied: class == eksclient.Denied}, nil
		}
		return reply{answer: answer}, cannotRead(what, err)
	})
	return r.answer, r.isDenied
}

func cannotRead(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read %s: %s", what, eksclient.Explain(err))
}
