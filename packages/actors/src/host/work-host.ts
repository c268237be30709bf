import { attachReport, type WorkHost } from "@lk/store/internal";
import { activities, background } from "../calls/activity.js";
import { endCallScope } from "./call-scope.js";
import type { Cell } from "./cell.js";

/** What one life of an actor offers to its queue workers, schedules and reconcile loops. */
export function workHostOf(cell: Cell): WorkHost {
  const { ctx, run } = cell;
  const { hub } = cell.host.surroundings;
  return {
    isStopping: () => cell.isStopping(),
    holdStop(scope) {
      const activity = activities.getStore() ?? background(ctx, run.tree);
      const release = cell.drain.hold(activity, scope);
      // One task runs job after job, and each has a `ctx.callScope` of its own.
      activity.callScope = undefined;
      return () => {
        void endCallScope(ctx, activity);
        release();
      };
    },
    crash: () => cell.failure,
    transact: (work) => ctx.store.transact(work),
    reportOnCommit: attachReport,
    addWorker(worker) {
      const id = cell.host.newId();
      hub.addWorker(ctx.path, id, worker).catch((error: unknown) => ctx.fail(error));
      return id;
    },
    isLive: (claim) => hub.isLive(claim),
  };
}
