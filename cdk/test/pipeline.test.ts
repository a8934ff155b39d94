// The recipe of docs/ci.md gates a real pipeline. A Go test gives its command changes that it has to stop.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import * as path from "node:path";
import { text } from "node:stream/consumers";
import { it, type TestContext } from "node:test";
import { promisify } from "node:util";
import { Stack, Stage } from "aws-cdk-lib";
import { CodePipeline, CodePipelineSource, ShellStep } from "aws-cdk-lib/pipelines";
import { Cluster } from "../lib";
import { examples } from "./manual";
import { awsEnvironment, EKSCFN, REGION, ROOT, scratchDirectory } from "./processes";
import { grants, newApp, only, resource, templateOf } from "./synthesis";

const PIPELINE_ENV = { account: "123456789012", region: REGION };
const STAGE_ENV = { account: "444455556666", region: REGION };

interface Action {
  Name: string;
  RunOrder: number;
  InputArtifacts: { Name: string }[];
}

/** Compiles the recipe in a project folder, and returns its function. */
function loadRecipe(project: string, installScript: string) {
  symlinkSync(path.join(ROOT, "cdk", "node_modules"), path.join(project, "node_modules"));
  writeFileSync(path.join(project, "install-ekscfn.sh"), installScript);
  writeFileSync(path.join(project, "gate.ts"), only(examples("ci.md", "ts")));
  const flags = ["--strict", "--skipLibCheck", "--module", "node20", "--types", "node"];
  execFileSync("node_modules/.bin/tsc", [...flags, "gate.ts"], { cwd: project, encoding: "utf8" });
  const recipe = createRequire(__filename)(path.join(project, "gate.js")) as {
    addProd: (pipeline: CodePipeline, prod: Stage) => void;
  };
  return recipe.addProd;
}

/** Serves a pipeline whose role may only assume others, and stages that are not deployed yet. */
async function serveAccounts(t: TestContext): Promise<string> {
  const error = (code: string, message: string) =>
    `<Error><Code>${code}</Code><Message>${message}</Message></Error>`;
  const reply = (action: string | null, assumed: boolean): [number, string] => {
    if (action === "GetCallerIdentity") {
      return [
        200,
        `<${action}Result><Arn>arn:aws:iam::${PIPELINE_ENV.account}:role/plan</Arn></${action}Result>`,
      ];
    }
    if (action === "AssumeRole") {
      const keys =
        "<AccessKeyId>assumed</AccessKeyId><SecretAccessKey>a</SecretAccessKey><SessionToken>a</SessionToken>";
      return [
        200,
        `<${action}Result><Credentials>${keys}<Expiration>2099-01-01T00:00:00Z</Expiration></Credentials></${action}Result>`,
      ];
    }
    return assumed && action === "DescribeStacks"
      ? [400, error("ValidationError", "Stack with id Prod-Platform does not exist")]
      : [403, error("AccessDenied", "not authorized")];
  };
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const assumed = request.headers.authorization?.includes("Credential=assumed/") ?? false;
      const [status, xml] = reply(new URLSearchParams(body).get("Action"), assumed);
      response.writeHead(status).end(`<Response>${xml}</Response>`);
    });
  }).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  return `http://127.0.0.1:${String((server.address() as AddressInfo).port)}`;
}

function newStage(scope: Stack, id: string): Stage {
  const stage = new Stage(scope, id, { env: STAGE_ENV });
  new Cluster(new Stack(stage, "Platform"), "Cluster", {
    config: {
      roleArn: `arn:aws:iam::${STAGE_ENV.account}:role/cluster`,
      resourcesVpcConfig: { subnetIds: ["subnet-0a1b2c3d", "subnet-4e5f6a7b"] },
    },
  });
  return stage;
}

it("the gate for CDK Pipelines", async (t) => {
  const project = scratchDirectory(t);
  const [installScript = ""] = examples("ci.md", "sh");
  const addProd = loadRecipe(project, installScript);
  const app = newApp();
  const stack = new Stack(app, "Pipeline", { env: PIPELINE_ENV });
  const connectionArn = "arn:aws:codeconnections:us-east-1:123456789012:connection/1";
  const input = CodePipelineSource.connection("example/app", "main", { connectionArn });
  const synth = new ShellStep("Synth", { input, commands: ["npx cdk synth"] });
  const pipeline = new CodePipeline(stack, "Pipeline", { synth, crossAccountKeys: true });
  pipeline.addStage(newStage(stack, "Test"));
  process.chdir(project);
  addProd(pipeline, newStage(stack, "Prod"));
  process.chdir(ROOT);

  const template = templateOf(stack);
  const { BuildSpec } = resource(template, "PipelineProdPlan").Properties.Source as { BuildSpec: string };
  const { phases } = JSON.parse(BuildSpec) as { phases: Record<"install" | "build", { commands: string[] }> };

  await t.test("gets the assembly, and runs before the stage's stacks are deployed", () => {
    const stages = resource(template, "Pipeline").Properties.Stages as { Name: string; Actions: Action[] }[];
    const { Actions } = only(stages.filter(({ Name }) => Name === "Prod"));
    const first = only(Actions.filter(({ RunOrder }) => RunOrder === 1));
    assert.deepEqual([first.Name, first.InputArtifacts], ["Plan", [{ Name: "Synth_Output" }]]);
    assert.deepEqual(phases.install.commands, [installScript]);
  });

  await t.test("may assume the stage's lookup role", () => {
    const lines = grants(resource(template, "PipelineProdPlanRoleDefaultPolicy"));
    const allowed = only(lines.filter((line) => line.startsWith("sts:AssumeRole "))).replaceAll("*", ".*");
    const { lookupRole } = only(app.synth().stacksRecursively.filter((s) => s.stackName === "Prod-Platform"));
    assert.match(
      `sts:AssumeRole ${lookupRole?.arn.replace("${AWS::Partition}", "aws") ?? ""}`,
      RegExp(allowed),
    );
  });

  await t.test("plans that stage through that role, and no other stage", async () => {
    const { stdout } = await promisify(execFile)("sh", ["-ec", phases.build.commands.join("\n")], {
      cwd: app.outdir,
      env: {
        ...awsEnvironment(await serveAccounts(t)),
        PATH: [path.dirname(EKSCFN), process.env.PATH].join(path.delimiter),
      },
      encoding: "utf8",
    });
    assert.match(stdout, /Prod-Platform.*1 to create/s);
    assert.doesNotMatch(stdout, /Test-Platform/);
  });
});
