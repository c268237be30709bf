import { Watcher } from "@lk/watch/internal";
import type { Cell } from "./cell.js";
import { WatchTurn } from "./turn.js";

/**
 * A watch whose batches are turns. The turn is queued in the middle of the write that makes it due,
 * so a call that is sent after that write finds the change handled.
 */
export class ActorWatcher<Batch> extends Watcher<Batch> {
  readonly #cell: Cell;
  #awaitsSnapshot: boolean;

  constructor(cell: Cell, handler: (batch: Batch) => unknown, hasSnapshot: boolean) {
    super(cell.ctx, handler);
    this.#cell = cell;
    this.#awaitsSnapshot = hasSnapshot;
  }

  override wake(): void {
    const cell = this.#cell;
    const turn = new WatchTurn(cell, this);
    if (this.#awaitsSnapshot) cell.mailbox.pushSnapshot(turn);
    else cell.mailbox.push(turn);
    this.#awaitsSnapshot = false;
    cell.wake();
  }
}
