package simulator

import (
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
)

// rollbackWindow is how long after an upgrade it can be rolled back.
const rollbackWindow = 7 * 24 * time.Hour

type update struct {
	*Activity
	token string
	// conflict says that an add-on's update fails on edits made inside the cluster.
	conflict bool
}

func (u *update) described() *types.Update {
	described := &types.Update{Id: &u.UpdateID, Type: types.UpdateType(u.Kind), CreatedAt: &u.Started}
	switch u.Kind {
	case VersionUpdate, VersionRollback:
		described.Params = []types.UpdateParam{{Type: types.UpdateParamTypeVersion, Value: &u.Changes[0].To}}
	case AddonUpdate:
		described.Params = []types.UpdateParam{{Type: types.UpdateParamTypeAddonVersion, Value: &u.Changes[0].To}}
	}
	switch {
	case u.Finished.IsZero():
		described.Status = types.UpdateStatusInProgress
	case u.conflict:
		described.Status = types.UpdateStatusFailed
		described.Errors = []types.ErrorDetail{{
			ErrorCode:    types.ErrorCodeConfigurationConflict,
			ErrorMessage: new("Conflicts found when trying to apply. Will not continue due to resolve conflicts mode."),
		}}
	case u.Failed:
		described.Status = types.UpdateStatusFailed
		described.Errors = []types.ErrorDetail{{
			ErrorCode:    types.ErrorCodeUnknown,
			ErrorMessage: new("The simulator was told to fail this update."),
			ResourceIds:  []string{u.Cluster},
		}}
	default:
		described.Status = types.UpdateStatusSuccessful
	}
	return described
}

// updateRequest is an update that has been asked for.
type updateRequest struct {
	kind  Kind
	token *string
	// rejection says why the cluster, as it is now, cannot take the update.
	rejection *Error
	apply     func(*types.Cluster)
}

// requestUpdate starts an update, unless the cluster is busy, the result would break
// a rule, or nothing would change.
func (s *Simulator) requestUpdate(r *request, c *cluster, wanted updateRequest) (*types.Update, *Error) {
	if earlier := s.replayedUpdate(c, wanted.token); earlier != nil {
		return earlier.described(), nil
	}
	if err := c.checkIdle(string(wanted.kind)); err != nil {
		return nil, err
	}
	if wanted.rejection != nil {
		return nil, wanted.rejection
	}
	result := clone(c.state)
	wanted.apply(result)
	if err := checkState(result); err != nil {
		return nil, err
	}
	if err := s.checkSameVPC(c.state, result); err != nil {
		return nil, err
	}
	changes := changesBetween(c.state, result)
	if len(changes) == 0 {
		return nil, noChange(wanted.kind, c.state)
	}
	return s.startUpdate(c, Activity{Changes: changes, By: r.Call}, wanted).described(), nil
}

// PlaceSubnets says which VPC each of these subnets is in. Any other subnet fits every VPC.
func (s *Simulator) PlaceSubnets(vpcBySubnet map[string]string) {
	defer s.lock()()
	maps.Copy(s.vpcBySubnet, vpcBySubnet)
}

func (s *Simulator) checkSameVPC(before, after *types.Cluster) *Error {
	own := s.vpcBySubnet[before.ResourcesVpcConfig.SubnetIds[0]]
	for _, subnet := range after.ResourcesVpcConfig.SubnetIds {
		if vpc := s.vpcBySubnet[subnet]; own != "" && vpc != "" && vpc != own {
			return invalidParameter("Subnets specified must belong to the VPC: %s", own)
		}
	}
	return nil
}

// replayedUpdate returns the update that a repeated token stands for, if tokens are replayed.
func (s *Simulator) replayedUpdate(c *cluster, token *string) *update {
	for _, earlier := range c.updates {
		if s.isReplay(token, earlier.token) {
			return earlier
		}
	}
	return nil
}

func (s *Simulator) startUpdate(c *cluster, activity Activity, wanted updateRequest) *update {
	activity.Kind, activity.UpdateID = wanted.kind, s.newUUID()
	c.running = &update{token: aws.ToString(wanted.token), Activity: s.begin(c, activity, func(failed bool) {
		c.running = nil
		if failed {
			return
		}
		wanted.apply(c.state)
		switch wanted.kind {
		case VersionUpdate:
			c.upgradedAt = s.clock.now()
		case VersionRollback:
			c.upgradedAt = time.Time{}
		}
	})}
	c.updates[activity.UpdateID] = c.running
	return c.running
}

func noChange(kind Kind, c *types.Cluster) *Error {
	switch vpc := c.ResourcesVpcConfig; kind {
	case LoggingUpdate:
		return invalidParameter("No changes needed for the logging config provided")
	case EndpointAccessUpdate:
		return invalidParameter("Cluster is already at the desired configuration with endpointPrivateAccess: %t , "+
			"endpointPublicAccess: %t, and Public Endpoint Restrictions: [%s]",
			vpc.EndpointPrivateAccess, vpc.EndpointPublicAccess, asText(vpc.PublicAccessCidrs))
	case AutoModeUpdate:
		return invalidRequest("No changes needed for EKS Auto Mode configuration provided")
	default:
		return invalidParameter("No changes needed for the %s provided", kind)
	}
}

func noUpdateType() *Error {
	return invalidParameter("The type for cluster update was not provided.")
}

func (s *Simulator) updateClusterConfig(r *request, c *cluster) (reply, *Error) {
	in, err := decode[configRequest](r)
	if err != nil {
		return nil, err
	}
	setting, err := onlySetting(in)
	if err != nil {
		return nil, err
	}
	wanted := updateRequest{kind: setting.kind, token: in.ClientRequestToken, apply: func(c *types.Cluster) { setting.apply(c, in) }}
	if setting.check != nil {
		wanted.rejection = setting.check(c.state, in)
	}
	started, err := s.requestUpdate(r, c, wanted)
	return &eks.UpdateClusterConfigOutput{Update: started}, err
}

func onlySetting(in *configRequest) (configSetting, *Error) {
	settings := slices.DeleteFunc(configSettings(), func(setting configSetting) bool { return !setting.isIn(in) })
	switch network := orZero(in.KubernetesNetworkConfig); {
	case network.IpFamily != "" || network.ServiceIpv4Cidr != nil:
		return configSetting{}, invalidParameter("ipFamily and serviceIpv4Cidr cannot be updated.")
	case len(settings) == 0:
		return configSetting{}, noUpdateType()
	case len(settings) > 1:
		return configSetting{}, invalidParameter("Only one type of update can be allowed.")
	}
	return settings[0], nil
}

func (s *Simulator) updateClusterVersion(r *request, c *cluster) (reply, *Error) {
	in, err := decode[eks.UpdateClusterVersionInput](r)
	if err != nil {
		return nil, err
	}
	wanted := updateRequest{kind: VersionUpdate, token: in.ClientRequestToken, apply: func(c *types.Cluster) { c.Version = in.Version }}
	from, _ := minorOf(c.state.Version)
	to, valid := minorOf(in.Version)
	switch {
	case !valid || to < from-1 || to > from+1:
		wanted.rejection = invalidParameter("Unsupported Kubernetes minor version update from %s to %s",
			aws.ToString(c.state.Version), aws.ToString(in.Version))
	case to < from && s.clock.now().After(c.upgradedAt.Add(rollbackWindow)):
		wanted.rejection = invalidRequest("Cluster %s can only be rolled back within 7 days of an in-place upgrade.", c.name())
	case to < from:
		wanted.kind, wanted.rejection = VersionRollback, c.checkNodesNotAhead(to)
	default:
		wanted.rejection = s.checkReleased(in.Version)
	}
	if wanted.rejection == nil && !in.Force {
		wanted.rejection = s.checkReadiness(c, wanted.kind, *in.Version)
	}
	started, err := s.requestUpdate(r, c, wanted)
	return &eks.UpdateClusterVersionOutput{Update: started}, err
}

// updatesOf returns the updates of the add-on that a request names, or else the cluster's own.
func updatesOf(r *request, c *cluster) map[string]*update {
	updates := maps.Clone(c.updates)
	addon := r.query.Get("addonName")
	maps.DeleteFunc(updates, func(_ string, u *update) bool { return u.Child != addon })
	return updates
}

func (*Simulator) describeUpdate(r *request, c *cluster) (reply, *Error) {
	found, ok := updatesOf(r, c)[r.child()]
	if !ok {
		return nil, ResourceNotFound.errorf("No update found for ID: %s.", r.child())
	}
	return &eks.DescribeUpdateOutput{Update: found.described()}, nil
}

func (s *Simulator) listUpdates(r *request, c *cluster) (reply, *Error) {
	ids, next := page(s, r, updatesOf(r, c))
	return &eks.ListUpdatesOutput{UpdateIds: ids, NextToken: next}, nil
}
