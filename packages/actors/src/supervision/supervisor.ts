import type { Owned } from "@lk/watch";
import { checkCount, checkMs, checkName, checkOptions, invalid } from "@lk/watch/internal";
import { Emitter, Events, type Listenable } from "../events.js";
import { Campaign, type LeaderOptions } from "../leadership/campaign.js";
import type { KeyedRef, Ref } from "../calls/ref.js";
import type { Runtime } from "../runtime.js";
import { Balancer, type Shard } from "../shards/balancer.js";
import { checkNoOtherCount } from "../shards/members.js";
import { Pool } from "../threads/pool.js";
import { layOut } from "./layout.js";
import {
  type Children,
  DEFAULT_STOP_TIMEOUT_MS,
  type Handles,
  SUPERVISION_OPTIONS,
  type SupervisionSpec,
} from "./spec.js";
import { type Plan, Supervision } from "./supervision.js";
import { Tree } from "./tree.js";

const MAX_SHARDS = 256;

/** A top-level supervisor. */
export interface SupervisorSpec<Specs extends Children> extends SupervisionSpec<Specs> {
  /** Unique in the system. It also names the lease, so it is the same on every replica. */
  readonly name: string;
  /** Runs the children on one replica only. Left out, they run on every replica. */
  readonly leader?: LeaderOptions | undefined;
}

/** A running top-level supervisor. */
export interface Supervisor<Specs extends Children = Children> extends Listenable, AsyncDisposable {
  readonly name: string;
  /** The children's refs. They last through restarts and terms. */
  readonly children: Handles<Specs>;
  /** The term's number from "elected" until the lease is given up or lost. Otherwise undefined. */
  readonly term: number | undefined;
  /**
   * Takes no new work, lets turns in progress finish, stops the children and releases the lease.
   * It stands again after the others have had their chance. Does nothing on a follower.
   */
  resign(): Promise<void>;
  /**
   * As `resign`, but for good, and also ends the threads. Takes about 3 × `stopTimeoutMs` at most.
   */
  close(): Promise<void>;
}

/** A supervisor whose children run once for each shard, spread over the replicas. */
export interface ShardedSpec<Specs extends Children> extends SupervisorSpec<Specs> {
  /** From 1 to 256, and the same on every replica. Each is a lease, with `leader`'s settings. */
  readonly shards: number;
}

/** The same refs, each reached by a key, whose shard it is in. */
export type ByKey<Handle> =
  Handle extends Ref<infer Methods>
    ? KeyedRef<Methods>
    : Handle extends KeyedRef<infer Methods>
      ? KeyedRef<Methods>
      : { readonly [Name in keyof Handle]: ByKey<Handle[Name]> };

/** A running supervisor with shards. Its events have paths such as "NAME@3". */
export interface ShardedSupervisor<Specs extends Children = Children>
  extends Listenable,
    AsyncDisposable,
    Pick<Supervisor, "name" | "close"> {
  readonly children: { readonly [Name in keyof Specs]: ByKey<Handles<Specs>[Name]> };
  /** The term of each shard that this replica leads now, by the shard's number. */
  readonly terms: ReadonlyMap<number, number>;
  /** Hands over all its shards in good order, and takes none for a lease time if others will. */
  resign(): Promise<void>;
}

/** How a tree comes to run: once, or term after term. */
export interface Regime {
  readonly term: number | undefined;
  readonly terms?: ReadonlyMap<number, number>;
  start(): Promise<void>;
  resign(): Promise<void>;
  close(): Promise<void>;
}

/** The one implementation of `Supervisor` and `ShardedSupervisor`. */
export class TopSupervisor extends Emitter {
  readonly name: string;
  readonly children: object;
  readonly #trees: readonly Tree[];
  readonly #regime: Regime;
  readonly #owned: Owned;
  #closing: Promise<void> | undefined;

  /** Resolves as `System.supervise` does. If it rejects, nothing is left. */
  static async start(
    runtime: Runtime,
    spec: SupervisorSpec<Children> & { readonly shards?: number },
  ): Promise<TopSupervisor> {
    checkOptions("supervise", spec, [...SUPERVISION_OPTIONS, "name", "leader", "shards"]);
    const { shards: count, leader } = spec;
    const name = checkName("A supervisor's name", spec.name);
    const stopTimeoutMs = checkMs("stopTimeoutMs", spec.stopTimeoutMs ?? DEFAULT_STOP_TIMEOUT_MS);
    if (count !== undefined && checkCount("shards", count) > MAX_SHARDS) {
      throw invalid("shards", `at most ${MAX_SHARDS}`, count);
    }
    runtime.router.checkFree(name);
    const [pool, events] = [new Pool(runtime, name), new Events(runtime.scope, runtime.events)];
    const trees = Array.from(
      { length: count ?? 1 },
      (_, index) =>
        new Tree(pool, events, stopTimeoutMs, count === undefined ? undefined : { index, count }),
    );
    let supervisor: TopSupervisor | undefined;
    try {
      supervisor = new TopSupervisor(trees as [Tree], spec);
      if (leader && !count) await checkNoOtherCount(runtime.requireStore(), name, undefined);
      await supervisor.#regime.start();
      return supervisor;
    } catch (error) {
      await (supervisor?.close() ?? Promise.all(trees.map((tree) => tree.close())));
      throw error;
    }
  }

  private constructor([tree, ...rest]: readonly [Tree, ...Tree[]], spec: SupervisorSpec<Children>) {
    super(tree.events);
    const { plan, handles } = layOut(tree, spec);
    const others = rest.map((each): Shard => ({ tree: each, plan: layOut(each, spec).plan }));
    const { name, leader } = spec;
    this.name = name;
    // Those of any shard will do, since `get(key)` leads from them to the right one.
    this.children = handles;
    this.#trees = [tree, ...rest];
    if (tree.shard) this.#regime = new Balancer(name, [{ tree, plan }, ...others], leader ?? {});
    else if (leader === undefined) this.#regime = everywhere(tree, plan);
    else this.#regime = new Campaign(tree, plan, leader);
    this.#owned = tree.runtime.trees.defer(this, "supervisor");
  }

  get terms(): ReadonlyMap<number, number> | undefined {
    return this.#regime.terms;
  }

  get term(): number | undefined {
    return this.#regime.term;
  }

  resign(): Promise<void> {
    return this.#regime.resign();
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #close(): Promise<void> {
    await this.#regime.close();
    await Promise.all(this.#trees.map((tree) => tree.close()));
    this.#owned.forget();
  }
}

/** With no leader there is one run. If its restarts are used up, the children stay stopped. */
function everywhere(tree: Tree, plan: Plan): Regime {
  const run = tree.begin();
  const supervision: Supervision = new Supervision(plan, {
    run,
    awaited: true,
    onExit({ cause }) {
      void supervision.retire();
      tree.role = () => "failed";
      tree.events.report("failed", { path: tree.name, cause });
    },
  });
  return {
    term: undefined,
    start: () => supervision.start(),
    resign: () => Promise.resolve(),
    close: () => run.end(() => supervision.retire()),
  };
}
