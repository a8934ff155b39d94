package predict

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
)

// A cluster can be lost without being deleted. Only the plans of all stacks together show that.

// addLostKeysAndRoles gives an entry to each key or role that a cluster which stays cannot do without.
func addLostKeysAndRoles(jobs []*job, skip []string) {
	var needs []need
	withEntry := sets.New[string]()
	for _, j := range jobs {
		needs, withEntry = append(needs, j.plan.needs...), withEntry.Insert(j.plan.withEntry...)
	}
	needs = slices.DeleteFunc(needs, func(n need) bool { return n.arn != "" && withEntry.Has(n.arn) })
	for _, j := range jobs {
		for _, loss := range j.plan.losses {
			if cluster, certainty := worstHit(loss, needs); certainty != changeset.No {
				j.plan.Resources = append(j.plan.Resources, j.lossEntry(loss, cluster, certainty, skip))
			}
		}
	}
}

// worstHit returns the cluster that is surest to need what is lost.
func worstHit(loss changeset.Loss, needs []need) (cluster string, worst changeset.Certainty) {
	for _, n := range needs {
		if certainty := loss.Breaks(n.Need); certainty > worst && (certainty == changeset.Yes || !n.isDoubtful) {
			cluster, worst = n.cluster, certainty
		}
	}
	return cluster, worst
}

func (j *job) lossEntry(loss changeset.Loss, cluster string, certainty changeset.Certainty, skip []string) Resource {
	r := Resource{LogicalID: loss.Path, Type: loss.Type, Kind: kindKey, Provider: project.CloudFormation, Action: plan.None}
	consequence := "It is degraded while the key is disabled, and cannot be recovered once the key is deleted. Keep the key, and keep it enabled."
	if loss.Type == changeset.RoleType {
		r.Kind, consequence = kindRole, "EKS cannot manage it without that role, nor give it another. Keep the role, or retain it."
	}
	if certainty == changeset.Yes {
		r.Action, r.LosesCluster = loss.Action, true
		r.note("%s stays, and this is its %s. %s", cluster, r.Kind, consequence)
		return r
	}
	r.note("%s stays, and the deploy may take its %s away with this one. %s", cluster, r.Kind, consequence)
	r.cannotTellUnless(j.isSkipped(loss.Path, skip))
	return r
}

const howToMove = "To move a cluster to another logical ID or stack, retain it first, in a deploy of its own. " +
	"Then adopt it there with ManagementPolicies: [Observe] and TakeOverFrom, or import it if its type is AWS::EKS::Cluster."

// markNewLogicalIDs finds the clusters that leave while a new one is created. The
// old one may be kept, but all that refers to it moves to a cluster that is empty.
func markNewLogicalIDs(jobs []*job, skip []string) {
	var all []candidate
	for _, j := range jobs {
		for _, c := range j.plan.created {
			all = append(all, candidate{j.prefix + c.path, c.isCluster})
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.isCluster, a.isCluster) })
	for _, j := range jobs {
		for i := range j.plan.Resources {
			r := &j.plan.Resources[i]
			// A cluster whose undecided condition changes may come or go, but cannot take its own place.
			surest := slices.IndexFunc(all, func(c candidate) bool { return c.path != j.prefix+r.LogicalID })
			if surest < 0 {
				continue
			}
			created := all[surest]
			k := slices.IndexFunc(j.plan.kept, func(c candidate) bool { return c.path == r.LogicalID })
			switch {
			case k < 0 && r.DestroysCluster() && r.Action == plan.Delete && created.isCluster == changeset.Yes:
				r.note("%s is created in the same deploy, and starts empty. %s", created.path, howToMove)
			case k < 0:
			case min(j.plan.kept[k].isCluster, created.isCluster) == changeset.Yes:
				r.LosesCluster = true
				r.note("%s is created in the same deploy, and starts empty, so this is a replacement. %s", created.path, howToMove)
			default:
				r.note("%s is created in the same deploy, and may take the place of a cluster with an empty one. %s", created.path, howToMove)
				r.cannotTellUnless(j.isSkipped(r.LogicalID, skip))
			}
		}
	}
}

func (j *job) isSkipped(path string, skip []string) bool {
	used := changeset.SkipFor(skip, j.name, path)
	j.plan.Skipped = append(j.plan.Skipped, used...)
	return len(used) > 0
}
