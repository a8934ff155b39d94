package predict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/deployed"
	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/inventory"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// A cluster and its dependents may be in different stacks, so each tells the
// project what the other needs to know, under the cluster's name.

// clusterFact is what a cluster's dependents need to know of it.
type clusterFact struct {
	before, after native.Cluster
	// isLeft is set if the cluster of this name is deleted or replaced.
	isLeft bool
	// waitsFor holds the paths of the resources in its DependsOn.
	waitsFor []string
}

// dependentFact is a node group, an add-on or a profile that the old side gives a cluster.
type dependentFact struct {
	resourceType, path string
	// liveName is its name in EKS, if that is known.
	liveName         string
	version, amiType string
	// hasOwnEntry is set if its own entry says whether an upgrade leaves it behind.
	hasOwnEntry bool
}

func clusterKey(name *template.Value) string    { return "cluster " + name.Fingerprint() }
func dependentsKey(name *template.Value) string { return "dependents of " + name.Fingerprint() }

// tellDependents publishes the cluster's version and authentication mode on both sides.
func (c *resourceChange) tellDependents() {
	changes, view := c.planner.changes, c.planner.view
	var fact clusterFact
	keepsID := c.old != nil && c.updated != nil && changes.Fate(c.LogicalID) != changeset.Replaced
	if c.old != nil {
		fact.before = liveOr(c.live, c.stated(c.old))
	}
	if c.old != nil && !keepsID {
		view.Tell(clusterKey(changes.OldAttribute(c.LogicalID, "")), clusterFact{isLeft: c.deletesOld})
		fact.before = native.Cluster{}
	}
	if c.updated == nil {
		return
	}
	if fact.after = c.stated(c.updated); keepsID {
		// What the template does not change stays as it is, even if it has drifted.
		if version := c.settings(spec.Version)[0]; template.Same(version.Old, version.New) {
			fact.after.Version = fact.before.Version
		}
		if mode := c.settings(spec.AuthenticationMode)[0]; template.Same(mode.Old, mode.New) || mode.New.Kind == template.Absent {
			fact.after.AuthenticationMode = fact.before.AuthenticationMode
		}
	}
	for _, name := range template.Items(template.Lookup(c.updated.Node, "DependsOn")) {
		fact.waitsFor = append(fact.waitsFor, changeset.StackOf(changes.New, c.LogicalID).PathOf(template.ScalarText(name)))
	}
	view.Tell(clusterKey(changes.NewAttribute(c.LogicalID, "")), fact)
}

// stated returns what one side's properties make of the cluster.
func (c *resourceChange) stated(r *template.Resource) (cluster native.Cluster) {
	d := c.decode(r.Properties)
	if !d.common().Allows(policy.Update) && !d.common().Allows(policy.Create) {
		return cluster
	}
	settings := d.settings()
	cluster = native.Cluster{Version: settings[spec.Version], AuthenticationMode: settings[spec.AuthenticationMode], VersionChanges: d.cluster.VersionChanges}
	if r.Properties.Find("Config."+spec.AuthenticationMode).Kind == template.Absent && d.common().Allows(policy.Create) {
		cluster.AuthenticationMode = string(types.AuthenticationModeConfigMap)
	}
	return cluster
}

func liveOr(live deployed.Live, stated native.Cluster) native.Cluster {
	if live.Cluster != nil {
		stated.Version, stated.AuthenticationMode = aws.ToString(live.Cluster.Version), string(spec.OrZero(live.Cluster.AccessConfig).AuthenticationMode)
	}
	return stated
}

// clusterNamed finds a dependent's cluster in the project or, failing that, in the account.
func (p *planner) clusterNamed(name *template.Value, liveName string) (found clusterFact) {
	// Resources that only observe the cluster, or that let go of it, know less than its owner.
	for _, fact := range changeset.Find[clusterFact](p.view, clusterKey(name)) {
		if found.after.Version+found.after.AuthenticationMode == "" {
			found = fact
		}
	}
	if found.after.Version+found.after.AuthenticationMode == "" && liveName != "" {
		live := liveOr(p.snapshot.Cluster(liveName), native.Cluster{})
		found.before, found.after = live, live
	}
	return found
}

// addDependents plans the node groups, add-ons, access entries and their like. One that stays as it is, is only counted.
func (p *planner) addDependents() {
	var changes []changeset.Change
	holders := map[string]string{} // the path of a resource, by its key
	for _, path := range p.changes.Paths(changeset.IsDependent) {
		change := p.changes.Change(path)
		change.Old, change.New = ifDependent(change.Old), ifDependent(change.New)
		if change.Latest() != nil {
			changes = append(changes, change)
			holdKey(holders, change.Old)
		}
	}
	for _, change := range changes {
		if r := p.planDependent(change, holdKey(holders, change.New)); r.Action == plan.None && len(r.Warnings)+len(r.Notes) == 0 {
			p.Unchanged++
		} else {
			p.Resources = append(p.Resources, r)
		}
	}
}

func ifDependent(r *template.Resource) *template.Resource {
	if r == nil || !changeset.IsDependent(r.Type) {
		return nil
	}
	return r
}

// holdKey records that a resource has its name, and returns the path of another that has it already.
func holdKey(holders map[string]string, r *template.Resource) (other string) {
	if r == nil || !r.Exists.Is("true") {
		return ""
	}
	key := native.DependentOf(r.Type).Key(r.Properties)
	if holders[key] = cmp.Or(holders[key], r.LogicalID); key == "" || holders[key] == r.LogicalID {
		return ""
	}
	return holders[key]
}

// holderElsewhere returns a resource of any stack that has a new dependent's name, and keeps it.
func (p *planner) holderElsewhere(change changeset.Change) string {
	if change.New == nil || !change.New.Exists.Is("true") {
		return ""
	}
	d := native.DependentOf(change.New.Type)
	switch key := d.Key(change.New.Properties); {
	case key == "" || d.ClusterName(change.New.Properties).Kind == template.Absent:
	case change.Old != nil && d.Key(change.Old.Properties) == key:
		p.view.Tell(key, p.prefix+change.Path)
	default:
		return strings.Join(changeset.Find[string](p.view, key), " and ")
	}
	return ""
}

func (p *planner) planDependent(change changeset.Change, keyHeldBy string) Resource {
	latest := change.Latest()
	d := native.DependentOf(latest.Type)
	// The physical ID of a node group is CLUSTER/NAME, and that of an add-on CLUSTER|NAME.
	liveCluster, liveName, _ := strings.Cut(strings.ReplaceAll(p.snapshot.Resources[change.Path].PhysicalID, "|", "/"), "/")
	clusterName := d.ClusterName(latest.Properties)
	if clusterName.Kind == template.Text {
		liveCluster = clusterName.Text
	} else if d.Type != native.NodegroupType && d.Type != native.AddonType || change.Old == nil || !template.Same(d.ClusterName(change.Old.Properties), clusterName) {
		liveCluster = ""
	}
	cluster := p.clusterNamed(clusterName, liveCluster)
	keyHeldBy = cmp.Or(keyHeldBy, p.holderElsewhere(change))
	input := native.Change{
		Old: propertiesOf(change.Old), New: propertiesOf(change.New), Retained: change.IsRetained, KeyHeldBy: keyHeldBy,
		Before: cluster.before, After: cluster.after, GoesFirst: slices.Contains(cluster.waitsFor, change.Path),
	}
	p.addLiveVersions(&input, d, liveCluster, liveName)
	if change.Old != nil {
		old := change.Old.Properties
		p.view.Tell(dependentsKey(native.DependentOf(change.Old.Type).ClusterName(old)), dependentFact{
			change.Old.Type, change.Path, cmp.Or(liveName, d.Name(old)), native.PinnedVersion(old), old.Get("AmiType").Text,
			change.New == nil || d.Type == native.NodegroupType || change.New.Properties.Get("AddonVersion").Kind != template.Absent,
		})
	}
	p.changes.NoteAssumptions(change)
	r := dependentEntry(change, d, d.Assess(input))
	if cluster.isLeft {
		r.Warnings = nil // The cluster's own entry says that everything on it goes.
	}
	return r
}

func propertiesOf(r *template.Resource) *template.Value {
	return spec.OrZero(r).Properties
}

// addLiveVersions asks EKS for the versions that the rules need when a version changes.
func (p *planner) addLiveVersions(change *native.Change, d *native.Dependent, cluster, name string) {
	clusterMoves := change.Before.Version != change.After.Version
	if d.Type == native.NodegroupType && clusterMoves && name != "" && cluster != "" && p.snapshot.Cluster(cluster).Exists() {
		for _, group := range p.snapshot.Inventory(cluster, inventory.Nodegroups).Nodegroups {
			if group.Name == name {
				change.LiveVersion = group.Version
			}
		}
	}
	isPinned := d.Type == native.AddonType && change.New != nil && change.New.Get("AddonVersion").Kind == template.Text
	if isPinned && change.New.Get("AddonName").Kind == template.Text && (clusterMoves || change.Old == nil || !template.Same(change.Old, change.New)) {
		change.Offered = p.snapshot.AddonVersions(d.Name(change.New))
	}
}

// dependentEntry shows an outcome. Nothing is sure of a resource that an undecided condition may leave out.
func dependentEntry(change changeset.Change, d *native.Dependent, outcome native.Outcome) Resource {
	latest := change.Latest()
	r := Resource{LogicalID: change.Path, Type: d.Type, Kind: spec.Kind(d.Noun), Provider: project.CloudFormation, Name: strings.Trim(d.Name(latest.Properties), "/")}
	r.Causes, r.Unresolved = changesAt(change, outcome.Replacement.Sure), changesAt(change, outcome.Unresolved)
	r.Changes = changesAt(change, slices.DeleteFunc(slices.Clone(outcome.Changed), func(name string) bool { return slices.Contains(outcome.Replacement.Sure, name) }))
	before, after := existence(change.Old), existence(change.New)
	isDecided := isDecided(before) && isDecided(after)
	if !isDecided && (outcome.Action != plan.None || !template.Same(before, after)) {
		r.Unresolved = append(r.Unresolved, changeOf("Condition", before, after))
	}
	for _, risk := range outcome.Risks {
		r.addRisk(risk, changeset.SureIf(isDecided))
	}
	if change.MayLeave() {
		outcome.PossibleRisks = append(outcome.PossibleRisks, d.Assess(native.Change{Old: change.Old.Properties, Retained: changeset.Retains(change.Old.DeletionPolicy)}).Risks...)
	}
	for _, risk := range outcome.PossibleRisks {
		r.addRisk(risk, changeset.Maybe)
	}
	for _, finding := range outcome.Findings {
		if at := cmp.Or(latest.Properties.Get(finding.Property).At, latest.At); finding.Fails && isDecided {
			r.Problems = append(r.Problems, latest.Problem(at, field.NewPath(finding.Property), finding.Message))
		} else {
			r.warn("%s", finding.Message)
		}
	}
	switch isSureUpdate := len(outcome.Changed) > 0 && len(outcome.Replacement.Possible) == 0; {
	case len(r.Problems) > 0:
		r.Action = plan.Refuse
	case !isDecided && len(r.Unresolved) > 0, outcome.Action == plan.Update && !isSureUpdate:
		r.Action = Unknown
	case outcome.Action == plan.Delete && change.IsRetained:
		r.Action = plan.None
		r.note(retainedNote, d.Noun)
	default:
		r.Action = outcome.Action
	}
	return r
}

func changesAt(change changeset.Change, paths []string) (changes []Change) {
	for _, path := range paths {
		changes = append(changes, differences(path, change.Old.Properties.Find(path), change.New.Properties.Find(path))...)
	}
	return changes
}
