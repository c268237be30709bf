import type { Findings } from "./findings.ts";
import { groupBy } from "./group-by.ts";
import type { EventOf } from "./history.ts";
import { isSameTerm, nameOf, type Run, type Timeline } from "./timeline.ts";

/** Timers count in whole milliseconds, and may fire a little early. */
const TIMER_SLACK_MS = 5;

/** An orderly stop starts nothing, gives what is running its grace, and costs no attempt. */
export function checkStops(timeline: Timeline, findings: Findings): void {
  for (const [stop, runs] of groupBy(timeline.runs, (run) => run.stop)) {
    if (stop === undefined) continue;
    checkNothingStarts(stop, runs, findings);
    const running = runs.filter((run) => isRunningAt(timeline, run, stop));
    const undisturbed = running.filter((run) => isUndisturbed(timeline, run, stop));
    if (running.length > 0) findings.cases["stops that found work running"] += 1;
    if (undisturbed.length > 0) findings.cases["undisturbed stops that found work running"] += 1;
    for (const run of undisturbed) {
      checkGrace(run, stop, findings);
      if (run.kind === "job" && run.how !== "threw") checkAttempt(timeline, run, stop, findings);
    }
  }
}

/**
 * Another thread may have decided to start a handler just before the stop, and record that just
 * after. It cannot have, if it had already recorded something else since the stop.
 */
function checkNothingStarts(stop: EventOf<"stop">, runs: readonly Run[], findings: Findings): void {
  for (const run of runs.filter(({ at }) => at > stop.at)) {
    const times = runs
      .filter(({ thread }) => thread === run.thread)
      .flatMap(({ at, endedAt, life }) => [at, endedAt, life.at]);
    if (run.thread === stop.thread || times.some((at) => at > stop.at && at < run.at)) {
      findings.violations.push(`The ${nameOf(run)} started after a stop had begun.`);
    }
  }
}

function isRunningAt(timeline: Timeline, run: Run, { since }: EventOf<"stop">): boolean {
  const isOver = Math.min(run.endedAt, run.abortedAt) < since;
  return !isOver && timeline.crashes(run, run.life.at, since).length === 0;
}

/** Whether the run's term ended in order, with no crash, pause or outage to excuse anything. */
function isUndisturbed(timeline: Timeline, run: Run, stop: EventOf<"stop">): boolean {
  const end = timeline.history.events("deposed").find((it) => isSameTerm(it, run));
  if (end?.reason !== "resigned" && end?.reason !== "closed") return false;
  const crashed = timeline.crashes(run, stop.since, end.at).some(({ overstayed }) => !overstayed);
  return !crashed && timeline.isSteady(run, stop.since, end.at);
}

function checkGrace(run: Run, stop: EventOf<"stop">, { cases, violations }: Findings): void {
  const hadMs = run.abortedAt - stop.since;
  if (run.how === "finished") cases["handlers that finished within the grace"] += 1;
  if (hadMs < run.life.graceMs - TIMER_SLACK_MS) {
    violations.push(
      `The signal of the ${nameOf(run)} aborted ${Math.round(hadMs)} ms into a stop.`,
    );
  } else if (hadMs < Infinity) {
    cases["signals that aborted after the grace"] += 1;
  }
}

function checkAttempt(timeline: Timeline, run: Run, stop: EventOf<"stop">, found: Findings): void {
  const next = timeline.runsById.get(run.id)?.find(({ at }) => at > run.at);
  // A later worker may lose an attempt of its own between claiming the job and starting it.
  if (next?.term !== run.term + 1 || !timeline.isSteady(next, stop.since, next.at)) return;
  const crashes = timeline.crashes(next, stop.since, next.at);
  if (crashes.some(({ overstayed }) => !overstayed)) return;
  if (next.attempt !== run.attempt) {
    const attempts = `from attempt ${run.attempt} to ${next.attempt}`;
    found.violations.push(`An orderly stop took the ${nameOf(run)} ${attempts}.`);
  } else if (run.behavior === "ignores everything") {
    found.cases["jobs that overstayed and kept their attempt"] += 1;
  } else {
    found.cases["jobs that gave way and kept their attempt"] += 1;
  }
}
