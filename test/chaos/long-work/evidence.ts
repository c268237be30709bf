// What chaos and the simulator note from outside the handlers.
import type { System } from "@lk/actors";
import type { FailedJob } from "@lk/broker";
import { collection, type Store } from "@lk/store";
import { isLkError, type Scope } from "@lk/watch";
import type { Fact, Facts } from "../history/events.ts";
import { QUEUE, SCHEDULE } from "./handlers.ts";

const failedJobs = collection<FailedJob>(`lk.failed.${QUEUE}`);
const failedTicks = collection<FailedJob>(`lk.failed.lk.schedule.${SCHEDULE}`);

/** Records the end of each term, and each crash of any actor. */
export function recordEndings(system: System, record: (fact: Fact) => void): void {
  system.on("deposed", ({ path, term, reason }) => {
    record({ type: "deposed", lease: path, term, reason });
  });
  system.on("crashed", ({ path, cause }) => {
    const overstayed = isLkError(cause, "LK_THREAD_DIED") && isLkError(cause.cause, "LK_ABANDONED");
    record({ type: "crashed", lease: path.replace(/\/.*/, ""), overstayed });
  });
}

/** Follows the stored failures, which owe nothing to the reports. `failedAt` is a wall time. */
export function watchFailures(
  store: Store,
  scope: Scope,
  onFailure: (failure: Omit<Facts["failed"], "storedAt">, failedAt: number) => void,
): void {
  store.watch(scope, [failedJobs, failedTicks], (changes) => {
    for (const { collection: name, value } of changes) {
      const { attempts, error, failedAt, payload } = value;
      const kind = name === failedJobs.name ? "job" : "tick";
      const id = kind === "job" ? value.id : new Date(payload as number).toJSON();
      onFailure({ kind, id, attempts, code: String(error.code) }, failedAt);
    }
  });
}

/** The failures that the system's status shows. */
export async function readCounts(system: System): Promise<Omit<Facts["counted"], "since">> {
  const { failures, recentCrashes } = await system.status();
  const { crashes, jobs, ticks } = failures;
  return { crashes, jobs, ticks, listed: recentCrashes.length };
}
