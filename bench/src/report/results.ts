import type { Case, Figure, Sample } from "../case.js";

/** What `--json` writes. */
export interface Run {
  readonly node: string;
  readonly hardware: string;
  readonly results: readonly Result[];
  /** The cases that needed a PostgreSQL and found none. */
  readonly leftOut: readonly string[];
}

/** One figure of one case. */
export interface Result {
  readonly name: string;
  readonly title: string;
  readonly unit: string;
  readonly rows: readonly Row[];
}

/** One contender's samples of it. */
export interface Row {
  readonly contender: string;
  readonly median: number;
  readonly lowest: number;
  readonly highest: number;
  /** How many times better the first contender did. */
  readonly lead?: number;
  /** The least that `lead` should be. */
  readonly target?: number;
  /** What `median` should stay under. */
  readonly limit?: number;
}

/** Sums up a case's samples. */
export function resultsOf(chosen: Case, samples: ReadonlyMap<string, Sample[]>): Result[] {
  const { name, title } = chosen;
  return chosen.figures.map((it) => ({ name, title, unit: it.unit, rows: rowsOf(it, samples) }));
}

function rowsOf({ of, targets, limit }: Figure, samples: ReadonlyMap<string, Sample[]>): Row[] {
  const rows = Array.from(samples, ([contender, all]) => {
    const sorted = all.flatMap((sample) => sample[of] ?? []).sort((a, b) => a - b);
    const at = (index: number): number => sorted.at(index) ?? Number.NaN;
    return { contender, median: at(sorted.length >> 1), lowest: at(0), highest: at(-1) };
  }).filter(({ median }) => !Number.isNaN(median));
  const first = rows[0]?.median ?? Number.NaN;
  const round = (value: number): number => Number(value.toPrecision(4));
  return rows.map(({ contender, median, lowest, highest }, index) => {
    const lead = of === "rate" ? first / median : median / first;
    const target = targets?.[contender];
    const capped = limit !== undefined && contender.startsWith("lk");
    return {
      contender,
      median: round(median),
      lowest: round(lowest),
      highest: round(highest),
      ...(index > 0 && !capped && Number.isFinite(lead) && { lead: round(lead) }),
      ...(target !== undefined && { target }),
      ...(capped && { limit }),
    };
  });
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** Whether a row falls short of its target or limit. */
export function missed({ median, lead = Infinity, target = 0, limit = Infinity }: Row): boolean {
  return lead < target || median >= limit;
}

/** A row as text: its figure, its spread, the first contender's lead, and the goal. */
export function cellsOf(row: Row): [string, string, string, string] {
  const { median, lowest, highest, lead, target, limit } = row;
  const text = (value: number): string => compact.format(value);
  const goal = target ? `${text(target)}×` : limit && `under ${text(limit)}`;
  return [
    text(median),
    `${text(lowest)} to ${text(highest)}`,
    lead === undefined ? "" : `${text(lead)}×`,
    goal ? `${goal}: ${missed(row) ? "MISSED" : "met"}` : "",
  ];
}
