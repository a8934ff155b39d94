package predict

import (
	"slices"
	"strings"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// nodeHandlers are the CDK's own, which serve its resource types unless the app calls useEkscfn.
type nodeHandlers struct{ byTemplates }

// ekscfnProperties mean nothing to the Node handlers.
var ekscfnProperties = []string{"ManagementPolicies", "DeletionPolicy", "ReplaceOnChanges", "SequenceUpdates", "VersionChanges"}

func isEkscfnProperty(f template.Field) bool {
	return slices.ContainsFunc(ekscfnProperties, func(name string) bool { return strings.EqualFold(name, f.Key) })
}

func (nodeHandlers) properties(stated *template.Value) *template.Value {
	seen := *stated
	seen.Fields = slices.DeleteFunc(slices.Clone(stated.Fields), isEkscfnProperty)
	return &seen
}

func (nodeHandlers) inspect(c *resourceChange, stated *template.Resource) {
	for _, f := range stated.Properties.Fields {
		if isEkscfnProperty(f) {
			c.warn("The CDK's Node handlers ignore the property %s. To have it honoured, deploy useEkscfn first.", f.Key)
		}
	}
}

func (h nodeHandlers) update(c *resourceChange) plan.Action {
	action := h.byTemplates.update(c)
	if action != plan.Replace && c.Kind == spec.KindCluster {
		h.checkOlderReleases(c)
		h.warnOfLimits(c, action)
	}
	return action
}

// replacing lists the settings for whose change the handlers make a new resource.
func (nodeHandlers) replacing(c *resourceChange) (settings []template.Pair) {
	if c.Kind == spec.KindProfile { // They create a profile anew for every update.
		return template.Pairs(changeset.ConfigOf(c.old), changeset.ConfigOf(c.updated))
	}
	orTrue := func(v *template.Value) *template.Value {
		if v.Kind == template.Absent {
			return template.NewText("true")
		}
		return v
	}
	for _, p := range c.settings(spec.CreatorIsAdmin, spec.SelfManagedAddons) {
		settings = append(settings, template.Pair{Key: p.Key, Old: orTrue(p.Old), New: orTrue(p.New)})
	}
	return append(c.settings(spec.Name, spec.RoleArn), settings...)
}

// checkOlderReleases covers the releases that replace a cluster for a new network, even
// if only its order is new, and for a default that is spelled out or no longer is.
func (nodeHandlers) checkOlderReleases(c *resourceChange) {
	for _, p := range c.settings(spec.SubnetIDs, spec.SecurityGroupIDs, spec.CreatorIsAdmin, spec.SelfManagedAddons) {
		switch {
		case template.Same(p.Old, p.New), p.Old.Known() && strings.EqualFold(p.Old.String(), p.New.String()):
		case c.keepsName():
			c.warn("Older releases of the CDK's Node handlers refuse a change to %s, since they would have to replace the cluster.", p.Key)
		case !c.planner.changes.IsSkipped(c.LogicalID):
			c.mayReplaceFor(p)
			c.note("Older releases of the CDK's Node handlers replace a cluster for a change to %s. If yours does not, add --skip %s.", p.Key, c.LogicalID)
		}
	}
}

// warnOfLimits says which of the steps only ekscfn's handlers could take.
func (nodeHandlers) warnOfLimits(c *resourceChange, action plan.Action) {
	updates := slices.DeleteFunc(slices.Clone(c.Steps), func(step Step) bool { return step.Name == spec.Tags })
	if len(updates) > 1 {
		c.warn("The CDK's Node handlers make one EKS update in a deploy, so this one is likely to fail. Deploy the changes one at a time.")
	}
	if key := c.settings(spec.Encryption)[0]; !template.Same(key.Old, key.New) {
		c.warn("The CDK's Node handlers refuse any change to encryptionConfig, so the deploy is likely to fail.")
	}
	if action == plan.Update {
		c.note("It runs on the CDK's Node handlers, which make no checks first and ignore some settings.")
	}
}
