/** The situations in which a check of stops or failures had something to judge. */
export const CASES = [
  "stops that found work running",
  "undisturbed stops that found work running",
  "handlers that finished within the grace",
  "signals that aborted after the grace",
  "jobs and ticks that returned too late",
  "jobs that gave way and kept their attempt",
  "jobs that overstayed and kept their attempt",
  "at-most-once ticks that were cut off",
  "healthy jobs beside a poison job",
  "healthy last attempts beside a poison job",
  "poison jobs that failed for good",
  "failed jobs that were reported",
  "failed ticks that were reported",
  "poison crashes that were reported",
  "statuses that counted a failure",
] as const;

/** A run need not meet this case, in which the checker has to excuse a missing report. */
export const LOST = "reports lost with their process";

type Counts = Record<(typeof CASES)[number] | typeof LOST, number>;

/** What the checks of long work found, and how often each of them had something to judge. */
export class Findings {
  readonly violations: string[] = [];
  readonly cases = Object.fromEntries([...CASES, LOST].map((name) => [name, 0])) as Counts;
}
