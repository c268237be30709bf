import type { Clock } from "@lk/watch";
import { deferred, endsWithin, untilAborted } from "@lk/watch/internal";

/**
 * The longest that an isolated job waits for another to end, and the longest that it keeps others
 * waiting. Without a limit, one long job would stop every queue of its thread.
 */
const LONGEST_WAIT_MS = 60_000;

const byClock = new WeakMap<Clock, Isolation>();

/** An attempt at a job, as its neighbours know it. */
export interface Neighbour {
  /** Records that another job is about to run beside it. It never rejects. */
  noteShared(): Promise<unknown> | undefined;
}

/**
 * Lets a job run with no other on its thread, in any queue. When a thread dies, nothing shows which
 * of its jobs was to blame. One that dies again while it is alone has shown it.
 */
export class Isolation {
  readonly #clock: Clock;
  /** The attempts that are under way, oldest first, each with the monotonic time of its start. */
  readonly #running = new Map<Neighbour, number>();
  /** Set while new attempts have to wait. Each function lets one of them in. */
  #waiting: Set<() => void> | undefined;
  #onEmpty: (() => void) | undefined;
  /** Resolves when the last of the isolated jobs in line has ended. */
  #line: Promise<unknown> = Promise.resolve();

  /** The one that serves this clock on this thread. Each simulated process has a clock. */
  static of(clock: Clock): Isolation {
    let isolation = byClock.get(clock);
    if (isolation === undefined) byClock.set(clock, (isolation = new Isolation(clock)));
    return isolation;
  }

  private constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Whether more than one attempt is under way. */
  get isShared(): boolean {
    return this.#running.size > 1;
  }

  /** Adds an ordinary attempt. Gives a promise if it has to wait, which `signal` ends early. */
  enter(attempt: Neighbour, signal: AbortSignal): Promise<unknown> | undefined {
    const waiting = this.#waiting;
    if (waiting === undefined) return void this.#running.set(attempt, this.#clock.monotonic());
    const admitted = deferred();
    const admit = (): void => {
      this.#running.set(attempt, this.#clock.monotonic());
      admitted.resolve();
    };
    waiting.add(admit);
    return untilAborted(admitted.promise, signal).then(() => waiting.delete(admit));
  }

  /** Removes an attempt. Repeatable. */
  leave(attempt: Neighbour): void {
    if (this.#running.delete(attempt) && this.#running.size === 0) this.#onEmpty?.();
  }

  /** Tells the attempt that had the thread to itself, if any did, that this one is joining it. */
  announce(attempt: Neighbour): Promise<unknown> | undefined {
    // Only the oldest can have been alone.
    const [oldest] = this.#running.keys();
    return oldest === attempt ? undefined : oldest?.noteShared();
  }

  /**
   * Calls `work` once the other jobs have ended, and starts none until it has. Isolated jobs run in
   * order, and the ordinary ones that have waited get a turn between each two. When `stopping`
   * aborts, `work` is called at once. When `signal` does, the others no longer wait for it.
   */
  async alone<T>(
    work: () => Promise<T>,
    { stopping, signal }: { readonly stopping: AbortSignal; readonly signal: AbortSignal },
  ): Promise<T> {
    const [ahead, ended] = [this.#line, deferred()];
    this.#line = ahead.then(() => ended.promise);
    try {
      await untilAborted(ahead, stopping);
      if (stopping.aborted) return await work();
      const waiting = (this.#waiting = new Set<() => void>());
      await this.#whenEmpty(stopping);
      const working = work();
      const over = untilAborted(working, signal);
      await endsWithin(this.#clock, LONGEST_WAIT_MS, over);
      this.#waiting = undefined;
      for (const admit of waiting) admit();
      await over;
      ended.resolve();
      return await working;
    } finally {
      ended.resolve();
    }
  }

  async #whenEmpty(stopping: AbortSignal): Promise<void> {
    const newest = Array.from(this.#running.values()).at(-1);
    if (newest === undefined) return;
    const empty = new Promise<void>((resolve) => (this.#onEmpty = resolve));
    const leftMs = newest + LONGEST_WAIT_MS - this.#clock.monotonic();
    await endsWithin(this.#clock, leftMs, untilAborted(empty, stopping));
    this.#onEmpty = undefined;
  }
}
