import { ScopedAws, type Stack, Token } from "aws-cdk-lib";

/**
 * CloudFormation names a nested stack after its parent and its logical ID, and shortens both to
 * fit 128 characters. This much of the root stack's name is left at any depth.
 */
const KEPT_NAME_LENGTH = 48;

/** Returns the stack that is deployed to deploy this one. */
export function rootOf(stack: Stack): Stack {
  return stack.nestedStackParent ? rootOf(stack.nestedStackParent) : stack;
}

/** Returns ARNs for IAM that cover a stack, its root stack and all the stacks that are nested in that. */
export function relatedStackArns(stack: Stack): string[] {
  const root = rootOf(stack);
  // The pseudo parameter is right even if the template is deployed under another name.
  const name = new ScopedAws(root).stackName;
  const mayBeShortened = !Token.isUnresolved(root.stackName) && root.stackName.length > KEPT_NAME_LENGTH;
  const nested = mayBeShortened ? `${root.stackName.slice(0, KEPT_NAME_LENGTH)}*` : `${name}-*`;
  const arns = [`${name}/*`, nested].map((pattern) =>
    stack.formatArn({ service: "cloudformation", resource: `stack/${pattern}` }),
  );
  // AWS does not document the names, and rollbacks depend on reading this stack, so its ID is listed too.
  // stack.stackId would be a reference from its parent, which makes a cycle.
  return stack === root ? arns : [...arns, new ScopedAws(stack).stackId];
}
