package predict

import (
	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// warnOfNamesInUse catches a renamed logical ID. CloudFormation creates before
// it deletes, so the cluster's name is still in use.
func (p *planner) warnOfNamesInUse() {
	holders := map[string]string{}
	for _, r := range p.Resources {
		if r.Kind == spec.KindCluster && r.Name != "" && r.Action != plan.Create && r.Action != plan.Replace {
			holders[r.Name] = r.LogicalID
		}
	}
	for i, r := range p.Resources {
		if holder := holders[r.Name]; holder != "" && r.Kind == spec.KindCluster && (r.Action == plan.Create || r.Action == plan.Replace) {
			p.Resources[i].warn("%s still has this name at that point, so the create will fail. To move a cluster to a new logical ID, retain it and adopt it.", holder)
		}
	}
}

// warnOfDeletions says what becomes of each cluster that is to go. EKS deletes
// none that still has a Fargate profile.
func (p *planner) warnOfDeletions() {
	staying := map[string]string{} // a profile, by its cluster's name
	for _, r := range p.Resources {
		if old := changeset.Existing(p.changes.Old, r.LogicalID); r.Kind == spec.KindProfile && old != nil && !r.deletesOld && r.Action != Unknown {
			staying[changeset.ConfigOf(old).GetFold(spec.ProfileCluster).String()] = r.LogicalID
		}
	}
	for i, r := range p.Resources {
		if r.Kind != spec.KindCluster || !r.deletesOld || r.Action == Unknown {
			continue
		}
		if profile := staying[p.changes.OldAttribute(r.LogicalID, "").String()]; profile != "" {
			p.Resources[i].warn("The profile of %s stays in the old cluster, so the delete will fail and leave that behind. Delete the profile first.", profile)
		} else if r.Action == plan.Replace {
			p.Resources[i].note("The old cluster is deleted, with every workload on it.")
		}
	}
}
