import { LkError } from "@lk/watch";
import { checkMs, invalid, reportUnknownOptions } from "@lk/watch/internal";
import type { Entry } from "./entry.js";
import { checkJob, JOB_FIELDS, type Job } from "./job.js";
import type { Spell } from "./spell.js";

/**
 * One consumer's hold on a job, until it acks, nacks or blocks it, or its time runs out. After any
 * of those, or once the broker is disabled, each method throws `LK_STALE_DELIVERY` and does
 * nothing.
 */
export interface Delivery<Payload = unknown> {
  readonly job: Job<Payload>;
  /** Differs for every delivery that this broker makes. */
  readonly token: number;
  /** 1 for the first delivery. */
  readonly attempt: number;
  /** Forgets the job, and passes its key on. */
  ack(): void;
  /**
   * Has the job delivered again after the backoff, or after `delayMs`, keeping its key meanwhile.
   * After its last attempt it moves to the failed queue instead.
   */
  nack(options?: { readonly delayMs?: number }): void;
  /** Starts the ack timeout again, in full. It also ends a pause. */
  extend(): void;
  /** Stops the ack timeout until `extend` is called. */
  pause(): void;
  /**
   * Has this job, or a new version with its id, enqueued afresh once this delivery is acked. The
   * last call counts, and a nack or a timeout discards it.
   */
  requeue(job?: Job<Payload>): void;
  /**
   * Passes the key on and parks the job until one of the resources is unblocked, or any at all if
   * the list is empty. If that has happened since the delivery began, it is ready again at once.
   */
  block(resources: readonly string[]): void;
}

/** The one implementation of `Delivery`. */
export class Handout implements Delivery {
  readonly job: Job;
  readonly token: number;
  readonly attempt: number;
  readonly entry: Entry;
  expiresAt = Infinity;
  /** Its index among the spell's handouts, or -1 once it is over. */
  index = -1;
  readonly #spell: Spell;
  readonly #releases: number;
  #requeued: Job | undefined;

  constructor(spell: Spell, entry: Entry, token: number) {
    this.job = entry.job;
    this.token = token;
    this.attempt = entry.attempts;
    this.entry = entry;
    this.#spell = spell;
    this.#releases = spell.backlog.blocked.releases;
  }

  ack(): void {
    const { backlog } = this.#end();
    backlog.complete(this.entry);
    if (this.#requeued !== undefined) backlog.add(this.#requeued);
    this.#spell.changed();
  }

  nack(options: { readonly delayMs?: number } = {}): void {
    reportUnknownOptions("delivery.nack", options, ["delayMs"]);
    const { delayMs } = options;
    if (delayMs !== undefined) checkMs("delayMs", delayMs);
    this.#end().backlog.retry(this.entry, delayMs);
    this.#spell.changed();
  }

  extend(): void {
    this.#current().time(this);
  }

  pause(): void {
    this.#current();
    this.expiresAt = Infinity;
  }

  requeue(given?: Job): void {
    reportUnknownOptions("delivery.requeue", given, JOB_FIELDS);
    const job = given === undefined ? this.#again() : given;
    checkJob(job);
    if (job.id !== this.job.id) throw invalid("The id to requeue", `"${this.job.id}"`, job.id);
    this.#current();
    this.#requeued = job;
  }

  block(resources: readonly string[]): void {
    checkResources(resources);
    const { backlog } = this.#end();
    backlog.remove(this.entry);
    const job = this.job.attempts ? this.#again() : this.job;
    // A newer version may well need something else.
    if (this.#requeued !== undefined) backlog.add(this.#requeued);
    else backlog.addBlocked(job, resources, this.#releases, this.entry.arrival);
    this.#spell.changed();
  }

  #again(): Job {
    return { ...this.job, delayMs: undefined, at: undefined, attempts: undefined };
  }

  #end(): Spell {
    this.#current().takeBack(this);
    return this.#spell;
  }

  #current(): Spell {
    const spell = this.#spell;
    // By the clock as well, because a consumer that blocks the thread keeps the timer from firing.
    const inTime = this.expiresAt === Infinity || spell.scope.clock.monotonic() < this.expiresAt;
    if (this.index >= 0 && inTime && !spell.scope.closed) return spell;
    throw new LkError(
      "LK_STALE_DELIVERY",
      `This delivery of "${this.job.id}" is over: it was settled or timed out, or the broker was ` +
        "disabled. Call extend() during long work, or raise `ackTimeoutMs`.",
    );
  }
}

/** Refuses a lone string, which would be taken letter by letter. */
export function checkResources(resources: readonly string[]): void {
  if (!Array.isArray(resources)) throw invalid("resources", "an array of strings", resources);
}
