import { LkError, type Scope, WatchSet } from "@lk/watch";
import { checkCount, checkFunction, checkMs, invalid, isThenable } from "@lk/watch/internal";
import { type Reader, readerOf, type Tracking } from "./reader.js";
import type { Replica } from "./replica/replica.js";

const DEFAULT_WAIT_MS = 300_000;
const LONGEST_WAIT_MS = 600_000;
/** Up to this share is added to a wait, so that those who began together do not end together. */
const JITTER = 1 / 16;
const MAX_BLOCKED = 100_000;

/** How a query waits. */
export interface QueryOptions {
  /** The `index` of an earlier result. Left out or 0, the query does not wait. */
  readonly index?: number | undefined;
  /** Default 300,000, and at most 600,000. Up to a sixteenth is added at random. */
  readonly waitMs?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** What a query's function returned, and the index to pass in order to wait for it to change. */
export interface QueryResult<T> {
  readonly value: T;
  readonly index: number;
}

/** A store's blocking queries. */
export class Queries {
  readonly #scope: Scope;
  readonly #replica: Replica;
  #blocked = 0;

  constructor(scope: Scope, replica: Replica) {
    this.#scope = scope;
    this.#replica = replica;
  }

  get blocked(): number {
    return this.#blocked;
  }

  async run<T>(read: (reader: Reader) => T, options: QueryOptions): Promise<QueryResult<T>> {
    const { index = 0, waitMs = DEFAULT_WAIT_MS, signal } = options;
    checkFunction("The query", read);
    checkCount("index", index, 0);
    signal?.throwIfAborted();
    const { clock, random } = this.#scope;
    const fullMs = Math.min(checkMs("waitMs", waitMs), LONGEST_WAIT_MS) * (1 + random() * JITTER);
    const giveUpAt = clock.monotonic() + fullMs;
    for (;;) {
      const timeoutMs = giveUpAt - clock.monotonic();
      if (index === 0 || timeoutMs <= 0 || this.#scope.closed) {
        return { value: this.#read(read), index: Math.max(index, this.#replica.revision) };
      }
      using watchSet = new WatchSet(this.#scope);
      const tracking: Tracking = { watchSet, since: index, changed: false };
      const value = this.#read(read, tracking);
      if (tracking.changed) return { value, index: Math.max(index, this.#replica.revision) };
      if (this.#blocked === MAX_BLOCKED) {
        const message = `${MAX_BLOCKED} queries are blocked. Abort those that nobody waits for.`;
        throw new LkError("LK_STORE_BUSY", message);
      }
      const unchangedAt = await this.#wait(watchSet, timeoutMs, signal);
      if (unchangedAt !== undefined) return { value, index: Math.max(index, unchangedAt) };
    }
  }

  /** Gives the revision at which the time ran out, or undefined if it is worth reading again. */
  async #wait(watchSet: WatchSet, ms: number, signal?: AbortSignal): Promise<number | undefined> {
    let unchangedAt: number | undefined;
    // Noted in the timer itself: a change that came just after it would hide behind a later one.
    const disarm = this.#scope.clock.setTimer(ms, () => {
      unchangedAt = this.#replica.revision;
      watchSet.cancel();
    });
    this.#blocked += 1;
    try {
      return (await watchSet.wait({ signal })) ? undefined : unchangedAt;
    } finally {
      this.#blocked -= 1;
      disarm();
    }
  }

  #read<T>(read: (reader: Reader) => T, tracking?: Tracking): T {
    const value = read(readerOf((name) => this.#replica.catalog(name), tracking));
    // What it read after an await would go untracked, and its changes unnoticed.
    if (isThenable(value)) throw invalid("The query's result", "no promise", value);
    return value;
  }
}
