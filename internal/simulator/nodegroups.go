package simulator

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
)

// Nodegroup is a managed node group.
type Nodegroup struct {
	Name string
	// Version defaults to the cluster's, and stays when the cluster is upgraded.
	Version string
	// AMIType defaults to Amazon Linux 2023.
	AMIType types.AMITypes
	// Status defaults to ACTIVE.
	Status types.NodegroupStatus
	Issues []types.Issue
}

// PutNodegroup attaches a node group at once, or replaces the one of its name.
func (s *Simulator) PutNodegroup(clusterName string, group Nodegroup) error {
	return s.changeCluster(clusterName, func(c *cluster) *Error {
		c.putNodegroup(group)
		return nil
	})
}

func (c *cluster) putNodegroup(group Nodegroup) {
	group.Version = cmp.Or(group.Version, *c.state.Version)
	group.AMIType = cmp.Or(group.AMIType, types.AMITypesAl2023X8664Standard)
	group.Status = cmp.Or(group.Status, types.NodegroupStatusActive)
	c.nodegroups[group.Name] = group
}

// AddNodegroup attaches an active node group of the cluster's version.
func (s *Simulator) AddNodegroup(clusterName, name string) error {
	return s.PutNodegroup(clusterName, Nodegroup{Name: name})
}

// Nodegroups returns a cluster's node groups, sorted by name.
func (s *Simulator) Nodegroups(clusterName string) []Nodegroup {
	defer s.lock()()
	groups := maps.Values(orZero(s.clusters[clusterName]).nodegroups)
	return slices.SortedFunc(groups, func(a, b Nodegroup) int { return cmp.Compare(a.Name, b.Name) })
}

// DrainNodegroup attaches a node group, if need be, and starts deleting it.
func (s *Simulator) DrainNodegroup(clusterName, name string) error {
	return s.changeCluster(clusterName, func(c *cluster) *Error {
		s.drainNodegroup(c, name, Call{})
		return nil
	})
}

func (s *Simulator) listNodegroups(r *request, c *cluster) (reply, *Error) {
	names, next := page(s, r, c.nodegroups)
	return &eks.ListNodegroupsOutput{Nodegroups: names, NextToken: next}, nil
}

func (c *cluster) findNodegroup(name string) (Nodegroup, *Error) {
	if group, ok := c.nodegroups[name]; ok {
		return group, nil
	}
	return Nodegroup{}, ResourceNotFound.errorf("No node group found for name: %s.", name)
}

func (s *Simulator) describedNodegroup(c *cluster, group Nodegroup) *types.Nodegroup {
	return &types.Nodegroup{
		NodegroupArn:  new(s.childARN("nodegroup", c.name(), group.Name)),
		NodegroupName: &group.Name,
		ClusterName:   c.state.Name,
		Version:       &group.Version,
		AmiType:       group.AMIType,
		Status:        group.Status,
		Health:        &types.NodegroupHealth{Issues: group.Issues},
	}
}

func (s *Simulator) describeNodegroup(r *request, c *cluster) (reply, *Error) {
	group, err := c.findNodegroup(r.child())
	return &eks.DescribeNodegroupOutput{Nodegroup: s.describedNodegroup(c, group)}, err
}

// checkNodesNotAhead rejects a rollback to a version that a node group has passed.
func (c *cluster) checkNodesNotAhead(minor int) *Error {
	for _, name := range slices.Sorted(maps.Keys(c.nodegroups)) {
		if nodes, _ := minorOf(new(c.nodegroups[name].Version)); nodes > minor {
			return invalidRequest("Node group %s is at %s, and has to be rolled back before the cluster.", name, c.nodegroups[name].Version)
		}
	}
	return nil
}

// createNodegroup makes a group that is active at once.
func (s *Simulator) createNodegroup(r *request, c *cluster) (reply, *Error) {
	in, err := decode[eks.CreateNodegroupInput](r)
	if err := cmp.Or(err, c.checkIdle("create a node group")); err != nil {
		return nil, err
	}
	name := aws.ToString(in.NodegroupName)
	if _, taken := c.nodegroups[name]; taken {
		return nil, inUse("NodeGroup already exists with name %s and cluster name %s", name, c.name())
	}
	c.putNodegroup(Nodegroup{Name: name, Version: aws.ToString(in.Version), AMIType: in.AmiType})
	return &eks.CreateNodegroupOutput{Nodegroup: s.describedNodegroup(c, c.nodegroups[name])}, nil
}

func (s *Simulator) deleteNodegroup(r *request, c *cluster) (reply, *Error) {
	group, err := c.findNodegroup(r.child())
	if err != nil {
		return nil, err
	}
	if group.Status != types.NodegroupStatusDeleting {
		s.drainNodegroup(c, group.Name, r.Call)
	}
	return &eks.DeleteNodegroupOutput{Nodegroup: s.describedNodegroup(c, c.nodegroups[group.Name])}, nil
}

func (s *Simulator) drainNodegroup(c *cluster, name string, by Call) {
	group := c.nodegroups[name]
	group.Name, group.Status = name, types.NodegroupStatusDeleting
	c.putNodegroup(group)
	s.begin(c, Activity{Kind: NodegroupDeletion, Child: name, By: by}, func(bool) { delete(c.nodegroups, name) })
}
