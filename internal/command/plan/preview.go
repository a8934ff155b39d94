package plan

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/cfn"
	"github.com/ekscfn/ekscfn/pkg/eksclient"
	"github.com/ekscfn/ekscfn/pkg/handler"
	"github.com/ekscfn/ekscfn/pkg/lifecycle"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/spec"
	"github.com/ekscfn/ekscfn/pkg/state"
	"github.com/ekscfn/ekscfn/pkg/validation"
)

// askProvider gives the provider's own code the event that CloudFormation would
// send, and lets it read the account. It reports whether the answer applies.
func (c *resourceChange) askProvider(old, updated decoded) (lifecycle.Action, bool) {
	p := c.planner
	if p.deployment.config == nil || c.Provider != project.Ekscfn || !c.isInCallersAccount() || !c.isIdentified(old) {
		return lifecycle.Action{}, false
	}
	account := callersAccount{AWS: eksclient.New(*p.deployment.config), hidesRecord: c.old != nil && !configOf(c.old).Known()}
	action, err := handler.New(account, handler.Options{Now: p.options.Now}).Preview(p.ctx, c.event(old, updated))
	switch {
	case err != nil:
		p.failures = append(p.failures, err)
		return action, false
	case hasCode(action.Refusals, refusal.InvalidProperties):
		return action, false // The properties have been validated, so it misses a value that only a deployment knows.
	case hasCode(action.Refusals, refusal.NothingToAttachTo) && p.mayCreate(c.LogicalID, nameOf(c.updated)):
		c.warn("The %s does not exist yet, so the deploy fails unless it creates that first.", c.Kind)
		return action, false
	}
	return action, true
}

func hasCode(refusals []*refusal.Refusal, code refusal.Code) bool {
	return slices.ContainsFunc(refusals, func(r *refusal.Refusal) bool { return r.Code == code })
}

// isInCallersAccount is false if the provider may act in another account, where the same name is another resource.
func (c *resourceChange) isInCallersAccount() bool {
	properties, own := cmp.Or(c.updated, c.old).Properties, c.planner.deployment.pseudo["AWS::AccountId"]
	if account := accountOf(properties.GetFold("ServiceToken")); account != "" && account != own {
		return false
	}
	role := properties.GetFold("AssumeRoleArn")
	return role.Kind == template.Absent || role.IsID() || own != "" && accountOf(role) == own
}

// isIdentified reports whether plan knows which cluster or profile a request is about.
func (c *resourceChange) isIdentified(old decoded) bool {
	if old.exists() && !c.live.wasRead() && !c.live.isMissing {
		return false
	}
	// A placeholder is fine as the name of something new, but names nothing to attach to.
	return c.updated == nil || !c.decode(c.updated.Properties).common().Attaches() ||
		nameOf(c.updated).Known() && configOf(c.updated).GetFold(spec.ProfileCluster).Known()
}

func (c *resourceChange) event(old, updated decoded) cfn.Event {
	d := c.planner.deployment
	stackPath, logicalID := project.Split(c.LogicalID)
	event := cfn.Event{
		RequestType: cfn.Create, RequestID: "plan", StackID: d.stackIDAt(stackPath),
		ResourceType: c.Type, LogicalResourceID: logicalID, ResourceProperties: updated.properties,
	}
	switch {
	case !old.exists():
		return event
	case updated.exists():
		event.RequestType, event.OldResourceProperties = cfn.Update, old.properties
	default:
		event.RequestType, event.ResourceProperties = cfn.Delete, old.properties
	}
	event.PhysicalResourceID = d.resources[c.LogicalID].physicalID
	return event
}

// mayCreate reports whether another resource of the deploy may create what one attaches to.
func (p *planner) mayCreate(path string, name *template.Value) bool {
	isOneOfSeveralStacks := p.options.outputMayChange != nil
	return isOneOfSeveralStacks || slices.ContainsFunc(p.asStated.Declarations(), func(d template.Declaration) bool {
		return d.LogicalID != path && kindOf(d.Type) != "" && template.Same(nameOf(p.asStated.Resource(d.LogicalID)), name)
	})
}

// callersAccount is AWS as the user of plan sees it, whatever role a resource names.
type callersAccount struct {
	eksclient.AWS
	// hidesRecord is set if the deployed Config has unknown values. The tags record
	// a digest of the real ones, so the provider would take that Config for never applied.
	hidesRecord bool
}

func (a callersAccount) EKS(eksclient.Role) eksclient.EKS {
	client := a.AWS.EKS(eksclient.Role{})
	if a.hidesRecord {
		return withoutRecord{client}
	}
	return client
}

// withoutRecord shows clusters and profiles without the record of their last request.
type withoutRecord struct{ eksclient.EKS }

func (w withoutRecord) DescribeCluster(ctx context.Context, in *eks.DescribeClusterInput, options ...func(*eks.Options)) (*eks.DescribeClusterOutput, error) {
	reply, err := w.EKS.DescribeCluster(ctx, in, options...)
	maps.DeleteFunc(spec.OrZero(spec.OrZero(reply).Cluster).Tags, isRecordTag)
	return reply, err
}

func (w withoutRecord) DescribeFargateProfile(
	ctx context.Context, in *eks.DescribeFargateProfileInput, options ...func(*eks.Options),
) (*eks.DescribeFargateProfileOutput, error) {
	reply, err := w.EKS.DescribeFargateProfile(ctx, in, options...)
	maps.DeleteFunc(spec.OrZero(spec.OrZero(reply).FargateProfile).Tags, isRecordTag)
	return reply, err
}

func isRecordTag(key, _ string) bool {
	return validation.IsReservedTag(key) && key != state.OwnerTag
}
