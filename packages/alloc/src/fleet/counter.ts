import { LkError, type Scope } from "@lk/watch";
import { reportUnknownOptions } from "../unknown-options.js";
import type { Books } from "./books.js";
import { checkDuration, checkLabels, demand } from "./checks.js";
import type { Labels, ServerRecord } from "./records.js";
import type { Placement, Roster } from "./roster.js";

/** A request for a server. */
export interface AllocateRequest {
  /** Asking again with this id gives the same server, for as long as the request has it. */
  readonly requestId: string;
  /** The first of these that any ready server matches is used. Default: any server. */
  readonly selectors?: readonly Labels[];
  /** Default: the fleet's. */
  readonly placement?: Placement;
  /** JSON that is stored with the server. */
  readonly metadata?: unknown;
  /**
   * How long to wait for a server if none is ready. Default 0. When the fleet begins to stop, a
   * request that is waiting fails at once with `LK_SCOPE_CLOSED`, and can be made again.
   */
  readonly waitMs?: number;
  /** Only reserves it: unless it is confirmed within this time, it is ready again. */
  readonly reserveMs?: number;
}

interface Waiter {
  readonly pick: () => string | undefined;
  readonly end: (id?: string) => void;
  readonly fail: (error: unknown) => void;
}

/** Hands out servers. Requests hold no lock: each picks its own server, so they share commits. */
export class Counter {
  readonly #scope: Scope;
  readonly #books: Books;
  readonly #roster: Roster;
  readonly #placement: Placement;
  /** Longest waiting first. The actor's mailbox bounds them. */
  readonly #waiters = new Set<Waiter>();

  constructor(scope: Scope, books: Books, roster: Roster, placement: Placement) {
    this.#scope = scope;
    this.#books = books;
    this.#roster = roster;
    this.#placement = placement;
    scope.stopping.addEventListener("abort", () => {
      for (const waiter of this.#waiters) waiter.fail(fleetStopping());
    });
  }

  /** `signal` is asked for only if the request has to wait, because making it is not free. */
  async allocate(request: AllocateRequest, signal: () => AbortSignal): Promise<ServerRecord> {
    const { selectors = [{}], placement = this.#placement, waitMs = 0 } = checkRequest(request);
    const pick = (): string | undefined => this.#roster.pick(selectors, placement);
    const giveUpAt = this.#scope.clock.monotonic() + waitMs;
    // Even with no server to offer: the request may have one already.
    for (let id = pick(); ; ) {
      const granted = await this.#grant(request, id);
      if (granted !== undefined) return granted;
      const leftMs = giveUpAt - this.#scope.clock.monotonic();
      const next = pick();
      if (next === undefined && id === undefined && leftMs <= 0)
        throw exhausted(request, this.#roster);
      id = next ?? (leftMs > 0 ? await this.#wait(pick, leftMs, signal()) : undefined);
    }
  }

  /** Offers the ready servers to those who are waiting. */
  serveWaiters(): void {
    for (const waiter of this.#waiters) {
      if (this.#roster.count("ready") === 0) return;
      const id = waiter.pick();
      if (id !== undefined) waiter.end(id);
    }
  }

  async #grant(
    request: AllocateRequest,
    id: string | undefined,
  ): Promise<ServerRecord | undefined> {
    const { requestId, metadata, reserveMs } = request;
    try {
      return await this.#books.transact(async ({ tx, get, heldBy, put }) => {
        const [held, offered] = await Promise.all([heldBy(requestId), id && get(id)]);
        const reservedUntil = reserveMs === undefined ? undefined : tx.clock.now() + reserveMs;
        const state = reserveMs === undefined ? "allocated" : "reserved";
        // Whoever asks again has not had the server yet, so its time starts again.
        if (held?.state === "reserved") return put(held, { state, reservedUntil });
        if (held !== undefined || !offered || offered.state !== "ready") return held;
        return put(offered, { state, requestId, metadata, reservedUntil });
      });
    } finally {
      if (id !== undefined) this.#roster.unpick(id);
    }
  }

  #wait(pick: Waiter["pick"], ms: number, signal: AbortSignal): Promise<string | undefined> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      if (this.#scope.stopping.aborted) throw fleetStopping();
      const timer = this.#scope.after(ms, () => waiter.end());
      const leave = (): void => {
        this.#waiters.delete(waiter);
        timer.cancel();
        signal.removeEventListener("abort", abort);
      };
      const fail = (error: unknown): void => {
        leave();
        reject(error);
      };
      const abort = (): void => fail(signal.reason);
      const end = (id?: string): void => {
        leave();
        resolve(id);
      };
      const waiter: Waiter = { pick, end, fail };
      signal.addEventListener("abort", abort);
      this.#waiters.add(waiter);
    });
  }
}

/** Gives the placement back, or throws. */
export function checkPlacement(placement: Placement): Placement {
  const ok = placement === "packed" || placement === "distributed";
  demand(ok, "placement", '"packed" or "distributed"', placement);
  return placement;
}

function checkRequest(request: AllocateRequest): AllocateRequest {
  const { requestId, selectors = [{}], placement, waitMs, reserveMs } = request ?? {};
  reportUnknownOptions("fleet.allocate", request, [
    "requestId",
    "selectors",
    "placement",
    "metadata",
    "waitMs",
    "reserveMs",
  ]);
  demand(typeof requestId === "string" && requestId !== "", "requestId", "a string", requestId);
  demand(Array.isArray(selectors) && selectors.length > 0, "selectors", "a list", selectors);
  for (const selector of selectors) checkLabels("A selector", selector);
  if (placement !== undefined) checkPlacement(placement);
  if (waitMs !== undefined) checkDuration("waitMs", waitMs, 0);
  if (reserveMs !== undefined) checkDuration("reserveMs", reserveMs);
  return request;
}

function fleetStopping(): LkError {
  const message = "The fleet is stopping, and starts no more servers. Ask again.";
  return new LkError("LK_SCOPE_CLOSED", message);
}

function exhausted({ selectors, waitMs }: AllocateRequest, roster: Roster): LkError {
  const what = selectors === undefined ? "No server" : "No server that matches the selectors";
  const counts = Object.entries(roster.counts()).map(([state, count]) => `${count} ${state}`);
  const remedy = waitMs
    ? "Scale up, or see if the driver is failing"
    : "Give a `waitMs`, or scale up";
  const message = `${what} was ready within ${waitMs ?? 0} ms (${counts.join(", ")}). ${remedy}.`;
  return new LkError("LK_FLEET_EXHAUSTED", message);
}
