package validate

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
	declarations := stack.Declarations()
	clusters := slices.DeleteFunc(slices.Clone(declarations), func(d template.Declaration) bool {
		kind, _ := spec.KindOf(d.Type)
		return kind != spec.KindCluster && d.Type != native.ClusterType
	})
	holders := map[string]template.Declaration{}
	for _, d := range declarations {
		dependent := native.DependentOf(d.Type)
		if dependent == nil || stack.Err() != nil {
			continue
		}
		created := assumingCreated(stack, d.Node)
		if created == nil {
			continue
		}
		r := created.Resource(d.LogicalID)
		change := changeCreating(created, r, dependent, clusters)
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

// changeCreating describes the creation of a dependent, in its cluster if the template has that.
func changeCreating(stack *template.Stack, r *template.Resource, dependent *native.Dependent, clusters []template.Declaration) native.Change {
	change, name := native.Change{New: r.Properties}, dependent.ClusterName(r.Properties)
	for _, d := range clusters {
		created := assumingCreated(stack, d.Node)
		if created == nil {
			continue
		}
		if cluster := created.Resource(d.LogicalID); isNameOf(created, cluster, name) {
			change.After = statedCluster(cluster)
			change.New = withVersion(r.Properties, created.Attribute(d.LogicalID, "Version"), change.After.Version)
			break
		}
	}
	return change
}

func isNameOf(stack *template.Stack, cluster *template.Resource, name *template.Value) bool {
	return name.Kind != template.Absent && slices.ContainsFunc(
		[]*template.Value{stack.Attribute(cluster.LogicalID, ""), stack.Attribute(cluster.LogicalID, "Name"), configOf(cluster).Find(spec.Name)},
		func(v *template.Value) bool { return template.Same(v, name) })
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
