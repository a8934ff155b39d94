import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import { ROOT } from "./processes";

/** Returns the code blocks in one language on a page of docs/. */
export function examples(page: string, language: string): string[] {
  const manual = readFileSync(path.join(ROOT, "docs", page), "utf8");
  const blocks = [...manual.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))];
  assert.notEqual(blocks.length, 0);
  return blocks.map(([, code = ""]) => code);
}
