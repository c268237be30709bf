import { child } from "@lk/actors";
import { defineFleet } from "@lk/alloc";
import { type Case, type Contender, checkResult, rate } from "../case.js";
import { lead, newFolder } from "../set-up.js";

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
    const url = backend === "memory" ? "memory:" : `sqlite:${newFolder(scope)}/lk.db`;
    const children = { pool: child(pool, { replicas: ALLOCATIONS }) };
    const fleet = (await lead(scope, children, { threads: 1, url })).supervisor.children.pool.ask;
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
    title: `allocations from a fleet on a thread, on \`${backend}:\``,
    figures: [rate("allocations")],
    perRound: ALLOCATIONS,
    rounds: 5,
    contenders: { "64 callers": allocating(backend, 64), "1 caller": allocating(backend, 1) },
  };
}

export const cases: readonly Case[] = [fleetCase("memory"), fleetCase("sqlite")];
