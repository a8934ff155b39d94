// The CDK's own command line synthesizes an app and compares it with the one before the swap.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import * as path from "node:path";
import { it } from "node:test";
import { awsEnvironment, EKSCFN, ROOT, scratchDirectory, startSimulator } from "./processes";

const CDK = path.join(ROOT, "cdk", "node_modules", ".bin", "cdk");
const APP = `node ${JSON.stringify(path.join(__dirname, "cli-app.js"))}`;

it("the CDK's command line", async (t) => {
  const cwd = scratchDirectory(t);
  const env = {
    ...awsEnvironment(await startSimulator(t)),
    CDK_DISABLE_CLI_TELEMETRY: "true",
    CI: "true", // The diff then goes to standard output.
    HOME: cwd,
    JSII_DEPRECATED: process.env.JSII_DEPRECATED,
    PATH: process.env.PATH,
  };
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
  writeFileSync(path.join(cwd, "cdk.json"), JSON.stringify({ notices: false, versionReporting: false }));
  const synth = (output: string, settings: object) =>
    run(
      CDK,
      "synth",
      "--quiet",
      "--app",
      APP,
      "--output",
      output,
      "--context",
      `settings=${JSON.stringify(settings)}`,
    );
  /** Returns the type and construct path of each resource that `cdk diff` lists. */
  const diff = (before: string, after: string) => {
    const printed = run(CDK, "diff", "--app", after, "--template", `${before}/Platform.template.json`);
    return [...printed.matchAll(/^\[[-+~]\] (\w+::\S+ \S+)/gm)].map(([, resource]) => resource).sort();
  };

  synth("node", { version: "1.35" });
  synth("swapped", { version: "1.35", options: {} });
  await t.test("shows that the swap changes only the handlers' stack and the creation role", () => {
    assert.deepEqual(diff("node", "swapped"), [
      "AWS::CloudFormation::Stack @aws-cdk--aws-eks.ClusterResourceProvider.NestedStack/@aws-cdk--aws-eks.ClusterResourceProvider.NestedStackResource",
      "AWS::IAM::Policy Cluster/Resource/CreationRole/DefaultPolicy",
    ]);
  });

  await t.test("writes assemblies in which ekscfn plan sees the nodes follow an upgrade", () => {
    const options = { nodegroupsFollowVersion: true };
    synth("following", { version: "1.35", options });
    synth("upgraded", { version: "1.36", options });
    assert.throws(() => run(EKSCFN, "plan", "following", "upgraded", "--fail-on", "rolls-nodes"), {
      status: 5,
    });
  });
});
