import { LkError, type Scope, WatchSet } from "@lk/watch";
import {
  checkCount,
  checkFunction,
  checkMs,
  invalid,
  isThenable,
  reportUnknownOptions,
} from "@lk/watch/internal";
import { type Reader, readerOf, type Tracking } from "./reader.js";
import type { Replica } from "./replica/replica.js";

const DEFAULT_WAIT_MS = 300_000;
const LONGEST_WAIT_MS = 600_000;
/** Up to this share is added to a wait, so that those who began together do not end together. */
const JITTER = 1 / 16;
const JITTER_STEPS = 64;
const MAX_BLOCKED = 100_000;

/** How a query waits. */
export interface QueryOptions {
  /** The `index` of an earlier result. Left out or 0, the query does not wait. */
  readonly index?: number | undefined;
  /** Default 300,000, and at most 600,000. Up to a sixteenth is added at random. */
  readonly waitMs?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

const QUERY_OPTIONS = ["index", "waitMs", "signal"] as const;

/** What a query's function returned, and the index to pass in order to wait for it to change. */
export interface QueryResult<T> {
  readonly value: T;
  readonly index: number;
}

interface Query<T> {
  readonly read: (reader: Reader) => T;
  readonly index: number;
  readonly signal: AbortSignal | undefined;
  readonly until: number;
  readonly resolve: (result: QueryResult<T>) => void;
  readonly reject: (error: unknown) => void;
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

  // Not an async loop, whose frames would double what a blocked query weighs. Nor may one round
  // return the next one's promise: that chain would grow with every wake.
  run<T>(read: (reader: Reader) => T, options: QueryOptions): Promise<QueryResult<T>> {
    return new Promise((resolve, reject) => {
      const { index = 0, waitMs = DEFAULT_WAIT_MS, signal } = options;
      reportUnknownOptions("store.query", options, QUERY_OPTIONS);
      checkFunction("The query", read);
      checkCount("index", index, 0);
      const { clock, random } = this.#scope;
      // In steps, because Node keeps a list of timers for each different delay.
      const jitter = (Math.floor(random() * JITTER_STEPS) / JITTER_STEPS) * JITTER;
      const fullMs = Math.min(checkMs("waitMs", waitMs), LONGEST_WAIT_MS) * (1 + jitter);
      this.#round({ read, index, signal, until: clock.monotonic() + fullMs, resolve, reject });
    });
  }

  /** Reads, and then either settles the query or waits for the next round. */
  #round<T>(query: Query<T>): void {
    const { read, index, signal } = query;
    const leftMs = query.until - this.#scope.clock.monotonic();
    const mayWait = index > 0 && leftMs > 0 && !this.#scope.closed;
    const tracking = mayWait
      ? { watchSet: new WatchSet(this.#scope), since: index, changed: false }
      : undefined;
    try {
      signal?.throwIfAborted();
      const value = this.#read(read, tracking);
      if (tracking?.changed === false) return this.#wait(query, value, tracking.watchSet, leftMs);
      this.#finish(query, value);
    } catch (error) {
      query.reject(error);
    }
    tracking?.watchSet.cancel();
  }

  #wait<T>(query: Query<T>, value: T, watchSet: WatchSet, ms: number): void {
    if (this.#blocked === MAX_BLOCKED) {
      const message = `${MAX_BLOCKED} queries are blocked. Abort those that nobody waits for.`;
      throw new LkError("LK_STORE_BUSY", message);
    }
    let timedOut = false;
    // Settled in the timer itself: a change that came just after would hide behind a later
    // revision.
    const disarm = this.#scope.clock.setTimer(ms, () => {
      timedOut = watchSet.cancel();
      if (timedOut) this.#finish(query, value);
    });
    // If it was aborted, the next round throws the reason.
    const ended = (): void => {
      this.#blocked -= 1;
      disarm();
      if (!timedOut) this.#round(query);
    };
    this.#blocked += 1;
    watchSet.wait({ signal: query.signal }).then(ended, ended);
  }

  #finish<T>({ index, resolve }: Query<T>, value: T): void {
    resolve({ value, index: Math.max(index, this.#replica.revision) });
  }

  #read<T>(read: (reader: Reader) => T, tracking?: Tracking): T {
    const value = read(readerOf((name) => this.#replica.catalog(name), tracking));
    if (!isThenable(value)) return value;
    // The caller never gets this promise, so its rejection would end the process.
    value.then(undefined, () => {});
    // What it read after an await would go untracked, and its changes unnoticed.
    throw invalid("The query's result", "no promise", value);
  }
}
