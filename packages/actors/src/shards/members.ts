import { type Change, collection, leaseHolders, type Store } from "@lk/store";
import { LkError, type Scope } from "@lk/watch";

/** A replica's sign of life, keyed by "SUPERVISOR/HOLDER". */
interface MemberRecord {
  readonly shards: number;
  /** It has resigned or failed, and wants no shard for now. */
  readonly resting: boolean;
  /** The wall time by which it is surely gone, and its leases too. For those who have just come. */
  readonly goneAt: number;
}

const members = collection<MemberRecord>("lk.members");
/** How many shards each supervisor has. Every sign of life is checked against it. */
const shardCounts = collection<number>("lk.shards");

/** The replicas that share one supervisor's shards, as this one sees them. */
export class Members {
  readonly #scope: Scope;
  readonly #store: Store;
  readonly #name: string;
  readonly #shards: number;
  readonly #ttlMs: number;
  readonly #key: string;
  /** Timed by this replica's own clock, so that it does not matter what the others' say. */
  readonly #seen = new Map<string, { resting: boolean; version: number; at: number }>();

  constructor(
    scope: Scope,
    store: Store,
    spec: { name: string; shards: number; ttlMs: number; self: string },
  ) {
    this.#scope = scope;
    this.#store = store;
    this.#name = spec.name;
    this.#shards = spec.shards;
    this.#ttlMs = spec.ttlMs;
    this.#key = `${spec.name}/${spec.self}`;
  }

  /** Those heard from within a lease time, and those of them that would take a shard. */
  get standing(): { live: string[]; willing: string[] } {
    const live = Array.from(this.#seen).filter(([, { at }]) => !this.#isStale(at));
    const awake = live.filter(([, { resting }]) => !resting);
    const ids = (some: typeof live): string[] => some.map(([id]) => id);
    return { live: ids(live), willing: ids(awake.length > 0 ? awake : live) };
  }

  /** @throws `LK_SHARDS_MISMATCH` if a live replica runs the supervisor in another way. */
  async join(onChange: () => void): Promise<void> {
    const store = this.#store;
    await store.transact(async (tx) => {
      if ((await tx.get(shardCounts, this.#name))?.value === this.#shards) return;
      await checkNoOtherCount(store, this.#name, this.#shards);
      tx.put(shardCounts, this.#name, this.#shards);
      tx.put(members, this.#key, this.#record(false));
    });
    await this.#checkNoSoleLeader();
    await this.beat(false);
    await new Promise<void>((resolve) => {
      store.watch(this.#scope, members, (changes) => {
        for (const change of changes) this.#absorb(change);
        onChange();
        resolve();
      });
    });
  }

  /**
   * @throws `LK_SHARDS_MISMATCH` if others have taken this replica for dead, and changed the count.
   */
  beat(resting: boolean): Promise<void> {
    return this.#store.transact(async (tx) => {
      const agreed = (await tx.get(shardCounts, this.#name))?.value;
      if (agreed !== this.#shards) throw mismatch(this.#name, this.#shards, agreed);
      if (!this.#scope.closed) tx.put(members, this.#key, this.#record(resting));
    });
  }

  leave(): Promise<void> {
    return this.#store.delete(members, this.#key);
  }

  /** Deletes the records of the dead. One that has been written meanwhile stays. */
  async bury(): Promise<void> {
    for (const [id, { at, version }] of this.#seen) {
      if (!this.#isStale(at)) continue;
      const key = `${this.#name}/${id}`;
      await this.#store.transact(async (tx) => {
        if ((await tx.get(members, key))?.version === version) tx.delete(members, key);
      });
    }
  }

  #record(resting: boolean): MemberRecord {
    return { shards: this.#shards, resting, goneAt: this.#scope.clock.now() + 2 * this.#ttlMs };
  }

  #isStale(at: number): boolean {
    return this.#scope.clock.monotonic() - at >= this.#ttlMs;
  }

  #absorb({ type, key, value, revision: version }: Change<MemberRecord>): void {
    if (!key.startsWith(`${this.#name}/`)) return;
    const id = key.slice(this.#name.length + 1);
    const { clock } = this.#scope;
    // One with another count was found to be gone before this replica could join.
    const longGone = value.shards !== this.#shards;
    if (type === "delete") this.#seen.delete(id);
    else
      this.#seen.set(id, {
        resting: value.resting,
        version,
        at: longGone ? -Infinity : clock.monotonic(),
      });
  }

  /** Only standing for a lease shows whether its last holder still has it. */
  async #checkNoSoleLeader(): Promise<void> {
    const { leases } = this.#store;
    const name = this.#name;
    if (!(await this.#store.get(leaseHolders, name))?.value.holder) return;
    const result = await leases.acquire(name, { holder: CHECKER, ttlMs: this.#ttlMs });
    if (result.won) return await leases.release(result.fence);
    await this.leave();
    throw mismatch(name, this.#shards, undefined);
  }
}

/**
 * One name for all who check, so that two who do so together do not take each other for a leader.
 */
const CHECKER = "a check for shards";

/**
 * Refuses to run a supervisor with this many shards, or none, while a replica has another number.
 */
export async function checkNoOtherCount(
  store: Store,
  name: string,
  shards: number | undefined,
): Promise<void> {
  const others = await store.list(members, { prefix: `${name}/` });
  const rival = others.find(
    ({ value }) => value.shards !== shards && value.goneAt > store.clock.now(),
  );
  if (rival !== undefined) throw mismatch(name, shards, rival.value.shards);
}

function mismatch(name: string, ours: number | undefined, theirs: number | undefined): LkError {
  return new LkError(
    "LK_SHARDS_MISMATCH",
    `"${name}" has ${ours ?? "no"} shards here, and ${theirs ?? "none"} on another replica. To ` +
      "change the number, stop every replica first, and wait two lease times for any that died.",
  );
}
