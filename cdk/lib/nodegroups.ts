// Makes the managed node groups of an aws-eks cluster follow its version.

import { Annotations, type CfnResource, Stack, Token, Tokenization } from "aws-cdk-lib";
import { CfnLaunchTemplate } from "aws-cdk-lib/aws-ec2";
import * as eks from "aws-cdk-lib/aws-eks";
import type { ManagementPolicy } from "./options";
import { rootOf } from "./stacks";

/** EKS has no Amazon Linux 2 AMI for a later minor version than this. */
const LAST_AL2_MINOR = 32;

/** What aws-eks gives its custom resource. */
interface CdkProperties {
  readonly AttributesRevision: number;
  readonly Config: { readonly version: string };
}

/** Sets the version of each node group that states none and can take one, and warns of the others. */
export function followVersion(cluster: eks.Cluster, resource: CfnResource, policies?: ManagementPolicy[]) {
  if (policies && !policies.includes("*") && !policies.includes("LateInitialize")) {
    fail(
      cluster,
      'nodegroupsFollowVersion needs "LateInitialize" in managementPolicies, to read the version.',
    );
    return;
  }

  // CloudFormation keeps the attributes of the last response, which the Node handlers may have given.
  // Only a changed property makes it ask for new ones.
  const { AttributesRevision, Config } = resource["cfnProperties"] as CdkProperties;
  resource.addPropertyOverride("AttributesRevision", `${String(AttributesRevision)}+Version`);

  for (const nodegroup of nodegroupsOf(cluster).filter(({ version }) => version === undefined)) {
    // The attribute keeps its value through a rollback, so the nodes are not asked to go back.
    // But another stack would import it, and an export that is in use may not change.
    const together = rootOf(Stack.of(nodegroup)) === rootOf(Stack.of(cluster));
    const obstacle =
      amiObstacle(nodegroup) ??
      (!together && Token.isUnresolved(Config.version)
        ? "the version is a token of another stack"
        : undefined);

    if (obstacle) {
      Annotations.of(nodegroup).addWarningV2(
        "ekscfn:nodegroupStaysBehind",
        `This node group will not follow the version of ${cluster.node.path}, because ${obstacle}.`,
      );
    } else if (nodegroup.amiType?.startsWith("AL2_") && minorOf(Config.version) > LAST_AL2_MINOR) {
      fail(
        nodegroup,
        `This node group cannot follow ${cluster.node.path} to ${Config.version}, for which there is no ` +
          "Amazon Linux 2 AMI. Give it an AL2023 or Bottlerocket amiType, which replaces it, or set " +
          "version on its CfnNodegroup to keep it behind.",
      );
    } else {
      nodegroup.version = together ? resource.getAtt("Version").toString() : Config.version;
    }
  }
}

function nodegroupsOf(cluster: eks.Cluster): eks.CfnNodegroup[] {
  return cluster.node.root.node
    .findAll()
    .filter((construct) => construct instanceof eks.CfnNodegroup)
    .filter(({ clusterName }) => clusterName === cluster.clusterName);
}

/** Returns why EKS may reject a new version for a node group whose AMI it does not choose. */
function amiObstacle(nodegroup: eks.CfnNodegroup): string | undefined {
  if (nodegroup.releaseVersion !== undefined) return "releaseVersion pins its AMI";
  if (nodegroup.amiType === "CUSTOM") return "it runs a custom AMI";
  // EKS does not take one of its own AMI types together with a custom AMI.
  if (nodegroup.amiType !== undefined || nodegroup.launchTemplate === undefined) return undefined;

  const data = launchTemplateOf(nodegroup)?.launchTemplateData;
  if (data === undefined || Tokenization.isResolvable(data)) {
    return "its launch template cannot be read here and may have a custom AMI. If it has none, set version on its CfnNodegroup";
  }
  return data.imageId === undefined ? undefined : "its launch template has a custom AMI";
}

function launchTemplateOf(nodegroup: eks.CfnNodegroup): CfnLaunchTemplate | undefined {
  const { id } = nodegroup.launchTemplate as eks.CfnNodegroup.LaunchTemplateSpecificationProperty;
  return nodegroup.node.root.node
    .findAll()
    .filter((construct) => construct instanceof CfnLaunchTemplate)
    .find(({ ref }) => ref === id);
}

/** Returns NaN for a token. */
function minorOf(version: string): number {
  return Token.isUnresolved(version) ? NaN : Number(version.split(".")[1]);
}

function fail({ node }: eks.Cluster | eks.CfnNodegroup, problem: string) {
  node.addValidation({ validate: () => [problem] });
}
