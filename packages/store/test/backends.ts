import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** A path in a folder that is removed when the test ends. */
export function scratchFile(name = "lk.db") {
  const folder = mkdtempSync(join(tmpdir(), "lk-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, name);
}

/** Every backend passes the same tests. Stores opened on one URL share their records. */
export const backends = [
  { backend: "memory", newUrl: () => `memory:${randomUUID()}` },
  { backend: "sqlite", newUrl: () => `sqlite:${scratchFile()}` },
];
