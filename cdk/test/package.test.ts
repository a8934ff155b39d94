// New apps install the packages and run the examples of docs/cdk.md.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { it } from "node:test";
import { devDependencies, peerDependencies } from "../package.json";
import { examples } from "./manual";
import { ROOT, scratchDirectory } from "./processes";
import { only } from "./synthesis";

const PACKAGE = path.join(ROOT, "cdk");
const BINDINGS = path.join(PACKAGE, "bindings");
const GO_CDK_VERSION = "2.277.0";

const oldestManifest = readFileSync(path.join(PACKAGE, "oldest", "package.json"), "utf8");
const RELEASES = {
  oldest: (JSON.parse(oldestManifest) as { dependencies: typeof peerDependencies }).dependencies,
  newest: devDependencies,
};

function run(cwd: string, program: string, args: string[], env = {}) {
  execFileSync(program, args, { cwd, env: { ...process.env, ...env }, encoding: "utf8", stdio: "pipe" });
}

/** Runs an app, checks that the programs are among its assets, and returns its templates as one text. */
function synthesize(app: string, program: string, args: string[]): string {
  const outdir = path.join(app, `${args.join("")}.out`);
  run(app, program, args, { CDK_OUTDIR: outdir });

  const read = (suffix: string) =>
    readdirSync(outdir)
      .filter((file) => file.endsWith(suffix))
      .map((file) => readFileSync(path.join(outdir, file)));
  for (const zip of ["onevent-arm64.zip", "iscomplete-arm64.zip"]) {
    const built = readFileSync(path.join(PACKAGE, "lambda", zip));
    assert.ok(
      read(".zip").some((asset) => asset.equals(built)),
      zip,
    );
  }
  return read(".template.json").join("").replace(/\s/g, "");
}

it("the peer range starts at the oldest releases that are tested", () => {
  const ranges = Object.entries(RELEASES.oldest).map(([name, version]) => [name, `^${version}`]);
  assert.deepEqual(peerDependencies, Object.fromEntries(ranges));
});

for (const [end, versions] of Object.entries(RELEASES)) {
  it(`the tarball installs beside the ${end} CDK, and the manual's apps compile and synthesize`, async (t) => {
    const app = scratchDirectory(t);
    const tarball = path.join(BINDINGS, "js", only(readdirSync(path.join(BINDINGS, "js"))));
    const wanted = { ...devDependencies, ...versions };
    const pinned = (["aws-cdk-lib", "constructs", "typescript", "@types/node"] as const).map(
      (name) => `${name}@${wanted[name]}`,
    );
    writeFileSync(path.join(app, "package.json"), "{}");
    run(app, "npm", ["install", "--ignore-scripts", "--prefer-offline", "--no-audit", tarball, ...pinned]);

    await t.test("it holds both programs for both architectures", () => {
      // These are ELF's numbers for the two machines.
      for (const [architecture, machine] of Object.entries({ arm64: 183, x86_64: 62 })) {
        for (const program of ["onevent", "iscomplete"]) {
          const zip = path.join(
            app,
            "node_modules",
            "ekscfn-cdk",
            "lambda",
            `${program}-${architecture}.zip`,
          );
          const binary = execFileSync("unzip", ["-p", zip, "bootstrap"], { maxBuffer: Infinity });
          assert.equal(binary.readUInt16LE(18), machine, zip);
        }
      }
    });

    const apps = new Map(examples("cdk.md", "ts").map((code, i) => [`example${String(i + 1)}`, code]));
    for (const [name, code] of apps) writeFileSync(path.join(app, `${name}.ts`), code);
    const compilerOptions = { strict: true, skipLibCheck: true, module: "node20", types: ["node"] };
    writeFileSync(path.join(app, "tsconfig.json"), JSON.stringify({ compilerOptions }));
    run(app, "npx", ["tsc"]);

    for (const name of apps.keys()) {
      await t.test(name, () =>
        assert.match(synthesize(app, process.execPath, [`${name}.js`]), /"Runtime":"provided.al2023"/),
      );
    }
  });
}

it("the manual's Go app synthesizes through the Go binding", (t) => {
  const app = scratchDirectory(t);
  writeFileSync(path.join(app, "main.go"), only(examples("cdk.md", "go")));
  const binding = "github.com/ekscfn/ekscfn-cdk-go/ekscfncdk";
  run(app, "go", ["mod", "init", "example.com/app"]);
  run(app, "go", ["mod", "edit", `-replace=${binding}=${path.join(BINDINGS, "go", "ekscfncdk")}`]);
  run(app, "go", ["get", `github.com/aws/aws-cdk-go/awscdk/v2@v${GO_CDK_VERSION}`]);
  run(app, "go", ["mod", "tidy"]);

  const templates = synthesize(app, "go", ["run", "."]);

  assert.match(templates, /"Type":"Custom::AWSCDK-EKS-Cluster".*"VersionChanges":\{"Addons":\["\*"\]\}/);
  assert.match(templates, /"Type":"Custom::EKSCluster".*"resourcesVpcConfig":\{"subnetIds":\["subnet-/);
});
