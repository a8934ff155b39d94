package simulator

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
)

// These methods read and change the account directly, as a person in the console
// or EKS itself would. They are not recorded as calls, and no fault applies to them.

// Clusters returns the names of all clusters, in order.
func (s *Simulator) Clusters() []string {
	defer s.lock()()
	return slices.Sorted(maps.Keys(s.clusters))
}

// Cluster returns a copy of a cluster, or nil if there is none. Unlike
// DescribeCluster, it shows the true tags, and a key alias as it was given.
func (s *Simulator) Cluster(name string) *types.Cluster {
	defer s.lock()()
	c, ok := s.clusters[name]
	if !ok {
		return nil
	}
	return clone(c.current(s.clock.now()))
}

// Profiles returns copies of a cluster's Fargate profiles by name, with their true tags.
func (s *Simulator) Profiles(clusterName string) map[string]*types.FargateProfile {
	defer s.lock()()
	profiles := map[string]*types.FargateProfile{}
	for name, p := range orZero(s.clusters[clusterName]).profiles {
		profiles[name] = clone(p.withTags(p.Tags))
	}
	return profiles
}

// Seed adds a cluster that is active at once, by the rules of CreateCluster.
func (s *Simulator) Seed(in *eks.CreateClusterInput) error {
	defer s.lock()()
	c, err := s.addCluster(clone(in))
	if err != nil {
		return err
	}
	s.activate(c)
	return nil
}

// SeedProfile adds a profile that is active at once, by the rules of CreateFargateProfile.
func (s *Simulator) SeedProfile(in *eks.CreateFargateProfileInput) error {
	return s.changeCluster(aws.ToString(in.ClusterName), func(c *cluster) *Error {
		p, err := s.addProfile(c, clone(in))
		if err == nil {
			p.state.Status = types.FargateProfileStatusActive
		}
		return err
	})
}

// Drift changes a cluster at once. It returns an error if EKS would not allow
// the result. The change function must not set a block to nil or use the simulator.
func (s *Simulator) Drift(name string, change func(*types.Cluster)) error {
	return s.changeCluster(name, func(c *cluster) *Error {
		state := clone(c.state)
		state.Tags = copyTags(c.Tags)
		change(state)
		if err := checkState(state); err != nil {
			return err
		}
		c.Tags, state.Tags = copyTags(state.Tags), nil
		c.state = clone(state)
		return nil
	})
}

// Remove makes a cluster vanish at once, with all that is attached to it.
func (s *Simulator) Remove(name string) error {
	return s.changeCluster(name, func(c *cluster) *Error {
		s.removeCluster(c)
		return nil
	})
}

// StartMaintenance starts one of EKS's own platform updates, which keeps a
// cluster busy while its status reads ACTIVE.
func (s *Simulator) StartMaintenance(name string) error {
	return s.changeCluster(name, func(c *cluster) *Error {
		if err := c.checkIdle(string(PlatformVersionUpdate)); err != nil {
			return err
		}
		s.startUpdate(c, Activity{}, updateRequest{kind: PlatformVersionUpdate, apply: func(c *types.Cluster) {
			number, _ := strconv.Atoi(strings.TrimPrefix(aws.ToString(c.PlatformVersion), "eks."))
			c.PlatformVersion = new("eks." + strconv.Itoa(number+1))
		}})
		return nil
	})
}

// RemoveTags removes the tags with this prefix from a cluster and its profiles,
// as a tool that enforces a list of tags would. Calls see that at once.
func (s *Simulator) RemoveTags(clusterName, prefix string) error {
	return s.changeCluster(clusterName, func(c *cluster) *Error {
		c.removeTags(prefix)
		for _, p := range c.profiles {
			p.removeTags(prefix)
		}
		return nil
	})
}

// Age makes a cluster older by moving its creation back. The clock stays.
func (s *Simulator) Age(name string, by time.Duration) error {
	return s.Drift(name, func(c *types.Cluster) { c.CreatedAt = new(c.CreatedAt.Add(-by)) })
}

// SetHealth replaces a cluster's health issues.
func (s *Simulator) SetHealth(name string, issues ...types.ClusterIssue) error {
	return s.Drift(name, func(c *types.Cluster) { c.Health = &types.ClusterHealth{Issues: issues} })
}

// changeCluster runs act on the named cluster, under the lock.
func (s *Simulator) changeCluster(name string, act func(*cluster) *Error) error {
	defer s.lock()()
	c, err := s.find(s.clusters, name)
	if err == nil {
		err = act(c)
	}
	if err != nil {
		return err
	}
	return nil
}
