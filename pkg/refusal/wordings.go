package refusal

// wording is a refusal's text. $1 stands for its first value, $2 for its second, and so on.
type wording struct {
	reason, advice string
}

const restoreOrReplace = "restore it, or list it in ReplaceOnChanges to get a new cluster"

var wordings = map[Code]wording{
	// Changes that EKS cannot make in place.
	FixedAtCreation:        {`Cannot change $1 from "$2" to "$3", since EKS fixes it at creation`, restoreOrReplace},
	KeyChanged:             {"Cannot update cluster encryption configuration", "the cluster keeps the key $1; " + restoreOrReplace},
	EgressReverted:         {"Cannot change the control plane's egress mode back from $1 to $2", restoreOrReplace},
	NodeRoleChanged:        {"Cannot change Auto Mode's node role from $1", restoreOrReplace},
	AuthenticationReverted: {"Cannot change the authentication mode back from $1 to $2", "set it to $1"},
	SubnetsRemoved:         {"Cannot remove all of a cluster's subnets", "restore $1"},
	MissingPrerequisite:    {"Cannot update $1 on the cluster as it is", "$2"},
	TooManyTags: {
		"Cannot fit $1 tags within EKS's limit of 50, counting the provider's and those added outside the template",
		"drop $2; any that are on the resource already have to go first, with aws eks untag-resource",
	},
	SeveralUpdates: {"Cannot update $1 and $2 at the same time", "set it to true, or deploy the changes one at a time"},
	SeveralStages:  {"Cannot update $1 in one step", "set it to true, or deploy the changes one at a time"},
	FixedByCloudFormation: {
		"CloudFormation cannot change the $1 of a resource",
		"restore it, or retain the $2 and adopt it under a new logical ID",
	},
	NotSurelyAnUndo: {
		"The step $1 is not taken, since no record shows that it undoes a change of this deploy",
		"deploy the value that you want",
	},

	// Changes of the Kubernetes version.
	VersionRemoved: {"Cannot remove cluster version configuration. Current version is $1", `set it to "$1"`},
	VersionUnquoted: {
		"Cannot lower the cluster version from $1 to $2",
		`if you wrote ${2}0, quote it as "${2}0", since YAML reads it as the number $2`,
	},
	VersionFarBack: {
		"Cannot lower the cluster version from $1 to $2",
		`EKS goes back one minor version at most; set it to "$1"`,
	},
	VersionLowered: {"Cannot lower the cluster version from $1 to $2", `set it to "$1", or set VersionChanges.AllowDowngrade`},
	VersionSkipped: {
		"Cannot upgrade from $1 to $2, which is $3 minor versions, in one deploy",
		`deploy "$4" first, or raise VersionChanges.MaxMinorSteps (at most 3)`,
	},
	CheckFailed: {"$1", "$2"},
	AddonsDenied: {
		"Cannot update the add-ons without $1",
		"grant that to the role in AssumeRoleArn or, without one, to the function's role; or remove the list",
	},

	// Replacements and management policies.
	NameKept: {
		`Cannot replace $1 "$2" since it has an explicit physical name. Either rename the $1 or remove the "$3" configuration`,
		"this change needs a replacement; restore it to keep the $1",
	},
	ReplacesProtected: {
		"Cannot replace the cluster for its new $1 while it has or gains deletion protection",
		"turn it off in a deploy of its own, replace the cluster, and then turn it on",
	},
	ReplacesWithNewPolicy: {
		"Cannot replace the $1 in the deploy that changes $2",
		"the old one would be cleaned up under the old policy, so change the policy in a deploy of its own first",
	},
	ReplacesWithoutCreate: {"Cannot replace the $1, since ManagementPolicies lacks Create", "restore it"},
	AdoptionReplaces: {
		`Cannot adopt the $1, since changing $2 from "$3" to "$4" would replace it`,
		"state the live value in the deploy that changes ManagementPolicies",
	},
	DeletesAnother: {
		`Cannot allow Delete while the template names "$1" and the resource stands for "$2"`,
		"restore it, or give the new one a logical ID of its own",
	},
	CreatesWhilePaused:  {"Cannot create a $1 that is paused", "allow Create, or use [Observe] to attach to one that exists"},
	AttachesWithoutName: {"Cannot attach to a $1 without its name", "set it, or allow Create in ManagementPolicies"},
	InUse: {
		"Cannot replace the cluster for its new $1, which would destroy every workload on it, since it may be in use: $2",
		"restore $1 to keep the cluster, or consent by adding ReplaceOnChanges: [$3] beside Config",
	},
	NewLogicalID: {
		`Cannot create a cluster in the deploy that removes $2, which would destroy every workload on cluster "$1", since it may be in use: $3`,
		"to keep that cluster, restore its logical ID, or move it: retain it, attach to it with ManagementPolicies: [Observe], " +
			"and adopt it with TakeOverFrom. To replace it, add the new cluster in one deploy and remove the old one in the next",
	},
	TakeOverUnasked: {
		"Cannot adopt $1, since it belongs to $2",
		"to take it from there, add TakeOverFrom: $2 beside Config",
	},
	ProfileLeftBehind: {
		`Cannot move the Fargate profile back to cluster "$2", since the profile "$1" that it left there has other settings`,
		"delete that profile with aws eks delete-fargate-profile, or state the settings that it has",
	},

	// What the provider finds when it reads the resource. The first value describes it.
	Gone: {"$1 does not exist in this account and Region", "if it was deleted, rename the resource to get a new one"},
	NothingToAttachTo: {
		"$1 does not exist in this account and Region, and ManagementPolicies does not allow Create",
		"check the name, or allow Create",
	},
	NameTaken: {
		"$1 already exists and this request did not create it, so it was left alone",
		"choose another name, or attach to it with ManagementPolicies: [Observe]",
	},
	OwnedByAnother: {
		"$1 now belongs to $2, so nothing was changed",
		"set ManagementPolicies to [Observe] here, or remove the resource; to take it back, deploy [Observe] and then adopt it with TakeOverFrom: $2",
	},
	InAnotherAccount: {
		"$1 is in account $2, and cannot be managed by a role in account $3",
		"restore it, or replace the resource with a new roleArn and ReplaceOnChanges",
	},
	ChangedOutside: {"$1 was changed outside the stack during this update", "deploy again"},
	BeingDeleted:   {"$1 is being deleted", ""},
	ClusterFailed:  {"Cluster is in a FAILED status: EKS gave up on $1$2", "check its role, subnets and key, and deploy again"},
	ProfileFailed:  {"$1 is in a $3 status$2", "check its role and subnets, and try again"},
	Protected: {
		"$1 has deletion protection",
		"deploy Config.deletionProtection: false first, or turn it off with aws eks update-cluster-config and delete again",
	},
	HasChildren: {
		"$1 still has $2",
		"delete what is named and try again, since the provider never deletes what it did not create",
	},
	HasUnseenChildren: {
		"Cannot delete $1: $2",
		"delete them and try again; to have them named, allow eks:ListNodegroups, eks:DescribeNodegroup, eks:ListFargateProfiles and eks:ListCapabilities",
	},

	// Requests that cannot be carried out.
	InvalidProperties: {"invalid properties, so nothing was changed: $1", ""},
	Late:              {"nothing was changed, since CloudFormation no longer waits for this request: the stack is $1", ""},
	Superseded:        {"a later request has taken charge of the resource, so this one starts nothing more", ""},
	MayBeRollback: {
		"nothing was changed, since this may be a rollback, which must not replace, expose or take over anything",
		"",
	},
	StackUnreadable: {
		"To tell a rollback from a deploy, the function's own role needs cloudformation:DescribeStacks and a route to CloudFormation: $1",
		"provide that, and deploy again or continue the rollback",
	},
	TooLateToReplace:  {"this update replaces the $1, which could not be started while AWS was busy", "deploy again"},
	CreateUnconfirmed: {"AWS is busy, and did not confirm that this request created $1", "deploy again"},
	AttributesTooLarge: {
		"the attributes, with a certificate of $1 bytes, do not fit in CloudFormation's response of 4096 bytes",
		"",
	},

	// Failures that AWS reports. The first value of a failed call says what it was for.
	UpdateFailed: {`cluster update id "$1" failed with errors: $2`, ""},
	StepFailed: {
		`cluster update id "$1" failed with errors: $2 (step $3 ended as $4 and no later step was started)`,
		"fix the cause and try again",
	},
	CallFailed:   {"Cannot $1: $2", ""},
	CallDenied:   {"Cannot $1: $2", "grant the action to the role in AssumeRoleArn or, without one, to the function's role"},
	RoleUnusable: {"Cannot $1: $2", "if the role is new, deploy again; otherwise check that it exists, and its trust policy"},
	AWSBusy: {
		"Cannot $1: $2",
		"AWS is busy or cannot be reached; if it lasts, check the function's network and proxy, and deploy again",
	},
	UnquotedVersionRejected: {"Cannot $1: $2", "$3"},
	RollbackStopped:         {"The rollback has not finished", "fix the cause and run aws cloudformation continue-update-rollback"},
}
