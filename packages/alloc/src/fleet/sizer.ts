import type { ActorContext } from "@lk/actors";
import type { ReconcileResult } from "@lk/broker";
import { type Books, blankServer } from "./books.js";
import { type Counts, nextStep } from "./plan.js";
import { type FleetRecord, fleetIds, fleets, type ServerRecord } from "./records.js";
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

  /** Takes one step. Its own writes bring about the next. */
  async step(): Promise<ReconcileResult> {
    const { name, concurrency } = this.#settings;
    const fleet = (await this.#ctx.store.get(fleets, name))?.value;
    if (fleet === undefined) return {};
    const { create, retireSpare, retireOld } = nextStep(fleet, this.#counts(fleet));
    const pausedMs = this.#pausedUntil - this.#ctx.clock.monotonic();
    const room = pausedMs > 0 ? 0 : concurrency - this.#roster.count("starting");
    await Promise.all([
      ...this.#victims(fleet, retireSpare, retireOld).map((victim) => this.#retire(victim)),
      this.#add(Math.min(create, room, MOST_AT_ONCE), fleet.generation),
    ]);
    return create > 0 && pausedMs > 0 ? { againAfterMs: pausedMs } : {};
  }

  #counts({ generation }: FleetRecord): Counts {
    const roster = this.#roster;
    const ready = roster.count("ready", generation);
    return {
      held: roster.count("allocated") + roster.count("reserved"),
      starting: roster.count("starting", generation),
      ready,
      oldReady: roster.count("ready") - ready,
    };
  }

  #victims({ generation }: FleetRecord, spare: number, old: number): ServerRecord[] {
    const roster = this.#roster;
    const anyOldStarting = roster.count("starting") > roster.count("starting", generation);
    if (spare + old === 0 && !anyOldStarting) return [];
    const starting = roster.list().filter(({ state }) => state === "starting");
    const ready = roster.expendable(this.#settings.placement);
    const isOld = (server: ServerRecord): boolean => server.generation !== generation;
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
