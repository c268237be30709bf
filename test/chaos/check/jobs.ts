import { COLLECTIONS, TICK_MS } from "../history/events.ts";
import type { History } from "./history.ts";
import { checkStored } from "./writes.ts";

/** Each job that was accepted has completed, exactly once. */
export function* checkQueue(history: History): Iterable<string> {
  const completions = history.rows<number>(COLLECTIONS.jobs);
  for (const { key, value } of completions.values()) {
    if (value !== 1) yield `The job ${key} completed ${value} times.`;
  }
  for (const job of history.operations("enqueue")) {
    yield* checkStored(job, completions.delete(job.id));
  }
  for (const id of completions.keys()) yield `The job ${id} completed, and was never enqueued.`;
}

/** Ticks complete once each, in order, and none is skipped. */
export function* checkSchedule(history: History): Iterable<string> {
  const ticks = [...history.rows<number>(COLLECTIONS.ticks).values()];
  ticks.sort((a, b) => a.version - b.version);
  for (const [index, { key, value }] of ticks.entries()) {
    if (value !== 1) yield `The tick at ${key} completed ${value} times.`;
    const before = ticks[index - 1]?.key;
    if (before !== undefined && Number(key) !== Number(before) + TICK_MS) {
      yield `The tick at ${key} followed the one at ${before}.`;
    }
  }
}
