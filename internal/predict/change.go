package predict

import (
	"cmp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ekscfn/ekscfn/internal/changeset"
	"github.com/ekscfn/ekscfn/internal/deployed"
	"github.com/ekscfn/ekscfn/internal/lambda/environment"
	"github.com/ekscfn/ekscfn/internal/template"
	"github.com/ekscfn/ekscfn/internal/template/project"
	"github.com/ekscfn/ekscfn/pkg/plan"
	"github.com/ekscfn/ekscfn/pkg/policy"
	"github.com/ekscfn/ekscfn/pkg/refusal"
	"github.com/ekscfn/ekscfn/pkg/spec"
)

// resourceChange takes one cluster or profile from the old template to the new. Either may lack it.
type resourceChange struct {
	*Resource
	planner  *planner
	provider provider
	// old and updated have the properties that the provider acts on, in the shape of ekscfn's.
	old, updated *template.Resource
	isRetained   bool
	// isAnothers is set if the resource leaves, and the provider keeps the cluster for its new owner.
	isAnothers bool
	// creates is set if a new resource makes a new cluster or profile, and attaches if a resource comes to stand for an existing one.
	creates, attaches bool
	// mayGetNewID is set if an unresolved value may replace it.
	mayGetNewID bool
	// mayGo is set if the old resource may be deleted or replaced, and deletesOld if the deploy sets out to delete it.
	mayGo, deletesOld bool
	// setsLiveCluster is set unless the properties go to a new cluster, or to none.
	setsLiveCluster bool
	live            deployed.Live
	standIns        template.StandIns
	unresolved      unresolved
}

// planWith plans a cluster or profile as one provider would handle it.
func (p *planner) planWith(name project.Provider, change changeset.Change) *resourceChange {
	stated := declared(change)
	c := &resourceChange{
		Resource: &Resource{LogicalID: change.Path, Type: stated.Type, Kind: kindOf(stated.Type), Provider: name, Name: changeset.NameOf(stated).Text},
		planner:  p, provider: providers[name], isRetained: change.IsRetained,
		mayGo: change.MayLeave() && !changeset.Retains(change.Old.DeletionPolicy), live: p.live(change.Old), standIns: template.StandIns{},
	}
	c.old, c.updated = c.asProviderSees(change.Old), c.asProviderSees(change.New)
	c.unresolved.isLiveKnown = c.live.Exists()
	if spec.IsOurs(c.Type) { // Only a custom resource has a limit of one hour.
		c.Timeout = min(environment.ServiceTimeout(stated.Properties.GetFold("ServiceTimeout").Text), environment.MaxTimeout)
	}
	if stated == change.New {
		c.Problems = changeset.StackOf(p.changes.New, change.Path).AttributeProblems(stated)
	}
	c.provider.inspect(c, stated)

	action := c.action()
	if action != plan.Replace {
		c.Name = cmp.Or(p.snapshot.Resources[change.Path].PhysicalID, c.Name)
	}
	c.compareWithLive()
	c.Action = c.ifCertain(action)
	c.mayGo = c.Action == Unknown && (c.mayGo || c.mayGetNewID && c.isManaged())
	c.MayLoseCluster = c.mayGo && c.Kind == spec.KindCluster
	c.markRisks()
	p.changes.NoteAssumptions(change)
	return c
}

// isManaged is false if the resource only observes a cluster or profile that exists without it.
func (c *resourceChange) isManaged() bool {
	return c.old != nil && slices.ContainsFunc([]*template.Resource{c.old, c.updated}, func(r *template.Resource) bool {
		return r != nil && slices.ContainsFunc([]policy.Action{policy.Create, policy.Update, policy.Delete}, c.decode(r.Properties).common().Allows)
	})
}

func (c *resourceChange) replacingPaths() (paths []string) {
	for _, p := range c.provider.replacing(c) {
		paths = append(paths, "Config."+p.Key)
	}
	return paths
}

func (c *resourceChange) asProviderSees(r *template.Resource) *template.Resource {
	if r == nil {
		return nil
	}
	seen := *r
	seen.Properties = c.provider.properties(r.Properties)
	return &seen
}

// action says what the deploy does, leaving aside the values that are unresolved.
func (c *resourceChange) action() plan.Action {
	switch {
	case len(c.Problems) > 0:
		return plan.Refuse
	case c.old == nil:
		return c.create()
	case c.updated == nil:
		return c.remove()
	case c.old.Type == "" || c.updated.Type == "": // A macro writes the resource on one side.
		c.mayGetNewID = true
		return Unknown
	case c.old.Type != c.updated.Type:
		return c.refuseChangeOf("Type")
	}
	return c.update()
}

func (c *resourceChange) create() plan.Action {
	if c.Problems = c.provider.problems(nil, c.updated); len(c.Problems) > 0 {
		return plan.Refuse
	}
	c.unresolved.addProperties(c.updated.Properties, "ManagementPolicies")
	next := c.decode(c.updated.Properties)
	c.setsLiveCluster = next.common().Attaches() && next.common().Allows(policy.Update)
	if c.setsLiveCluster && c.planner.snapshot.IsOnline() {
		next = c.decode(c.unresolved.withoutUnknowns(nil, c.updated.Properties)) // Each stated value is compared with the live one.
	}
	decision := c.decide(decoded{}, next)
	switch {
	case decision.Action == plan.Create:
		c.creates, c.Settings = true, newDisplay(c.standIns).changes(additions(next.settings()))
	case !decision.Adopts || decision.Action == plan.Refuse:
	case decision.isProviders:
		c.note("The stack becomes its owner.")
	default:
		c.note("It takes over an existing %s at once. Use --stack to compare the template with it.", c.Kind)
		return Unknown
	}
	return decision.Action
}

const retainedNote = "It leaves the stack, and CloudFormation's DeletionPolicy keeps the %s."

func (c *resourceChange) remove() plan.Action {
	old := c.decode(c.old.Properties)
	if (c.isRetained || !old.common().ShouldDelete(true)) && c.mayLackPolicies() {
		c.mayGo = true
		c.note("The deploy that failed may not have applied the policy that keeps the cluster. If an earlier one did, add --skip %s.", c.LogicalID)
		return Unknown
	}
	if c.isRetained {
		c.note(retainedNote, c.Kind)
		return plan.None
	}
	c.unresolved.addIfUnknown("DeletionPolicy", c.old.DeletionPolicy)
	if c.Provider == project.Ekscfn {
		c.unresolved.addProperties(c.old.Properties, "ManagementPolicies", "DeletionPolicy")
	}
	decision := c.decide(old, decoded{})
	switch {
	case decision.Action == plan.Delete:
		c.deleteOld()
	case old.common().ShouldDelete(true):
		c.isAnothers = true
	default:
		c.note("It leaves the stack, and its policies keep the %s.", c.Kind)
	}
	return decision.Action
}

func (c *resourceChange) update() plan.Action {
	before, after := c.old.Properties, c.updated.Properties
	if template.Same(before, after) && len(c.updated.Problems()) == 0 {
		return plan.None // CloudFormation sends no request.
	}
	if c.Problems = c.provider.problems(c.old, c.updated); len(c.Problems) > 0 {
		return plan.Refuse
	}
	if template.Differ(before.GetFold("ServiceToken"), after.GetFold("ServiceToken")) {
		return c.refuseChangeOf("ServiceToken")
	}
	c.checkTokenAndAccount(before, after)
	c.setsLiveCluster = true
	action := c.provider.update(c)
	if c.Kind == spec.KindCluster && action == plan.Update && !c.mayGetNewID {
		c.checkVPC()
	}
	if len(c.Problems) > 0 {
		c.Steps, c.Duration = nil, 0
		return plan.Refuse
	}
	return action
}

// refuseChangeOf is for the changes that CloudFormation rejects without asking the provider.
func (c *resourceChange) refuseChangeOf(path string) plan.Action {
	c.Refusals = []*refusal.Refusal{refusal.New(refusal.FixedByCloudFormation, path, string(c.Kind)).At(path)}
	return plan.Refuse
}

// noteReplacement says what becomes of the resource that is replaced.
func (c *resourceChange) noteReplacement(isKeptByProvider bool) {
	if isKeptByProvider || c.isRetained {
		c.note("The new %s starts empty. The old one is kept, outside the stack.", c.Kind)
		return
	}
	c.deleteOld()
}

// deleteOld ends the deploy with a Delete of the resource as it was.
func (c *resourceChange) deleteOld() {
	isProtected := c.decode(c.old.Properties).settings().IsOn(spec.DeletionProtection)
	if c.live.Cluster != nil {
		isProtected = aws.ToBool(c.live.Cluster.DeletionProtection)
	}
	if c.deletesOld = !isProtected; isProtected {
		c.note("It has deletion protection, so the delete will fail and leave the cluster behind.")
	}
}

func (c *resourceChange) decode(properties *template.Value) decoded {
	return decode(c.Kind, properties, c.standIns)
}

func durationOf(kind spec.Kind, decision plan.Plan) time.Duration {
	switch {
	case decision.Action == plan.Refuse:
		return 0
	case kind == spec.KindCluster:
		return decision.Duration()
	case decision.Action == plan.Create || decision.Action == plan.Replace || decision.Action == plan.Delete:
		return plan.ProfileTime
	}
	return 0
}
