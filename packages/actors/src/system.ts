import { availableParallelism } from "node:os";
import type { Store } from "@lk/store";
import { coreOf } from "@lk/store/internal";
import { LkError, Scope, type ScopeOptions } from "@lk/watch";
import {
  checkCount,
  checkMs,
  checkOptions,
  detached,
  invalid,
  setCloseTimeout,
} from "@lk/watch/internal";
import { pack } from "./calls/packing.js";
import type { Ref } from "./calls/ref.js";
import type { Actor, ArgsAnd } from "./definition.js";
import { Emitter, type Listenable } from "./events.js";
import { gatherStatus } from "./gather-status.js";
import type { SystemCensusEntry } from "./host/host.js";
import { Runtime } from "./runtime.js";
import type { SystemStatus } from "./status.js";
import { Spawned } from "./supervision/spawned.js";
import {
  checkActor,
  type Children,
  DEFAULT_STOP_TIMEOUT_MS,
  type SpawnOptions,
} from "./supervision/spec.js";
import {
  type ShardedSpec,
  type ShardedSupervisor,
  type Supervisor,
  type SupervisorSpec,
  TopSupervisor,
} from "./supervision/supervisor.js";
import { Tree } from "./supervision/tree.js";
import { refuseNestedSystem } from "./threads/code-checks.js";
import type { ThreadLimits } from "./threads/host-worker.js";
import { Pool } from "./threads/pool.js";
import { checkTopic, type Topic } from "./topic.js";

const LEAST_CLOSE_TIMEOUT_MS = 12_000;
/** A supervisor takes three stop timeouts at most, and the fourth is left for the store. */
const STOP_TIMEOUTS_PER_CLOSE = 4;

/**
 * A system's settings. `clock` and `random` default to the store's, and govern this thread only.
 * `onError` hears the failures that no listener did; left out, they are printed.
 */
export interface SystemOptions
  extends Pick<ScopeOptions, "clock" | "random" | "onError">,
    Partial<ThreadLimits> {
  /** Needed for `leader`, `ctx.store` and watches on collections. The system does not close it. */
  readonly store?: Store | undefined;
  /**
   * The most threads that each top-level supervisor, and `spawn`, may start. They start on demand.
   * 0 runs every actor on this thread. Default: the number of cores, up to 4.
   */
  readonly threads?: number | undefined;
  /**
   * How long `close()` waits for everything to stop in good order. Default: four times the longest
   * `stopTimeoutMs` in the system, and at least 12,000.
   */
  readonly closeTimeoutMs?: number;
}

/** One replica's actors. */
export interface System extends Listenable, AsyncDisposable {
  /**
   * Starts an actor on this replica, and resolves once its init has returned. Rejects with what
   * init threw. After a later crash it is restarted, and its ref goes on working.
   */
  spawn<Args, Methods>(
    actor: Actor<Args, Methods>,
    ...rest: ArgsAnd<NoInfer<Args>, SpawnOptions>
  ): Promise<Ref<Methods>>;
  /**
   * Starts a supervisor. With no leader it resolves once the children have started, and rejects if
   * one cannot. With one it resolves after the first election: at once on a follower, and on the
   * winner once the children have started or one has failed. Code that cannot load rejects.
   */
  supervise<Specs extends Children>(spec: ShardedSpec<Specs>): Promise<ShardedSupervisor<Specs>>;
  supervise<Specs extends Children>(spec: SupervisorSpec<Specs>): Promise<Supervisor<Specs>>;
  /**
   * Sends a copy of the event to this system's watches on the topic, in the order of publishing.
   * With no watch it is dropped. It never waits, and runs no handler.
   * @throws `LK_NOT_CLONEABLE`, `LK_SYSTEM_CLOSED`
   */
  publish<T>(topic: Topic<T>, event: NoInfer<T>): void;
  /**
   * Lists the actors and all that they own, on every thread, and the asks made from outside them.
   */
  census(): Promise<SystemCensusEntry[]>;
  /** Describes this replica, within about a second however busy its threads are. */
  status(): Promise<SystemStatus>;
  /**
   * Asks whichever replica leads that supervisor to resign, and resolves once it has begun to. It
   * is a call like any other, so it waits out an election and can fail in the same ways.
   */
  resign(supervisor: string): Promise<void>;
  /**
   * Starts no more jobs, ticks or reconcile runs, anywhere. Then closes the supervisors, newest
   * first, stops the spawned actors and ends the threads. What outstays `closeTimeoutMs` is cut off
   * and reported. Never rejects, and is repeatable.
   */
  close(): Promise<void>;
}

/**
 * Starts a system. It starts no thread until an actor needs one.
 * @throws `LK_NESTED_SYSTEM` on a thread that hosts actors.
 */
export async function startSystem(options: SystemOptions = {}): Promise<System> {
  refuseNestedSystem();
  checkOptions("startSystem", options, [
    "store",
    "threads",
    "closeTimeoutMs",
    "hangTimeoutMs",
    "heapLimitMb",
    "clock",
    "random",
    "onError",
  ]);
  const { store, clock, random, onError, closeTimeoutMs } = options;
  if (closeTimeoutMs !== undefined) checkMs("closeTimeoutMs", closeTimeoutMs);
  const inherited = store === undefined ? undefined : coreOf(store).scope;
  const threads = checkCount("threads", options.threads ?? Math.min(availableParallelism(), 4), 0);
  const threadLimits = {
    hangTimeoutMs: checkMs("hangTimeoutMs", options.hangTimeoutMs ?? 10_000, 200),
    heapLimitMb: checkCount("heapLimitMb", options.heapLimitMb ?? 1_024, 32),
  };
  const scope = new Scope("system", {
    clock: clock ?? inherited?.clock,
    random: random ?? inherited?.random,
    closeTimeoutMs: closeTimeoutMs ?? LEAST_CLOSE_TIMEOUT_MS,
    ...(onError && { onError }),
  });
  return new RunningSystem(new Runtime(scope, { store, threads, threadLimits }), closeTimeoutMs);
}

class RunningSystem extends Emitter implements System {
  readonly #runtime: Runtime;
  readonly #spawned: Spawned;
  readonly #closeTimeoutMs: number | undefined;
  #closing: Promise<void> | undefined;

  constructor(runtime: Runtime, closeTimeoutMs: number | undefined) {
    super(runtime.events);
    this.#closeTimeoutMs = closeTimeoutMs;
    this.#runtime = runtime;
    const run = new Tree(new Pool(runtime, ""), runtime.events, DEFAULT_STOP_TIMEOUT_MS).begin();
    this.#spawned = new Spawned(run);
    runtime.trees.defer(() => run.end(() => this.#spawned.stop()), "spawned actor");
  }

  async spawn<Args, Methods>(
    actor: Actor<Args, Methods>,
    ...[args, options = {}]: ArgsAnd<Args, SpawnOptions>
  ): Promise<Ref<Methods>> {
    const { host, caller } = this.#open();
    const path = host.pathFor("", checkActor(actor).name);
    return caller
      .ref(await detached(() => this.#spawned.spawn(path, actor, args, options)))
      .typed();
  }

  supervise<Specs extends Children>(spec: ShardedSpec<Specs>): Promise<ShardedSupervisor<Specs>>;
  supervise<Specs extends Children>(spec: SupervisorSpec<Specs>): Promise<Supervisor<Specs>>;
  async supervise(spec: SupervisorSpec<Children>): Promise<object> {
    return await detached(() => TopSupervisor.start(this.#open(), spec));
  }

  publish<T>(topic: Topic<T>, event: T): void {
    this.#open().publish(checkTopic(topic).name, pack(event));
  }

  status(): Promise<SystemStatus> {
    return gatherStatus(this.#runtime);
  }

  async resign(supervisor: string): Promise<void> {
    const { router, caller } = this.#open();
    if (router.tree(supervisor)?.door === undefined) {
      throw invalid("The supervisor", "the name of one with a leader, in this system", supervisor);
    }
    await caller.ask({ path: supervisor, capacity: 100, copies: false }, "resign", [], {});
  }

  async census(): Promise<SystemCensusEntry[]> {
    const { host, caller, router } = this.#runtime;
    const threads = router.pools.flatMap((pool) => pool.threads);
    const there = await Promise.all(threads.map((thread) => thread.census()));
    const unowned = (length: number, kind: string, owner: string): SystemCensusEntry[] =>
      Array.from({ length }, () => ({ kind, owner, threadId: host.threadId, term: undefined }));
    const queries = unowned(this.#runtime.store?.status().queries ?? 0, "query", "store");
    return [host.census(), unowned(caller.unowned, "call", "system"), queries, ...there].flat();
  }

  close(): Promise<void> {
    return (this.#closing ??= detached(() => this.#close()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #close(): Promise<void> {
    const { scope, trees, router, host, caller } = this.#runtime;
    trees[setCloseTimeout](this.#closeTimeoutMs ?? defaultCloseTimeoutMs(router.trees));
    const closing = trees.close();
    for (const { run } of router.trees) run?.beginStop();
    await closing.catch((error: unknown) => scope.fail(error));
    await Promise.all(router.trees.map((tree) => tree.close()));
    host.abandon();
    caller.close();
  }

  #open(): Runtime {
    if (!this.#runtime.trees.closed) return this.#runtime;
    throw new LkError("LK_SYSTEM_CLOSED", "The system is closed. Start a new one.");
  }
}

function defaultCloseTimeoutMs(trees: readonly Tree[]): number {
  const needed = trees.map(({ longestStopMs }) => longestStopMs * STOP_TIMEOUTS_PER_CLOSE);
  return Math.max(LEAST_CLOSE_TIMEOUT_MS, ...needed.filter(Number.isFinite));
}
