import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, open, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readStack, type StackReport } from "@lk/alloc";
import { leaseHolders, openStore } from "@lk/store";
import { expect, onTestFinished, test } from "vitest";
import { holders, lost } from "./harness.ts";

const DOOMED = fileURLToPath(new URL("doomed-node.js", import.meta.url));

type Acknowledgement = { name: string; grown: number; report?: StackReport };

/** Its output goes to a file, because a pipe could lose the last lines before the kill. */
async function live(url: string, life: number, logPath: string): Promise<Acknowledgement[]> {
  await using log = await open(logPath, "w");
  const node = spawn(process.execPath, [DOOMED, url, `${life}`], {
    stdio: ["ignore", log.fd, "inherit"],
  });
  onTestFinished(() => void node.kill("SIGKILL"));
  expect(await once(node, "exit")).toEqual([null, "SIGKILL"]);
  return (await readFile(logPath, "utf8"))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

test("20 SIGKILLs in mid-write lose nothing acknowledged and allocate nothing twice", {
  tags: "bulk",
}, async () => {
  const directory = await mkdtemp(join(tmpdir(), "lk-crash-"));
  onTestFinished(() => rm(directory, { recursive: true }));
  const url = `sqlite:${join(directory, "lk.db")}`;
  const acknowledged: Acknowledgement[] = [];
  let cutShort = 0;

  for (let life = 0; life < 20; life += 1) {
    acknowledged.push(...(await live(url, life, join(directory, "log"))));
    await using store = await openStore(url);
    const reports = new Map<string, StackReport>();
    for (const name of ["a", "b", "c"]) {
      const report = await readStack(store, name);
      if (report) reports.set(name, report);
    }
    if ([...reports.values()].some(({ settled }) => !settled)) cutShort += 1;

    const held = holders(...reports.values());
    for (const { name, grown, report } of acknowledged) {
      const tasks = reports.get(name)?.tasks.filter(({ service }) => service === "grows");
      expect(tasks?.slice(0, grown).at(-1)?.slot).toBe(grown);
      if (!report) continue;
      expect(report.tasks.filter(({ state }) => state === "allocated")).toHaveLength(grown);
      expect(tasks?.slice(0, grown).every(({ state }) => state === "allocated")).toBe(true);
      expect(lost(holders(report), held)).toEqual([]);
    }
    // Spares the next life the wait for this one's lease.
    for (const { key, value } of await store.list(leaseHolders)) {
      await store.leases.release({ lease: key, term: value.term });
    }
  }
  expect(cutShort).toBeGreaterThan(10);
});
