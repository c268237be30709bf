import { checkMs, checkOptions, hasCode, invalid, partOf } from "@lk/watch/internal";
import { type Address, STOP } from "./call.js";
import type { RefMark } from "./packing.js";

/** Settings for the calls made through a ref. They do not travel with it. */
export interface CallOptions {
  /** How long a call may take, waiting included. Default 30,000; `Infinity` means no deadline. */
  readonly timeoutMs?: number | undefined;
  /** Aborting rejects the call with `LK_CANCELLED`, and aborts `ctx.callSignal` in the callee. */
  readonly signal?: AbortSignal | undefined;
  /** Waits for room in a full mailbox instead of failing. `tell` then gives a promise of room. */
  readonly waitForRoom?: boolean | undefined;
}

type Callable<Methods> = {
  [Name in keyof Methods as Methods[Name] extends (...args: never[]) => unknown
    ? Exclude<Name, "then" | symbol>
    : never]: Methods[Name];
};

/** An actor's methods, each giving a promise of its result. */
export type Ask<Methods> = {
  readonly [Name in keyof Callable<Methods>]: Callable<Methods>[Name] extends (
    ...args: infer Args
  ) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/** An actor's methods, without their results. */
export type Tell<Methods, Sent = void> = {
  readonly [Name in keyof Callable<Methods>]: Callable<Methods>[Name] extends (
    ...args: infer Args
  ) => unknown
    ? (...args: Args) => Sent
    : never;
};

/**
 * The way to reach an actor. It outlives restarts, and can be sent in arguments and results. Calls
 * from one thread to one actor start in the order in which they were made. Unless the actor is
 * under a leader or shards, calls from any other replica fail with `LK_OTHER_REPLICA`.
 */
export interface Ref<Methods = unknown, Sent = void> {
  /** The actor's place in its tree, as events and the census name it. */
  readonly path: string;
  /**
   * Calls a method. Rejects with what the method threw, or with an `LkError` whose `outcome` says
   * whether the call never started or may have run.
   */
  readonly ask: Ask<Methods>;
  /**
   * Calls a method without waiting. If it throws, the actor crashes. If it cannot be delivered, the
   * system emits "undelivered".
   * @throws `LK_MAILBOX_FULL`, `LK_NOT_CLONEABLE`
   */
  readonly tell: Tell<Methods, Sent>;
  /** The same actor, with other settings for its calls. */
  with(options: CallOptions & { readonly waitForRoom: true }): Ref<Methods, Promise<void>>;
  with(options: CallOptions): Ref<Methods, Sent>;
  /**
   * Lets the actor finish the calls that it has, within its `stopTimeoutMs`, and then stops it.
   * Resolves once its cleanups have run, or at once if it is gone. A permanent child starts again.
   */
  stop(): Promise<void>;
}

/**
 * The way to reach keyed actors, or the shards of one. Like a ref, it can be sent in arguments and
 * results.
 */
export interface KeyedRef<Methods = unknown> {
  readonly path: string;
  /**
   * The ref for a key of 1 to 1,024 characters: its own actor, or that of the shard which owns it.
   */
  get(key: string): Ref<Methods>;
}

/** What a ref sends its calls through. */
export interface Sender {
  ask(address: Address, method: string, args: unknown[], options: CallOptions): Promise<unknown>;
  tell(address: Address, method: string, args: unknown[], options: CallOptions): unknown;
}

type Method = (...args: unknown[]) => unknown;
const CALL_OPTIONS = ["timeoutMs", "signal", "waitForRoom"] as const;
const NO_OPTIONS: CallOptions = {};

/** Serves as both `Ref` and `KeyedRef`. Its public fields are all that a clone keeps. */
export class ActorRef implements RefMark {
  readonly lkRef = 1n;
  readonly address: Address;
  readonly #sender: Sender;
  readonly #options: CallOptions;
  #ask: object | undefined;
  #tell: object | undefined;

  constructor(address: Address, sender: Sender, options: CallOptions = NO_OPTIONS) {
    this.address = address;
    this.#sender = sender;
    this.#options = options;
  }

  get path(): string {
    return this.address.path;
  }

  get ask(): object {
    return (this.#ask ??= methods(
      (name) =>
        (...args) =>
          this.#sender.ask(this.address, name, args, this.#options),
    ));
  }

  get tell(): object {
    return (this.#tell ??= methods(
      (name) =>
        (...args) =>
          this.#sender.tell(this.address, name, args, this.#options),
    ));
  }

  with(options: CallOptions): ActorRef {
    const { timeoutMs, signal } = checkOptions("with", options, CALL_OPTIONS);
    if (timeoutMs !== undefined) checkMs("timeoutMs", timeoutMs);
    if (signal !== undefined && typeof signal?.addEventListener !== "function") {
      throw invalid("signal", "an AbortSignal", signal);
    }
    return new ActorRef(this.address, this.#sender, { ...this.#options, ...options });
  }

  get(key: string): ActorRef {
    if (typeof key !== "string" || key === "" || key.length > 1_024) {
      throw invalid("The key", "a string of 1 to 1,024 characters", key);
    }
    const { capacity, copies, keyed, shards, home } = this.address;
    const base = shards ? this.path.replace(/@\d+/, `@${partOf(key, shards, "shard")}`) : this.path;
    const address = { path: keyed ? `${base}:${key}` : base, capacity, copies };
    return new ActorRef(home === undefined ? address : { ...address, home }, this.#sender);
  }

  async stop(): Promise<void> {
    try {
      await this.#sender.ask(this.address, STOP, [], this.#options);
    } catch (error) {
      if (!hasCode(error, "LK_ACTOR_STOPPED") && !hasCode(error, "LK_SYSTEM_CLOSED")) throw error;
    }
  }

  toJSON(): string {
    return this.path;
  }

  /** The ref under the type that its actor's methods give it. */
  typed<Methods>(): Ref<Methods> {
    return this as unknown as Ref<Methods>;
  }
}

/** An object that has every method, save those by which JavaScript would mistake it for more. */
function methods(make: (name: string) => Method): object {
  const made = new Map<string, Method>();
  return new Proxy(Object.create(null) as object, {
    get(_, name) {
      if (typeof name === "symbol") return undefined;
      let method = made.get(name);
      if (method === undefined && name !== "then" && name !== "toJSON" && name[0] !== "\0") {
        method = make(name);
        if (made.size < 256) made.set(name, method);
      }
      return method;
    },
  });
}
