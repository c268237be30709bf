import type { Findings } from "./findings.ts";
import { groupBy } from "./group-by.ts";
import type { EventOf } from "./history.ts";
import { nameOf, type Timeline } from "./timeline.ts";

const CODES = { job: "LK_JOB_FAILED", tick: "LK_TICK_FAILED" };
const RECENT_CRASHES = 20;

/** Each failure that the store holds, and each crash that a poison job caused, is reported. */
export function checkReports(timeline: Timeline, { cases, violations }: Findings): void {
  const reports = groupBy(timeline.history.events("reported"), ({ failure }) => failure.code);
  for (const { kind, id, storedAt } of timeline.failures.values()) {
    const name = kind === "job" ? `"${id}"` : id;
    if (reports.get(CODES[kind])?.some(({ failure }) => failure.message.includes(name))) {
      cases[`failed ${kind}s that were reported`] += 1;
    } else if (livesAt(timeline, storedAt).some((life) => diedFirst(timeline, life, storedAt))) {
      cases["reports lost with their process"] += 1;
    } else {
      violations.push(`The ${kind} ${id} failed for good, and onError never heard of it.`);
    }
  }
  for (const run of timeline.runs.filter(({ poisonedAt }) => poisonedAt < Infinity)) {
    if (timeline.crashes(run, run.life.at, Infinity).length > 0) {
      cases["poison crashes that were reported"] += 1;
    } else if (!diedFirst(timeline, run.life, run.poisonedAt)) {
      violations.push(`The ${nameOf(run)} crashed its actor, and no event told of it.`);
    }
  }
}

/** The lives that may have stored a failure at this time, which are the latest of each lease. */
function livesAt({ history }: Timeline, at: number): EventOf<"life">[] {
  const begun = history.events("life").filter((life) => life.at <= at);
  return Array.from(groupBy(begun, ({ lease }) => lease).values(), (lives) =>
    lives.reduce((latest, life) => (life.term >= latest.term ? life : latest)),
  );
}

/** Whether the process was killed before it had had ample time to report what happened at `at`. */
function diedFirst(timeline: Timeline, { process, ttlMs }: EventOf<"life">, at: number): boolean {
  const killedAt = timeline.killedAt(process);
  return killedAt < Infinity && timeline.steadyMs(process, at, killedAt) < ttlMs / 2;
}

/** A status counts just what its process has reported, so no count can fall. */
export function checkCounts({ history }: Timeline, { cases, violations }: Findings): void {
  const reported = (code: string) =>
    history.events("reported").filter(({ failure }) => failure.code === code);
  const heard = {
    crashes: history.events("crashed"),
    jobs: reported(CODES.job),
    ticks: reported(CODES.tick),
  };
  for (const status of history.events("counted")) {
    const { process, since, at, crashes, jobs, ticks, listed } = status;
    for (const name of ["crashes", "jobs", "ticks"] as const) {
      const by = (time: number): number =>
        heard[name].filter((it) => it.process === process && it.at <= time).length;
      if (status[name] >= by(since) && status[name] <= by(at)) continue;
      violations.push(
        `Process ${process} counted ${status[name]} ${name}, and heard of ${by(at)}.`,
      );
    }
    if (listed !== Math.min(crashes, RECENT_CRASHES)) {
      violations.push(`Process ${process} listed ${listed} of its ${crashes} crashes.`);
    }
    if (crashes + jobs + ticks > 0) cases["statuses that counted a failure"] += 1;
  }
}
