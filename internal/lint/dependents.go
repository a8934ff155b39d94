package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// checkDependents assesses each node group, add-on and so on as if it were created.
func (c *checker) checkDependents(stack *template.Stack) {
	clusters, holders := clustersByName(stack), map[string]template.Declaration{}
	for _, d := range stack.Declarations() {
		dependent := native.DependentOf(d.Type)
		if dependent == nil || stack.Err() != nil {
			continue
		}
		created := assumingCreated(stack, d.Node)
		if created == nil {
			continue
		}
		r := created.Resource(d.LogicalID)
		change := creationOf(created, r, clusters[dependent.ClusterName(r.Properties).Fingerprint()])
		key := dependent.Key(r.Properties)
		if holder, held := holders[key]; !held {
			holders[key] = d
		} else if key != "" && created.Resource(holder.LogicalID).Exists.Is("true") {
			change.KeyHeldBy = holder.LogicalID
		}
		c.reportFindings(r, dependent, change)
	}
}

// reportFindings makes a warning of a failure that rests on what the template says
// of the cluster, since the live cluster may differ, or the dependent exist already.
func (c *checker) reportFindings(r *template.Resource, dependent *native.Dependent, change native.Change) {
	findings := dependent.Assess(change).Findings
	change.After = native.Cluster{VersionChanges: change.After.VersionChanges}
	inAnyCluster := dependent.Assess(change).Findings
	for _, finding := range findings {
		list := &c.Warnings
		if slices.Contains(inAnyCluster, finding) {
			list = &c.Problems
		}
		at := cmp.Or(r.Properties.Get(finding.Property).At, r.At)
		*list = append(*list, c.onlyNew([]template.Problem{r.Problem(at, field.NewPath(finding.Property), finding.Message)}, nil)...)
	}
}

// clustersByName finds each cluster by the fingerprint of any value that is sure to be its name.
func clustersByName(stack *template.Stack) map[string]template.Declaration {
	clusters := map[string]template.Declaration{}
	for _, d := range stack.Declarations() {
		if kind, _ := spec.KindOf(d.Type); kind != spec.KindCluster && d.Type != native.ClusterType {
			continue
		}
		if created := assumingCreated(stack, d.Node); created != nil {
			for _, name := range []*template.Value{created.Attribute(d.LogicalID, ""), created.Attribute(d.LogicalID, "Name"), configOf(created.Resource(d.LogicalID)).Find(spec.Name)} {
				clusters[name.Fingerprint()] = d
			}
		}
	}
	delete(clusters, new(template.Value).Fingerprint()) // An absent name is no cluster's.
	return clusters
}

// creationOf describes the creation of a dependent. The cluster is zero if the template lacks it.
func creationOf(stack *template.Stack, r *template.Resource, cluster template.Declaration) native.Change {
	if stack = assumingCreated(stack, cluster.Node); cluster.Node == nil || stack == nil {
		return native.Change{New: r.Properties}
	}
	stated := statedCluster(stack.Resource(cluster.LogicalID))
	return native.Change{New: withVersion(r.Properties, stack.Attribute(cluster.LogicalID, "Version"), stated.Version), After: stated}
}

func configOf(cluster *template.Resource) *template.Value {
	if cluster.Type == native.ClusterType {
		return cluster.Properties
	}
	return cluster.Properties.Find("Config")
}

// statedCluster returns what a cluster is sure to be made like by its template.
func statedCluster(r *template.Resource) (cluster native.Cluster) {
	config, isCreatedHere := configOf(r), true
	if r.Type != native.ClusterType {
		p := read(r, validation.Options{})
		if p.forbids(policy.Update) {
			return cluster
		}
		cluster.VersionChanges, isCreatedHere = p.cluster.VersionChanges, !p.forbids(policy.Create)
	}
	if version := config.Find(spec.Version); version.Kind == template.Text {
		cluster.Version = strings.TrimSpace(version.Text)
	}
	if mode := config.Find(spec.AuthenticationMode); mode.Kind != template.Absent {
		cluster.AuthenticationMode = strings.TrimSpace(mode.Text)
	} else if isCreatedHere {
		cluster.AuthenticationMode = string(types.AuthenticationModeConfigMap)
	}
	return cluster
}

// withVersion puts the cluster's version, if it is known, in place of the attribute that stands for it.
func withVersion(properties, attribute *template.Value, version string) *template.Value {
	copied := *properties
	copied.Fields = slices.Clone(properties.Fields)
	for i, f := range copied.Fields {
		if version != "" && template.Same(f.Value, attribute) {
			copied.Fields[i].Value = template.NewText(version)
		}
	}
	return &copied
}
