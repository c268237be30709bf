// What a term owns and may do: its cleanups, its timers, its writes and its broker.
import { isDeepStrictEqual } from "node:util";
import { type ActorContext, child, defineActor } from "@lk/actors";
import type { NodeContext } from "@lk/actors/testing";
import { Broker } from "@lk/broker";
import { collection, leaseHolders } from "@lk/store";
import { LEADER, type Trial, type Workload } from "../workload.ts";

const NAME = "terms";
/** Each is the term that wrote it, with no read that could conflict. */
const stamps = collection<number>("stamps");

export function terms(trial: Trial): Workload {
  const { dice, check, count } = trial;
  /** The start of a node that ran each term. */
  const leaders = new Map<number, NodeContext>();
  const grantedAt = new Map<number, number>();
  let [jobs, lastStampAt] = [0, 0];

  function checkTakeover(node: NodeContext, term: number): void {
    check((leaders.get(term) ?? node) === node, () => `term ${term} ran on two nodes`);
    leaders.set(term, node);
    const [has, needs] = [node.store.revision, grantedAt.get(term) ?? 0];
    check(has >= needs, () => `${node.name} began term ${term} at revision ${has}, not ${needs}`);
  }

  function checkCleanups(ctx: ActorContext): void {
    const ended: string[] = [];
    ctx.defer(() => {
      count("lives cleaned up");
      check(isDeepStrictEqual(ended, ["child", "own"]), () => `cleanups ran as ${ended.join()}`);
      const refused = Promise.resolve().then(() => ctx.after(1, () => {}));
      refused.then(() => check(false, () => "a closed scope took a timer")).catch(() => {});
    });
    ctx.defer(() => ended.push("own"));
    ctx.child("inner").defer(() => ended.push("child"));
  }

  const stamper = defineActor({
    name: "stamper",
    async init(ctx, { node, broker }: { node: NodeContext; broker: Broker }) {
      const term = ctx.term as number;
      const whileOpen = (what: string): void =>
        check(!ctx.closed, () => `${what} of term ${term} ran after its end`);
      checkTakeover(node, term);
      checkCleanups(ctx);
      broker.enable(ctx);
      await ctx.watch(stamps, () => whileOpen("a watch"));
      ctx.every(1_500, async () => {
        whileOpen("a timer");
        await ctx.store.put(stamps, "last", term).catch(() => {});
      });
      if (dice.chance(0.2)) await ctx.sleep(dice.duration(15_000));
      if (!trial.calm() && dice.chance(0.1)) throw new Error("init failed on purpose");
    },
  });

  return {
    observe({ store, scope }) {
      let holding: number | undefined;
      store.watch(scope, [leaseHolders, stamps], (changes) => {
        for (const change of changes) {
          if (leaseHolders.owns(change) && change.key === NAME) {
            holding = change.value.holder === null ? undefined : change.value.term;
            if (holding !== undefined) grantedAt.set(holding, change.revision);
          } else if (stamps.owns(change)) {
            count("fenced writes");
            lastStampAt = scope.clock.monotonic();
            const term = change.value;
            check(term === holding, () => `term ${term} wrote during term ${holding ?? "none"}`);
          }
        }
      });
    },
    async start(node) {
      // It outlives the terms, as in a server that is offered work whether or not it leads.
      const broker = new Broker({ capacity: 20 });
      const supervisor = await node.system.supervise({
        name: NAME,
        leader: LEADER,
        maxRestarts: 20,
        children: { stamper: child(stamper, { node, broker }) },
      });
      return async () => {
        const job = { id: `job-${jobs++}`, queue: "work", delayMs: dice.duration(60_000) };
        const hasActor = (await node.system.census()).some(({ owner }) => owner.startsWith(NAME));
        const admission = broker.enqueue(job);
        const held = Object.values(broker.stats()).reduce((sum, jobsIn) => sum + jobsIn, 0);
        check(held <= 20, () => `a broker with room for 20 jobs holds ${held}`);
        check(
          hasActor || (admission === "disabled" && held === 0),
          () => `the broker of ${node.name}, a follower, said "${admission}" and holds ${held}`,
        );
        if (dice.chance(0.1)) await supervisor.resign();
      };
    },
    async unfinished() {
      const silentMs = trial.cluster().clock.monotonic() - lastStampAt;
      return silentMs > 3_000 ? "no leader is writing" : undefined;
    },
    audit: async () => {},
  };
}
