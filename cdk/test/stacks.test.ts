// The functions look for a cluster's old logical ID in its root stack and all that is nested there.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { NestedStack, Stack } from "aws-cdk-lib";
import { Cluster, useEkscfn } from "../lib";
import { addCluster, cdkProviders, grants, newApp, only, resource, templateOf, text } from "./synthesis";

const ARN_PREFIX = "arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/";
const ACTIONS = ["DescribeStacks", "GetTemplate", "ListStackResources"];
const LONG_NAME = "Payments-Production-EuWest1-SharedServices-KubernetesPlatformAndAddons";

/** Each defines a cluster in a stack, and returns the stack and ID of its functions' policy. */
const KINDS: Record<string, (stack: Stack) => [Stack, string]> = {
  "a swapped cluster"(stack) {
    useEkscfn(stack);
    addCluster(stack);
    return [only(cdkProviders(stack)), "EkscfnPolicy"];
  },
  "a Cluster"(stack) {
    const config = { roleArn: "arn:aws:iam::111122223333:role/cluster", resourcesVpcConfig: {} };
    new Cluster(stack, "Cluster", { config });
    return [stack, "ClusterProviderPolicy"];
  },
};

/** Fills in a stack's name, its ID and its parameters, as CloudFormation would. */
function evaluate(value: string, stack: Stack, names: Map<Stack, string>): string {
  return value.replace(/\$\{(AWS::StackName|AWS::StackId|\w+)\}/g, (_, name: string) => {
    if (name === "AWS::StackName") return names.get(stack) ?? "";
    if (name === "AWS::StackId") return `${ARN_PREFIX}${names.get(stack) ?? ""}/id`;
    const { nestedStackParent: parent, nestedStackResource } = stack;
    assert.ok(parent && nestedStackResource, `${name} is no parameter`);
    const logicalId = parent.getLogicalId(nestedStackResource);
    const parameters = templateOf(parent).Resources[logicalId]?.Properties.Parameters as Record<
      string,
      unknown
    >;
    return evaluate(text(parameters[name]), parent, names);
  });
}

const cases = [
  {
    reason: "in a root stack",
    name: "Prod",
    deployedAs: ["Prod"],
    reaches: ["Prod", "Prod-Nested-A1", "Prod-Nested-A1-Deeper-B2"],
    spares: ["Production", "Test", "Test-Prod-A1"],
  },
  {
    reason: "two nested stacks down",
    name: "Prod",
    deployedAs: ["Prod", "Prod-Nested-A1", "Prod-Nested-A1-Nested-B2"],
    reaches: ["Prod", "Prod-Nested-A1", "Prod-Sibling-C3", "Prod-Nested-A1-Nested-B2"],
    spares: ["Production", "Test"],
  },
  {
    reason: "in a template that is deployed under another name",
    name: "Prod",
    deployedAs: ["Copy", "Copy-Nested-A1"],
    reaches: ["Copy", "Copy-Sibling-C3"],
    spares: ["Prod"],
  },
  {
    reason: "under a name that CloudFormation shortens for nested stacks",
    name: LONG_NAME,
    deployedAs: [LONG_NAME],
    reaches: [LONG_NAME, `${LONG_NAME.slice(0, 56)}-Nested-A1`],
    spares: ["Payments-Production"],
  },
  {
    reason: "in a nested stack whose name cannot be foreseen",
    name: "Prod",
    deployedAs: ["Prod", "Unforeseen"],
    reaches: ["Prod", "Unforeseen"],
    spares: ["Test"],
  },
];

for (const [kind, define] of Object.entries(KINDS)) {
  describe(`the stacks that the functions may read, for ${kind}`, () => {
    for (const { reason, name, deployedAs, reaches, spares } of cases) {
      it(reason, () => {
        let stack = new Stack(newApp(), name);
        const names = new Map<Stack, string>();
        for (const deployedName of deployedAs) {
          if (names.size > 0) stack = new NestedStack(stack, "Nested");
          names.set(stack, deployedName);
        }
        const [policyStack, id] = define(stack);

        const patterns = grants(resource(templateOf(policyStack), id))
          .filter((line) => line.startsWith("cloudformation:"))
          .map((line) => evaluate(line, policyStack, names).replace(ARN_PREFIX, "").replaceAll("*", ".*"));
        for (const action of ACTIONS) {
          const allowed = (stackName: string) =>
            patterns.some((pattern) =>
              RegExp(`^${pattern}$`).test(`cloudformation:${action} ${stackName}/id`),
            );
          assert.deepEqual([...reaches, ...spares].filter(allowed), reaches, action);
        }
      });
    }
  });
}
