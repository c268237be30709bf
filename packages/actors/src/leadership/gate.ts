import type { Fence } from "@lk/store";
import { type Clock, systemClock } from "@lk/watch";

/** Which of a supervisor's shards something is in, counting from 0. */
export interface ShardPlace {
  readonly index: number;
  readonly count: number;
}

/** A gate as it crosses to a thread. */
export interface GateState {
  readonly id: number;
  /** The name of the tree, and of its lease. */
  readonly name: string;
  /** Undefined for a tree that runs on every replica. */
  readonly term: number | undefined;
  readonly shard: ShardPlace | undefined;
  readonly words: BigInt64Array;
}

/** When the gate shuts by itself, in whole ms of `systemClock.monotonic()`. 0 once it has shut. */
const DEADLINE = 0;
/** 1 once the run is ending in good order. */
const DRAINING = 1;
const NEVER = 2n ** 62n;

let gates = 0;

/**
 * Says whether one run of a tree, such as a term, may still do anything. It sits in shared memory,
 * because a message would wait behind the backlog, and a frozen main thread would send none. Each
 * run has its own, so a shut gate never has to open again.
 */
export class Gate {
  readonly state: GateState;
  /** On the main thread, the deadline by the injected clock, which threads cannot read. */
  readonly #clock: Clock | undefined;
  #deadline = Infinity;

  /** Opens a gate on the main thread. A term's gate shuts at `deadline` unless it is extended. */
  static open(
    { name, shard }: Pick<GateState, "name" | "shard">,
    clock: Clock,
    term?: number,
    deadline = Infinity,
  ): Gate {
    const words = new BigInt64Array(new SharedArrayBuffer(16));
    words[DEADLINE] = NEVER;
    const gate = new Gate({ id: ++gates, name, term, shard, words }, clock);
    if (term !== undefined) gate.extend(deadline);
    return gate;
  }

  constructor(state: GateState, clock?: Clock) {
    this.state = state;
    this.#clock = clock;
  }

  get fence(): Fence | undefined {
    const { name, term } = this.state;
    return term === undefined ? undefined : { lease: name, term };
  }

  get isOpen(): boolean {
    if (this.state.term !== undefined) return this.remainingMs() > 0;
    return Atomics.load(this.state.words, DEADLINE) !== 0n;
  }

  get draining(): boolean {
    return Atomics.load(this.state.words, DRAINING) === 1n;
  }

  /**
   * Whoever first finds the deadline passed shuts the gate, so that all threads agree from then on.
   */
  remainingMs(): number {
    const { words } = this.state;
    for (let word = Atomics.load(words, DEADLINE); word !== 0n; ) {
      const remainingMs =
        this.#clock === undefined
          ? Number(word) - systemClock.monotonic()
          : this.#deadline - this.#clock.monotonic();
      if (remainingMs > 0) return remainingMs;
      const found = Atomics.compareExchange(words, DEADLINE, word, 0n);
      word = found === word ? 0n : found;
    }
    return 0;
  }

  /** Moves the deadline, on the main thread. It does nothing to a gate that has shut or run out. */
  extend(deadline: number): void {
    const { words } = this.state;
    const word = Atomics.load(words, DEADLINE);
    if (!this.isOpen || (word !== NEVER && deadline <= this.#deadline)) return;
    this.#deadline = deadline;
    const shared = systemClock.monotonic() + deadline - (this.#clock ?? systemClock).monotonic();
    Atomics.compareExchange(words, DEADLINE, word, BigInt(Math.max(0, Math.floor(shared))));
  }

  drain(): void {
    Atomics.store(this.state.words, DRAINING, 1n);
  }

  shut(): void {
    Atomics.store(this.state.words, DEADLINE, 0n);
  }

  /** Calls `onExpiry` once the deadline has passed, however often it moves. Returns its cancel. */
  watch(onExpiry: () => void): () => void {
    const clock = this.#clock ?? systemClock;
    const check = (): void => {
      const remainingMs = this.remainingMs();
      if (remainingMs > 0) disarm = clock.setTimer(remainingMs, check);
      else onExpiry();
    };
    let disarm = clock.setTimer(this.remainingMs(), check);
    return () => disarm();
  }
}
