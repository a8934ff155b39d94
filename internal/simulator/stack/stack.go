// Package stack plays CloudFormation, and the waiter between it and the two
// functions, on the simulator's clock.
//
// It sends the events that CloudFormation would, through rollbacks, cancellations
// and clean-ups, and reports them as data. Unlike CloudFormation, it works on one
// resource at a time. A Stack is not safe for concurrent use, but many can share
// a simulator and a provider.
package stack

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

// Status is a stack's status.
type Status = types.StackStatus

// Options configure a Stack. The zero value is ready to use.
type Options struct {
	// Name is the stack's name. The default is "app".
	Name string
	// PollInterval is the time between polls. The default is 10 seconds.
	PollInterval time.Duration
	// SkipAhead leaves out the polls before the simulator's next event, which
	// would find nothing new.
	SkipAhead bool
	// Sleep lets time pass. The default advances the simulator's clock, which
	// only suits a stack that has that clock to itself.
	Sleep func(time.Duration)
	// ChangeSets deploys through change sets, as the CDK and SAM do.
	ChangeSets bool
	// UndatedURLs leaves X-Amz-Date, which AWS does not promise, out of each ResponseURL.
	UndatedURLs bool
	// Gateway gives a refused Create the ID that ekscfn's own waiter does, whose Delete reaches the provider.
	Gateway bool
	// Observer, if set, is told of every request while the stack waits for it.
	Observer Observer
}

// Resource is a custom resource as a template states it.
type Resource struct {
	LogicalID, Type string
	// Properties are as CloudFormation sends them, with every scalar a string.
	Properties map[string]any
	// DeletionPolicy and UpdateReplacePolicy are CloudFormation's attributes.
	DeletionPolicy, UpdateReplacePolicy string
}

// The policies that keep CloudFormation from sending a Delete.
const (
	Retain               = "Retain"
	RetainExceptOnCreate = "RetainExceptOnCreate"
)

const serviceToken = "ServiceToken"

// Deployed is a resource as its stack holds it.
type Deployed struct {
	Resource
	PhysicalID string
	Attributes map[string]string

	// failed says that its last request failed or was cancelled.
	failed bool
	// madeUpID says that CloudFormation chose the physical ID, having cancelled the Create.
	madeUpID bool
}

func (d Deployed) isSame(other Deployed) bool {
	return d.LogicalID == other.LogicalID && d.PhysicalID == other.PhysicalID
}

// Stack is one CloudFormation stack.
type Stack struct {
	sim      *simulator.Simulator
	provider Provider
	options  Options

	id     string
	status Status
	// resources are those of the last successful deploy, each after those it depends on.
	resources []Deployed
	// created says that there has been a successful deploy.
	created bool
	// attempted is what the running deploy has made of its resources so far.
	attempted []Deployed
	// unsettled is what failed deploys made of theirs, oldest first, until a
	// deploy succeeds or a rollback finishes.
	unsettled []Deployed
	// reading is that of the last deploy that failed without a rollback.
	reading Reading
	// declared is what the last successful deploy declared, and deploying what the latest one did.
	declared, deploying declarations

	waiters   []*waiter
	operation *Operation
	trouble   Trouble
}

// New returns a stack that does not exist yet.
func New(sim *simulator.Simulator, provider Provider, options Options) *Stack {
	options.Name = cmp.Or(options.Name, "app")
	options.PollInterval = cmp.Or(options.PollInterval, 10*time.Second)
	if options.Sleep == nil {
		options.Sleep = sim.Advance
	}
	if options.Observer == nil {
		options.Observer = noObserver{}
	}
	return &Stack{sim: sim, provider: provider, options: options}
}

// ID returns the stack's ARN, which is new each time the stack is created.
func (s *Stack) ID() string { return s.id }

// Status returns the stack's status, which is empty until the first deploy.
func (s *Stack) Status() Status { return s.status }

// Exists reports whether there is a stack to update, which is not so after
// its creation has been rolled back.
func (s *Stack) Exists() bool {
	return s.status != "" && s.status != types.StackStatusDeleteComplete && s.status != types.StackStatusRollbackComplete
}

// Stuck reports whether the stack takes no deploy until someone steps in.
func (s *Stack) Stuck() bool { return isStuck(s.status) }

func isStuck(status Status) bool {
	return strings.HasSuffix(string(status), "ROLLBACK_FAILED") || status == types.StackStatusDeleteFailed
}

// Unsettled reports whether the last deploy failed and was not rolled back.
func (s *Stack) Unsettled() bool {
	return s.status == types.StackStatusCreateFailed || s.status == types.StackStatusUpdateFailed
}

// Resources returns the resources as the last successful deploy or rollback left them.
func (s *Stack) Resources() []Deployed { return slices.Clone(s.resources) }

// Resource returns the resource with this logical ID, if the stack has it.
func (s *Stack) Resource(logicalID string) (Deployed, bool) { return find(s.resources, logicalID) }

func find(resources []Deployed, logicalID string) (Deployed, bool) {
	if i := index(resources, logicalID); i >= 0 {
		return resources[i], true
	}
	return Deployed{}, false
}

func findLast(resources []Deployed, match func(Deployed) bool) (Deployed, bool) {
	for _, resource := range slices.Backward(resources) {
		if match(resource) {
			return resource, true
		}
	}
	return Deployed{}, false
}

func index(resources []Deployed, logicalID string) int {
	return slices.IndexFunc(resources, func(r Deployed) bool { return r.LogicalID == logicalID })
}
