import { watch } from "node:fs";
import { type ActorContext, child, defineActor } from "@lk/actors";
import { type Cluster, type NodeContext, simulate } from "@lk/actors/testing";
import { collection } from "@lk/store";
import { Scope } from "@lk/watch";
import { describe, expect, test } from "vitest";

const counts = collection<number>("counts");

const counter = defineActor({
  name: "counter",
  // As users' actors have. The kit runs it on this thread all the same.
  url: import.meta.url,
  async init(ctx) {
    let count = (await ctx.store.get(counts, "n"))?.value ?? 0;
    return {
      async next() {
        await ctx.store.put(counts, "n", ++count);
        return count;
      },
    };
  },
});

const start = ({ system }: NodeContext) =>
  system.supervise({
    name: "job",
    leader: { ttlMs: 10_000 },
    children: { counter: child(counter) },
  });
type App = Awaited<ReturnType<typeof start>>;
type Node = Cluster<App>["nodes"][number];

const next = (node: Node) => node.run(({ app }) => app.children.counter.ask.next());
const other = (cluster: Cluster<App>, node: Node) => cluster.nodes.find((it) => it !== node)!;
const failure = (run: Promise<unknown>) =>
  run.then(
    () => expect.unreachable("the simulation passed"),
    (error) => error,
  );

describe("faults", () => {
  test("a crashed leader is replaced when its lease runs out, and can come back", () =>
    simulate({ start }, async (cluster) => {
      const first = await cluster.leader("job");
      expect(await next(other(cluster, first))).toBe(1);
      first.crash();
      const crashedAt = cluster.clock.monotonic();
      const second = await cluster.leader("job");
      expect(second).not.toBe(first);
      expect(cluster.clock.monotonic() - crashedAt).toBeGreaterThan(8_000);
      await expect(next(first)).rejects.toMatchObject({ code: "LK_NODE_DOWN" });
      await first.restart();
      expect(await next(first)).toBe(2);
    }));

  test("a crash runs no cleanup and rejects what was running, and a stop runs them", () => {
    const cleaned: string[] = [];
    const tidy = ({ name, scope }: NodeContext) => scope.defer(() => cleaned.push(name));
    return simulate({ nodes: 2, start: tidy }, async ({ nodes: [a, b], advance }) => {
      const sleeping = a!.run(({ scope }) => scope.sleep(1_000)).catch((error) => error);
      await advance(10);
      a!.crash();
      await b!.stop();
      expect(await sleeping).toMatchObject({ code: "LK_NODE_DOWN", outcome: "may-have-run" });
      expect([cleaned, a!.state, b!.state]).toEqual([["b"], "crashed", "stopped"]);
    });
  });

  test("a paused node runs nothing, and finds on waking that its time has passed", () =>
    simulate({ nodes: 1, start() {} }, async ({ nodes: [node], advance }) => {
      const ticks: number[] = [];
      await node!.run(({ scope }) => {
        const startedAt = scope.clock.monotonic();
        scope.every(100, () => ticks.push(scope.clock.monotonic() - startedAt));
      });
      node!.pause();
      const waiting = node!.run(() => ticks.push(-1));
      await advance(1_050);
      expect(ticks).toEqual([]);
      node!.resume();
      await waiting;
      await advance(60);
      expect(ticks).toEqual([-1, 1_050, 1_100]);
    }));

  test("a write that a partition held until after the takeover is fenced", () =>
    simulate({ start, store: { timeoutMs: 60_000 } }, async (cluster) => {
      const first = await cluster.leader("job");
      first.partition();
      const late = next(first).catch((error) => error);
      expect(await next(await cluster.leader("job"))).toBe(1);
      first.heal();
      await cluster.advance(100);
      expect(await late).toMatchObject({ outcome: "may-have-run" });
      expect(cluster.history).toContainEqual(
        expect.objectContaining({ node: first.name, what: "fenced: put counts/n" }),
      );
    }));

  test("a commit whose reply is late or dropped has taken effect, and takes effect once", () =>
    simulate({ nodes: 1, start() {} }, async ({ nodes: [node], store, clock, advance }) => {
      const add = () =>
        node!.run((on) =>
          on.store.transact(async (tx) => {
            tx.put(counts, "n", ((await tx.get(counts, "n"))?.value ?? 0) + 1);
          }),
        );
      node!.delayCommitReply(3_000);
      const adding = add();
      await advance(100);
      expect((await store.get(counts, "n"))?.value).toBe(1);
      await adding;
      expect(clock.monotonic()).toBeGreaterThan(3_000);
      for (let drops = 0; drops < 100; drops++) node!.dropCommitReply();
      await expect(add()).rejects.toMatchObject({ code: "LK_COMMIT_UNKNOWN" });
      expect((await store.get(counts, "n"))?.value).toBe(2);
    }));

  test("a lagging node reads the past until the lag is over", () =>
    simulate({ nodes: 1, start() {} }, async ({ nodes: [node], store, advance }) => {
      const read = () => node!.run(async (on) => (await on.store.get(counts, "n"))?.value);
      node!.lagWatches(2_000);
      await store.put(counts, "n", 1);
      await advance(1_900);
      expect(await read()).toBeUndefined();
      await advance(200);
      expect(await read()).toBe(1);
    }));

  test("a skewed clock shows another time, and runs its timers at another rate", () =>
    simulate({ nodes: 1, start() {} }, async ({ nodes: [node], clock }) => {
      node!.skewClock(-5_000, 0.5);
      expect(await node!.run(({ scope }) => scope.clock.now() - clock.now())).toBe(-5_000);
      const startedAt = clock.monotonic();
      await node!.run(({ scope }) => scope.sleep(1_000));
      expect(clock.monotonic() - startedAt).toBe(2_000);
    }));
});

describe("replay", () => {
  const play = (seed: number) =>
    simulate({ start, seed }, async (cluster) => {
      for (let round = 0; round < 5; round++) {
        const leader = await cluster.leader("job");
        cluster.note(`count ${await next(other(cluster, leader))}`);
        await cluster.advance(cluster.random() * 1_000);
        await leader.restart();
      }
      return cluster.history;
    });

  test("one seed gives one history, even beside other simulations", async () => {
    const alone = await play(7);
    const [again, different] = await Promise.all([play(7), play(8)]);
    expect(again).toEqual(alone);
    expect(different).not.toEqual(alone);
  });

  test("a failure gives its seed, the last events and its cause", async () => {
    const cause = new Error("It was wrong.");
    const error = await failure(
      simulate({ start, seed: 42 }, async (cluster) => {
        (await cluster.leader("job")).pause();
        throw cause;
      }),
    );
    expect(error).toMatchObject({ code: "LK_SIMULATION_FAILED", cause });
    expect(error.message).toMatch(/It was wrong\.\n.*seed 42[^]*elected job in term 1[^]*paused$/);
  });

  test("a test that waits in vain fails at once, and a long advance does not", async () => {
    const stuck = await failure(
      simulate({ start, timeoutMs: 60_000 }, () => new Promise(() => {})),
    );
    expect(stuck.cause.code).toBe("LK_TIMEOUT");
    await simulate({ start, timeoutMs: 60_000 }, ({ advance }) => advance(600_000));
  });

  test("bad options, and a start that throws, are reported", async () => {
    await expect(simulate({ start, nodes: 27 }, () => {})).rejects.toThrow(/nodes must be/);
    await expect(simulate({ start, seed: 0.5 }, () => {})).rejects.toThrow(/seed must be/);
    const broken = simulate({ start: () => Promise.reject(new Error("No config.")) }, () => {});
    await expect(broken).rejects.toThrow(/^No config\./);
  });
});

describe("leaks", () => {
  /** What the kit says of an actor with this init, once its first term is over. */
  async function leaksOf(init: (ctx: ActorContext, node: NodeContext) => unknown) {
    const actor = defineActor({
      name: "leaky",
      init: (ctx, on: NodeContext) => void init(ctx, on),
    });
    const supervise = (node: NodeContext) =>
      node.system.supervise({ name: "job", leader: {}, children: { leaky: child(actor, node) } });
    const run = simulate({ nodes: 1, start: supervise }, async (cluster) => {
      await cluster.assertNoLeaks();
      await (await cluster.leader("job")).run(({ app }) => app.resign());
      await cluster.assertNoLeaks();
    });
    return await run.then(
      () => "none",
      (error) => error.cause.message,
    );
  }

  test("a watch on a scope that outlives its actor is named, with its line", async () => {
    const message = await leaksOf((_, { store, scope }) => store.watch(scope, counts, () => {}));
    expect(message).toMatch(
      /watch of "node" on node a, made by "job\/leaky" in term 1 at .*testing\.test\.ts:\d+/,
    );
  });

  test("so is what an actor puts on a scope that it never closes", async () => {
    const message = await leaksOf(() => new Scope("stray").defer(() => {}, "subscription"));
    expect(message).toMatch(/^1 left over.*\n {2}subscription of "stray"/);
  });

  test("so are Node's own timers and handles, unless a cleanup ends them", async () => {
    const cleanups: (() => unknown)[] = [];
    const open = () => {
      const [timer, watcher] = [setInterval(() => {}, 60_000), watch(new URL(import.meta.url))];
      return () => [clearInterval(timer), watcher.close()];
    };
    expect(await leaksOf(() => cleanups.push(open()))).toMatch(
      /real timer on node a.*test\.ts.*\n.*file watcher/,
    );
    for (const cleanup of cleanups) cleanup();
    expect(await leaksOf((ctx) => ctx.defer(open()))).toBe("none");
  });

  test("a bare timer of the node's clock is found when the node has stopped", async () => {
    const message = await leaksOf((ctx) => ctx.clock.setTimer(86_400_000, () => {}));
    expect(message).toMatch(/clock timer on node a, made at .*testing\.test\.ts/);
  });

  test("what an actor makes through its context is no leak", async () => {
    const init = (ctx: ActorContext) => [ctx.watch(counts, () => {}), ctx.every(10, () => {})];
    expect(await leaksOf(init)).toBe("none");
  });
});
