import type { History } from "./check/history.ts";
import type { Violation } from "./check/judge.ts";
import { judgeLongWork } from "./check/long-work.ts";
import { observations } from "./check/substance.ts";
import { groupBy } from "./check/group-by.ts";

const SHOWN_OF_EACH_CHECK = 5;
const NAME_COLUMNS = 46;

function table(heading: readonly string[], rows: readonly (readonly [string, ...number[]])[]) {
  const line = ([name, ...cells]: readonly (string | number)[]): string =>
    `${name}`.padEnd(NAME_COLUMNS) +
    cells.map((cell) => cell.toLocaleString("en").padStart(11)).join("");
  const sorted = rows.toSorted(([a], [b]) => a.localeCompare(b));
  const sum = (column: number): number => rows.reduce((n, row) => n + Number(row[column]), 0);
  const total = heading.slice(1).map((_, index) => sum(index + 1));
  return { body: [heading, ...sorted].map(line).join("\n"), total: line(["in all", ...total]) };
}

function tally(names: readonly string[]): [string, number][] {
  return Array.from(groupBy(names, String), ([name, all]) => [name, all.length]);
}

/** The counts of a run, and its verdict. */
export function summarize(history: History, violations: readonly Violation[]): string {
  const faults = table(["Faults", "count"], tally(history.events("fault").map((it) => it.kind)));
  const operations = table(
    ["Operations", "succeeded", "failed", "cut off"],
    Array.from(
      groupBy(history.all, ({ kind }) => kind),
      ([kind, all]) => {
        const count = (end: string): number => all.filter((it) => it.end === end).length;
        return [kind, count("returned"), count("threw"), count("none")] as const;
      },
    ),
  );
  const seen = table(["Also checked", "count"], Object.entries(observations(history)));
  const { cases } = judgeLongWork(history);
  const stops = table(["Stops and failures checked", "count"], Object.entries(cases));
  const codes = history.all.flatMap(({ failure }) => failure?.code ?? []);
  const errors = table(["Failures of operations", "count"], tally(codes));
  const verdict = Array.from(
    groupBy(violations, ({ check }) => check),
    ([check, all]) => {
      const shown = all.slice(0, SHOWN_OF_EACH_CHECK).map(({ message }) => `  ${message}`);
      return [`VIOLATED: ${check} (${all.length})`, ...shown].join("\n");
    },
  );
  return [
    `\n${faults.body}\n${faults.total}`,
    `${operations.body}\n${operations.total}`,
    errors.body,
    seen.body,
    stops.body,
    ...(verdict.length > 0 ? verdict : ["No violation."]),
  ].join("\n\n");
}
