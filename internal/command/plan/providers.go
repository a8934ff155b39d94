package plan

import (
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/refusal"
)

// providerOf finds out who gets the requests for a resource. The CDK updates its
// provider stack first and deletes it last, so that is the new one if there is one.
func (p *planner) providerOf(r *template.Resource) project.Provider {
	switch stack := project.CDKProviderOf(r); {
	case r.Type == project.NativeClusterType:
		return project.CloudFormation
	case stack == "":
		return project.Ekscfn
	case existing(p.updated, stack) != nil:
		return p.updated.HandlersIn(stack)
	default:
		return p.old.HandlersIn(stack)
	}
}

// planChange plans a cluster or profile. One of old and updated may be nil, and latest is the newer of those that are not.
func (p *planner) planChange(latest, old, updated *template.Resource) *Resource {
	provider := p.providerOf(latest)
	if provider != project.UnknownHandlers {
		r := p.planWith(provider, latest, old, updated)
		p.noteHandlerSwap(r, old, updated)
		return r
	}
	r := p.planWith(project.Ekscfn, latest, old, updated)
	r.Provider = project.UnknownHandlers
	withNode := p.planWith(project.NodeHandlers, latest, old, updated)
	if withNode.DestroysCluster() && hasCode(r.Refusals, refusal.InUse) {
		withNode.Provider = project.UnknownHandlers
		withNode.note("This is what the CDK's own handlers do. ekscfn's refuse it, since the cluster is in use.")
		return withNode
	}
	if (withNode.DestroysCluster() || withNode.mayGetNewID) && !r.DestroysCluster() && r.Action != Unknown && r.Action != plan.Refuse {
		return p.unknownUnlessSkipped(r, "That holds for ekscfn's handlers, and the CDK's own could lose the cluster. Plan the cloud assembly, which shows which of them run.")
	}
	if r.Action != plan.None {
		r.note("This is what ekscfn's handlers do. Plan the cloud assembly, which shows whether they or the CDK's own run.")
	}
	return r
}

// noteHandlerSwap notes a deploy that changes between ekscfn's handlers and the CDK's.
func (p *planner) noteHandlerSwap(r *Resource, old, updated *template.Resource) {
	if old == nil || project.CDKProviderOf(old) == "" {
		return
	}
	switch before := p.old.HandlersIn(project.CDKProviderOf(old)); {
	case before == r.Provider || before == project.UnknownHandlers:
	case updated != nil && template.Same(old.Properties, updated.Properties):
		r.note("The deploy swaps its handlers for %s.", handlersName(r.Provider))
	default:
		r.warn("The deploy both swaps the handlers for %s and changes the %s, so a rollback may run on the other handlers. "+
			"Swap them in a deploy of their own.", handlersName(r.Provider), r.Kind)
	}
}

func handlersName(provider project.Provider) string {
	if provider == project.Ekscfn {
		return "ekscfn's"
	}
	return "the CDK's Node handlers"
}
