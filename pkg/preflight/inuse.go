package preflight

import (
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/refusal"
)

// InUseParts is what InUse needs to have been read.
const InUseParts = inventory.Nodegroups | inventory.Profiles

// InUse returns the signs that a cluster runs workloads, each as a clause such
// as "it runs Auto Mode". A nil cluster is one that could not be read.
//
// EKS does not show self-managed nodes, so age is a sign too. That also covers
// a role that may not list node groups or profiles.
func InUse(cluster *types.Cluster, inv inventory.Inventory, now time.Time) (signs []string) {
	if cluster == nil {
		return []string{"it could not be read"}
	}
	var groups, profiles []string
	for _, group := range inv.Nodegroups {
		groups = append(groups, group.Name)
	}
	for _, profile := range inv.Profiles {
		profiles = append(profiles, profile.Name)
	}
	if len(groups) > 0 {
		signs = append(signs, "it has "+named("node group", groups, listBytes/2))
	}
	if len(profiles) > 0 {
		signs = append(signs, "it has "+named("Fargate profile", profiles, listBytes/2))
	}
	if runsAutoMode(cluster) {
		signs = append(signs, "it runs Auto Mode")
	}
	if remote := cluster.RemoteNetworkConfig; remote != nil && len(remote.RemoteNodeNetworks) > 0 {
		signs = append(signs, "it is set up for hybrid nodes")
	}
	if cluster.CreatedAt != nil && now.Sub(*cluster.CreatedAt) > day {
		signs = append(signs, "it was created "+roughly(now.Sub(*cluster.CreatedAt))+" ago and may have self-managed nodes")
	}
	return signs
}

// ReplacementInUse is the refusal to replace a cluster that shows these signs of use.
func ReplacementInUse(replacement plan.Plan, signs string) *refusal.Refusal {
	paths := replacement.CausePaths()
	return refusal.New(refusal.InUse, paths[0], signs, strings.Join(paths, ", ")).InConfig(paths...).At("ReplaceOnChanges")
}

func runsAutoMode(cluster *types.Cluster) bool {
	return cluster != nil && cluster.ComputeConfig != nil && aws.ToBool(cluster.ComputeConfig.Enabled)
}
