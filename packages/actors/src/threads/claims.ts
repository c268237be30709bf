const SLOTS = 16_384;

/**
 * Records in shared memory which calls a thread has started. So the main thread can withdraw a call
 * with no round trip, and still knows what never started after the thread has died without a word.
 * A slot holds a call's id while it waits, and the negative once it has started.
 */
export class Claims {
  readonly slots: Int32Array;

  constructor(slots: Int32Array = new Int32Array(new SharedArrayBuffer(SLOTS * 4))) {
    this.slots = slots;
  }

  /** False if an older call has the slot. This one then goes untracked, and "may have run". */
  offer(id: number): boolean {
    return Atomics.compareExchange(this.slots, id % SLOTS, 0, id) === 0;
  }

  /** On the thread. False if the call was withdrawn first. */
  begin(id: number): boolean {
    return Atomics.compareExchange(this.slots, id % SLOTS, id, -id) === id;
  }

  /** Frees the slot. True if the call had not started, and now it never will. */
  release(id: number): boolean {
    return Atomics.exchange(this.slots, id % SLOTS, 0) === id;
  }
}
