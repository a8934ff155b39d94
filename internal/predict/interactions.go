package predict

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// relateTo adds what follows from the other clusters and profiles of the same root stack.
func (c *resourceChange) relateTo(all []*resourceChange) {
	if c.Kind != spec.KindCluster {
		return
	}
	for _, other := range all {
		if c.Action == plan.Create && c.Provider == project.Ekscfn && other.isTakenOut() {
			c.refuseNewLogicalID(other)
		}
		// CloudFormation creates before it deletes.
		if c.makesCluster() && other.Kind == spec.KindCluster && !other.makesCluster() && other.Action != plan.Refuse && other.Name != "" && other.Name == c.Name {
			c.warn("%s still has this name at that point, so the create will fail.", other.LogicalID)
		}
	}
	if c.deletesOld && c.Action != Unknown {
		c.explainDeletion(all)
	}
}

func (c *resourceChange) makesCluster() bool {
	return c.Kind == spec.KindCluster && (c.Action == plan.Create || c.Action == plan.Replace)
}

// isTakenOut reports whether the new template no longer declares a cluster, even under a condition.
func (c *resourceChange) isTakenOut() bool {
	for path := c.LogicalID; c.Kind == spec.KindCluster && c.updated == nil && path != ""; path, _ = project.Split(path) {
		if changes := c.planner.changes; changeset.StackOf(changes.New, path) != nil {
			return changes.New.Declaration(path).Node == nil && c.old.Exists.Is("true")
		}
	}
	return false
}

// refuseNewLogicalID makes the provider's check of the template that is being deployed, which its preview cannot see.
func (c *resourceChange) refuseNewLogicalID(leaving *resourceChange) {
	if signs := leaving.signsOfUse(); signs != "" && !leaving.IsMissing {
		c.Action, c.Settings, c.Duration = plan.Refuse, nil, 0
		c.Refusals = []*refusal.Refusal{refusal.New(refusal.NewLogicalID, cmp.Or(leaving.Name, leaving.LogicalID), leaving.LogicalID, signs)}
	}
}

// explainDeletion says what becomes of a cluster that is to go. EKS deletes none that still has a Fargate profile.
func (c *resourceChange) explainDeletion(all []*resourceChange) {
	name := c.planner.changes.OldAttribute(c.LogicalID, "")
	i := slices.IndexFunc(all, func(other *resourceChange) bool {
		return other.Kind == spec.KindProfile && other.old != nil && !other.deletesOld && other.Action != Unknown &&
			template.Same(changeset.ConfigOf(other.old).GetFold(spec.ProfileCluster), name)
	})
	if i >= 0 {
		c.warn("The profile of %s stays in the old cluster, so the delete will fail and leave that cluster behind.", all[i].LogicalID)
	} else if c.Action == plan.Replace {
		c.note("The old cluster is deleted, with every workload on it.")
	}
	if i >= 0 && c.Action == plan.Delete && c.Provider == project.Ekscfn && !c.live.Exists() {
		c.note("If another resource has taken the cluster over, the provider keeps it. Use --stack to see its owner.")
	}
}

// need is a key or a role of a cluster that stays.
type need struct {
	changeset.Need
	// cluster starts a sentence about it.
	cluster string
	// isDoubtful is set if the cluster's own entry says that it may be lost.
	isDoubtful bool
}

// candidate is an entry that is, or may hold, a cluster.
type candidate struct {
	path      string
	isCluster changeset.Certainty
}

// tellProject records what the rest of the project needs to know of a cluster or profile.
func (c *resourceChange) tellProject() {
	p := c.planner
	if c.updated != nil && (c.Action == plan.Create || c.Action == plan.Replace) {
		p.view.Tell(createdKey(c.Kind, changeset.NameOf(c.updated)), true)
	}
	if c.Kind == spec.KindProfile {
		if c.old != nil {
			p.view.Tell(dependentsKey(changeset.ConfigOf(c.old).GetFold(spec.ProfileCluster)), dependentFact{resourceType: native.ProfileType, path: c.LogicalID})
		}
		return
	}
	c.tellDependents()
	switch stays := c.Action != plan.Refuse && !c.DestroysCluster() && !c.IsMissing; {
	case c.creates:
		p.created = append(p.created, candidate{c.LogicalID, changeset.SureIf(c.Action == plan.Create)})
	case c.old != nil && stays:
		before, after := existence(c.old), existence(c.updated)
		if !template.Same(before, after) && !after.Is("true") && c.isManaged() && !c.isAnothers && !c.MayLoseCluster {
			p.kept = append(p.kept, candidate{c.LogicalID, changeset.SureIf(before.Known() && after.Known())})
		}
		c.addNeeds()
	}
}

// addNeeds records the key and the role that the cluster has by its old template, and by what EKS says.
func (c *resourceChange) addNeeds() {
	add := func(value *template.Value, isKey bool) {
		for _, n := range c.planner.changes.Needs(value, isKey, changeset.Yes) {
			c.planner.needs = append(c.planner.needs, need{n, "The cluster " + c.planner.prefix + c.LogicalID, c.MayLoseCluster})
		}
	}
	live := spec.OrZero(c.live.Cluster)
	add(c.old.Properties.Find("Config."+spec.RoleArn), false)
	add(template.NewText(aws.ToString(live.RoleArn)), false)
	add(c.old.Properties.Find("Config."+spec.Encryption), true)
	for _, encryption := range live.EncryptionConfig {
		add(template.NewText(aws.ToString(spec.OrZero(encryption.Provider).KeyArn)), true)
	}
}

// addNeedsOf records what is given to something that stays and may hold a cluster.
func (p *planner) addNeedsOf(gap changeset.Gap) {
	given := p.changes.Old.Resource(gap.Path).Properties
	for _, n := range append(p.changes.Needs(given, true, changeset.Maybe), p.changes.Needs(given, false, changeset.Maybe)...) {
		p.needs = append(p.needs, need{n, "Any cluster in " + p.prefix + gap.Path, false})
	}
}
