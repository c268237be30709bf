import { checkCounts, checkReports } from "./failures.ts";
import { Findings } from "./findings.ts";
import type { History } from "./history.ts";
import { checkOutcomes, checkPoison } from "./outcomes.ts";
import { checkStops } from "./stops.ts";
import { Timeline } from "./timeline.ts";

const CHECKS = [checkStops, checkOutcomes, checkPoison, checkReports, checkCounts];

/**
 * Checks that an orderly stop loses no work and that no failure is silent. The queue of long jobs
 * must have emptied by the end of the history. The simulator is judged by this too.
 */
export function judgeLongWork(history: History): Findings {
  const [timeline, findings] = [new Timeline(history), new Findings()];
  for (const check of CHECKS) check(timeline, findings);
  return findings;
}
