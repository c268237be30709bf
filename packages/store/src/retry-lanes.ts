import type { Clock } from "@lk/watch";
import { deferred } from "@lk/watch/internal";

// A retry that takes longer stops holding up its lane: it may be waiting for one of those behind.
const LONGEST_HOLD_MS = 250;

/**
 * Makes the transactions that lost on one record retry one at a time. Retried all at once, each
 * round would have one winner, and n contenders would cost n² runs.
 */
export class RetryLanes {
  readonly #clock: Clock;
  readonly #last = new Map<string, Promise<void>>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Waits for the lane, and gives the function that leaves it. */
  async enter(id: string): Promise<() => void> {
    const ahead = this.#last.get(id);
    const left = deferred();
    this.#last.set(id, left.promise);
    await ahead;
    const leave = (): void => {
      disarm();
      if (this.#last.get(id) === left.promise) this.#last.delete(id);
      left.resolve();
    };
    const disarm = this.#clock.setTimer(LONGEST_HOLD_MS, leave);
    return leave;
  }
}
