import { type ActorContext, defineActor } from "@lk/actors";
import { collection } from "@lk/store";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fakeFleet } from "../packages/alloc/test/fleet-harness.ts";
import { T } from "./cluster.ts";

type Fixture = Awaited<ReturnType<typeof fakeFleet>>;
type Pool = Awaited<ReturnType<Fixture["start"]>>["pool"];

/** The same fleet, but each batch of each of its watches is held up for a while. */
function withLaggingWatches({ fleet, pause }: Fixture, lagMs: () => number): Fixture["fleet"] {
  const lagging = (ctx: ActorContext) => {
    const watch = ctx.watch.bind(ctx);
    const late = (handler) => (changes, info) => pause(lagMs()).then(() => handler(changes, info));
    return Object.assign(ctx, { watch: (source, handler) => watch(source, late(handler)) });
  };
  return defineActor({ name: "lagging", init: (ctx, args) => fleet.init(lagging(ctx), args) });
}

const disturbances = {
  "scaling to zero": (pool: Pool) => pool.scale(0),
  "a recreate": (pool: Pool) => pool.update({ version: 2 }, { type: "recreate" }),
  "a rolling update": (pool: Pool) => pool.update({ version: 2 }),
};

/** Asks again until the answer is certain, as a client does after "may have run". */
async function insist<T>(ask: () => Promise<T>): Promise<T | undefined> {
  for (;;) {
    try {
      return await ask();
    } catch (error) {
      const { code, outcome } = error as { code: string; outcome?: string };
      if (code === "LK_FLEET_EXHAUSTED") return undefined;
      if (outcome === undefined) throw error;
    }
  }
}

describe.each(Object.entries(disturbances))("100 allocations racing %s", (_, disturb) => {
  const seeds = Array.from({ length: 200 }, (_, seed) => seed);
  test.each(seeds)("and a leader's death lose no server: seed %i", async (seed) => {
    const dice = fc.sample(fc.noBias(fc.nat(29)), { seed, numRuns: 500 });
    let rolls = 0;
    const roll = () => dice[rolls++ % dice.length] ?? 0;
    const fixture = await fakeFleet({ concurrency: 100 });
    const { clock, store, pause, live, destroyed, start } = fixture;
    const actor = withLaggingWatches(fixture, roll);
    const [doomed, heir] = [await start(80, { version: 1 }, actor), await start(0, {}, actor)];
    await clock.advance(200);
    doomed.system.on("abandoned", () => {});

    const granted = new Map<string, string>();
    let unsettled = 101;
    const allocate = async (requestId: string) => {
      // Half ask the leader itself at first, which is quicker than going through the store.
      let { pool } = roll() % 2 === 0 ? doomed : heir;
      const server = await insist(() =>
        pool.allocate({ requestId }).finally(() => ({ pool } = heir)),
      );
      if (server !== undefined) granted.set(requestId, server.id);
    };
    const at = (work: () => Promise<unknown>) =>
      pause(roll())
        .then(work)
        .finally(() => unsettled--);
    const racing = [
      at(() => insist(() => disturb(heir.pool))),
      ...Array.from({ length: 100 }, (_, n) => at(() => allocate(`request ${n}`))),
    ];
    await clock.advance(roll());
    // Its last commit lands, and it never hears so.
    doomed.link.break("hold-replies", ["commit"]);
    await clock.advance(roll() % 3);
    doomed.isolate();
    for (let round = 0; round < 10 && unsettled > 0; round++) await clock.advance(T);
    await Promise.all(racing);
    await clock.advance(2 * T);

    const ids = [...granted.values()];
    const stored = await store.list(
      collection<{ state: string; requestId?: string }>("lk.servers.pool"),
    );
    const allocated = stored.filter(({ value }) => value.state === "allocated");
    expect(new Set(ids).size).toBe(ids.length);
    expect(ids.filter((id) => destroyed.includes(id))).toEqual([]);
    expect(new Map(allocated.map(({ key, value }) => [value.requestId, key]))).toEqual(granted);
    expect(new Set(live.keys())).toEqual(new Set(stored.map(({ key }) => key)));
    const spare = stored.filter(({ value }) => value.state !== "allocated");
    expect(spare.filter(({ key }) => live.get(key) !== 2)).toEqual([]);
    expect(spare).toHaveLength(disturb === disturbances["scaling to zero"] ? 0 : 80 - ids.length);
  });
});

test("of 50 who join 2 seats during a scale-down, at most 2 get in, and they stay", async () => {
  const outcomes = new Set<number>();
  for (let headStart = 0; headStart < 40; headStart += 4) {
    const { clock, destroyed, start } = await fakeFleet();
    const { pool } = await start(2);
    const scaling = pool.scale(0);
    for (let tick = 0; tick < headStart * 3; tick++) await Promise.resolve();
    const joins = Array.from({ length: 50 }, (_, n) =>
      insist(() => pool.allocate({ requestId: `${n}` })),
    );
    const seated = (await Promise.all(joins)).flatMap((server) => server?.id ?? []);
    await scaling;
    await clock.advance(100);
    expect([...seated, ...destroyed].sort()).toEqual(
      [...new Set([...seated, ...destroyed])].sort(),
    );
    expect(seated.length + destroyed.length).toBe(2);
    outcomes.add(seated.length);
  }
  // Both sides of the race were seen.
  expect(outcomes).toEqual(new Set([2, 0]));
});
