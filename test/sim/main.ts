import { parseArgs } from "node:util";
import { CASES, LOST } from "../chaos/check/findings.ts";
import { FAULTS } from "./faults.ts";
import { runSeed } from "./trial.ts";

const USAGE = `Usage: pnpm sim [--seeds N] [--seed S]

Runs lk's own workloads on simulated clusters, under random faults, and checks its promises.
It stops at the first violation.

  --seeds N   How many seeds to run. Default 200, or 1 if --seed is given.
  --seed S    The first seed. Default 1. A single seed prints its whole history.`;
const PROGRESS_EVERY_MS = 10_000;
/** A run of this many seeds fails unless it has met every case of a stop and of a failure. */
const EVERY_CASE_IN_SEEDS = 100;

function wholeNumber(flag: string, text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new Error(`${flag} takes a whole number from 1 up, and was given "${text}".`);
}

function readFlags(): { first: number; seeds: number } {
  try {
    const { values } = parseArgs({
      options: { seeds: { type: "string" }, seed: { type: "string" }, help: { type: "boolean" } },
    });
    const { seed, seeds = seed === undefined ? "200" : "1", help } = values;
    if (!help)
      return { first: wholeNumber("--seed", seed ?? "1"), seeds: wholeNumber("--seeds", seeds) };
    console.log(USAGE);
    return process.exit(0);
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`);
    return process.exit(2);
  }
}

const { first, seeds } = readFlags();
const totals = new Map<string, number>();
const startedAt = performance.now();
let [seed, shownAt, failed] = [first, startedAt, false];
process.on("uncaughtExceptionMonitor", () => console.error(`Seed ${seed} ended the process.`));

for (; seed < first + seeds && !failed; seed++) {
  try {
    const { counts, history } = await runSeed(seed);
    for (const [what, times] of counts) totals.set(what, (totals.get(what) ?? 0) + times);
    for (const { atMs, node, what } of seeds === 1 ? history : []) console.log(atMs, node, what);
  } catch (error) {
    failed = true;
    // Again, now noting where each resource is made, which is too slow to do for every seed.
    const traced = await runSeed(seed, true).then(
      () => error,
      (again: unknown) => again,
    );
    console.error(`\nSeed ${seed}: ${(traced as Error).message}\n`);
  }
  if (performance.now() - shownAt < PROGRESS_EVERY_MS) continue;
  shownAt = performance.now();
  console.log(`${seed - first + 1} of ${seeds} seeds`);
}

const sections: Record<string, readonly string[]> = {
  Faults: Object.keys(FAULTS),
  "Stops and failures checked": [...CASES, LOST],
};
const listed = Object.values(sections).flat();
sections["Other work"] = [...totals.keys()].filter((what) => !listed.includes(what));
for (const [title, names] of Object.entries(sections)) {
  console.log(`\n${title}`);
  for (const what of names.filter((it) => totals.has(it)).sort()) {
    console.log(`${totals.get(what)?.toLocaleString("en").padStart(12)}  ${what}`);
  }
}
const seconds = Math.round((performance.now() - startedAt) / 1_000);
const verdict = failed ? `a violation. Replay it with pnpm sim --seed ${seed - 1}` : "no violation";
console.log(`\n${(seed - first).toLocaleString("en")} seeds in ${seconds} s: ${verdict}.`);
const unmet = failed || seeds < EVERY_CASE_IN_SEEDS ? [] : CASES.filter((it) => !totals.get(it));
for (const name of unmet) console.error(`But there were no ${name}, so a check was not tried.`);
process.exitCode = failed || unmet.length > 0 ? 1 : 0;
