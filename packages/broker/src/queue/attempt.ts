import type { Records, Transaction } from "@lk/store";
import { type Backoff, LkError, type Scope } from "@lk/watch";
import { backoffMs } from "@lk/watch/internal";
import {
  enqueuedIn,
  type JobName,
  type JobRecord,
  jobError,
  type QueueRecords,
} from "./records.js";

/** How long a handler may ignore its timeout before its actor is crashed to be rid of it. */
const STUCK_AFTER_MS = 60_000;

/** A job, as its handler gets it. */
export interface RunningJob<Payload> {
  readonly id: string;
  readonly key: string | undefined;
  readonly payload: Payload;
  /** 1 for the first. Attempts that were cut off by a crash count. */
  readonly attempt: number;
  /** Aborts when the attempt times out, or the actor or its term ends. */
  readonly signal: AbortSignal;
  /**
   * Commits the transaction's writes together with the job's completion, so they happen exactly
   * once however often the handler runs. It works as `store.transact`, with room for 99 writes.
   * @throws `LK_JOB_TIMEOUT`, or `LK_STALE_DELIVERY` if the job is no longer this attempt's.
   */
  readonly complete: <R>(work: (tx: Transaction) => R | Promise<R>) => Promise<R>;
}

/** Does one job. */
export type JobHandler<Payload> = (job: RunningJob<Payload>) => unknown;

/** A queue's settings, checked and complete. */
export interface Rules {
  readonly maxAttempts: number;
  readonly backoff: Backoff;
  readonly timeoutMs: number;
}

/** What all the attempts of one worker share. */
export interface Workplace<Payload> extends QueueRecords<Payload>, Rules {
  readonly scope: Scope;
  readonly store: Records;
  readonly handler: JobHandler<Payload>;
}

/** The wall time at which to try the job again, or undefined if it has left the queue. */
export type Next = number | undefined;

/** One try at one job: claim it in the store, run the handler, and store what came of it. */
export class Attempt<Payload> {
  readonly #place: Workplace<Payload>;
  readonly #name: JobName;
  #number = 0;
  #deadline = Infinity;
  #completed = false;
  #controller: AbortController | undefined;
  #aborted: unknown;

  constructor(place: Workplace<Payload>, name: JobName) {
    this.#place = place;
    this.#name = name;
  }

  /** Resolves only when the handler has returned, so that no retry can overlap it. */
  async run(): Promise<Next> {
    const claim = await this.#place.store.transact((tx) => this.#claim(tx));
    if (typeof claim !== "object") return claim;
    this.#number = claim.attempts;
    try {
      await this.#handle(claim);
      if (!this.#completed) await this.#complete(() => {});
      return undefined;
    } catch (error) {
      if (this.#completed) return undefined;
      return await this.#place.store.transact((tx) => this.#giveBack(tx, error));
    }
  }

  abort(reason: unknown): void {
    this.#aborted ??= reason;
    this.#controller?.abort(this.#aborted);
  }

  async #claim(tx: Transaction): Promise<JobRecord<Payload> | Next> {
    const record = await this.#read(tx);
    if (record === undefined) return undefined;
    if (record.running) {
      const message = `Attempt ${record.attempts} was cut off: its process, thread or term ended.`;
      return this.#fail(tx, record, new LkError("LK_JOB_INTERRUPTED", message));
    }
    if (record.dueAt > tx.clock.now()) return record.dueAt;
    const claimed = { ...record, attempts: record.attempts + 1, running: true };
    tx.put(this.#place.jobs, this.#name.id, claimed);
    return claimed;
  }

  async #handle({ key, payload, attempts }: JobRecord<Payload>): Promise<void> {
    const { scope, timeoutMs, handler } = this.#place;
    const stuck = (): never => {
      const message =
        `The handler of job "${this.#name.id}" ignores its timeout. Make it stop when its ` +
        "signal aborts.";
      throw new LkError("LK_JOB_STUCK", message);
    };
    this.#deadline = scope.clock.monotonic() + timeoutMs;
    let timer = scope.after(timeoutMs, () => {
      timer = scope.after(STUCK_AFTER_MS, stuck);
      this.abort(this.#timedOut());
    });
    const signal = (): AbortSignal => this.#signal;
    try {
      await handler({
        id: this.#name.id,
        key,
        payload,
        attempt: attempts,
        get signal() {
          return signal();
        },
        complete: (work) => this.#complete(work),
      });
    } finally {
      timer.cancel();
    }
  }

  get #signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#aborted !== undefined) this.#controller.abort(this.#aborted);
    return this.#controller.signal;
  }

  async #complete<R>(work: (tx: Transaction) => R | Promise<R>): Promise<R> {
    const { store, jobs } = this.#place;
    const result = await store.transact(async (tx) => {
      // By the clock, because a handler that blocks its thread keeps the timer from firing.
      if (this.#late) {
        this.abort(this.#timedOut());
        throw this.#timedOut();
      }
      if ((await this.#readOwn(tx)) === undefined) {
        const message = `Job "${this.#name.id}" has been completed, removed or started again.`;
        throw new LkError("LK_STALE_DELIVERY", message, { outcome: "never-started" });
      }
      tx.delete(jobs, this.#name.id);
      return await work(tx);
    });
    this.#completed = true;
    return result;
  }

  async #giveBack(tx: Transaction, error: unknown): Promise<Next> {
    const record = await this.#readOwn(tx);
    // If it is somebody else's now, the next claim finds out what became of it.
    if (record === undefined) return (await this.#read(tx))?.dueAt;
    if (this.#late || !this.#place.scope.closed) {
      return this.#fail(tx, record, this.#late ? this.#timedOut() : error);
    }
    // An orderly stop is not the job's fault, and costs it no attempt.
    const unstarted = { ...record, attempts: record.attempts - 1, running: false };
    tx.put(this.#place.jobs, this.#name.id, unstarted);
    return record.dueAt;
  }

  #fail(tx: Transaction, record: JobRecord<Payload>, error: unknown): Next {
    const { jobs, failed, maxAttempts, backoff, scope } = this.#place;
    const { payload, key, priority, attempts } = record;
    const [id, now] = [this.#name.id, tx.clock.now()];
    if (attempts < maxAttempts) {
      const dueAt = Math.ceil(now + backoffMs(backoff, attempts, scope.random));
      tx.put(jobs, id, { ...record, running: false, dueAt });
      return dueAt;
    }
    tx.delete(jobs, id);
    tx.put(failed, id, {
      id,
      payload,
      key,
      priority,
      attempts,
      error: jobError(error),
      failedAt: now,
    });
    return undefined;
  }

  get #late(): boolean {
    return this.#place.scope.clock.monotonic() >= this.#deadline;
  }

  #timedOut(): LkError {
    const message =
      `Job "${this.#name.id}" took over ${this.#place.timeoutMs} ms. Raise the queue's ` +
      "`timeoutMs`.";
    return new LkError("LK_JOB_TIMEOUT", message);
  }

  async #read(tx: Transaction): Promise<JobRecord<Payload> | undefined> {
    const entry = await tx.get(this.#place.jobs, this.#name.id);
    if (entry === undefined) return undefined;
    const record = { ...entry.value, enqueuedIn: enqueuedIn(entry.value, entry.version) };
    return record.enqueuedIn === this.#name.enqueuedIn ? record : undefined;
  }

  async #readOwn(tx: Transaction): Promise<JobRecord<Payload> | undefined> {
    const record = await this.#read(tx);
    return record?.running && record.attempts === this.#number ? record : undefined;
  }
}
