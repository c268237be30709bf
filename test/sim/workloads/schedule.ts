// A schedule that owes every tick, through failovers and between clocks that disagree.
import { child, defineActor } from "@lk/actors";
import { defineSchedule } from "@lk/broker";
import { collection } from "@lk/store";
import { LEADER, type Trial, type Workload } from "../workload.ts";

const EVERY_MS = 7_000;
const ticker = defineSchedule("ticker", {
  everyMs: EVERY_MS,
  missed: "all",
  maxAttempts: 1_000,
  backoff: { minMs: 100, maxMs: 1_000 },
});
/** Under one key, the time for which each completed tick was due. */
const ticks = collection<number[]>("ticks");

export function schedule(trial: Trial): Workload {
  const { dice, check, count } = trial;
  const completed = async (): Promise<number[]> =>
    (await trial.cluster().store.get(ticks, "all"))?.value ?? [];

  const clockwork = defineActor({
    name: "clockwork",
    init: (ctx) =>
      ticker.run(ctx, async ({ at, complete }) => {
        if (dice.chance(0.3)) await ctx.sleep(dice.duration(5_000));
        if (dice.chance(0.1)) throw new Error("failed on purpose");
        await complete(async (tx) => {
          tx.put(ticks, "all", [...((await tx.get(ticks, "all"))?.value ?? []), at]);
        });
        count("ticks");
      }),
  });

  return {
    async start({ system }) {
      const children = { clockwork: child(clockwork) };
      const supervisor = await system.supervise({ name: "schedule", leader: LEADER, children });
      return async () => dice.chance(0.2) && (await supervisor.resign());
    },
    async unfinished() {
      const behindMs = trial.cluster().clock.now() - ((await completed()).at(-1) ?? 0);
      return behindMs > EVERY_MS ? `the schedule is ${behindMs} ms behind` : undefined;
    },
    async audit() {
      const times = await completed();
      const gaps = times.slice(1).map((time, index) => time - (times[index] as number));
      const odd = gaps.find((gap) => gap !== EVERY_MS);
      check(odd === undefined, () => `two ticks in a row are ${odd} ms apart`);
    },
  };
}
