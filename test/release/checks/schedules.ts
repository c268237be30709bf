import { expect } from "vitest";
import { eventually } from "../eventually.ts";
import { TICK_MS } from "../program/work.ts";
import type { Replica } from "../replicas/replica.ts";

/**
 * Waits until `leader`, which must lead every shard, has run a tick of each schedule that was not
 * yet due. No tick up to that one, on any replica, may be doubled, skipped or out of order.
 */
export async function checkTicks(leader: Replica): Promise<void> {
  const now = Date.now();
  for (const [schedule, everyMs] of Object.entries(TICK_MS)) {
    const times = await eventually(async () => {
      const ticks = await leader.call("completions", schedule);
      expect(ticks.at(-1)?.replica).toBe(leader.name);
      expect(ticks.at(-1)?.id).toBeGreaterThan(now);
      return ticks.map(({ id }) => Number(id));
    });
    const offsets = times.map((time) => time - (times[0] ?? 0));
    expect(offsets, `the ticks of "${schedule}"`).toEqual(times.map((_, index) => index * everyMs));
  }
}
