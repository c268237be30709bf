import { child, defineActor } from "@lk/actors";
import { defineSchedule, type Schedule } from "@lk/broker";
import { Scope } from "@lk/watch";
import { type Case, type Contender, checkResult, type Sample } from "../case.js";
import { heapBytes } from "../gauges.js";
import { lead } from "../set-up.js";

const COUNT = 1_000;
const [SETTLE_PASSES, SETTLE_MS] = [2, 6_000];
const ZONES = ["UTC", "Europe/Berlin", "America/New_York", "Asia/Tokyo", "Australia/Sydney"];

/** No two of them have the same expression. */
function define(index: number): Schedule {
  const cron = `${index % 60} ${Math.floor(index / 60)} * * *`;
  return defineSchedule(`s${index}`, { cron, timeZone: ZONES[index % ZONES.length] as string });
}

/** The memory in use at rest, in MB. */
async function weigh(scope: Scope): Promise<{ heap: number; rss: number }> {
  // V8 gives back the pages that a burst of work took only once it has seen little allocation.
  for (let pass = 0; pass < SETTLE_PASSES; pass++) {
    heapBytes();
    await scope.sleep(SETTLE_MS);
  }
  return { heap: heapBytes() / 1e6, rss: process.memoryUsage.rss() / 1e6 };
}

/** Runs each schedule for one tick, so that whatever a tick leaves behind is weighed too. */
async function runAll(scope: Scope, schedules: readonly Schedule[]): Promise<void> {
  const ticked = new Set<Schedule>();
  const timer = defineActor({
    name: "timer",
    async init(ctx) {
      for (const schedule of schedules) await schedule.run(ctx, () => ticked.add(schedule));
    },
  });
  const { store } = await lead(scope, { timer: child(timer) }, { threads: 0 });
  for (const schedule of schedules) await schedule.runNow(store);
  while (ticked.size < schedules.length) await scope.sleep(100);
}

function weighing(running: boolean): Contender {
  return () => async (): Promise<Sample> => {
    await using scope = new Scope("weighed");
    // What a process pays once, for code and for the time zone data, is left out.
    await runAll(
      scope,
      ZONES.map((_, index) => define(index)),
    );
    const before = await weigh(scope);
    const schedules = Array.from({ length: COUNT }, (_, index) => define(index));
    if (running) await runAll(scope, schedules);
    const after = await weigh(scope);
    checkResult(schedules.length, COUNT);
    return { heap: after.heap - before.heap, rss: after.rss - before.rss };
  };
}

export const cases: readonly Case[] = [
  {
    name: "heap-schedules",
    title: "memory of 1,000 cron schedules in 5 zones",
    figures: [
      { of: "heap", unit: "MB of heap", limit: 20 },
      { of: "rss", unit: "MB of RSS", limit: 20 },
    ],
    // A second round would reuse the first one's pages, and so show no growth in RSS.
    rounds: 1,
    contenders: { "lk defined": weighing(false), "lk running": weighing(true) },
  },
];
