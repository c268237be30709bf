import { collection, type Records, type Transaction } from "@lk/store";
import { checkChoice, checkFunction, checkMs, checkOptions } from "@lk/watch/internal";
import { requireLeader, type WorkContext } from "../context.js";
import type { RunningJob } from "../queue/attempt.js";
import { checkShortName, QUEUE_OPTIONS, Queue, type QueueOptions } from "../queue/queue.js";
import { type JobError, recordsOf } from "../queue/records.js";
import { reconcile } from "../reconcile.js";
import { lastTickBy, type Timetable, timetableOf, type When } from "./timetable.js";

/** A schedule has one job at a time, always under this id. */
const TICK = "tick";
/** The wall clock can be set, so a long wait is taken in steps. */
const LONGEST_WAIT_MS = 60_000;

/**
 * A schedule: when it ticks, what becomes of ticks that are missed, and how one is retried. Here
 * `timeoutMs` defaults to an hour.
 */
export type ScheduleOptions = When &
  QueueOptions & {
    /**
     * Of the ticks that were missed: run only the "latest" (the default), "all" in order, or
     * "none".
     */
    readonly missed?: "latest" | "all" | "none";
    /**
     * How late a tick may start without being missed. It should outlast a failover. Default 60,000.
     */
    readonly graceMs?: number;
  };

/** One tick, as its handler gets it. `at` is the wall time for which it was due. */
export interface Tick extends Pick<RunningJob<unknown>, "attempt" | "signal" | "complete"> {
  readonly at: number;
}

/** What the store knows of a schedule. Times are wall times in ms. */
export interface ScheduleStatus {
  /** When its next tick is due. Undefined until a leader has run it. */
  readonly nextAt: number | undefined;
  /** The latest tick that used up its attempts. */
  readonly lastFailure: { readonly at: number; readonly error: JobError } | undefined;
}

interface ScheduleRecord {
  readonly rule: string;
  /** Every tick up to this time has been started or passed over. */
  readonly through: number;
}

const schedules = collection<ScheduleRecord>("lk.schedules");

/**
 * Work that the leader does by the clock. Each tick becomes a durable job, in the transaction that
 * moves the schedule on, so no failover can double or skip one.
 */
export class Schedule {
  readonly name: string;
  readonly #timetable: Timetable;
  readonly #queue: Queue<number>;
  readonly #missed: Required<ScheduleOptions>["missed"];
  readonly #graceMs: number;

  /** @internal */
  constructor(name: string, options: ScheduleOptions) {
    this.name = checkShortName("A schedule's name", name);
    this.#timetable = timetableOf(options);
    this.#queue = new Queue(`lk.schedule.${name}`, {
      ...options,
      timeoutMs: options.timeoutMs ?? 3_600_000,
    });
    this.#missed = checkChoice("missed", options.missed ?? "latest", ["latest", "all", "none"]);
    this.#graceMs = checkMs("graceMs", options.graceMs ?? 60_000, 1);
  }

  /**
   * Runs `handler` at each tick for as long as the actor lives, beside its turns. Ticks run in
   * order, one at a time. One that throws or is cut off is tried again, as a job of a durable queue
   * is.
   * @throws `LK_LEADER_REQUIRED` in an actor that runs on every replica.
   */
  async run(ctx: WorkContext, handler: (tick: Tick) => unknown): Promise<void> {
    requireLeader(ctx, `The schedule "${this.name}"`);
    checkFunction("handler", handler);
    await this.#queue.work(ctx, ({ payload: at, attempt, signal, complete }) =>
      handler({ at, attempt, signal, complete }),
    );
    let nextAt = 0;
    const advance = async (): Promise<{ againAfterMs: number }> => {
      const now = ctx.clock.now();
      if (now >= nextAt) nextAt = await ctx.store.transact((tx) => this.#advance(tx));
      // One that was due already is waiting for the tick before it, whose end wakes this loop.
      const leftMs = nextAt <= now ? Infinity : Math.max(0, nextAt - ctx.clock.now());
      return { againAfterMs: Math.min(leftMs, LONGEST_WAIT_MS) };
    };
    const { jobs } = recordsOf(this.#queue.name);
    const loop = await reconcile(ctx, jobs, advance, { concurrency: 1, resyncMs: Infinity });
    loop.trigger(TICK);
  }

  /** Reads the schedule's state, on any replica. */
  async status(store: Records): Promise<ScheduleStatus> {
    const through = (await store.get(schedules, this.name))?.value.through;
    const [failed] = await this.#queue.failed(store);
    return {
      nextAt: through === undefined ? undefined : this.#timetable.after(through, through),
      lastFailure: failed && { at: failed.payload, error: failed.error },
    };
  }

  /** Starts the next tick if it is due and the last has ended. Gives the time of the one after. */
  async #advance(tx: Transaction): Promise<number> {
    const timetable = this.#timetable;
    const { rule } = timetable;
    const now = tx.clock.now();
    const stored = (await tx.get(schedules, this.name))?.value;
    // A new or changed schedule owes nothing for the past.
    let through = stored?.rule === rule ? stored.through : Math.max(now, stored?.through ?? 0);
    let tick = timetable.after(through, through);
    if (this.#missed !== "all" && tick < now - this.#graceMs) {
      tick = lastTickBy(timetable, tick, now - this.#graceMs - 1);
      if (this.#missed === "none") [through, tick] = [tick, timetable.after(tick, tick)];
    }
    if (tick <= now) {
      const { status } = await this.#queue.enqueue(tx, tick, { id: TICK });
      if (status === "accepted") through = tick;
    }
    if (stored?.rule !== rule || stored.through !== through) {
      tx.put(schedules, this.name, { rule, through });
    }
    return timetable.after(through, through);
  }
}

/**
 * Declares a schedule. Nothing runs until an actor calls its `run`.
 * @throws `LK_INVALID_SCHEDULE` for a bad expression or time zone.
 */
export function defineSchedule(name: string, options: ScheduleOptions): Schedule {
  const own = ["cron", "timeZone", "everyMs", "missed", "graceMs"] as const;
  checkOptions("defineSchedule", options, [...own, ...QUEUE_OPTIONS]);
  return new Schedule(name, options);
}
