// Generated from pkg/permissions by "go test ./pkg/permissions -update". Do not edit.

/** One IAM statement that the handlers need. */
export interface Grant {
  readonly sid: string;
  /** "functions" is for the functions' own role, and the rest for the role that calls EKS. */
  readonly feature: "functions" | "clusters" | "profiles" | "checks" | "addons" | "onBehalf";
  readonly actions: string[];
  /** Each is "*", a list in braces such as "{keys}", or "service:resource", where "{cluster}" is a name or "*". */
  readonly resources: string[];
  readonly stringEquals?: Record<string, string[]>;
  /** Whether the creation role of aws-eks already has it. */
  readonly inCdkRole: boolean;
  /** Why the resources have a wildcard even for one named cluster. */
  readonly wildcardReason?: string;
}

export const GRANTS: Grant[] = [
  {
    "sid": "ReadStackStatus",
    "feature": "functions",
    "actions": [
      "cloudformation:DescribeStacks"
    ],
    "resources": [
      "{stacks}"
    ],
    "inCdkRole": false
  },
  {
    "sid": "ReadStackContents",
    "feature": "functions",
    "actions": [
      "cloudformation:GetTemplate",
      "cloudformation:ListStackResources"
    ],
    "resources": [
      "{stacks}"
    ],
    "inCdkRole": false
  },
  {
    "sid": "AssumeListedRoles",
    "feature": "functions",
    "actions": [
      "sts:AssumeRole"
    ],
    "resources": [
      "{assumedRoles}"
    ],
    "inCdkRole": false
  },
  {
    "sid": "CreateClusters",
    "feature": "clusters",
    "actions": [
      "eks:CreateCluster"
    ],
    "resources": [
      "*"
    ],
    "inCdkRole": true,
    "wildcardReason": "IAM cannot narrow the action to a resource."
  },
  {
    "sid": "ManageClusters",
    "feature": "clusters",
    "actions": [
      "eks:DeleteCluster",
      "eks:DescribeCluster",
      "eks:DescribeUpdate",
      "eks:TagResource",
      "eks:UntagResource",
      "eks:UpdateClusterConfig",
      "eks:UpdateClusterVersion"
    ],
    "resources": [
      "eks:cluster/{cluster}"
    ],
    "inCdkRole": true
  },
  {
    "sid": "AddEncryption",
    "feature": "clusters",
    "actions": [
      "eks:AssociateEncryptionConfig"
    ],
    "resources": [
      "eks:cluster/{cluster}"
    ],
    "inCdkRole": false
  },
  {
    "sid": "FindCancelledClusters",
    "feature": "clusters",
    "actions": [
      "eks:ListClusters"
    ],
    "resources": [
      "*"
    ],
    "inCdkRole": false,
    "wildcardReason": "IAM cannot narrow the action to a resource."
  },
  {
    "sid": "ListChildren",
    "feature": "clusters",
    "actions": [
      "eks:ListCapabilities",
      "eks:ListFargateProfiles",
      "eks:ListNodegroups"
    ],
    "resources": [
      "eks:cluster/{cluster}"
    ],
    "inCdkRole": false
  },
  {
    "sid": "ReadNodegroups",
    "feature": "clusters",
    "actions": [
      "eks:DescribeNodegroup"
    ],
    "resources": [
      "eks:nodegroup/{cluster}/*"
    ],
    "inCdkRole": false,
    "wildcardReason": "The ARN of a cluster's child ends in an ID that EKS chooses."
  },
  {
    "sid": "ReadProfiles",
    "feature": "clusters",
    "actions": [
      "eks:DescribeFargateProfile"
    ],
    "resources": [
      "eks:fargateprofile/{cluster}/*"
    ],
    "inCdkRole": true,
    "wildcardReason": "The ARN of a cluster's child ends in an ID that EKS chooses."
  },
  {
    "sid": "CreateProfiles",
    "feature": "profiles",
    "actions": [
      "eks:CreateFargateProfile"
    ],
    "resources": [
      "eks:cluster/{cluster}"
    ],
    "inCdkRole": true
  },
  {
    "sid": "DeleteProfiles",
    "feature": "profiles",
    "actions": [
      "eks:DeleteFargateProfile"
    ],
    "resources": [
      "eks:fargateprofile/{cluster}/*"
    ],
    "inCdkRole": true,
    "wildcardReason": "The ARN of a cluster's child ends in an ID that EKS chooses."
  },
  {
    "sid": "TagProfiles",
    "feature": "profiles",
    "actions": [
      "eks:TagResource",
      "eks:UntagResource"
    ],
    "resources": [
      "eks:fargateprofile/{cluster}/*"
    ],
    "inCdkRole": false,
    "wildcardReason": "The ARN of a cluster's child ends in an ID that EKS chooses."
  },
  {
    "sid": "ReadVersions",
    "feature": "checks",
    "actions": [
      "eks:DescribeClusterVersions"
    ],
    "resources": [
      "*"
    ],
    "inCdkRole": false,
    "wildcardReason": "IAM cannot narrow the action to a resource."
  },
  {
    "sid": "ReadInsights",
    "feature": "checks",
    "actions": [
      "eks:DescribeInsight",
      "eks:ListInsights"
    ],
    "resources": [
      "eks:cluster/{cluster}"
    ],
    "inCdkRole": false
  },
  {
    "sid": "ListAddons",
    "feature": "addons",
    "actions": [
      "eks:ListAddons"
    ],
    "resources": [
      "eks:cluster/{cluster}"
    ],
    "inCdkRole": false
  },
  {
    "sid": "ReadAddons",
    "feature": "addons",
    "actions": [
      "eks:DescribeAddon"
    ],
    "resources": [
      "eks:addon/{cluster}/*"
    ],
    "inCdkRole": false,
    "wildcardReason": "The ARN of a cluster's child ends in an ID that EKS chooses."
  },
  {
    "sid": "ReadAddonVersions",
    "feature": "addons",
    "actions": [
      "eks:DescribeAddonVersions"
    ],
    "resources": [
      "*"
    ],
    "inCdkRole": false,
    "wildcardReason": "IAM cannot narrow the action to a resource."
  },
  {
    "sid": "UpdateAddons",
    "feature": "addons",
    "actions": [
      "eks:UpdateAddon"
    ],
    "resources": [
      "eks:addon/{cluster}/*",
      "eks:podidentityassociation/{cluster}/*"
    ],
    "inCdkRole": false,
    "wildcardReason": "The ARN of a cluster's child ends in an ID that EKS chooses."
  },
  {
    "sid": "FollowAddonUpdates",
    "feature": "addons",
    "actions": [
      "eks:DescribeUpdate"
    ],
    "resources": [
      "eks:addon/{cluster}/*"
    ],
    "inCdkRole": false,
    "wildcardReason": "The ARN of a cluster's child ends in an ID that EKS chooses."
  },
  {
    "sid": "PassRolesToEks",
    "feature": "onBehalf",
    "actions": [
      "iam:PassRole"
    ],
    "resources": [
      "{passedRoles}"
    ],
    "stringEquals": {
      "iam:PassedToService": [
        "eks.amazonaws.com",
        "eks-fargate-pods.amazonaws.com",
        "ec2.amazonaws.com",
        "ec2.amazonaws.com.cn"
      ]
    },
    "inCdkRole": true
  },
  {
    "sid": "PassAddonRolesToEks",
    "feature": "onBehalf",
    "actions": [
      "iam:PassRole"
    ],
    "resources": [
      "{addonRoles}"
    ],
    "stringEquals": {
      "iam:PassedToService": [
        "eks.amazonaws.com"
      ]
    },
    "inCdkRole": false,
    "wildcardReason": "Only the live add-on says which role it has. A condition limits it to EKS."
  },
  {
    "sid": "CheckRoles",
    "feature": "onBehalf",
    "actions": [
      "iam:GetRole",
      "iam:ListAttachedRolePolicies"
    ],
    "resources": [
      "iam:role/*"
    ],
    "inCdkRole": true,
    "wildcardReason": "The actions only read a role, and EKS also reads its service-linked roles."
  },
  {
    "sid": "CreateEksServiceRoles",
    "feature": "onBehalf",
    "actions": [
      "iam:CreateServiceLinkedRole"
    ],
    "resources": [
      "iam:role/aws-service-role/*"
    ],
    "stringEquals": {
      "iam:AWSServiceName": [
        "eks.amazonaws.com",
        "eks-fargate.amazonaws.com"
      ]
    },
    "inCdkRole": true,
    "wildcardReason": "A condition limits it to the service-linked roles of EKS."
  },
  {
    "sid": "CheckNetworks",
    "feature": "onBehalf",
    "actions": [
      "ec2:DescribeSubnets",
      "ec2:DescribeVpcs"
    ],
    "resources": [
      "*"
    ],
    "inCdkRole": true,
    "wildcardReason": "IAM cannot narrow the action to a resource."
  },
  {
    "sid": "AdmitCreatorAndNodes",
    "feature": "onBehalf",
    "actions": [
      "eks:CreateAccessEntry"
    ],
    "resources": [
      "eks:cluster/{cluster}"
    ],
    "inCdkRole": false
  },
  {
    "sid": "UseListedKeys",
    "feature": "onBehalf",
    "actions": [
      "kms:CreateGrant",
      "kms:DescribeKey"
    ],
    "resources": [
      "{keys}"
    ],
    "inCdkRole": true
  }
];
