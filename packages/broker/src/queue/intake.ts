import type { Change, Collection } from "@lk/store";
import { partOf } from "@lk/watch/internal";
import type { Broker } from "../broker/broker.js";
import type { Job } from "../broker/job.js";
import type { WorkContext } from "../context.js";
import { JOBS_PER_TRANSACTION } from "./enqueue.js";
import { enqueuedIn, type JobName, type JobRecord } from "./records.js";

/** Which of a queue's `count` workers one is, counting from 0. */
export interface Share {
  readonly index: number;
  readonly count: number;
}

/** Keeps one worker's part of a queue's records in a broker, which decides what runs next. */
export class Intake {
  readonly #broker: Broker<JobName>;
  readonly #queue: string;
  /** For each record of this share, the id that its job has in the broker. */
  readonly #current = new Map<string, string>();

  constructor(broker: Broker<JobName>, queue: string) {
    this.#broker = broker;
    this.#queue = queue;
  }

  /** Follows the records until the actor ends. Resolves once the watch is registered. */
  async follow(ctx: WorkContext, jobs: Collection<JobRecord>, share: Share): Promise<void> {
    const isOurs = (key: string): boolean =>
      ctx.owns(key) && partOf(key, share.count, "worker") === share.index;
    await ctx.watch(jobs, (changes) => this.#absorb(changes, isOurs));
  }

  /** False of a job whose record has been removed or replaced since it was taken in. */
  isCurrent({ id, payload }: Job<JobName>): boolean {
    return payload !== undefined && this.#current.get(payload.id) === id;
  }

  #absorb(changes: readonly Change<JobRecord>[], isOurs: (key: string) => boolean): void {
    const arrivals = new Map<string, Job<JobName>>();
    for (const change of changes) {
      const job = change.type === "put" ? jobOf(this.#queue, change) : undefined;
      const before = this.#current.get(change.key);
      if (before === job?.id) continue;
      // A put can end a job too: a watch that is behind does not show the delete before it.
      if (before !== undefined) this.#broker.cancel(before);
      this.#current.delete(change.key);
      arrivals.delete(change.key);
      if (job === undefined || !isOurs(change.value.key ?? change.key)) continue;
      this.#current.set(change.key, job.id);
      arrivals.set(change.key, job);
    }
    this.#broker.enqueueAll([...arrivals.values()].sort(retriesFirst));
  }
}

function jobOf(queue: string, change: Change<JobRecord>): Job<JobName> {
  const { key, priority, position, dueAt, attempts } = change.value;
  const name = { id: change.key, enqueuedIn: enqueuedIn(change.value, change.revision) };
  const id = `${name.enqueuedIn}/${name.id}`;
  const order = name.enqueuedIn * JOBS_PER_TRANSACTION + position;
  return { id, queue, key, priority, order, at: dueAt, attempts, payload: name };
}

/** A key goes to the first job that asks. That must be the one which had it, or else the next. */
function retriesFirst(a: Job, b: Job): number {
  const lead = (pick: (job: Job) => number | undefined): number => (pick(b) ?? 0) - (pick(a) ?? 0);
  return lead((job) => job.attempts) || lead((job) => job.priority) || -lead((job) => job.order);
}
