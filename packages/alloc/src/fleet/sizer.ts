import type { ActorContext } from "@lk/actors";
import type { ReconcileResult } from "@lk/broker";
import { type Books, blankServer } from "./books.js";
import { type Counts, nextStep } from "./plan.js";
import { fleetIds, fleets, type ServerRecord, type ServerState } from "./records.js";
import { activeRollout, type Target, targetOf } from "./rollout.js";
import type { Roster } from "./roster.js";
import type { Settings } from "./settings.js";

/** With the record of the ids, this many fit in a transaction. */
const MOST_AT_ONCE = 99;
const RETIRE_AT_ONCE = 1_000;

/** Decides which servers should start and which should go, and writes that. It calls no driver. */
export class Sizer {
  readonly #ctx: ActorContext;
  readonly #settings: Settings;
  readonly #books: Books;
  readonly #roster: Roster;
  #failures = 0;
  #pausedUntil = -Infinity;

  constructor(ctx: ActorContext, settings: Settings, books: Books, roster: Roster) {
    this.#ctx = ctx;
    this.#settings = settings;
    this.#books = books;
    this.#roster = roster;
  }

  /** Hears how a `create` went. Servers that fail together count as one failure. */
  noteCreate(succeeded: boolean): void {
    const { clock, random } = this.#ctx;
    const { minMs, maxMs } = this.#settings.backoff;
    if (succeeded) this.#failures = 0;
    if (succeeded || clock.monotonic() < this.#pausedUntil) return;
    const fullMs = Math.min(maxMs, minMs * 2 ** this.#failures++);
    this.#pausedUntil = clock.monotonic() + fullMs * (1 - random() / 2);
  }

  /** Takes one step. Its own writes bring about the next. `waiting` counts requests that wait. */
  async step(waiting: () => number): Promise<ReconcileResult> {
    const { name, concurrency } = this.#settings;
    const fleet = (await this.#ctx.store.get(fleets, name))?.value;
    if (fleet === undefined) return {};
    const target = targetOf(fleet);
    const counts = this.#counts(target, waiting());
    const { create, retireSpare, retireOld } = nextStep(fleet, counts);
    const hasRolledOut =
      activeRollout(fleet, fleet.generation) && counts.oldReady === 0 && this.#anyProven(target);
    const pausedMs = this.#pausedUntil - this.#ctx.clock.monotonic();
    const room = pausedMs > 0 ? 0 : concurrency - this.#roster.count("starting");
    await Promise.all([
      ...this.#victims(target, retireSpare, retireOld).map((victim) => this.#retire(victim)),
      this.#add(Math.min(create, room, MOST_AT_ONCE), target.generation),
      hasRolledOut && this.#endRollout(fleet.generation),
    ]);
    return create > 0 && pausedMs > 0 ? { againAfterMs: pausedMs } : {};
  }

  #counts({ generation, keeps }: Target, waiting: number): Counts {
    const roster = this.#roster;
    const ready = roster.count("ready", keeps);
    return {
      held: roster.count("allocated") + roster.count("reserved"),
      waiting,
      starting: roster.count("starting", (each) => each === generation),
      ready,
      proven: this.#proven("ready", keeps),
      oldReady: roster.count("ready") - ready,
    };
  }

  /** A server is known to work if its last check passed or, with no checks, once it is created. */
  #proven(state: ServerState, keeps: Target["keeps"]): number {
    if (this.#settings.driver.check === undefined) return this.#roster.count(state, keeps);
    return this.#roster.countHealthy(state, keeps);
  }

  #anyProven({ keeps }: Target): boolean {
    const states = ["ready", "reserved", "allocated"] as const;
    return states.some((state) => this.#proven(state, keeps) > 0);
  }

  /** Forgets an update that has succeeded, so that no later failure can pause or undo it. */
  #endRollout(generation: number): Promise<void> {
    const { name } = this.#settings;
    return this.#ctx.store.transact(async (tx) => {
      const fleet = (await tx.get(fleets, name))?.value;
      if (fleet === undefined || activeRollout(fleet, generation) === undefined) return;
      tx.put(fleets, name, { ...fleet, rollout: undefined });
    });
  }

  #victims({ generation, keeps }: Target, spare: number, old: number): ServerRecord[] {
    const roster = this.#roster;
    const anyOldStarting = roster.count("starting", (each) => each !== generation) > 0;
    if (spare + old === 0 && !anyOldStarting) return [];
    const starting = roster.list().filter(({ state }) => state === "starting");
    const ready = roster.expendable(this.#settings.placement);
    const isOld = (server: ServerRecord): boolean =>
      server.state === "starting" ? server.generation !== generation : !keeps(server.generation);
    return [
      ...starting.filter(isOld),
      ...ready.filter(isOld).slice(0, old),
      ...[...starting.reverse(), ...ready].filter((server) => !isOld(server)).slice(0, spare),
    ].slice(0, RETIRE_AT_ONCE);
  }

  /**
   * Only if it is still as it was when chosen. An allocation writes the same record, so one wins.
   */
  #retire({ id, writes }: ServerRecord): Promise<boolean> {
    return this.#books.change(id, (server) => server.writes === writes && { state: "shutdown" });
  }

  async #add(count: number, generation: number): Promise<void> {
    if (count <= 0) return;
    const { name } = this.#settings;
    const fresh = Math.floor(this.#ctx.random() * 36 ** 5).toString(36);
    await this.#books.transact(async ({ tx, put }) => {
      const { prefix = fresh, last = 0 } = (await tx.get(fleetIds, name))?.value ?? {};
      for (let n = 1; n <= count; n++)
        put(blankServer(`${name}-${prefix}-${last + n}`, generation), {});
      tx.put(fleetIds, name, { prefix, last: last + count });
    });
  }
}
