// Package simulator is a stateful model of EKS, STS, IAM policies and the read
// side of CloudFormation, which the real SDK clients talk to over HTTP.
//
// It runs on a virtual clock, gives the same answers to the same calls, and is
// safe for concurrent use. Where AWS does not document a behaviour, it takes the
// stricter reading. It is the independent check on the provider's rules, so it
// shares no code with them.
package simulator

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"
)

// Account is the AWS account that everything simulated belongs to.
const Account = "123456789012"

// OtherAccount is a second account, as far as its roles see only the clusters that they create.
const OtherAccount = "210987654321"

// Options configure a Simulator. The zero value is ready to use.
type Options struct {
	// Region appears in ARNs and endpoints. The default is us-east-1.
	Region string
	// Seed decides which calls Throttle picks.
	Seed uint64
	// ReplayTokens makes a repeated clientRequestToken return what the first
	// call made. AWS does not say whether EKS does, so callers must cope with both.
	ReplayTokens bool
	// NotFound is the error that reports a missing cluster.
	NotFound NotFoundForm
	// UnknownStackStatus, if set, is the status of any stack that the simulator
	// has not been told about. Otherwise such a stack does not exist.
	UnknownStackStatus string
	// RollbackMovesLastUpdated sets a stack's LastUpdatedTime when an update's rollback
	// begins too, and OldTemplateDuringUpdate makes GetTemplate give the template that a
	// running update began with. AWS documents neither, so callers must cope with both.
	RollbackMovesLastUpdated, OldTemplateDuringUpdate bool
	// PageSize is the most items that a List call returns. The default is 100.
	PageSize int
	// NewestVersion is the newest Kubernetes version on offer.
	NewestVersion string
	// EnforceInsights refuses an upgrade past an ERROR insight unless it is forced.
	EnforceInsights bool
	// ShowKeyAliases makes calls show a key alias as it was given, instead of the key's ARN.
	ShowKeyAliases bool
	// RefuseDeleteWhileCreating makes DeleteCluster answer that a CREATING cluster is in use.
	RefuseDeleteWhileCreating bool
	// KeepOmittedAddonRole keeps an add-on's service account role when UpdateAddon
	// does not name it. Otherwise the role is lost.
	KeepOmittedAddonRole bool
	// ShowAddonVersionEarly makes an add-on show its new version as soon as the
	// update starts, and also after the update has failed.
	ShowAddonVersionEarly bool
	// Elapsed, if set, makes the clock run by itself. It must never decrease.
	Elapsed func() time.Duration
}

// Simulator is one region of one simulated AWS account.
type Simulator struct {
	options Options

	mu       sync.Mutex
	clock    clock
	serial   int
	clusters map[string]*cluster
	stacks   []*Stack
	sessions map[string]session // By access key.
	faults   faults
	hooks    Hooks
	random   *rand.Rand
	calls    []Call
	history  []*Activity

	addonVersions map[string][]AddonVersion
	vpcBySubnet   map[string]string
}

// New returns an empty account.
func New(options Options) *Simulator {
	options.Region = cmp.Or(options.Region, "us-east-1")
	return &Simulator{
		options:     options,
		clusters:    map[string]*cluster{},
		sessions:    map[string]session{},
		vpcBySubnet: map[string]string{},
		random:      rand.New(rand.NewPCG(options.Seed, 0)),
	}
}

// lock takes the lock and finishes the activities that are due, so that every
// reader sees the present state.
func (s *Simulator) lock() (unlock func()) {
	s.mu.Lock()
	if s.options.Elapsed != nil {
		s.clock.follow(s.options.Elapsed())
	}
	return s.mu.Unlock
}

// Region returns the simulated region.
func (s *Simulator) Region() string { return s.options.Region }

// Partition returns the partition that the region is in.
func (s *Simulator) Partition() string {
	switch {
	case strings.HasPrefix(s.options.Region, "cn-"):
		return "aws-cn"
	case strings.HasPrefix(s.options.Region, "us-gov-"):
		return "aws-us-gov"
	default:
		return "aws"
	}
}

// ARN returns the ARN of a resource in the simulated account and region.
func (s *Simulator) ARN(service, resource string) string {
	return fmt.Sprintf("arn:%s:%s:%s:%s:%s", s.Partition(), service, s.options.Region, Account, resource)
}

// childARN returns the ARN of something that belongs to a cluster.
func (s *Simulator) childARN(resourceType, clusterName, name string) string {
	return s.ARN(EKS, resourceType+"/"+clusterName+"/"+name+"/"+asUUID(digest(name)))
}

// newHex returns 32 hexadecimal digits that no earlier call has returned.
func (s *Simulator) newHex() string {
	s.serial++
	return digest(s.serial)
}

// NewID returns a UUID that no earlier call has returned.
func (s *Simulator) NewID() string {
	defer s.lock()()
	return s.newUUID()
}

func (s *Simulator) newUUID() string { return asUUID(s.newHex()) }

func asUUID(id string) string {
	return strings.Join([]string{id[:8], id[8:12], id[12:16], id[16:20], id[20:]}, "-")
}

func digest(values ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, values...))
	return hex.EncodeToString(sum[:16])
}
