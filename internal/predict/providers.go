package predict

import (
	"slices"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/native"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/refusal"
)

// provider is what differs between the programs that carry out a change to a cluster or profile.
type provider interface {
	// properties returns those that the provider acts on, in the shape of ekscfn's.
	properties(stated *template.Value) *template.Value
	// inspect looks at a resource as it is stated, whether or not it changes.
	inspect(c *resourceChange, stated *template.Resource)
	// problems lists what would fail the deploy. Old is nil for a new resource.
	problems(old, updated *template.Resource) []template.Problem
	// replacing returns both sides of the settings whose change replaces the resource.
	replacing(c *resourceChange) []template.Pair
	// update plans a change of the properties, which are valid.
	update(c *resourceChange) plan.Action
}

var providers = map[project.Provider]provider{
	project.Ekscfn:         ekscfn{},
	project.CloudFormation: nativeType{},
	project.QuickStart:     quickStart{},
	project.NodeHandlers:   nodeHandlers{},
}

// providerOf finds out who gets the requests for a resource. The CDK updates its
// provider stack first and deletes it last, so that is the new one if there is one.
func (p *planner) providerOf(r *template.Resource) project.Provider {
	switch stack := project.CDKProviderOf(r); {
	case r.Type == native.ClusterType:
		return project.CloudFormation
	case r.Type == changeset.QuickStartType:
		return project.QuickStart
	case stack == "":
		return project.Ekscfn
	case changeset.Existing(p.changes.New, stack) != nil:
		return p.changes.New.HandlersIn(stack)
	default:
		return p.changes.Old.HandlersIn(stack)
	}
}

// declared returns the newer side on which a resource is a cluster or profile.
func declared(change changeset.Change) *template.Resource {
	if change.New != nil && changeset.KindOf(change.New.Type) != "" {
		return change.New
	}
	return change.Old
}

// planChange plans a cluster or profile.
func (p *planner) planChange(change changeset.Change) *resourceChange {
	provider := p.providerOf(declared(change))
	if provider == project.UnknownHandlers {
		return p.planWithEitherHandlers(change)
	}
	r := p.planWith(provider, change)
	p.noteHandlerSwap(r.Resource, change)
	return r
}

// planWithEitherHandlers shows what ekscfn does, unless the CDK's own handlers would do worse.
func (p *planner) planWithEitherHandlers(change changeset.Change) *resourceChange {
	r, withNode := p.planWith(project.Ekscfn, change), p.planWith(project.NodeHandlers, change)
	r.Provider, withNode.Provider = project.UnknownHandlers, project.UnknownHandlers
	switch {
	case withNode.DestroysCluster() && hasCode(r.Refusals, refusal.InUse):
		withNode.note("This is what the CDK's own handlers do. ekscfn's refuse it, since the cluster is in use.")
		return withNode
	case withNode.Verdict() != Safe && withNode.Verdict() != Refused && r.Verdict() == Safe:
		p.unknownUnlessSkipped(r.Resource, "That holds for ekscfn's handlers, and the CDK's own could lose the cluster. Plan the cloud assembly, which shows which of them run.")
	case withNode.HasRisk(DestroysNodes):
		r.addRisk(DestroysNodes, changeset.Maybe)
		fallthrough
	case r.Action != plan.None:
		r.note("This is what ekscfn's handlers do. Plan the cloud assembly, which shows whether they or the CDK's own run.")
	}
	return r
}

func hasCode(refusals []*refusal.Refusal, code refusal.Code) bool {
	return slices.ContainsFunc(refusals, func(r *refusal.Refusal) bool { return r.Code == code })
}

// noteHandlerSwap notes a deploy that changes between ekscfn's handlers and the CDK's.
func (p *planner) noteHandlerSwap(r *Resource, change changeset.Change) {
	if change.Old == nil || project.CDKProviderOf(change.Old) == "" {
		return
	}
	handlers := "the CDK's Node handlers"
	if r.Provider == project.Ekscfn {
		handlers = "ekscfn's"
	}
	switch before := p.changes.Old.HandlersIn(project.CDKProviderOf(change.Old)); {
	case before == r.Provider || before == project.UnknownHandlers:
	case change.New != nil && template.Same(change.Old.Properties, change.New.Properties):
		r.note("The deploy swaps its handlers for %s.", handlers)
	default:
		r.warn("The deploy both swaps the handlers for %s and changes the %s, so a rollback may run on the other handlers. "+
			"Swap them in a deploy of their own.", handlers, r.Kind)
	}
}
