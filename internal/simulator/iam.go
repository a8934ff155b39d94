package simulator

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// Policy is what an IAM role is allowed. Whatever no statement allows is denied.
type Policy []Statement

// Statement allows actions, such as "eks:Describe*", on resource ARNs. Both may
// hold the wildcard *.
type Statement struct {
	Actions, Resources []string
	// StringEquals holds conditions. Calls carry only the key iam:PassedToService.
	StringEquals map[string][]string
}

// SetPolicy takes these two in place of a role's ARN.
const (
	// OwnRole is a caller that has assumed no role, such as the function itself.
	OwnRole = ""
	// AssumedRoles is every assumed role that has no policy of its own.
	AssumedRoles = "*"
)

// SetPolicy limits a role to a policy. A role without one may do anything.
func (s *Simulator) SetPolicy(role string, policy Policy) {
	defer s.lock()()
	if s.faults.policies == nil {
		s.faults.policies = map[string]Policy{}
	}
	s.faults.policies[role] = policy
}

// LimitToCDKRole gives every assumed role only what the CDK grants the role that
// creates a named cluster, for clusters of these names or else of any name.
func (s *Simulator) LimitToCDKRole(clusters ...string) {
	s.SetPolicy(AssumedRoles, s.CDKCreationRole(clusters...))
}

// CDKCreationRole returns the EKS permissions that the CDK grants the role that
// creates a named cluster, for clusters of these names or else of any name.
// Unlike that role, it may pass any role.
func (s *Simulator) CDKCreationRole(clusters ...string) Policy {
	if len(clusters) == 0 {
		clusters = []string{"*"}
	}
	policy := Policy{passAnyRole()}
	for _, name := range clusters {
		policy = append(policy, Statement{
			Actions: []string{
				"eks:CreateCluster", "eks:DescribeCluster", "eks:DescribeUpdate", "eks:DeleteCluster", "eks:UpdateClusterVersion",
				"eks:UpdateClusterConfig", "eks:CreateFargateProfile", "eks:TagResource", "eks:UntagResource",
			},
			Resources: []string{s.ARN(EKS, "cluster/"+name), s.ARN(EKS, "cluster/"+name+"/*")},
		}, Statement{
			Actions:   []string{"eks:DescribeFargateProfile", "eks:DeleteFargateProfile"},
			Resources: []string{s.ARN(EKS, "fargateprofile/"+name+"/*")},
		})
	}
	return policy
}

// LimitToClusters allows every assumed role all of EKS on the clusters of these
// names and their children. It denies the calls that take no resource, such as
// ListClusters.
func (s *Simulator) LimitToClusters(clusters ...string) {
	statement := Statement{Actions: []string{"eks:*"}}
	for _, name := range clusters {
		statement.Resources = append(statement.Resources, s.ARN(EKS, "cluster/"+name))
		for _, child := range []string{"fargateprofile", "nodegroup", "addon"} {
			statement.Resources = append(statement.Resources, s.ARN(EKS, child+"/"+name+"/*"))
		}
	}
	s.SetPolicy(AssumedRoles, Policy{statement, passAnyRole()})
}

func passAnyRole() Statement {
	return Statement{Actions: []string{"iam:PassRole"}, Resources: []string{"*"}}
}

func (p permission) allowedBy(statement Statement) bool {
	for key, values := range statement.StringEquals {
		if key != "iam:PassedToService" || !slices.Contains(values, p.passedTo) {
			return false
		}
	}
	return slices.ContainsFunc(statement.Actions, func(pattern string) bool { return matches(pattern, p.action) }) &&
		slices.ContainsFunc(statement.Resources, func(pattern string) bool { return matches(pattern, p.resource) })
}

// matches reports whether text fits a pattern in which * stands for any characters.
func matches(pattern, text string) bool {
	prefix, pattern, wild := strings.Cut(pattern, "*")
	text, found := strings.CutPrefix(text, prefix)
	if !found || !wild {
		return found && text == ""
	}
	for skipped := len(text); skipped >= 0; skipped-- {
		if matches(pattern, text[skipped:]) {
			return true
		}
	}
	return false
}

// authorize runs before a call looks for its resource, so a denial says nothing
// about whether that exists.
func (s *Simulator) authorize(r *request) *Error {
	policy, limited := s.faults.policies[r.Role]
	if !limited && r.Role != OwnRole {
		policy, limited = s.faults.policies[AssumedRoles]
	}
	if !limited {
		return nil
	}
	for _, needed := range s.permissionsFor(r) {
		if !slices.ContainsFunc(policy, needed.allowedBy) {
			return accessDenied(r, needed)
		}
	}
	return nil
}

func accessDenied(r *request, needed permission) *Error {
	code := "AccessDenied"
	if r.Service == EKS {
		code += "Exception"
	}
	return errorf(http.StatusForbidden, code, "User: %s is not authorized to perform: %s on resource: %s",
		cmp.Or(r.Role, "the function's role"), needed.action, needed.resource)
}
