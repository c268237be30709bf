import { getHeapSpaceStatistics } from "node:v8";
import { child, defineActor } from "@lk/actors";
import { defineSchedule, type Schedule } from "@lk/broker";
import { Scope } from "@lk/watch";
import { type Case, type Contender, checkResult, type Sample } from "../case.js";
import { heapBytes } from "../gauges.js";
import { lead } from "../set-up.js";

const COUNT = 1_000;
const ZONES = ["UTC", "Europe/Berlin", "America/New_York", "Asia/Tokyo", "Australia/Sydney"];

/** No two of them have the same expression. */
function define(index: number): Schedule {
  const cron = `${index % 60} ${Math.floor(index / 60)} * * *`;
  return defineSchedule(`s${index}`, { cron, timeZone: ZONES[index % ZONES.length] as string });
}

/** The memory in use, in MB. RSS leaves out V8's young generation, which any busy process fills. */
function weigh(): { heap: number; rss: number } {
  const heap = heapBytes();
  const young = getHeapSpaceStatistics().filter((space) => space.space_name.startsWith("new_"));
  const youngBytes = young.reduce((sum, space) => sum + space.physical_space_size, 0);
  return { heap: heap / 1e6, rss: (process.memoryUsage.rss() - youngBytes) / 1e6 };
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
  await scope.sleep(1_000);
  checkResult(ticked.size, schedules.length);
}

function weighing(running: boolean): Contender {
  return () => async (): Promise<Sample> => {
    await using scope = new Scope("weighed");
    // What a process pays once, for code and for the time zone data, is left out.
    await runAll(
      scope,
      ZONES.map((_, index) => define(index)),
    );
    const before = weigh();
    const schedules = Array.from({ length: COUNT }, (_, index) => define(index));
    if (running) await runAll(scope, schedules);
    else await scope.sleep(1_000);
    const after = weigh();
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
