import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import * as path from "node:path";
import type { TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import type { Resource } from "./synthesis";

/** The repository's root, seen from build/test. */
export const ROOT = path.join(__dirname, "..", "..", "..");
export const EKSCFN = path.join(ROOT, "bin", "ekscfn");

export const REGION = "us-east-1";
export const CREDENTIALS = { accessKeyId: "dummy", secretAccessKey: "dummy" };

/** Invokes a function with JSON, and returns its result or its error, which is JSON too. */
export type Invoke = (payload: string) => Promise<string>;

/** Starts `ekscfn serve`, so fast that a cluster takes a fifth of a second, and returns its URL. */
export async function startSimulator(t: TestContext): Promise<string> {
  const address = await freeAddress();
  await serve(t, address, EKSCFN, ["serve", `--address=${address}`, "--speed=3000"]);
  return `http://${address}`;
}

/** Returns the variables that send a program's AWS calls to a simulator. */
export function awsEnvironment(simulator: string) {
  return {
    AWS_ACCESS_KEY_ID: CREDENTIALS.accessKeyId,
    AWS_SECRET_ACCESS_KEY: CREDENTIALS.secretAccessKey,
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_ENDPOINT_URL: simulator,
    AWS_REGION: REGION,
  };
}

/** Starts a function of a synthesized template under AWS's runtime interface emulator. */
export async function startFunction(t: TestContext, fn: Resource, simulator: string): Promise<Invoke> {
  const [address, runtimeApi] = await Promise.all([freeAddress(), freeAddress()]);
  const flags = ["--runtime-interface-emulator-address", address, "--runtime-api-address", runtimeApi];
  await serve(t, address, "aws-lambda-rie", [...flags, ...commandOf(t, fn)], {
    ...(fn.Properties.Environment as { Variables: object } | undefined)?.Variables,
    ...awsEnvironment(simulator),
  });
  return async (body) => {
    const response = await fetch(`http://${address}/2015-03-31/functions/function/invocations`, {
      method: "POST",
      body,
    });
    return response.text();
  };
}

/** Returns a directory that lasts as long as the test. */
export function scratchDirectory(t: TestContext): string {
  const dir = mkdtempSync(path.join(tmpdir(), "ekscfn-cdk-"));
  t.after(() => rmSync(dir, { recursive: true }));
  return dir;
}

function commandOf(t: TestContext, fn: Resource): string[] {
  const { Runtime, Handler } = fn.Properties as { Runtime: string; Handler: string };
  if (Runtime.startsWith("nodejs")) {
    return [process.execPath, path.join(__dirname, "node-runtime.js"), Handler.replace("index.", "")];
  }
  const dir = scratchDirectory(t);
  execFileSync("unzip", ["-q", fn.Metadata?.["aws:asset:path"] ?? "", "-d", dir]);
  return [path.join(dir, Handler)];
}

/** Runs a server until the test ends. Of our variables it gets only PATH, so it has nobody's credentials. */
async function serve(t: TestContext, address: string, program: string, args: string[], env = {}) {
  const server = spawn(program, args, { env: { PATH: process.env.PATH, ...env }, stdio: "ignore" });
  t.after(() => server.kill());
  await once(server, "spawn");
  while (!(await fetch(`http://${address}`).catch(() => false))) {
    assert.equal(server.exitCode, null, `${program} has exited`);
    await setTimeout(20, undefined, { signal: t.signal });
  }
}

async function freeAddress(): Promise<string> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { address, port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return `${address}:${String(port)}`;
}
