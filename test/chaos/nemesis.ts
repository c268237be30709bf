import { setTimeout as sleep } from "node:timers/promises";
import { type Cluster, SLOTS } from "./cluster.ts";
import { now, type Recorder } from "./history/recorder.ts";
import type { Planned } from "./plan.ts";

const LAST_FAULT_WAIT_MS = 4_000;

function targetsOf({ fault: { aim }, slot }: Planned): string[] {
  if (aim === "processes") return SLOTS.map((each) => `process ${each}`);
  return [aim === "database" ? aim : `${aim} ${slot}`];
}

/**
 * Carries out the plan, and resolves when every fault is undone. Aborting cuts them short. Faults
 * on one target wait for each other, and a deploy is slow. So those that are still waiting when the
 * plan's time is over are dropped, except for the first of each kind.
 */
export async function inflict(
  plan: readonly Planned[],
  { cluster, history, signal }: { cluster: Cluster; history: Recorder; signal: AbortSignal },
): Promise<void> {
  const wait = (ms: number): Promise<void> =>
    sleep(Math.max(0, ms), undefined, { signal }).catch(() => {});
  const busy = new Map<string, Promise<void>>();
  const errors: unknown[] = [];
  const began = now();
  const endsAt = began + (plan.at(-1)?.atMs ?? 0) + LAST_FAULT_WAIT_MS;
  const begun = new Set<string>();
  for (const planned of plan) {
    const { fault, atMs, slot, lengthMs } = planned;
    await wait(began + atMs - now());
    if (signal.aborted || errors.length > 0) break;
    const targets = targetsOf(planned);
    const strike = async (): Promise<void> => {
      await Promise.all(targets.flatMap((target) => busy.get(target) ?? []));
      if (signal.aborted || (now() > endsAt && begun.has(fault.name))) return;
      begun.add(fault.name);
      const since = now();
      const hold = (share = 1): Promise<void> => wait(share * lengthMs);
      if ((await fault.strike({ cluster, slot, hold })) === false) return;
      history.record({ type: "fault", kind: fault.name, target: targets.join(", "), since });
    };
    const struck = strike().catch((error: unknown) => void errors.push(error));
    for (const target of targets) busy.set(target, struck);
  }
  await Promise.all(busy.values());
  if (errors.length > 0) throw errors[0];
}
