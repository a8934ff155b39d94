package predict

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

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
	// arn is set for a cluster that was found in the account. It does not count if it has an entry.
	arn string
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
	p.withEntry = append(p.withEntry, aws.ToString(spec.OrZero(c.live.Cluster).Arn))
	if !p.isConsulted && (c.Action == plan.Refuse || c.DestroysCluster()) || c.IsMissing && c.isInCallersAccount() {
		return
	}
	before, after := existence(c.old), existence(c.updated)
	if c.creates {
		p.created = append(p.created, candidate{c.LogicalID, changeset.SureIf(c.Action == plan.Create)})
	} else if !template.Same(before, after) && c.isManaged() {
		if !before.Is("true") && !after.Is("false") {
			p.created = append(p.created, candidate{c.LogicalID, changeset.Maybe})
		}
		if !after.Is("true") && !c.isAnothers && !c.MayLoseCluster {
			p.kept = append(p.kept, candidate{c.LogicalID, changeset.SureIf(before.Known() && after.Known())})
		}
	}
	whose := need{cluster: "The cluster " + p.prefix + c.LogicalID, isDoubtful: c.MayLoseCluster}
	p.addLiveNeeds(whose, spec.OrZero(c.live.Cluster))
	for _, side := range []*template.Resource{c.old, c.updated} {
		if side != nil {
			p.addNeeds(whose, side.Properties.Find("Config."+spec.RoleArn), side.Properties.Find("Config."+spec.Encryption), changeset.Yes)
		}
	}
}

func (p *planner) addNeeds(whose need, role, key *template.Value, certainty changeset.Certainty) {
	for _, whose.Need = range append(p.changes.Needs(role, false, certainty), p.changes.Needs(key, true, certainty)...) {
		p.needs = append(p.needs, whose)
	}
}

func (p *planner) addLiveNeeds(whose need, cluster *types.Cluster) {
	var key string
	for _, encryption := range cluster.EncryptionConfig { // EKS takes one at most.
		key = aws.ToString(spec.OrZero(encryption.Provider).KeyArn)
	}
	p.addNeeds(whose, template.NewText(aws.ToString(cluster.RoleArn)), template.NewText(key), changeset.Yes)
}

// addNeedsWithin is for something that stays, and may hold a cluster.
func (p *planner) addNeedsWithin(path string) {
	values := p.changes.MayUse(path)
	p.addNeeds(need{cluster: "Any cluster in " + p.prefix + path}, values, values, changeset.Maybe)
}

// addNeedsOfOtherClusters covers the clusters that no template shows, which may use a key or role that is lost.
func (p *planner) addNeedsOfOtherClusters() {
	clusters, isDenied := p.snapshot.AllClusters()
	for _, cluster := range clusters {
		p.addLiveNeeds(need{cluster: "The cluster " + aws.ToString(cluster.Name), arn: aws.ToString(cluster.Arn)}, cluster)
	}
	if isDenied {
		entry := stackEntry(p.name)
		entry.warn("%s may be a key or role of a cluster outside the templates. To have that checked, allow eks:ListClusters and eks:DescribeCluster.", p.losses[0].Path)
		p.Resources = append(p.Resources, entry)
	}
}
