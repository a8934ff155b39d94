package simulator

import (
	"cmp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
)

type profile struct {
	taggable
	// state lacks the tags.
	state *types.FargateProfile
	token string
}

// withTags returns a shallow copy of the profile's state.
func (p *profile) withTags(tags map[string]string) *types.FargateProfile {
	state := *p.state
	state.Tags = tags
	return &state
}

// described returns the profile as a call reads it.
func (p *profile) described(now time.Time) *types.FargateProfile { return p.withTags(p.shownTags(now)) }

func (s *Simulator) createProfile(r *request, c *cluster) (reply, *Error) {
	in, err := decode[eks.CreateFargateProfileInput](r)
	if err != nil {
		return nil, err
	}
	name := aws.ToString(in.FargateProfileName)
	if p, ok := c.profiles[name]; ok && s.isReplay(in.ClientRequestToken, p.token) {
		return &eks.CreateFargateProfileOutput{FargateProfile: p.described(r.At)}, nil
	}
	p, err := s.addProfile(c, in)
	if err != nil {
		return nil, err
	}
	p.keepShowing(nil, r.At, s.faults.creationTagLag)
	s.begin(c, Activity{Kind: ProfileCreation, Child: name, By: r.Call}, func(failed bool) {
		p.state.Status = types.FargateProfileStatusActive
		if failed {
			failProfile(p.state, types.FargateProfileStatusCreateFailed)
		}
	})
	return &eks.CreateFargateProfileOutput{FargateProfile: p.described(r.At)}, nil
}

func (s *Simulator) addProfile(c *cluster, in *eks.CreateFargateProfileInput) (*profile, *Error) {
	name := aws.ToString(in.FargateProfileName)
	if err := checkProfile(in); err != nil {
		return nil, err
	}
	if _, taken := c.profiles[name]; taken {
		return nil, inUse("A Fargate Profile already exists with this name in this cluster.")
	}
	if err := c.checkProfilesIdle("create Fargate Profile " + name); err != nil {
		return nil, err
	}
	state := &types.FargateProfile{
		FargateProfileName:  &name,
		FargateProfileArn:   new(s.ARN(EKS, "fargateprofile/"+c.name()+"/"+name+"/"+s.newUUID())),
		ClusterName:         c.state.Name,
		CreatedAt:           new(s.clock.now()),
		PodExecutionRoleArn: in.PodExecutionRoleArn,
		Selectors:           in.Selectors,
		Subnets:             in.Subnets,
		Status:              types.FargateProfileStatusCreating,
	}
	if len(state.Subnets) == 0 {
		state.Subnets = c.state.ResourcesVpcConfig.SubnetIds
	}
	c.profiles[name] = &profile{taggable{Tags: copyTags(in.Tags)}, state, aws.ToString(in.ClientRequestToken)}
	return c.profiles[name], nil
}

func checkProfile(in *eks.CreateFargateProfileInput) *Error {
	switch {
	case !validName(aws.ToString(in.FargateProfileName), 63):
		return invalidParameter("The fargateProfileName parameter must be 1 to 63 letters, digits, hyphens or underscores.")
	case aws.ToString(in.PodExecutionRoleArn) == "":
		return invalidParameter("The podExecutionRoleArn parameter is required.")
	case len(in.Selectors) > 5:
		return invalidParameter("At most 5 selectors can be specified.")
	case slices.ContainsFunc(in.Selectors, func(s types.FargateProfileSelector) bool { return aws.ToString(s.Namespace) == "" }):
		return invalidParameter("Each selector must have a namespace.")
	}
	return checkNewTags(in.Tags)
}

// checkProfilesIdle is checkIdle for an action that also waits for other profiles.
func (c *cluster) checkProfilesIdle(action string) *Error {
	for name, p := range c.profiles {
		if status := p.state.Status; status == types.FargateProfileStatusCreating || status == types.FargateProfileStatusDeleting {
			return inUse("Cannot %s because cluster %s currently has Fargate profile %s in status %s", action, c.name(), name, status)
		}
	}
	if c.running != nil {
		return inUse("Cannot %s because cluster %s currently has an update in progress", action, c.name())
	}
	return c.checkIdle(action)
}

func failProfile(state *types.FargateProfile, status types.FargateProfileStatus) {
	state.Status = status
	state.Health = &types.FargateProfileHealth{Issues: []types.FargateProfileIssue{{
		Code:    types.FargateProfileIssueCodeInternalFailure,
		Message: new("The simulator was told to fail this profile."),
	}}}
}

func (c *cluster) findProfile(name string) (*profile, *Error) {
	if p, ok := c.profiles[name]; ok {
		return p, nil
	}
	return nil, ResourceNotFound.errorf("No Fargate Profile found with name: %s.", name)
}

func (*Simulator) describeProfile(r *request, c *cluster) (reply, *Error) {
	p, err := c.findProfile(r.child())
	if err != nil {
		return nil, err
	}
	return &eks.DescribeFargateProfileOutput{FargateProfile: p.described(r.At)}, nil
}

func (s *Simulator) listProfiles(r *request, c *cluster) (reply, *Error) {
	names, next := page(s, r, c.profiles)
	return &eks.ListFargateProfilesOutput{FargateProfileNames: names, NextToken: next}, nil
}

func (s *Simulator) deleteProfile(r *request, c *cluster) (reply, *Error) {
	name := r.child()
	p, err := c.findProfile(name)
	if err := cmp.Or(err, c.checkProfilesIdle("Delete Fargate Profile "+name)); err != nil {
		return nil, err
	}
	p.state.Status = types.FargateProfileStatusDeleting
	s.begin(c, Activity{Kind: ProfileDeletion, Child: name, By: r.Call}, func(failed bool) {
		if failed {
			failProfile(p.state, types.FargateProfileStatusDeleteFailed)
		} else {
			delete(c.profiles, name)
		}
	})
	return &eks.DeleteFargateProfileOutput{FargateProfile: p.described(r.At)}, nil
}
