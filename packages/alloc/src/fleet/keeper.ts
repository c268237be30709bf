import type { ActorContext } from "@lk/actors";
import type { ReconcileResult } from "@lk/broker";
import { LkError, type Scope } from "@lk/watch";
import { type Books, blankServer, UNCLAIMED } from "./books.js";
import { checkLabels, demand } from "./checks.js";
import type { CreatedServer, DriverCall } from "./driver.js";
import { fleets, type ServerRecord } from "./records.js";
import type { Settings } from "./settings.js";

const FAILED_CHECKS = 3;
const SWEEP_EVERY_MS = 60_000;

/** What the keeper tells the rest of the fleet. */
export interface KeeperListener {
  created(succeeded: boolean): void;
  failed(error: unknown): void;
}

/** Does for each server what its committed state asks for. Only it calls the driver. */
export class Keeper {
  readonly #ctx: ActorContext;
  readonly #scope: Scope;
  readonly #settings: Settings;
  readonly #books: Books;
  readonly #listener: KeeperListener;
  readonly #creating = new Map<string, AbortController>();
  readonly #health = new Map<string, { readonly dueAt: number; readonly failures: number }>();

  constructor(ctx: ActorContext, settings: Settings, books: Books, listener: KeeperListener) {
    this.#ctx = ctx;
    this.#scope = ctx.child("driver");
    this.#settings = settings;
    this.#books = books;
    this.#listener = listener;
  }

  /** False of a server in a state that only a request, or the sizer, can change. */
  needsTending({ state }: ServerRecord): boolean {
    const settled = state === "ready" || state === "allocated";
    return !settled || this.#settings.driver.check !== undefined;
  }

  /** One server's turn. It never has two at once, so a `destroy` waits for its `create`. */
  async tend(id: string): Promise<ReconcileResult> {
    const { store } = this.#ctx;
    const server = (await store.get(this.#books.collections.servers, id))?.value;
    const state = server?.state;
    if (server && (state === "ready" || state === "reserved" || state === "allocated")) {
      return { againAfterMs: Math.min(await this.#expire(server), await this.#check(server)) };
    }
    this.#health.delete(id);
    // The roster's own watch says nothing of a record that came and went while it was busy.
    if (server === undefined) this.#books.forget(id);
    if (server && state === "starting") await this.#create(server);
    if (state === "unhealthy") {
      await this.#books.change(id, (now) => now.requestId === undefined && { state: "shutdown" });
    } else if (state === "shutdown") {
      await this.#call((call) => this.#settings.driver.destroy({ ...call, id }));
      await store.delete(this.#books.collections.servers, id);
    }
    return {};
  }

  /** Stops waiting for the creation of a server that is no longer wanted. */
  interrupt(id: string): void {
    this.#creating.get(id)?.abort(new LkError("LK_CANCELLED", `"${id}" is no longer wanted.`));
  }

  /** Gives each server that the driver has, and the store has not, a record that shuts it down. */
  async sweep(): Promise<ReconcileResult> {
    const { driver } = this.#settings;
    if (driver.list === undefined) return {};
    const ids = await this.#call((call) => driver.list?.(call));
    // A string is iterable too, and each of its letters would be destroyed as an orphan.
    demand(typeof ids !== "string", "The result of list()", "a list of ids", ids);
    for (const id of new Set(ids)) {
      if (await this.#ctx.store.get(this.#books.collections.servers, id)) continue;
      // A record is committed before its `create`, so one that is absent now is absent for good.
      await this.#books.transact(async ({ get, put }) => {
        if ((await get(id)) === undefined) put(blankServer(id, 0), { state: "shutdown" });
      });
    }
    return { againAfterMs: SWEEP_EVERY_MS };
  }

  async #create({ id, generation }: ServerRecord): Promise<void> {
    const { name, driver } = this.#settings;
    const controller = new AbortController();
    const become = (changes: Partial<ServerRecord>): Promise<boolean> =>
      this.#books.change(id, ({ state }) => state === "starting" && changes);
    this.#creating.set(id, controller);
    try {
      const fleet = (await this.#ctx.store.get(fleets, name))?.value;
      // Its template is gone, and the sizer is about to shut it down.
      if (fleet?.generation !== generation) return;
      const { template } = fleet;
      const made = await this.#call((call) => driver.create({ ...call, id, template }), controller);
      await become({ state: "ready", ...checkCreated(made ?? {}) });
      this.#listener.created(true);
    } catch (error) {
      if (this.#scope.closed || controller.signal.reason?.code === "LK_CANCELLED") return;
      this.#listener.created(false);
      this.#listener.failed(error);
      await become({ state: "shutdown" });
    } finally {
      this.#creating.delete(id);
    }
  }

  /** Ends a reservation whose time is up, and gives the time until it should be looked at again. */
  async #expire({ id, reservedUntil = Infinity }: ServerRecord): Promise<number> {
    const { clock } = this.#ctx;
    if (reservedUntil > clock.now()) return reservedUntil - clock.now();
    const isOver = (server: ServerRecord): boolean =>
      server.state === "reserved" && server.reservedUntil === reservedUntil;
    await this.#books.change(id, (server) => isOver(server) && { state: "ready", ...UNCLAIMED });
    return Infinity;
  }

  /** Checks the server if that is due, and gives the time until it next is. */
  async #check({ id, details }: ServerRecord): Promise<number> {
    const { driver, checkEveryMs } = this.#settings;
    if (driver.check === undefined) return Infinity;
    const { clock } = this.#ctx;
    const last = this.#health.get(id) ?? { dueAt: clock.monotonic() + checkEveryMs, failures: 0 };
    this.#health.set(id, last);
    if (last.dueAt > clock.monotonic()) return last.dueAt - clock.monotonic();
    const check = (call: DriverCall): unknown => driver.check?.({ ...call, id, details });
    const healthy = await this.#call(check, undefined, checkEveryMs).catch((error: unknown) => {
      if (!this.#scope.closed) this.#listener.failed(error);
      return false;
    });
    const failures = healthy || this.#scope.closed ? 0 : last.failures + 1;
    this.#health.set(id, { dueAt: clock.monotonic() + checkEveryMs, failures });
    if (failures >= FAILED_CHECKS) await markUnhealthy(this.#books, id);
    return checkEveryMs;
  }

  /**
   * Calls the driver with a deadline. Only then is a driver that ignores its signal left behind.
   */
  async #call<T>(
    work: (call: DriverCall) => T | Promise<T>,
    controller = new AbortController(),
    timeoutMs = this.#settings.timeoutMs,
  ): Promise<T> {
    const scope = this.#scope.child("call");
    const { signal } = controller;
    scope.signal.addEventListener(
      "abort",
      () => this.#scope.closed && controller.abort(scope.signal.reason),
    );
    try {
      return await new Promise<T>((resolve, reject) => {
        scope.after(timeoutMs, () => {
          const message = `The driver of "${this.#settings.name}" took over ${timeoutMs} ms.`;
          controller.abort(new LkError("LK_DRIVER_TIMEOUT", message));
          reject(signal.reason);
        });
        const call: DriverCall = { term: this.#ctx.term, signal, fleet: this.#settings.name };
        Promise.resolve(work(call)).then(resolve, reject);
      });
    } finally {
      await scope.close();
    }
  }
}

/** One that is allocated keeps its request, and with it is kept from being destroyed. */
export function markUnhealthy(books: Books, id: string): Promise<boolean> {
  return books.change(id, ({ state }) => {
    if (state === "shutdown" || state === "unhealthy") return false;
    return state === "allocated" ? { state: "unhealthy" } : { state: "unhealthy", ...UNCLAIMED };
  });
}

function checkCreated({
  labels = {},
  node,
  details,
}: CreatedServer<unknown>): Partial<ServerRecord> {
  demand(node === undefined || typeof node === "string", "A server's node", "a string", node);
  return { labels: checkLabels("A server's labels", labels), node, details };
}
