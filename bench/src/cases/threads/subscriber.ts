import type { SmallEvent } from "../../event.js";

/** Where a subscriber reports, in shared memory: a count of those that have had `events` more. */
export interface Subscription {
  readonly finished: Int32Array;
  readonly events: number;
}

/** What every library's subscriber does with an event. */
export function subscriber({ finished, events }: Subscription): (event: SmallEvent) => void {
  let next = 0;
  return ({ sequence }) => {
    if (sequence !== next++) throw new Error(`Event ${sequence} came out of order.`);
    if (next < events) return;
    next = 0;
    Atomics.add(finished, 0, 1);
    Atomics.notify(finished, 0);
  };
}
