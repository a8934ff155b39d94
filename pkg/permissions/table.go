package permissions

import "slices"

// All returns every grant.
func All() []Grant {
	return slices.Concat(forFunctions(), forClusters(), forProfiles(), forChecks(), forAddons(), onBehalf())
}

func forFunctions() []Grant {
	return []Grant{{
		Sid: "ReadStackStatus", Feature: Functions,
		Actions: []string{"cloudformation:DescribeStacks"}, Resources: []Resource{Stacks},
		Purpose: "Tells a deploy from a rollback and from a late duplicate of a request",
		Without: "Ordinary deploys work. Where the cluster's tags leave doubt, nothing is replaced, taken over or exposed",
	}, {
		Sid: "ReadStackContents", Feature: Functions,
		Actions: []string{"cloudformation:GetTemplate", "cloudformation:ListStackResources"}, Resources: []Resource{Stacks},
		Purpose: "Sees that a new logical ID would replace a cluster in use, or that a rollback would delete a new key",
		Without: "Both checks are passed over, and the log says so",
	}, {
		Sid: "AssumeListedRoles", Feature: Functions,
		Actions: []string{"sts:AssumeRole"}, Resources: []Resource{AssumedRoles},
		Purpose: "Acts as the role in `AssumeRoleArn`",
		Without: "Every request that names a role fails",
	}}
}

func forClusters() []Grant {
	return []Grant{{
		Sid: "CreateClusters", Feature: Clusters, InCDKRole: true,
		Actions: []string{"eks:CreateCluster"}, Resources: []Resource{Any},
		Purpose: "Creates a cluster or its replacement",
		Without: "The deploy fails, and nothing has changed",
	}, {
		Sid: "ManageClusters", Feature: Clusters, InCDKRole: true,
		Actions: []string{
			"eks:DeleteCluster", "eks:DescribeCluster", "eks:DescribeUpdate", "eks:TagResource", "eks:UntagResource",
			"eks:UpdateClusterConfig", "eks:UpdateClusterVersion",
		},
		Resources: []Resource{Cluster},
		Purpose:   "Reads, updates and deletes a cluster, and keeps a deploy's progress in its tags",
		Without:   "The request fails at the call that is denied",
	}, {
		Sid: "AddEncryption", Feature: Clusters,
		Actions: []string{"eks:AssociateEncryptionConfig"}, Resources: []Resource{Cluster},
		Purpose: "Adds a key to a cluster that has none",
		Without: "That step fails, and the deploy rolls back",
	}, {
		Sid: "FindCancelledClusters", Feature: Clusters,
		Actions: []string{"eks:ListClusters"}, Resources: []Resource{Any},
		Purpose: "Finds the cluster of a cancelled Create, if the template gives it no name",
		Without: "That cluster is left behind, and goes on costing money",
	}, {
		Sid: "ListChildren", Feature: Clusters,
		Actions:   []string{"eks:ListCapabilities", "eks:ListFargateProfiles", "eks:ListNodegroups"},
		Resources: []Resource{Cluster},
		Purpose:   "Sees whether a cluster is in use, and what its deletion has to wait for",
		Without:   "Only a cluster's age and settings show that it is in use, and a blocked deletion cannot name the cause",
	}, {
		Sid: "ReadNodegroups", Feature: Clusters,
		Actions: []string{"eks:DescribeNodegroup"}, Resources: []Resource{Nodegroup},
		Purpose: "Reads a node group's version before an upgrade, and its status before a deletion",
		Without: "The `nodes` check is passed over, and a blocked deletion cannot name the cause",
	}, {
		Sid: "ReadProfiles", Feature: Clusters, InCDKRole: true,
		Actions: []string{"eks:DescribeFargateProfile"}, Resources: []Resource{Profile},
		Purpose: "Reads a Fargate profile, for its own resource and before its cluster's deletion",
		Without: "Every request for a profile fails",
	}}
}

func forProfiles() []Grant {
	return []Grant{{
		Sid: "CreateProfiles", Feature: Profiles, InCDKRole: true,
		Actions: []string{"eks:CreateFargateProfile"}, Resources: []Resource{Cluster},
		Purpose: "Creates a profile or its replacement",
		Without: "The deploy fails, and nothing has changed",
	}, {
		Sid: "DeleteProfiles", Feature: Profiles, InCDKRole: true,
		Actions: []string{"eks:DeleteFargateProfile"}, Resources: []Resource{Profile},
		Purpose: "Deletes a profile",
		Without: "The profile stays, and blocks its cluster's deletion",
	}, {
		Sid: "TagProfiles", Feature: Profiles,
		Actions: []string{"eks:TagResource", "eks:UntagResource"}, Resources: []Resource{Profile},
		Purpose: "Changes a profile's tags, and records its owner",
		Without: "A change of tags or an adoption fails",
	}}
}

func forChecks() []Grant {
	return []Grant{{
		Sid: "ReadVersions", Feature: Checks,
		Actions: []string{"eks:DescribeClusterVersions"}, Resources: []Resource{Any},
		Purpose: "Checks that EKS offers the target version",
		Without: "The `version` check is passed over, and the log says so",
	}, {
		Sid: "ReadInsights", Feature: Checks,
		Actions: []string{"eks:DescribeInsight", "eks:ListInsights"}, Resources: []Resource{Cluster},
		Purpose: "Reads the upgrade insights, and who calls a deprecated API",
		Without: "The `insights` check is passed over, and the log says so",
	}}
}

func forAddons() []Grant {
	const refused = "A deploy that would move add-ons is refused before any change. Other upgrades do not warn about add-ons"
	return []Grant{{
		Sid: "ListAddons", Feature: Addons,
		Actions: []string{"eks:ListAddons"}, Resources: []Resource{Cluster},
		Purpose: "Finds the managed add-ons that are installed", Without: refused,
	}, {
		Sid: "ReadAddons", Feature: Addons,
		Actions: []string{"eks:DescribeAddon"}, Resources: []Resource{Addon},
		Purpose: "Reads an add-on's version and status", Without: refused,
	}, {
		Sid: "ReadAddonVersions", Feature: Addons,
		Actions: []string{"eks:DescribeAddonVersions"}, Resources: []Resource{Any},
		Purpose: "Finds an add-on's default version for a Kubernetes version", Without: refused,
	}, {
		Sid: "UpdateAddons", Feature: Addons,
		Actions: []string{"eks:UpdateAddon"}, Resources: []Resource{Addon, PodIdentity},
		Purpose: "Moves an add-on to a new version",
		Without: "A deploy that would move add-ons is refused before any change",
	}, {
		Sid: "FollowAddonUpdates", Feature: Addons,
		Actions: []string{"eks:DescribeUpdate"}, Resources: []Resource{Addon},
		Purpose: "Follows an add-on's update",
		Without: "That step fails while the update carries on",
	}}
}

// onBehalf follows AWS's service authorization reference, and the permissions
// that CloudFormation's own EKS resource types declare.
func onBehalf() []Grant {
	const rejected = "EKS may reject the creation or the update"
	return []Grant{{
		Sid: "PassRolesToEks", Feature: OnBehalf, InCDKRole: true,
		Actions: []string{"iam:PassRole"}, Resources: []Resource{PassedRoles},
		// Auto Mode's node role goes to EC2, which has a name of its own in China.
		StringEquals: map[string][]string{
			"iam:PassedToService": {"eks.amazonaws.com", "eks-fargate-pods.amazonaws.com", "ec2.amazonaws.com", "ec2.amazonaws.com.cn"},
		},
		Purpose: "Hands EKS the cluster role, Auto Mode's node role and a profile's pod execution role",
		Without: "EKS rejects the call that names the role",
	}, {
		Sid: "PassAddonRolesToEks", Feature: OnBehalf,
		Actions: []string{"iam:PassRole"}, Resources: []Resource{AddonRoles},
		StringEquals: map[string][]string{"iam:PassedToService": {"eks.amazonaws.com"}},
		Purpose:      "Lets an add-on keep its service account's role through an update",
		Without:      "A deploy that moves an add-on with such a role is refused, or fails at that step",
	}, {
		Sid: "CheckRoles", Feature: OnBehalf, InCDKRole: true,
		Actions: []string{"iam:GetRole", "iam:ListAttachedRolePolicies"}, Resources: []Resource{AccountRoles},
		Purpose: "Lets EKS check the roles that it is given", Without: rejected,
	}, {
		Sid: "CreateEksServiceRoles", Feature: OnBehalf, InCDKRole: true,
		Actions: []string{"iam:CreateServiceLinkedRole"}, Resources: []Resource{ServiceLinkedRoles},
		StringEquals: map[string][]string{"iam:AWSServiceName": {"eks.amazonaws.com", "eks-fargate.amazonaws.com"}},
		Purpose:      "Lets EKS create its service-linked roles",
		Without:      "The account's first cluster or first profile fails",
	}, {
		Sid: "CheckNetworks", Feature: OnBehalf, InCDKRole: true,
		Actions: []string{"ec2:DescribeSubnets", "ec2:DescribeVpcs"}, Resources: []Resource{Any},
		Purpose: "Lets EKS check the subnets", Without: rejected,
	}, {
		Sid: "AdmitCreatorAndNodes", Feature: OnBehalf,
		Actions: []string{"eks:CreateAccessEntry"}, Resources: []Resource{Cluster},
		Purpose: "Lets EKS give the cluster's creator and Auto Mode's nodes access", Without: rejected,
	}, {
		Sid: "UseListedKeys", Feature: OnBehalf, InCDKRole: true,
		Actions: []string{"kms:CreateGrant", "kms:DescribeKey"}, Resources: []Resource{Keys},
		Purpose: "Lets EKS use the key in `encryptionConfig`",
		Without: "EKS rejects the key, unless the key's own policy allows the role",
	}}
}
