// The CDK's real Provider framework drives the packaged binaries against `ekscfn serve`.

import assert from "node:assert/strict";
import { describe, it, type TestContext } from "node:test";
import { EKS } from "@aws-sdk/client-eks";
import { Stack } from "aws-cdk-lib";
import * as eks from "aws-cdk-lib/aws-eks";
import * as lambda from "aws-cdk-lib/aws-lambda";
import { Cluster, type ClusterProps, Provider, useEkscfn } from "../lib";
import { CloudFormation, type Response } from "./cloudformation";
import { CREDENTIALS, REGION, startSimulator } from "./processes";
import { addCluster, newApp, only } from "./synthesis";

const architecture = process.arch === "arm64" ? lambda.Architecture.ARM_64 : lambda.Architecture.X86_64;

const KEY_ARN = "arn:aws:kms:us-east-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab";

const FOUR_CHANGES = {
  version: eks.KubernetesVersion.V1_36,
  clusterLogging: [eks.ClusterLoggingTypes.AUDIT],
  endpointAccess: eks.EndpointAccess.PRIVATE,
  authenticationMode: eks.AuthenticationMode.API_AND_CONFIG_MAP,
};
const AFTER_FOUR_CHANGES = {
  version: "1.36",
  logs: ["audit"],
  publicAccess: false,
  mode: "API_AND_CONFIG_MAP",
};

/** Returns one version of an aws-eks app, which has a cluster and a Fargate profile. */
function awsEksStack(handlers: "ekscfn" | "node", props: Partial<eks.ClusterProps> = {}): Stack {
  const stack = new Stack(newApp(), "Stack");
  if (handlers === "ekscfn") useEkscfn(stack, { architecture });
  const cluster = addCluster(stack, "Cluster", { clusterName: "prod", ...props });
  cluster.addFargateProfile("Jobs", { fargateProfileName: "jobs", selectors: [{ namespace: "jobs" }] });
  return stack;
}

async function newAccount(t: TestContext) {
  const endpoint = await startSimulator(t);
  const client = new EKS({ endpoint, region: REGION, credentials: CREDENTIALS });
  async function settings(name: string) {
    const { cluster } = await client.describeCluster({ name });
    return {
      version: cluster?.version,
      logs: cluster?.logging?.clusterLogging?.flatMap(({ enabled, types }) => (enabled ? types : [])),
      publicAccess: cluster?.resourcesVpcConfig?.endpointPublicAccess,
      mode: cluster?.accessConfig?.authenticationMode,
    };
  }
  return { cloudFormation: new CloudFormation(t, endpoint), settings };
}

/** Returns a line for each response: the physical ID of a success, or the reason of a failure. */
function outcomes(responses: Response[]): string[] {
  return responses.map(({ Status, Reason, PhysicalResourceId }) =>
    Status === "SUCCESS" ? PhysicalResourceId : Reason,
  );
}

describe("behind the Provider framework", { timeout: 600_000 }, () => {
  it("a swapped app creates, makes four changes in one deploy, refuses a fifth, and deletes", async (t) => {
    const { cloudFormation, settings } = await newAccount(t);

    assert.deepEqual(outcomes(await cloudFormation.deploy(awsEksStack("ekscfn"))), ["prod", "jobs"]);

    assert.deepEqual(outcomes(await cloudFormation.deploy(awsEksStack("ekscfn", FOUR_CHANGES))), ["prod"]);
    assert.deepEqual(await settings("prod"), AFTER_FOUR_CHANGES);

    const impossible = awsEksStack("ekscfn", { ...FOUR_CHANGES, serviceIpv4Cidr: "10.200.0.0/16" });
    const { Status, PhysicalResourceId, Reason } = only(await cloudFormation.deploy(impossible));
    assert.deepEqual([Status, PhysicalResourceId], ["FAILED", "prod"]);
    assert.match(Reason, /Config\.kubernetesNetworkConfig\.serviceIpv4Cidr/);

    assert.deepEqual(outcomes(await cloudFormation.destroy()), ["jobs", "prod"]);
    await assert.rejects(settings("prod"), { name: "ResourceNotFoundException" });
  });

  it("a swapped cluster that is in use is replaced only with consent", async (t) => {
    const { cloudFormation } = await newAccount(t);
    await cloudFormation.deploy(awsEksStack("ekscfn"));

    const refused = only(await cloudFormation.deploy(awsEksStack("ekscfn", { clusterName: "next" })));
    assert.deepEqual([refused.Status, refused.PhysicalResourceId], ["FAILED", "prod"]);
    assert.match(refused.Reason, /ReplaceOnChanges/);

    const consenting = awsEksStack("ekscfn", { clusterName: "next" });
    const cluster = consenting.node.findChild("Cluster");
    assert.ok(cluster instanceof eks.Cluster);
    useEkscfn(cluster, { replaceOnChanges: ["name"] });
    assert.deepEqual(outcomes(await cloudFormation.deploy(consenting)), ["next", "jobs"]);
  });

  it("a cluster passes from the CDK's handlers to ekscfn's and back", async (t) => {
    const { cloudFormation, settings } = await newAccount(t);

    const created = await cloudFormation.deploy(awsEksStack("node"));
    assert.deepEqual(outcomes(created), ["prod", "jobs"]);
    assert.match(
      only(outcomes(await cloudFormation.deploy(awsEksStack("node", FOUR_CHANGES)))),
      /Only one type of update/,
    );

    assert.deepEqual(await cloudFormation.deploy(awsEksStack("ekscfn")), [], "the swap sends no event");
    const updated = only(await cloudFormation.deploy(awsEksStack("ekscfn", FOUR_CHANGES)));
    assert.deepEqual(await settings("prod"), AFTER_FOUR_CHANGES);
    assert.deepEqual({ ...updated.Data, ...created[0]?.Data }, updated.Data, "no attribute changes or goes");

    assert.deepEqual(
      await cloudFormation.deploy(awsEksStack("node", FOUR_CHANGES)),
      [],
      "nor does undoing it",
    );
    const quiet = awsEksStack("node", { ...FOUR_CHANGES, clusterLogging: undefined });
    assert.deepEqual(outcomes(await cloudFormation.deploy(quiet)), ["prod"]);
    assert.deepEqual(await settings("prod"), { ...AFTER_FOUR_CHANGES, logs: [] });

    assert.deepEqual(outcomes(await cloudFormation.destroy()), ["jobs", "prod"]);
    await assert.rejects(settings("prod"), { name: "ResourceNotFoundException" });
  });

  it("a cluster of the CDK's handlers publishes the version for its node groups to follow", async (t) => {
    const { cloudFormation, settings } = await newAccount(t);
    const version = async (stack: Stack) => only(await cloudFormation.deploy(stack)).Data?.Version;
    const following = (props?: Partial<eks.ClusterProps>) => {
      const stack = awsEksStack("ekscfn", props);
      const cluster = stack.node.findChild("Cluster");
      assert.ok(cluster instanceof eks.Cluster);
      useEkscfn(cluster, { nodegroupsFollowVersion: true });
      return stack;
    };
    await cloudFormation.deploy(awsEksStack("node"));
    await cloudFormation.deploy(awsEksStack("ekscfn"));
    const before = await settings("prod");

    assert.equal(await version(following()), "1.35");
    assert.deepEqual(await settings("prod"), before);
    assert.equal(await version(following({ version: eks.KubernetesVersion.V1_36 })), "1.36");
  });

  it("a new app's cluster has every attribute, and its options take effect", async (t) => {
    const { cloudFormation, settings } = await newAccount(t);

    function newStack(version: string, props: Partial<ClusterProps>) {
      const stack = new Stack(newApp(), "Stack");
      const provider = new Provider(stack, "EkscfnProvider", { architecture });
      const config = {
        name: "prod",
        version,
        roleArn: "arn:aws:iam::123456789012:role/cluster",
        resourcesVpcConfig: { subnetIds: ["subnet-0a1b2c3d", "subnet-4e5f6a7b"] },
        encryptionConfig: [{ provider: { keyArn: KEY_ARN }, resources: ["secrets"] }],
      };
      return { stack, cluster: new Cluster(stack, "Cluster", { config, provider, ...props }) };
    }

    const { stack, cluster } = newStack("1.34", {});
    const { Data } = only(await cloudFormation.deploy(stack));
    const valueOf = (attribute: string) => {
      const {
        "Fn::GetAtt": [, name],
      } = stack.resolve(attribute) as { "Fn::GetAtt": [string, string] };
      return Data?.[name] ?? "";
    };
    assert.match(valueOf(cluster.clusterArn), /^arn:aws:eks:.*:cluster\/prod$/);
    assert.match(valueOf(cluster.endpoint), /^https:\/\/.*\.eks\.amazonaws\.com$/);
    assert.match(atob(valueOf(cluster.certificateAuthorityData)), /^-----BEGIN CERTIFICATE-----/);
    assert.match(valueOf(cluster.clusterSecurityGroupId), /^sg-/);
    assert.equal(valueOf(cluster.encryptionConfigKeyArn), KEY_ARN);
    assert.match(valueOf(cluster.openIdConnectIssuerUrl), /^https:\/\/oidc\.eks\./);
    assert.match(valueOf(cluster.openIdConnectIssuer), /^oidc\.eks\./);
    assert.equal(valueOf(cluster.lateAttribute("Version")), "1.34");

    const twoMinors = newStack("1.36", {
      versionChanges: { maxMinorSteps: 2, skipChecks: ["insights"], addons: ["*"] },
      deletionPolicy: "Orphan",
    });
    assert.deepEqual(outcomes(await cloudFormation.deploy(twoMinors.stack)), ["prod"]);
    assert.deepEqual(outcomes(await cloudFormation.destroy()), ["prod"]);
    assert.equal((await settings("prod")).version, "1.36");
  });
});
