import assert from "node:assert/strict";
import { describe, it } from "node:test";
import * as cdk from "aws-cdk-lib";
import * as ec2 from "aws-cdk-lib/aws-ec2";
import * as iam from "aws-cdk-lib/aws-iam";
import * as lambda from "aws-cdk-lib/aws-lambda";
import * as logs from "aws-cdk-lib/aws-logs";
import { Cluster, type ClusterConfig, type ClusterProps, Provider } from "../lib";
import { grants, newApp, polling, resource, tableGrants, templateOf, text, zipOf } from "./synthesis";

const config = {
  roleArn: "arn:aws:iam::111122223333:role/cluster",
  resourcesVpcConfig: { subnetIds: ["subnet-0a1b2c3d", "subnet-4e5f6a7b"] },
} satisfies ClusterConfig;

// The compiler runs these three cases.
export const rejected: ClusterConfig[] = [
  // @ts-expect-error The mode is not one of EKS's.
  { ...config, accessConfig: { authenticationMode: "IAM" } },
  // @ts-expect-error The provider chooses request tokens.
  { ...config, clientRequestToken: "mine" },
  // @ts-expect-error There is no role.
  { resourcesVpcConfig: {} },
];

function newStack(app = newApp(), id = "Stack") {
  return new cdk.Stack(app, id);
}

function templateWith(props: Partial<ClusterProps>) {
  const stack = newStack();
  new Cluster(stack, "Cluster", { config, ...props });
  return templateOf(stack);
}

function functionsOf(stack: cdk.Stack) {
  return Object.values(templateOf(stack).Resources).filter(({ Type }) => Type === "AWS::Lambda::Function");
}

describe("Cluster", () => {
  it("states nothing that it was not given, so it never consents to replacing a cluster in use", () => {
    const { Type, Properties } = resource(templateWith({}), "Cluster");
    const { ServiceToken, AssumeRoleArn, ...rest } = Properties;
    assert.equal(Type, "Custom::EKSCluster");
    assert.match(text(ServiceToken), /^\$\{EkscfnProviderFrameworkframeworkonEvent\w+\.Arn\}$/);
    assert.match(text(AssumeRoleArn), /^\$\{ClusterCreationRole\w+\.Arn\}$/);
    assert.deepEqual(rest, { Config: config });
  });

  it("passes every option on under the resource's own name", () => {
    const { Properties, DeletionPolicy } = resource(
      templateWith({
        externalId: "shared-secret",
        replaceOnChanges: [],
        sequenceUpdates: false,
        versionChanges: {
          maxMinorSteps: 3,
          force: true,
          allowDowngrade: false,
          skipChecks: ["nodes"],
          addons: ["*"],
        },
        managementPolicies: ["Observe", "Update"],
        deletionPolicy: "Orphan",
        takeOverFrom: "Old/Cluster",
        removalPolicy: cdk.RemovalPolicy.RETAIN,
      }),
      "Cluster",
    );
    assert.deepEqual(Properties, {
      ServiceToken: Properties.ServiceToken,
      AssumeRoleArn: Properties.AssumeRoleArn,
      Config: config,
      ExternalId: "shared-secret",
      ReplaceOnChanges: [],
      SequenceUpdates: false,
      VersionChanges: {
        MaxMinorSteps: 3,
        Force: true,
        AllowDowngrade: false,
        SkipChecks: ["nodes"],
        Addons: ["*"],
      },
      ManagementPolicies: ["Observe", "Update"],
      DeletionPolicy: "Orphan",
      TakeOverFrom: "Old/Cluster",
    });
    assert.equal(DeletionPolicy, "Retain");
  });

  it("takes the app's tags beside its own", () => {
    const stack = newStack();
    cdk.Tags.of(stack).add("team", "platform");
    new Cluster(stack, "Cluster", { config: { ...config, tags: { Tier: "Gold" } } });
    assert.deepEqual(resource(templateOf(stack), "Cluster").Properties.Config, {
      ...config,
      tags: { Tier: "Gold", team: "platform" },
    });
  });

  it("is created after its permissions and deleted before them", () => {
    assert.deepEqual(
      resource(templateWith({}), "Cluster").DependsOn?.map((id) => id.slice(0, -8)),
      ["ClusterCreationRoleDefaultPolicy", "ClusterCreationRole", "ClusterProviderPolicy"],
    );
  });

  it("gives a role of the caller's no permissions", () => {
    const stack = newStack();
    const arn = "arn:aws:iam::444455556666:role/deployer";
    new Cluster(stack, "Cluster", { config, assumeRole: iam.Role.fromRoleArn(stack, "Deployer", arn) });

    const template = templateOf(stack);
    assert.equal(resource(template, "Cluster").Properties.AssumeRoleArn, arn);
    assert.doesNotMatch(JSON.stringify(template), /"eks:/);
    assert.deepEqual(
      grants(resource(template, "ClusterProviderPolicy")).filter(
        (line) => !line.startsWith("cloudformation:"),
      ),
      [`sts:AssumeRole ${arn}`],
    );
  });
});

describe("a creation role", () => {
  const grantsFor = (more: Partial<ClusterConfig>) =>
    grants(resource(templateWith({ config: { ...config, ...more } }), "ClusterCreationRoleDefaultPolicy"));

  const nodeRoleArn = "arn:aws:iam::111122223333:role/node";
  const keyArn = "arn:aws:kms:us-east-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab";
  const cases: { reason: string; more: Partial<ClusterConfig>; want: string[] }[] = [
    {
      reason: "is not tied to a name, so that a rename can delete the old cluster",
      more: { name: "prod" },
      want: [],
    },
    {
      reason: "may use the key that encrypts secrets",
      more: { encryptionConfig: [{ provider: { keyArn } }] },
      want: [`kms:CreateGrant ${keyArn}`, `kms:DescribeKey ${keyArn}`],
    },
    {
      reason: "may pass the role of Auto Mode's nodes",
      more: { computeConfig: { enabled: true, nodeRoleArn } },
      want: [`iam:PassRole ${nodeRoleArn}`],
    },
  ];
  for (const { reason, more, want } of cases) {
    it(reason, () => assert.deepEqual(grantsFor(more), [...grantsFor({}), ...want].sort()));
  }

  it("may pass the cluster's role and no other", () => {
    const passes = grantsFor({}).filter((line) => line.startsWith("iam:PassRole"));
    assert.deepEqual(passes, [`iam:PassRole ${config.roleArn}`]);
  });

  it("has the table's grants, apart from those for Fargate profiles", () => {
    const values = { cluster: "*", passedRoles: config.roleArn };
    assert.deepEqual(
      grantsFor({}),
      tableGrants(({ feature }) => !["functions", "profiles"].includes(feature), values),
    );
  });

  it("may pass an add-on's role only to EKS, and only if add-ons follow the version", () => {
    const policy = resource(
      templateWith({ versionChanges: { addons: ["vpc-cni"] } }),
      "ClusterCreationRoleDefaultPolicy",
    );
    const passAny = "iam:PassRole arn:${AWS::Partition}:iam::${AWS::AccountId}:role/*";
    assert.deepEqual(grants(policy), [...grantsFor({}), passAny].sort());
    assert.match(JSON.stringify(policy), /"iam:PassedToService":\["eks.amazonaws.com"\]/);
  });
});

describe("Provider", () => {
  it("is shared by a stack's clusters", () => {
    const stack = newStack();
    new Cluster(stack, "Blue", { config });
    new Cluster(stack, "Green", { config });
    const zips = functionsOf(stack).map(zipOf);
    assert.deepEqual(
      zips.filter((name) => name.endsWith(".zip")),
      ["onevent-arm64.zip", "iscomplete-arm64.zip"],
    );
  });

  it("polls every 10 s, and gives up before CloudFormation does", () => {
    assert.deepEqual(polling(templateWith({})), { seconds: 10, attempts: 330 });
  });

  it("serves other stacks, each of which brings its own permissions", () => {
    const app = newApp();
    const provider = new Provider(newStack(app, "Shared"), "Provider");
    const consumers = [newStack(app, "Test"), new cdk.NestedStack(newStack(app, "Prod"), "Nested")];
    for (const stack of consumers) new Cluster(stack, "Cluster", { config, provider });

    for (const stack of consumers) {
      const lines = grants(resource(templateOf(stack), "ClusterProviderPolicy"));
      assert.match(lines.join("\n"), /^cloudformation:DescribeStacks /);
    }
    assert.deepEqual(cdk.Stack.of(provider).dependencies, []);
  });

  it("puts all five functions in the VPC and the log group, and gives the rest to ekscfn's two", () => {
    const stack = newStack();
    new Provider(stack, "Provider", {
      vpc: new ec2.Vpc(stack, "Vpc", { restrictDefaultSecurityGroup: false }),
      logGroup: new logs.LogGroup(stack, "Logs"),
      architecture: lambda.Architecture.X86_64,
      environment: { https_proxy: "http://proxy.internal:3128" },
    });
    const summary = functionsOf(stack).map((fn) => {
      const properties = JSON.stringify(fn.Properties);
      return [
        zipOf(fn),
        properties.includes('"VpcConfig"'),
        properties.includes('"Ref":"Logs'),
        properties.includes("proxy"),
      ];
    });
    assert.deepEqual(summary, [
      ["onevent-x86_64.zip", true, true, true],
      ["iscomplete-x86_64.zip", true, true, true],
      ...Array.from({ length: 3 }, () => ["runtime", true, true, false]),
    ]);
  });
});
