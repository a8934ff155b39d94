package simulator

import (
	"slices"
	"time"
)

// Kind is a kind of work that EKS does in the background. The updates have the
// names that DescribeUpdate gives as their type.
type Kind string

// The kinds of background work.
const (
	ClusterCreation    Kind = "ClusterCreation"
	ClusterDeletion    Kind = "ClusterDeletion"
	ProfileCreation    Kind = "ProfileCreation"
	ProfileDeletion    Kind = "ProfileDeletion"
	NodegroupDeletion  Kind = "NodegroupDeletion"
	CapabilityDeletion Kind = "CapabilityDeletion"

	AccessConfigUpdate                Kind = "AccessConfigUpdate"
	AddonUpdate                       Kind = "AddonUpdate"
	AssociateEncryptionConfig         Kind = "AssociateEncryptionConfig"
	AutoModeUpdate                    Kind = "AutoModeUpdate"
	ControlPlaneComponentConfigUpdate Kind = "ControlPlaneComponentConfigUpdate"
	ControlPlaneEgressUpdate          Kind = "ControlPlaneEgressUpdate"
	ControlPlaneScalingConfigUpdate   Kind = "ControlPlaneScalingConfigUpdate"
	DeletionProtectionUpdate          Kind = "DeletionProtectionUpdate"
	EndpointAccessUpdate              Kind = "EndpointAccessUpdate"
	LoggingUpdate                     Kind = "LoggingUpdate"
	PlatformVersionUpdate             Kind = "PlatformVersionUpdate"
	RemoteNetworkConfigUpdate         Kind = "RemoteNetworkConfigUpdate"
	UpgradePolicyUpdate               Kind = "UpgradePolicyUpdate"
	VersionRollback                   Kind = "VersionRollback"
	VersionUpdate                     Kind = "VersionUpdate"
	VpcConfigUpdate                   Kind = "VpcConfigUpdate"
	ZonalShiftConfigUpdate            Kind = "ZonalShiftConfigUpdate"
)

// usualDuration avoids round numbers. An activity would otherwise always end
// exactly on a poll, which would hide how long a waiter takes to notice.
func (k Kind) usualDuration() time.Duration {
	switch k {
	case AssociateEncryptionConfig:
		return 28*time.Minute + 12*time.Second
	case ClusterCreation:
		return 9*time.Minute + 47*time.Second
	case VersionUpdate, VersionRollback:
		return 9*time.Minute + 23*time.Second
	case EndpointAccessUpdate, VpcConfigUpdate, ControlPlaneEgressUpdate, RemoteNetworkConfigUpdate, AutoModeUpdate,
		ControlPlaneScalingConfigUpdate, ControlPlaneComponentConfigUpdate, PlatformVersionUpdate, NodegroupDeletion:
		return 4*time.Minute + 36*time.Second
	case ClusterDeletion, ProfileCreation, ProfileDeletion, CapabilityDeletion:
		return 2*time.Minute + 14*time.Second
	default:
		return 48 * time.Second
	}
}

// Activity is one piece of background work.
type Activity struct {
	Kind    Kind
	Cluster string
	// Child names the add-on, profile, node group or capability, if it concerns one.
	Child string
	// UpdateID is set for updates.
	UpdateID string
	// Changes lists what an update alters.
	Changes []Change
	// By is the call that started it, and zero if EKS or the console did.
	By      Call
	Started time.Time
	// Finished is zero while it runs.
	Finished time.Time
	Failed   bool
}

// Change is one setting that an update alters.
type Change struct{ Setting, From, To string }

// begin starts an activity, and calls finish with its outcome once its time is up.
func (s *Simulator) begin(c *cluster, activity Activity, finish func(failed bool)) *Activity {
	activity.Cluster, activity.Started = c.name(), s.clock.now()
	failed := s.faults.fails(activity.Kind)
	s.history = append(s.history, &activity)
	s.clock.after(s.faults.duration(activity.Kind), func() {
		activity.Finished, activity.Failed = s.clock.now(), failed
		finish(failed)
	})
	return &activity
}

// History returns every activity so far, in the order they started.
func (s *Simulator) History() []Activity {
	defer s.lock()()
	history := make([]Activity, len(s.history))
	for i, activity := range s.history {
		history[i] = *activity
	}
	return history
}

// Activity returns what History would at an index, without copying the rest.
func (s *Simulator) Activity(index int) (Activity, bool) {
	defer s.lock()()
	if index >= len(s.history) {
		return Activity{}, false
	}
	return *s.history[index], true
}

// Updates returns the updates that clusters of this name have started, in order.
func (s *Simulator) Updates(cluster string) []Activity {
	return slices.DeleteFunc(s.History(), func(a Activity) bool { return a.Cluster != cluster || a.UpdateID == "" })
}

// Created returns the names of the clusters that CreateCluster has been accepted for, in order.
func (s *Simulator) Created() []string { return s.clustersWith(ClusterCreation) }

// Deleted does the same for DeleteCluster.
func (s *Simulator) Deleted() []string { return s.clustersWith(ClusterDeletion) }

func (s *Simulator) clustersWith(kind Kind) (names []string) {
	for _, activity := range s.History() {
		if activity.Kind == kind {
			names = append(names, activity.Cluster)
		}
	}
	return names
}
