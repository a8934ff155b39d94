package simulator

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
)

// statusLag is how long a cluster still reads ACTIVE after an update or its
// deletion has begun.
const statusLag = 25 * time.Second

type cluster struct {
	taggable
	// state lacks the tags, and its status does not show a running update or deletion.
	state          *types.Cluster
	token          string
	inOtherAccount bool

	updates    map[string]*update
	running    *update
	deletion   *Activity
	upgradedAt time.Time // Zero unless the version can be rolled back.

	insights        map[string]*types.Insight
	upgradesBlocked bool

	profiles     map[string]*profile
	addons       map[string]*Addon
	nodegroups   map[string]Nodegroup
	capabilities map[string]types.CapabilityStatus
}

func (c *cluster) name() string { return aws.ToString(c.state.Name) }

// described returns a shallow copy of the cluster as a call reads it.
func (s *Simulator) described(c *cluster) *types.Cluster {
	state := c.current(s.clock.now())
	state.Tags, state.EncryptionConfig = c.shownTags(s.clock.now()), s.shownEncryption(state.EncryptionConfig)
	return state
}

// current returns a shallow copy of the cluster, with its true tags.
func (c *cluster) current(now time.Time) *types.Cluster {
	state := *c.state
	state.Tags = c.Tags
	switch {
	case c.deletion != nil && (state.Status != types.ClusterStatusActive || now.Sub(c.deletion.Started) >= statusLag):
		state.Status = types.ClusterStatusDeleting
	case c.running != nil && c.running.Kind != PlatformVersionUpdate && now.Sub(c.running.Started) >= statusLag:
		state.Status = types.ClusterStatusUpdating
	}
	return &state
}

// checkIdle returns the error for an action that needs an active cluster with
// nothing under way.
func (c *cluster) checkIdle(action string) *Error {
	switch {
	case c.deletion != nil:
		return inUse("Cannot %s because cluster %s is in status DELETING", action, c.name())
	case c.state.Status == types.ClusterStatusFailed:
		return invalidRequest("Cannot %s because cluster %s is in status FAILED", action, c.name())
	case c.state.Status != types.ClusterStatusActive:
		return inUse("Cannot %s because cluster %s is in status %s", action, c.name(), c.state.Status)
	case c.running != nil:
		return inUse("Cannot %s because cluster %s currently has update %s in progress", action, c.name(), c.running.UpdateID)
	}
	return nil
}

func (s *Simulator) find(among map[string]*cluster, name string) (*cluster, *Error) {
	if c, ok := among[name]; ok {
		return c, nil
	}
	return nil, s.options.NotFound.errorf("No cluster found for name: %s.", name)
}

// seenBy returns the clusters of the caller's account.
func (s *Simulator) seenBy(r *request) map[string]*cluster {
	seen := maps.Clone(s.clusters)
	maps.DeleteFunc(seen, func(_ string, c *cluster) bool { return c.inOtherAccount != r.isInOtherAccount() })
	return seen
}

// isReplay reports whether a request's token repeats the one that made something.
func (s *Simulator) isReplay(token *string, original string) bool {
	return s.options.ReplayTokens && original != "" && aws.ToString(token) == original
}

func (s *Simulator) createCluster(r *request, in *eks.CreateClusterInput) (reply, *Error) {
	if c, ok := s.clusters[r.Cluster]; ok && s.isReplay(in.ClientRequestToken, c.token) {
		return &eks.CreateClusterOutput{Cluster: s.described(c)}, nil
	}
	c, err := s.addCluster(in)
	if err != nil {
		return nil, err
	}
	if c.inOtherAccount = r.isInOtherAccount(); c.inOtherAccount {
		c.state.Arn = new(strings.Replace(*c.state.Arn, Account, OtherAccount, 1))
	}
	c.keepShowing(nil, s.clock.now(), s.faults.creationTagLag)
	s.begin(c, Activity{Kind: ClusterCreation, By: r.Call}, func(failed bool) {
		if failed {
			c.failCreation()
		} else {
			s.activate(c)
		}
	})
	return &eks.CreateClusterOutput{Cluster: s.described(c)}, nil
}

func (s *Simulator) addCluster(in *eks.CreateClusterInput) (*cluster, *Error) {
	state, err := newState(in)
	if err := cmp.Or(err, s.checkReleased(in.Version)); err != nil {
		return nil, err
	}
	name := *in.Name
	if _, taken := s.clusters[name]; taken {
		return nil, inUse("Cluster already exists with name: %s", name)
	}
	state.Arn = new(s.ARN(EKS, "cluster/"+name))
	state.CreatedAt = new(s.clock.now())
	s.clusters[name] = &cluster{
		taggable:     taggable{Tags: copyTags(in.Tags)},
		state:        state,
		token:        aws.ToString(in.ClientRequestToken),
		updates:      map[string]*update{},
		addons:       map[string]*Addon{},
		profiles:     map[string]*profile{},
		nodegroups:   map[string]Nodegroup{},
		capabilities: map[string]types.CapabilityStatus{},
	}
	return s.clusters[name], nil
}

// activate fills in what only a running control plane has.
func (s *Simulator) activate(c *cluster) {
	id, domain := s.newHex(), "eks.amazonaws.com"
	if c.state.KubernetesNetworkConfig.IpFamily == types.IpFamilyIpv6 {
		domain = "api.aws"
	}
	c.state.Status = types.ClusterStatusActive
	c.state.Endpoint = new(fmt.Sprintf("https://%s.gr7.%s.%s", strings.ToUpper(id), s.options.Region, domain))
	c.state.Identity = &types.Identity{Oidc: &types.OIDC{
		Issuer: new(fmt.Sprintf("https://oidc.eks.%s.amazonaws.com/id/%s", s.options.Region, strings.ToUpper(id))),
	}}
	c.state.CertificateAuthority = &types.Certificate{Data: new(certificate(id))}
	c.state.ResourcesVpcConfig.ClusterSecurityGroupId = new("sg-0" + id[:16])
}

// certificate returns a fake certificate of a real one's length, because that
// decides whether a response to CloudFormation fits.
func certificate(id string) string {
	pem := "-----BEGIN CERTIFICATE-----\n" + strings.Repeat(id+id+"\n", 16) + "-----END CERTIFICATE-----\n"
	return base64.StdEncoding.EncodeToString([]byte(pem))
}

func (c *cluster) failCreation() {
	c.state.Status = types.ClusterStatusFailed
	c.state.Health = &types.ClusterHealth{Issues: []types.ClusterIssue{{
		Code:    types.ClusterIssueCodeInternalFailure,
		Message: new("The simulator was told to fail this creation."),
	}}}
}

func (s *Simulator) describeCluster(_ *request, c *cluster) (reply, *Error) {
	return &eks.DescribeClusterOutput{Cluster: s.described(c)}, nil
}

func (s *Simulator) listClusters(r *request) (reply, *Error) {
	names, next := page(s, r, s.seenBy(r))
	return &eks.ListClustersOutput{Clusters: names, NextToken: next}, nil
}

func (s *Simulator) deleteCluster(r *request, c *cluster) (reply, *Error) {
	if c.deletion == nil {
		if err := s.checkDeletable(c); err != nil {
			return nil, err
		}
		c.deletion = s.begin(c, Activity{Kind: ClusterDeletion, By: r.Call}, func(bool) { s.removeCluster(c) })
	}
	state := s.described(c)
	state.Status = types.ClusterStatusDeleting
	return &eks.DeleteClusterOutput{Cluster: state}, nil
}

// removeCluster spares another cluster that has taken the name since.
func (s *Simulator) removeCluster(c *cluster) {
	if s.clusters[c.name()] == c {
		delete(s.clusters, c.name())
	}
}

func (s *Simulator) checkDeletable(c *cluster) *Error {
	switch {
	case c.state.Status == types.ClusterStatusCreating && s.options.RefuseDeleteWhileCreating:
		return inUse("Cannot delete because cluster %s is in status CREATING", c.name())
	case c.running != nil:
		return inUse("Cannot delete because cluster %s currently has an update in progress", c.name())
	case c.state.Status == types.ClusterStatusActive && aws.ToBool(c.state.DeletionProtection):
		return invalidRequest("Cluster %s has deletion protection enabled", c.name())
	case len(c.nodegroups) > 0:
		return inUse("Cluster has nodegroups attached")
	case len(c.profiles) > 0:
		return inUse("Cluster has Fargate Profiles in ACTIVE/CREATING state")
	case len(c.capabilities) > 0:
		return inUse("Cluster has capabilities attached")
	}
	return nil
}
