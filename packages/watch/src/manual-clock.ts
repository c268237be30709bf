import { checkMs } from "./arguments.js";
import type { Clock } from "./clock.js";

interface Timer {
  readonly dueAt: number;
  readonly fire: () => void;
}

/** A clock that moves only when a test tells it to. */
export class ManualClock implements Clock {
  readonly #startedAt: number;
  #elapsedMs = 0;
  /** Latest first, so that the next one is popped. */
  readonly #timers: Timer[] = [];

  /** `now` is the wall time to start from. */
  constructor(now: number = Date.UTC(2030, 0, 1)) {
    this.#startedAt = now;
  }

  /** How many timers are set. */
  get timers(): number {
    return this.#timers.length;
  }

  now(): number {
    return this.#startedAt + this.#elapsedMs;
  }

  monotonic(): number {
    return this.#elapsedMs;
  }

  setTimer(ms: number, fire: () => void): () => void {
    const timer = { dueAt: this.#elapsedMs + Math.max(ms, 0), fire };
    const index = this.#timers.findLastIndex((other) => other.dueAt > timer.dueAt);
    this.#timers.splice(index + 1, 0, timer);
    return () => {
      const found = this.#timers.lastIndexOf(timer);
      if (found >= 0) this.#timers.splice(found, 1);
    };
  }

  /**
   * Moves time on and fires the timers that fall due: earliest first, equals in the order they
   * were set. Promises settle before each one and after the last. Threads and I/O are not awaited.
   */
  async advance(ms: number): Promise<void> {
    const until = this.#elapsedMs + checkMs("ms", ms);
    for (;;) {
      await new Promise((resolve) => setImmediate(resolve));
      const next = this.#timers.at(-1);
      if (next === undefined || next.dueAt > until) break;
      this.#timers.pop();
      this.#elapsedMs = Math.max(this.#elapsedMs, next.dueAt);
      next.fire();
    }
    this.#elapsedMs = Math.max(this.#elapsedMs, until);
  }

  /** Moves time on and fires nothing, as for a process that was frozen and has just woken. */
  jump(ms: number): void {
    this.#elapsedMs += checkMs("ms", ms);
  }
}
