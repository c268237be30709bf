import { collection, type Records } from "@lk/store";
import { now } from "../history/recorder.ts";
import { history, settings } from "./self.ts";

export const PROBE_EVERY_MS = 150;
/** Far less than the 1,400 ms that can cost a lease, or the 1,000 ms that a hand-back may take. */
const LONGEST_GAP_MS = 500;

const probes = collection<number>("probes");
let steadySince = Infinity;
let answeredAt = -Infinity;

/**
 * Makes a write, and records for how long such writes have been answered promptly. A busy machine
 * can cost a lease with no fault at all, so the list of faults cannot show that nothing was wrong.
 */
export async function probe(store: Records): Promise<void> {
  const before = answeredAt;
  const failed = await store.put(probes, `${settings.slot}`, now()).then(
    () => false,
    () => true,
  );
  answeredAt = now();
  if (failed || answeredAt - before > LONGEST_GAP_MS) steadySince = now();
  else history.record({ type: "steady", since: steadySince });
}
