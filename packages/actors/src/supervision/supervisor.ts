import type { Owned } from "@lk/watch";
import { checkMs, checkName } from "@lk/watch/internal";
import { Emitter, Events, type Listenable } from "../events.js";
import { Campaign, type LeaderOptions } from "../leadership/campaign.js";
import type { Runtime } from "../runtime.js";
import { layOut } from "./layout.js";
import {
  type Children,
  DEFAULT_STOP_TIMEOUT_MS,
  type Handles,
  type SupervisionSpec,
} from "./spec.js";
import { type Plan, Supervision } from "./supervision.js";
import { Tree } from "./tree.js";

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

/** How a tree comes to run: once, or term after term. */
export interface Regime {
  readonly term: number | undefined;
  start(): Promise<void>;
  resign(): Promise<void>;
  close(): Promise<void>;
}

/** The one implementation of `Supervisor`. */
export class TopSupervisor<Specs extends Children> extends Emitter implements Supervisor<Specs> {
  readonly name: string;
  readonly children: Handles<Specs>;
  readonly #tree: Tree;
  readonly #regime: Regime;
  readonly #owned: Owned;
  #closing: Promise<void> | undefined;

  /** Resolves as `System.supervise` does. If it rejects, nothing is left. */
  static async start<Specs extends Children>(
    runtime: Runtime,
    spec: SupervisorSpec<Specs>,
  ): Promise<Supervisor<Specs>> {
    const name = checkName("A supervisor's name", spec.name);
    const stopTimeoutMs = checkMs("stopTimeoutMs", spec.stopTimeoutMs ?? DEFAULT_STOP_TIMEOUT_MS);
    const events = new Events(runtime.scope, runtime.events);
    const tree = new Tree(runtime, name, events, stopTimeoutMs);
    let supervisor: TopSupervisor<Specs> | undefined;
    try {
      supervisor = new TopSupervisor(tree, spec);
      await supervisor.#regime.start();
      return supervisor;
    } catch (error) {
      await (supervisor ?? tree).close();
      throw error;
    }
  }

  private constructor(tree: Tree, spec: SupervisorSpec<Specs>) {
    super(tree.events);
    const { plan, handles } = layOut(tree, spec);
    const { leader } = spec;
    this.name = tree.name;
    this.children = handles as Handles<Specs>;
    this.#tree = tree;
    this.#regime = leader === undefined ? everywhere(tree, plan) : new Campaign(tree, plan, leader);
    this.#owned = tree.runtime.trees.defer(this, "supervisor");
  }

  get term(): number | undefined {
    return this.#regime.term;
  }

  resign(): Promise<void> {
    return this.#regime.resign();
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#regime
      .close()
      .then(() => this.#tree.close())
      .finally(() => this.#owned.forget()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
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
