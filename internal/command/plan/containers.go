package plan

import (
	"cmp"
	"errors"
	"strings"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
)

// planContainer plans a nested stack, or another resource that may hold a
// cluster. One that both sides can open needs no entry: its resources have theirs.
func (p *planner) planContainer(old, updated *template.Resource) *Resource {
	declared := cmp.Or(old, updated)
	if declared == nil || project.IsCDKProvider(declared.LogicalID) {
		return nil
	}
	r := &Resource{LogicalID: declared.LogicalID, Type: declared.Type, Kind: kindOther, Action: plan.None}
	if project.IsNestedStack(declared.Type) {
		r.Kind = kindNestedStack
	}
	oldErr, newErr := whyUnopened(p.old, old), whyUnopened(p.updated, updated)
	switch {
	case oldErr == nil && newErr == nil:
		return p.warnOfSharedFile(r)
	case old == nil:
		p.note("%s is new, and what it creates is not planned: %v", r.LogicalID, newErr)
		return nil
	case updated == nil && p.isRetained(r.LogicalID):
		r.note("It leaves the stack, and CloudFormation's DeletionPolicy keeps it.")
		return r
	case updated != nil && oldErr != nil && newErr != nil && isUnchanged(old, updated):
		p.assumed.Insert("the contents of " + r.LogicalID)
		p.noteAssumptions(old, updated)
		return nil
	}
	what := "may change"
	if updated == nil {
		what = "is removed"
	}
	return p.unknownUnlessSkipped(r, "It %s, and plan cannot look into it: %v.", what, cmp.Or(newErr, oldErr))
}

// whyUnopened says why plan cannot see the resources within one. It is nil if it can, or if r is.
func whyUnopened(tree *project.Tree, r *template.Resource) error {
	switch {
	case r == nil:
		return nil
	case !project.IsNestedStack(r.Type):
		return errors.New("a " + r.Type + " does not show what it does to a cluster")
	}
	_, err := tree.Stack(r.LogicalID)
	return err
}

// isUnchanged reports whether a resource that cannot be opened is given the same as before.
func isUnchanged(old, updated *template.Resource) bool {
	switch {
	case old.Type != updated.Type || !template.Same(old.Exists, updated.Exists):
		return false
	case !project.IsNestedStack(old.Type):
		return template.Same(old.Properties, updated.Properties)
	}
	return isSameRemoteFile(project.Location(old), project.Location(updated)) &&
		template.Same(old.Properties.Get("Parameters"), updated.Properties.Get("Parameters"))
}

// isSameRemoteFile is false for a local path, even one that Rain uploads, since that file changes under its name.
func isSameRemoteFile(old, updated *template.Value) bool {
	return template.Same(old, updated) && !project.IsLocal(updated) && !strings.Contains(updated.Text, "Rain::")
}

// unchangedTemplate gives the new side the old template of a nested stack whose URL stays the same.
func (p *planner) unchangedTemplate(path string, location *template.Value) *project.Template {
	old, _ := p.old.Stack(path)
	if old == nil || !isSameRemoteFile(project.Location(p.old.Resource(path)), location) {
		return nil
	}
	if !project.IsCDKProvider(path) {
		p.assumed.Insert("the contents of " + path)
	}
	return old.Template
}

// warnOfSharedFile catches an old template that was saved beside the new one without its nested templates.
func (p *planner) warnOfSharedFile(r *Resource) *Resource {
	old, _ := p.old.Stack(r.LogicalID)
	updated, _ := p.updated.Stack(r.LogicalID)
	if old == nil || updated == nil || old.Template == updated.Template || old.Template.File != updated.Template.File ||
		old.Template.File == "" || p.old.Root.Template.File == p.updated.Root.Template.File || p.isSkipped(r.LogicalID) {
		return nil
	}
	r.warn("Both sides read %s, so no change to that file is planned. Put the old templates in a folder of their own.", updated.Template.Name)
	return r
}

// unknownUnlessSkipped gives the reason why a resource cannot be planned, unless the user vouches for it.
func (p *planner) unknownUnlessSkipped(r *Resource, reason string, args ...any) *Resource {
	r.note(reason, args...)
	if p.isSkipped(r.LogicalID) {
		r.note("--skip vouches that it loses no cluster.")
		return r
	}
	r.Action, r.mayGetNewID = Unknown, true
	r.note("If you know that it loses no cluster, add --skip %s.", r.LogicalID)
	return r
}
