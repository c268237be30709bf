import type { Change } from "@lk/store";
import { LkError } from "@lk/watch";
import { checkCount, checkFunction, invalid, partOf } from "@lk/watch/internal";
import { Broker } from "../broker/broker.js";
import type { Delivery } from "../broker/delivery.js";
import type { Job } from "../broker/job.js";
import { consume, type WorkContext } from "../context.js";
import { Attempt, type JobHandler, type Rules, type Workplace } from "./attempt.js";
import { JOBS_PER_TRANSACTION } from "./enqueue.js";
import { enqueuedIn, type JobName, type JobRecord, type QueueRecords } from "./records.js";

const STORE_RETRY_MS = 1_000;
const STORE_OUTAGES = ["LK_STORE_UNAVAILABLE", "LK_STORE_BUSY", "LK_COMMIT_UNKNOWN", "LK_FENCED"];

/** The settings of a queue's worker. */
export interface WorkOptions {
  /** How many jobs it runs at once. Default 1. */
  readonly concurrency?: number;
  /**
   * Splits a queue by key among `count` workers, such as one for each thread. This one takes the
   * share `index`, from 0. Without it, a queue must have one worker only.
   */
  readonly share?: { readonly index: number; readonly count: number };
}

/** Mirrors a queue's records in a broker, which decides what runs next, and runs that. */
export async function startWorker<Payload>(
  ctx: WorkContext,
  queue: string,
  records: QueueRecords<Payload>,
  rules: Rules,
  handler: JobHandler<Payload>,
  { concurrency = 1, share = { index: 0, count: 1 } }: WorkOptions,
): Promise<void> {
  checkFunction("handler", handler);
  if (checkCount("share.index", share.index, 0) >= checkCount("share.count", share.count)) {
    throw invalid("share.index", "less than share.count", share.index);
  }
  const scope = ctx.child(queue);
  const place: Workplace<Payload> = { ...records, ...rules, scope, store: ctx.store, handler };
  // The store bounds the jobs, and counts and times the attempts.
  const unlimited = { capacity: Infinity, maxAttempts: Infinity, ackTimeoutMs: Infinity };
  const broker = new Broker<JobName>(unlimited);
  const running = new Set<Attempt<Payload>>();
  /** For each record of this share, the id that its job has in the broker. */
  const current = new Map<string, string>();
  broker.enable(scope);
  ctx.gauge("jobs", queue, () => broker.stats());
  scope.signal.addEventListener("abort", () => {
    for (const attempt of running) attempt.abort(scope.signal.reason);
  });

  consume(scope, broker, queue, concurrency, async (delivery: Delivery<JobName>) => {
    const name = delivery.job.payload as JobName;
    const attempt = new Attempt(place, name);
    running.add(attempt);
    const next = await attempt
      .run()
      .catch((error: unknown) => {
        if (!(error instanceof LkError && STORE_OUTAGES.includes(error.code))) throw error;
        return scope.clock.now() + STORE_RETRY_MS;
      })
      .finally(() => running.delete(attempt));
    // One that was removed while it ran could not be cancelled then.
    if (next === undefined || current.get(name.id) !== delivery.job.id) delivery.ack();
    else delivery.nack({ delayMs: Math.max(0, next - scope.clock.now()) });
  });

  const isOurs = (key: string): boolean =>
    ctx.owns(key) && partOf(key, share.count, "worker") === share.index;
  await ctx.watch(records.jobs, (changes) => {
    const arrivals = new Map<string, Job<JobName>>();
    for (const change of changes) {
      const job = change.type === "put" ? jobOf(queue, change) : undefined;
      const before = current.get(change.key);
      if (before === job?.id) continue;
      // A put can end a job too: a watch that is behind does not show the delete before it.
      if (before !== undefined) broker.cancel(before);
      current.delete(change.key);
      arrivals.delete(change.key);
      if (job === undefined || !isOurs(change.value.key ?? change.key)) continue;
      current.set(change.key, job.id);
      arrivals.set(change.key, job);
    }
    broker.enqueueAll([...arrivals.values()].sort(retriesFirst));
  });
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
