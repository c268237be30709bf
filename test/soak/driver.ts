import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { ActorEvent } from "@lk/actors";
import type { Reader, Store } from "@lk/store";
import type { Scope } from "@lk/watch";
import { cutOff } from "./cut-off.ts";
import { labels, orders, pulses, shipments } from "./records.ts";
import { LEASE, type Replica, TTL_MS } from "./replica.ts";
import { count, type Tally } from "./tally.ts";

// The periods here share no factor, so that every combination of them comes up.
/** Most terms end at once and leave their work to the next. These wait for the backlog. */
const CATCH_UP_EVERY = 3;
const MOST_OPEN_ORDERS = 2;
const CUT_A_START_EVERY = 11;

interface Reign {
  readonly leader: Replica;
  readonly follower: Replica;
  readonly term: number;
}

/** Takes two replicas from term to term, and ends each with work in flight. */
export class Driver {
  /** The terms that have been served and ended. */
  terms = 0;
  readonly #scope: Scope;
  readonly #replicas: readonly [Replica, Replica];
  readonly #store: Store;
  readonly #tally: Tally;
  readonly #inFlight = new Set<Promise<unknown>>();
  #lastEnded = 0;
  #cutNextStart = false;
  #onElected: (() => void) | undefined;

  constructor(scope: Scope, replicas: readonly [Replica, Replica], tally: Tally) {
    this.#scope = scope;
    this.#replicas = replicas;
    this.#store = replicas[0].store;
    this.#tally = tally;
    for (const { supervisor } of replicas) {
      supervisor.on("elected", () => this.#onElected?.());
      supervisor.on("started", (event) => this.#started(event));
    }
  }

  async runTerm(): Promise<void> {
    const reign = await this.#reign();
    const { leader, follower, term } = reign;
    if (this.terms % CATCH_UP_EVERY === 0) {
      await this.#forward(follower);
      await this.#until((reader) => reader.list(orders).length <= MOST_OPEN_ORDERS);
    }

    this.#leaveRunning(this.#order(reign));
    this.#leaveRunning(leader.bill());
    this.#leaveRunning(this.#forward(follower));
    // So that the end finds that work at different stages.
    for (let turns = this.terms % 7; turns > 0; turns--) await nextTurn();

    this.#cutNextStart = this.terms % CUT_A_START_EVERY === 0;
    // In twos, or each replica would only ever meet one kind of ending.
    const resigns = this.terms % 4 < 2;
    await (resigns ? this.#resign(reign) : this.#revoke(term));
    count(this.#tally, resigns ? "terms resigned" : "terms lost");
    this.terms += 1;
  }

  /**
   * Lets the work finish, and holds the lease itself while `measure` runs. Both replicas are then
   * followers with nothing to do, which makes one measurement comparable with the next.
   */
  async atRest<T>(measure: () => Promise<T>): Promise<T> {
    this.#cutNextStart = false;
    await Promise.all(this.#inFlight);
    await this.#until((reader) => reader.list(orders).length + reader.list(labels).length === 0);
    const { leases } = this.#store;
    for (;;) {
      const { term } = await this.#reign();
      const [, bid] = await Promise.all([
        this.#revoke(term),
        leases.acquire(LEASE, { holder: "the soak itself", ttlMs: TTL_MS }),
      ]);
      if (!bid.won) continue;
      const renewal = this.#scope.every(TTL_MS / 5, () => leases.renew(bid.fence, TTL_MS));
      try {
        return await measure();
      } finally {
        renewal.cancel();
        await leases.release(bid.fence);
      }
    }
  }

  async #reign(): Promise<Reign> {
    for (;;) {
      const [a, b] = this.#replicas;
      for (const [leader, follower] of [[a, b] as const, [b, a] as const]) {
        const { term = 0 } = leader.supervisor;
        if (term > this.#lastEnded) return { leader, follower, term };
      }
      await new Promise<void>((resolve) => (this.#onElected = resolve));
    }
  }

  #started({ term = 0 }: ActorEvent): void {
    if (!this.#cutNextStart || term <= this.#lastEnded) return;
    this.#cutNextStart = false;
    count(this.#tally, "further terms lost during start");
    this.#leaveRunning(this.#revoke(term));
  }

  #resign({ leader, term }: Reign): Promise<void> {
    this.#lastEnded = term;
    return leader.supervisor.resign();
  }

  #revoke(term: number): Promise<void> {
    this.#lastEnded = term;
    return this.#store.leases.release({ lease: LEASE, term });
  }

  async #order({ leader, follower, term }: Reign): Promise<void> {
    const id = randomUUID();
    for (const { system } of [leader, follower]) system.publish(pulses, { term });
    await follower.store.transact(async (tx) => {
      tx.put(orders, id, { placedIn: term });
      await shipments.enqueue(tx, null, { id, key: id });
    });
  }

  async #forward(follower: Replica): Promise<void> {
    await follower.bill();
    count(this.#tally, "forwarded calls");
  }

  #leaveRunning(work: Promise<unknown>): void {
    const tracked: Promise<unknown> = work
      .catch(cutOff(this.#tally))
      .catch((error: unknown) => this.#scope.fail(error))
      .finally(() => this.#inFlight.delete(tracked));
    this.#inFlight.add(tracked);
  }

  async #until(holds: (reader: Reader) => boolean): Promise<void> {
    let result = await this.#store.query(holds);
    while (!result.value) result = await this.#store.query(holds, { index: result.index });
  }
}
