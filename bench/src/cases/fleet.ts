import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { child, startSystem } from "@lk/actors";
import { defineFleet } from "@lk/alloc";
import { openStore } from "@lk/store";
import { type Case, type Contender, checkResult } from "../case.js";

const ALLOCATIONS = 4_000;

/** Its servers cost nothing, so what is measured is the fleet and the store. */
export const pool = defineFleet({
  name: "pool",
  url: import.meta.url,
  driver: { create() {}, destroy() {} },
});

/** Times the allocation of every server of a warm pool. Warming it again is not timed. */
function allocating(backend: "memory" | "sqlite", callers: number): Contender {
  return async (scope) => {
    const folder = mkdtempSync(join(tmpdir(), "lk-bench-"));
    scope.defer(() => rmSync(folder, { recursive: true }));
    const store = await openStore(backend === "memory" ? "memory:" : `sqlite:${folder}/lk.db`);
    scope.defer(store);
    const system = await startSystem({ store, threads: 1 });
    scope.defer(system);
    const children = { pool: child(pool, { replicas: ALLOCATIONS }) };
    const fleet = (await system.supervise({ name: "bench", leader: {}, children })).children.pool
      .ask;
    const granted = new Set<string>();
    let requests = 0;
    const prepare = async (): Promise<void> => {
      await Promise.all(Array.from(granted, (id) => fleet.release(id)));
      granted.clear();
      for (;;) {
        const { ready, shutdown } = await fleet.status();
        if (ready === ALLOCATIONS && shutdown === 0) return;
        await scope.sleep(20);
      }
    };
    const run = async (): Promise<void> => {
      let left = ALLOCATIONS;
      const caller = async (): Promise<void> => {
        while (left-- > 0) granted.add((await fleet.allocate({ requestId: `${++requests}` })).id);
      };
      await Promise.all(Array.from({ length: callers }, caller));
      checkResult(granted.size, ALLOCATIONS);
    };
    return Object.assign(run, { prepare });
  };
}

function fleetCase(backend: "memory" | "sqlite"): Case {
  return {
    name: `fleet-${backend}`,
    title: `allocations from a fleet on a thread, on ${backend}:`,
    unit: "allocations",
    perRound: ALLOCATIONS,
    samples: 7,
    contenders: { "64 callers": allocating(backend, 64), "1 caller": allocating(backend, 1) },
  };
}

export const fleetCases: readonly Case[] = [fleetCase("memory"), fleetCase("sqlite")];
