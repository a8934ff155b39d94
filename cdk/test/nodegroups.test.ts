import assert from "node:assert/strict";
import { describe, it } from "node:test";
import * as cdk from "aws-cdk-lib";
import * as ec2 from "aws-cdk-lib/aws-ec2";
import * as eks from "aws-cdk-lib/aws-eks";
import { useEkscfn, type UseEkscfnOptions } from "../lib";
import { addCluster, newApp, only, resource, templateOf, text, warnings } from "./synthesis";

const STAYS_BEHIND = "ekscfn:nodegroupStaysBehind";
const CLUSTER_VERSION = /^\$\{Cluster[0-9A-F]{8}\.Version\}$/;

function newCluster(options: UseEkscfnOptions = {}, version: (stack: cdk.Stack) => string = () => "1.35") {
  const app = newApp();
  useEkscfn(app, { nodegroupsFollowVersion: true, ...options });
  const stack = new cdk.Stack(app, "Stack");
  const cluster = addCluster(stack, "Cluster", {
    version: eks.KubernetesVersion.of(version(stack)),
    // A node role of another stack in aws-auth would make a cycle.
    authenticationMode: eks.AuthenticationMode.API,
  });
  return { app, stack, cluster };
}

function addCfnNodegroup(
  scope: cdk.Stack,
  cluster: eks.ICluster,
  props: Partial<eks.CfnNodegroupProps> = {},
) {
  const { clusterName } = cluster;
  const nodeRole = "arn:aws:iam::111122223333:role/node";
  new eks.CfnNodegroup(scope, "Nodes", { clusterName, nodeRole, subnets: ["subnet-0a1b2c3d"], ...props });
}

function versionIn(stack: cdk.Stack): string | undefined {
  const nodegroups = Object.values(templateOf(stack).Resources).filter(
    (r) => r.Type === "AWS::EKS::Nodegroup",
  );
  const { Version } = only(nodegroups).Properties;
  return Version === undefined ? undefined : text(Version);
}

function launchTemplate(stack: cdk.Stack, props: ec2.LaunchTemplateProps = {}) {
  const template = new ec2.LaunchTemplate(stack, "Template", props);
  return { id: template.launchTemplateId ?? "", version: template.latestVersionNumber };
}

describe("with nodegroupsFollowVersion, a node group", () => {
  const imported = { id: "lt-0a1b2c3d" };
  const machineImage = ec2.MachineImage.genericLinux({ "us-east-1": "ami-0a1b2c3d" });
  const cases: { reason: string; props: (stack: cdk.Stack) => eks.NodegroupOptions; warning?: RegExp }[] = [
    { reason: "follows the cluster's attribute", props: () => ({}) },
    {
      reason: "follows with a launch template that has no AMI",
      props: (stack) => ({ launchTemplateSpec: launchTemplate(stack) }),
    },
    {
      reason: "follows with any launch template if it has one of EKS's AMI types",
      props: () => ({ launchTemplateSpec: imported, amiType: eks.NodegroupAmiType.BOTTLEROCKET_X86_64 }),
    },
    {
      reason: "stays behind with a pinned release",
      props: () => ({ releaseVersion: "1.35.0-20260101" }),
      warning: /releaseVersion pins its AMI/,
    },
    {
      reason: "stays behind with a custom AMI",
      props: (stack) => ({ launchTemplateSpec: launchTemplate(stack, { machineImage }) }),
      warning: /has a custom AMI/,
    },
    {
      reason: "stays behind with an imported launch template",
      props: () => ({ launchTemplateSpec: imported }),
      warning: /may have a custom AMI/,
    },
  ];
  for (const { reason, props, warning } of cases) {
    it(reason, (t) => {
      const { stack, cluster } = newCluster();
      cluster.addNodegroupCapacity("Nodes", props(stack));

      assert.match(warnings(t, stack, STAYS_BEHIND).join(), warning ?? /^$/);
      assert.match(versionIn(stack) ?? "", warning ? /^$/ : CLUSTER_VERSION);
    });
  }

  it("stays behind with the AMI type CUSTOM", (t) => {
    const { stack, cluster } = newCluster();
    addCfnNodegroup(stack, cluster, { amiType: "CUSTOM", launchTemplate: imported });
    assert.match(only(warnings(t, stack, STAYS_BEHIND)), /runs a custom AMI/);
    assert.equal(versionIn(stack), undefined);
  });

  it("keeps a version of its own, even on Amazon Linux 2", () => {
    const { stack, cluster } = newCluster();
    addCfnNodegroup(stack, cluster, { version: "1.32", amiType: "AL2_x86_64" });
    assert.equal(versionIn(stack), "1.32");
  });

  it("on Amazon Linux 2 follows up to 1.32, and then fails synthesis, before the cluster is upgraded", () => {
    const at = (version: string) => {
      const { stack, cluster } = newCluster({}, () => version);
      addCfnNodegroup(stack, cluster, { amiType: "AL2_ARM_64" });
      return versionIn(stack) ?? "";
    };
    assert.match(at("1.32"), CLUSTER_VERSION);
    assert.throws(() => at("1.33"), /Stack\/Nodes.*no Amazon Linux 2 AMI/);
  });

  it("in a nested stack gets the attribute as a parameter", () => {
    const { stack, cluster } = newCluster();
    const nested = new cdk.NestedStack(stack, "Nested");
    new eks.Nodegroup(nested, "Nodes", { cluster });

    const { Parameters } = resource(templateOf(stack), "NestedNestedStack\\w+").Properties;
    const parameter = versionIn(nested)?.slice(2, -1) ?? "";
    assert.match(text((Parameters as Record<string, unknown>)[parameter]), CLUSTER_VERSION);
  });

  it("in another stack gets the number, since an export that is in use could not change", () => {
    const { app, stack, cluster } = newCluster();
    const other = new cdk.Stack(app, "Other");
    new eks.Nodegroup(other, "Nodes", { cluster });

    assert.equal(versionIn(other), "1.35");
    assert.deepEqual(other.dependencies, [stack]);
  });

  it("in another stack stays behind if the version is a parameter", (t) => {
    const { app, cluster } = newCluster({}, (stack) => new cdk.CfnParameter(stack, "Version").valueAsString);
    const other = new cdk.Stack(app, "Other");
    addCfnNodegroup(other, cluster);

    assert.match(only(warnings(t, other, STAYS_BEHIND)), /token of another stack/);
    assert.equal(versionIn(other), undefined);
  });

  it("of a cluster that opts out is left alone", () => {
    const stack = new cdk.Stack(newCluster().app, "Other");
    const other = addCluster(stack);
    useEkscfn(other, { nodegroupsFollowVersion: false });
    other.addNodegroupCapacity("Nodes");
    assert.equal(versionIn(stack), undefined);
  });
});

describe("with nodegroupsFollowVersion, a cluster", () => {
  it("gets an Update that changes no setting, so that it publishes its version", () => {
    const properties = (nodegroupsFollowVersion: boolean) =>
      resource(templateOf(newCluster({ nodegroupsFollowVersion }).stack), "Cluster").Properties;
    const before = properties(false);
    assert.deepEqual(properties(true), {
      ...before,
      AttributesRevision: `${String(before.AttributesRevision)}+Version`,
    });
  });

  it("needs the policy that publishes its version", () => {
    templateOf(newCluster({ managementPolicies: ["Observe", "LateInitialize"] }).stack);
    templateOf(newCluster({ managementPolicies: ["*"] }).stack);
    assert.throws(
      () => templateOf(newCluster({ managementPolicies: ["Observe", "Update"] }).stack),
      /needs "LateInitialize"/,
    );
  });
});
