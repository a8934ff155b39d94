// Turns the table of IAM actions, which template.yaml follows too, into policies.

import { Annotations, Aws, type CfnResource, Fn, Resource, Stack } from "aws-cdk-lib";
import * as iam from "aws-cdk-lib/aws-iam";
import type { Construct } from "constructs";
import { type Grant, GRANTS } from "./actions.generated";
import { acknowledgeWildcard } from "./nag";
import type { ClusterRequest } from "./request.generated";
import { relatedStackArns, rootOf } from "./stacks";

/** What the table's placeholders stand for. A grant is left out if none of its resources remain. */
interface Targets {
  /** A cluster's name, or "*". */
  readonly cluster?: string;
  readonly lists: Partial<Record<string, string[]>>;
}

const ANY_CLUSTER_REASON =
  "The role has to reach a cluster whose name is generated, and the old cluster after a rename.";

const RELATED_STACKS_REASON = "CloudFormation generates each stack's ID and each nested stack's name.";

/**
 * Lets the functions' roles read a stack and the others of its root stack, where a cluster
 * may have had another logical ID, and assume the roles that call EKS.
 *
 * The policy is a separate resource, because the roles may be in a stack that this one depends on.
 */
export function grantFunctions(
  scope: Construct,
  id: string,
  stack: Stack,
  roles: (iam.IRole | undefined)[],
  assumedRoles: string[] = [],
): iam.Policy {
  const stackArns = relatedStackArns(stack);
  const lists = { "{stacks}": stackArns, "{assumedRoles}": assumedRoles };
  const stackUuid = Fn.select(2, Fn.split("/", Aws.STACK_ID));
  const policy = new iam.Policy(scope, id, {
    // One role may serve many stacks, and policies of one name would overwrite each other.
    policyName: `ekscfn-${stackUuid}-${scope.node.addr}`,
    // All the inline policies of a role share one limit of size.
    document: new iam.PolicyDocument({ minimize: true }),
    statements: GRANTS.filter(({ feature }) => feature === "functions").flatMap((grant) =>
      statements(grant, stack, { lists }),
    ),
  });
  for (const arn of stackArns) {
    acknowledgeWildcard(policy.node.defaultChild as CfnResource, arn, RELATED_STACKS_REASON);
  }
  for (const role of new Set(roles.filter((role) => role !== undefined))) {
    role.attachInlinePolicy(policy);
    if (!Resource.isOwnedResource(role)) {
      Annotations.of(policy).addWarningV2(
        "ekscfn:importedRole",
        `${role.node.path} is imported. If it is immutable, grant it cloudformation:DescribeStacks, ` +
          `GetTemplate and ListStackResources on ${rootOf(stack).node.path} and its nested stacks yourself. ` +
          "Otherwise the provider cannot tell a rollback from a deploy, or see that a cluster was renamed.",
      );
    }
  }
  return policy;
}

/** Adds what the creation role of aws-eks lacks, for the cluster of one name or for "*". */
export function extendCdkCreationRole(role: iam.Role, cluster: string, addons: string[] = []) {
  const grants = GRANTS.filter(({ feature, inCdkRole }) => feature !== "functions" && !inCdkRole);
  grantRole(role, grants, { cluster, lists: addonRoles(role, addons) });
}

/**
 * Grants all that managing a cluster takes. It covers the clusters of the account and
 * Region rather than one name, or the old cluster could not be deleted after a rename.
 */
export function grantClusterManagement(role: iam.Role, config: ClusterRequest, addons: string[] = []) {
  const grants = GRANTS.filter(({ feature }) => feature !== "functions" && feature !== "profiles");
  const lists = {
    ...addonRoles(role, addons),
    "{passedRoles}": [config.roleArn, config.computeConfig?.nodeRoleArn].filter((arn) => arn !== undefined),
    "{keys}": (config.encryptionConfig ?? []).flatMap((entry) => entry.provider?.keyArn ?? []),
  };
  grantRole(role, grants, { cluster: "*", lists });
}

/** Updating an add-on passes its role to EKS again. That is granted only where add-ons follow the version. */
function addonRoles(scope: Construct, addons: string[]): Targets["lists"] {
  return addons.length > 0 ? { "{addonRoles}": [arnOf(Stack.of(scope), "iam:role/*")] } : {};
}

function grantRole(role: iam.Role, grants: Grant[], targets: Targets) {
  const reasons = new Map<string, string>();
  for (const grant of grants) {
    for (const statement of statements(grant, Stack.of(role), targets)) {
      role.addToPrincipalPolicy(statement);
      for (const arn of statement.resources) reasons.set(arn, grant.wildcardReason ?? ANY_CLUSTER_REASON);
    }
  }
  const policy = role.node.findChild("DefaultPolicy").node.defaultChild as CfnResource;
  for (const [arn, reason] of reasons) acknowledgeWildcard(policy, arn, reason);
}

/** Returns a grant's statement, or none if it has no resources. */
function statements(grant: Grant, stack: Stack, { cluster = "*", lists }: Targets): iam.PolicyStatement[] {
  const resources = grant.resources.flatMap((resource) =>
    resource.startsWith("{")
      ? (lists[resource] ?? [])
      : arnOf(
          stack,
          resource.replace("{cluster}", () => cluster),
        ),
  );
  const conditions = grant.stringEquals && { StringEquals: grant.stringEquals };
  return resources.length > 0
    ? [new iam.PolicyStatement({ actions: grant.actions, resources, conditions })]
    : [];
}

/** Completes "service:resource" with the stack's partition, Region and account. */
function arnOf(stack: Stack, pattern: string): string {
  const [service = "", ...resource] = pattern.split(":");
  if (service === "*") return "*";
  return stack.formatArn({
    service,
    resource: resource.join(":"),
    region: service === "iam" ? "" : undefined,
  });
}
