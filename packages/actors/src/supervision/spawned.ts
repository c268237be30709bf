import { type Deferred, deferred } from "@lk/watch/internal";
import type { Address } from "../calls/call.js";
import type { Code, Exit } from "../host/placement.js";
import { addressOf, blueprint, Slot } from "./slot.js";
import { actorSettings, checkRestart, policyOf, type SpawnOptions } from "./spec.js";
import { Supervision } from "./supervision.js";
import type { TreeRun } from "./tree.js";

interface Entry {
  readonly slot: Slot;
  readonly supervision: Supervision;
  /** Set if its parent wants to know when it is gone. */
  joined: Deferred<void> | undefined;
}

/** The actors that were spawned by one owner, the system or an actor. Each is supervised alone. */
export class Spawned {
  readonly #run: TreeRun;
  readonly #entries = new Map<string, Entry>();
  #stopping: Promise<void> | undefined;

  constructor(run: TreeRun) {
    this.#run = run;
  }

  /** Registers the actor at once, and resolves when it has started. */
  async spawn(path: string, code: Code, args: unknown, options: SpawnOptions): Promise<Address> {
    const run = this.#run;
    const { tree } = run;
    const settings = actorSettings(options, run.stopTimeoutMs);
    const address = addressOf(path, code, settings);
    const slot = new Slot(tree, address, blueprint(tree, code, args, settings));
    const children = [{ member: slot, restart: checkRestart(options.restart ?? "transient") }];
    const supervision = new Supervision(
      { path, policy: policyOf(options), children },
      {
        run,
        awaited: true,
        onExit: (exit) => this.#remove(path, exit),
        onFinished: () => void this.dismiss(path),
      },
    );
    this.#entries.set(path, { slot, supervision, joined: undefined });
    tree.runtime.router.add(path, slot);
    try {
      await supervision.start();
      return address;
    } catch (error) {
      this.#remove(path);
      throw error;
    }
  }

  /** See `Hub.join`. */
  async join(path: string): Promise<void> {
    const entry = this.#entries.get(path);
    if (entry !== undefined) await (entry.joined ??= deferred()).promise;
  }

  /** See `Hub.dismiss`. */
  async dismiss(path: string): Promise<void> {
    await this.#entries.get(path)?.supervision.stop();
    this.#remove(path);
  }

  /** Stops them all, newest first. Repeatable. */
  stop(): Promise<void> {
    return (this.#stopping ??= this.#dismissAll());
  }

  async #dismissAll(): Promise<void> {
    while (this.#entries.size > 0) {
      for (const path of Array.from(this.#entries.keys()).reverse()) await this.dismiss(path);
    }
  }

  #remove(path: string, failure?: Exit): void {
    const entry = this.#entries.get(path);
    if (entry === undefined) return;
    const { tree } = this.#run;
    this.#entries.delete(path);
    entry.slot.retire();
    tree.runtime.router.remove(path);
    tree.pool.release(path);
    if (failure === undefined) entry.joined?.resolve();
    else if (entry.joined !== undefined) entry.joined.reject(failure.cause);
    else tree.events.report("failed", { path, cause: failure.cause });
  }
}
