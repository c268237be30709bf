import type { WorkHost } from "@lk/store/internal";
import { beginStop } from "@lk/watch/internal";
import { activities, background } from "../calls/activity.js";
import type { Cell } from "./cell.js";

/** What one life of an actor offers to its queue workers, schedules and reconcile loops. */
export function workHostOf(cell: Cell): WorkHost {
  const { ctx, run } = cell;
  const { hub } = cell.host.surroundings;
  return {
    isStopping() {
      // The shared flag is ahead of the message that aborts the signals of this thread.
      if (run.gate.isStopping) ctx[beginStop]();
      return ctx.stopping.aborted;
    },
    holdStop: (scope) => cell.drain.hold(activities.getStore() ?? background(ctx, run.tree), scope),
    crash: () => cell.failure,
    addWorker(worker) {
      const id = cell.host.newId();
      hub.addWorker(ctx.path, id, worker).catch((error: unknown) => ctx.fail(error));
      return id;
    },
    isLive: (claim) => hub.isLive(claim),
  };
}
