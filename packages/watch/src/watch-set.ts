import { onAbort } from "./abort.js";
import { checkMs } from "./arguments.js";
import type { Owned } from "./resources.js";
import type { Scope } from "./scope.js";

type Registry = Map<string, Set<WatchSet>>;

const wake: unique symbol = Symbol("wake");
const register: unique symbol = Symbol("register");

/** Named things that can change, such as keys. A name costs memory only while it is waited on. */
export class Triggers {
  readonly #exact: Registry = new Map();
  /** By their length, so that firing looks up a few prefixes rather than trying them all. */
  readonly #prefixes = new Map<number, Registry>();
  #size = 0;

  /** How many registrations it holds. */
  get size(): number {
    return this.#size;
  }

  /** Ends the waits on this name, or on a prefix of it. It runs no code of theirs. */
  fire(name: string): void {
    if (this.#size === 0) return;
    wakeAll(this.#exact.get(name));
    for (const [length, registry] of this.#prefixes) wakeAll(registry.get(name.slice(0, length)));
  }

  /** Ends every wait, as when all may have changed. */
  fireAll(): void {
    for (const registry of [this.#exact, ...this.#prefixes.values()]) registry.forEach(wakeAll);
  }

  /** Gives the function that undoes it, or undefined if the set has this registration already. */
  [register](set: WatchSet, name: string, isPrefix: boolean): (() => void) | undefined {
    const registry: Registry = isPrefix
      ? (this.#prefixes.get(name.length) ?? new Map())
      : this.#exact;
    const sets = registry.get(name) ?? new Set();
    if (sets.has(set)) return undefined;
    if (isPrefix) this.#prefixes.set(name.length, registry);
    registry.set(name, sets.add(set));
    this.#size += 1;
    return () => {
      this.#size -= 1;
      sets.delete(set);
      if (sets.size === 0) registry.delete(name);
      if (isPrefix && registry.size === 0) this.#prefixes.delete(name.length);
    };
  }
}

function wakeAll(sets: ReadonlySet<WatchSet> | undefined): void {
  if (sets !== undefined) for (const set of sets) set[wake]();
}

/**
 * What one reader has read, and one wait for any of it to change. However the wait ends, every
 * registration is dropped at that moment, so a loop of waits holds no more than one does.
 */
export class WatchSet implements Disposable {
  readonly #scope: Scope;
  readonly #owned: Owned;
  /** Undefined once it is over. */
  #undo: (() => void)[] | undefined = [];
  #changed = false;
  #onEnd: (() => void) | undefined;

  /** @throws `LK_SCOPE_CLOSED` */
  constructor(scope: Scope) {
    this.#scope = scope;
    this.#owned = scope.defer(this, "wait");
  }

  /**
   * Registers for a name, or with `prefix` for all that start with it. A firing counts from now.
   */
  add(triggers: Triggers, name: string, { prefix = false }: { prefix?: boolean } = {}): void {
    const undo = this.#undo && triggers[register](this, name, prefix);
    if (undo !== undefined) this.#undo?.push(undo);
  }

  /**
   * Resolves to true once something has fired, and to false at the timeout or when the scope
   * closes. Rejects with the signal's reason if that aborts. Call it once.
   */
  wait(options: { timeoutMs?: number; signal?: AbortSignal | undefined } = {}): Promise<boolean> {
    const { timeoutMs = Infinity, signal } = options;
    return new Promise((resolve, reject) => {
      const end = (): void => this.cancel();
      const timed = checkMs("timeoutMs", timeoutMs) < Infinity;
      const disarm = timed ? this.#scope.clock.setTimer(timeoutMs, end) : undefined;
      const unlisten = [signal, this.#scope.signal].map((each) => each && onAbort(each, end));
      const over = this.#undo === undefined;
      this.#onEnd = () => {
        disarm?.();
        for (const each of unlisten) each?.();
        if (signal?.aborted) reject(signal.reason);
        else resolve(this.#changed);
      };
      if (over || signal?.aborted || this.#scope.closed) end();
    });
  }

  /** Drops its registrations, and ends its wait as a timeout would. Repeatable. */
  cancel(): void {
    const [undo, onEnd] = [this.#undo, this.#onEnd];
    this.#undo = this.#onEnd = undefined;
    for (const each of undo ?? []) each();
    this.#owned.forget();
    onEnd?.();
  }

  [Symbol.dispose](): void {
    this.cancel();
  }

  [wake](): void {
    this.#changed = true;
    this.cancel();
  }
}
