package plan

import (
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// This file plans AWS::EKS::Cluster, and the CDK's resources on its Node handlers.
// Both decide on a replacement by comparing the two templates, not the live cluster.

// nodeReplacing holds the settings for which the Node handlers make a new cluster.
var nodeReplacing = []string{spec.Name, spec.RoleArn, spec.CreatorIsAdmin, spec.SelfManagedAddons}

// ekscfnProperties mean nothing to the Node handlers.
var ekscfnProperties = []string{"ManagementPolicies", "DeletionPolicy", "ReplaceOnChanges", "SequenceUpdates", "VersionChanges"}

func isEkscfnProperty(f template.Field) bool {
	return slices.ContainsFunc(ekscfnProperties, func(name string) bool { return strings.EqualFold(name, f.Key) })
}

// propertiesFor returns a resource with the properties that a provider acts on, in the shape of ekscfn's.
func propertiesFor(provider project.Provider, r *template.Resource) *template.Resource {
	if r == nil || provider == project.Ekscfn {
		return r
	}
	seen, properties := *r, *r.Properties
	if provider == project.CloudFormation {
		properties = *project.AsConfig(r.Properties)
	} else {
		properties.Fields = slices.DeleteFunc(slices.Clone(properties.Fields), isEkscfnProperty)
	}
	seen.Properties = &properties
	return &seen
}

func (c *resourceChange) warnOfIgnoredProperties(r *template.Resource) {
	for _, f := range r.Properties.Fields {
		if c.Provider == project.NodeHandlers && isEkscfnProperty(f) {
			c.warn("The CDK's Node handlers ignore the property %s. To have it honoured, deploy useEkscfn first.", f.Key)
		}
	}
}

func (c *resourceChange) updateByOtherProvider() {
	old := c.decode(c.old.Properties)
	next := c.decode(c.unresolved.withoutUnresolvedChanges(nil, c.old.Properties, c.updated.Properties))
	if causes := c.replacingChanges(); len(causes) > 0 {
		c.replaceByOtherProvider(causes)
		return
	}
	if next.cluster == nil {
		return // A profile is never updated in place.
	}
	c.updateInPlace(old, next)
	if c.Provider == project.NodeHandlers {
		c.checkNetworkChange()
		c.warnOfNodeHandlers()
	}
}

// replacingChanges lists the sure changes that call for a replacement, and records the unsure ones.
func (c *resourceChange) replacingChanges() (causes []Change) {
	for _, path := range c.replacingPaths() {
		before, after := c.setting(c.old, path), c.setting(c.updated, path)
		switch {
		case template.Same(before, after):
		case template.Differ(before, after):
			causes = append(causes, Change{Path: "Config." + path, From: displayValue(before), To: displayValue(after)})
		default:
			c.mayGetNewID = true
			c.unresolved.addOnce("Config."+path, before, after)
		}
	}
	c.mayGetNewID = c.mayGetNewID && len(causes) == 0
	return causes
}

func (c *resourceChange) replacingPaths() (paths []string) {
	switch {
	case c.Provider == project.CloudFormation:
		return project.NativeCreateOnly
	case c.Kind == spec.KindCluster:
		return nodeReplacing
	}
	// The Node handlers create a profile anew for every update.
	for _, p := range template.Pairs(configOf(c.old), configOf(c.updated)) {
		paths = append(paths, p.Key)
	}
	return paths
}

// setting returns a value as the provider compares it. CloudFormation counts
// stating a default as a change, and the Node handlers do not.
func (c *resourceChange) setting(r *template.Resource, path string) *template.Value {
	v := r.Properties.Find("Config." + path)
	if c.Provider == project.NodeHandlers && v.Kind == template.Absent && (path == spec.CreatorIsAdmin || path == spec.SelfManagedAddons) {
		return template.NewText("true")
	}
	return v
}

func (c *resourceChange) replaceByOtherProvider(causes []Change) {
	c.Action, c.Causes = plan.Replace, causes
	c.Duration = durationOf(c.Kind, plan.Plan{Action: plan.Replace})
	if name, keeps := c.keptName(); keeps {
		c.warn("The deploy is likely to fail first, since the new %s would need the name %s that the old one still has.", c.Kind, name)
	}
	c.noteReplacement(false)
}

func (c *resourceChange) keptName() (name *template.Value, keeps bool) {
	path := spec.Name
	if c.Kind == spec.KindProfile {
		path = spec.ProfileName
	}
	name = c.setting(c.updated, path)
	return name, name.Kind != template.Absent && template.Same(c.setting(c.old, path), name)
}

// checkNetworkChange covers older releases of the Node handlers, which replace a cluster for a new network.
func (c *resourceChange) checkNetworkChange() {
	for _, path := range []string{spec.SubnetIDs, spec.SecurityGroupIDs} {
		before, after := c.setting(c.old, path), c.setting(c.updated, path)
		switch _, isNamed := c.keptName(); {
		case template.SameSet(before, after):
		case isNamed:
			c.warn("Older releases of the CDK's Node handlers refuse a change to %s, since they would have to replace the cluster.", path)
		case !c.planner.isSkipped(c.LogicalID):
			c.unresolved.addOnce("Config."+path, before, after)
			c.mayGetNewID = true
			c.note("Older releases of the CDK's Node handlers replace a cluster for a change to %s. If yours does not, add --skip %s.", path, c.LogicalID)
		}
	}
}

// updateInPlace shows the changes as the EKS updates that they need. What ekscfn
// would refuse is only a warning here, since another provider decides.
func (c *resourceChange) updateInPlace(old, next decoded) {
	next.cluster.ReplaceOnChanges, next.cluster.VersionChanges.AllowDowngrade = nil, true
	decision := plan.Cluster(plan.Request{Old: old.cluster, New: next.cluster, Live: c.live.cluster})
	c.show(decision, old)
	c.warnOfUpgrade(decision.Steps)
	for _, r := range c.Refusals {
		c.warn("The deploy is likely to fail: %s.", r.Reason())
	}
	if c.Action == plan.Refuse {
		c.Action, c.Refusals = plan.Update, nil
	}
}

// warnOfNodeHandlers says which of the steps only ekscfn's handlers could take.
func (c *resourceChange) warnOfNodeHandlers() {
	updates := slices.DeleteFunc(slices.Clone(c.Steps), func(step Step) bool { return step.Name == spec.Tags })
	if len(updates) > 1 {
		c.warn("The CDK's Node handlers make one EKS update in a deploy, so this one is likely to fail. Deploy the changes one at a time.")
	}
	if !template.Same(c.setting(c.old, spec.Encryption), c.setting(c.updated, spec.Encryption)) {
		c.warn("The CDK's Node handlers refuse any change to encryptionConfig, so the deploy is likely to fail.")
	}
	if c.Action == plan.Update {
		c.note("It runs on the CDK's Node handlers, which make no checks first and ignore some settings.")
	}
}
