import { parseArgs } from "node:util";

export const USAGE = `Usage: pnpm soak [--terms N] [--store URL] [--snapshots DIR]

Runs two replicas through N terms under load, and measures every thread at each tenth of the run.
It fails if a heap, or their sum, grows by 2 MB from the first tenth to the end.

  --terms N        How many terms: at least 100, and 100000 by default
  --store URL      memory: (the default), sqlite:PATH or postgres://... Use a scratch database
  --snapshots DIR  Writes each thread's heap snapshot there, at the first tenth and at the end
  --help           Prints this`;

const FEWEST_TERMS = 100;

export interface Options {
  readonly terms: number;
  readonly store: string;
  readonly snapshots: string | undefined;
  readonly help: boolean;
}

/** Reads the command line, or throws an error that says what is wrong with it. */
export function parseOptions(args: string[]): Options {
  const { values } = parseArgs({
    args,
    options: {
      terms: { type: "string", default: "100000" },
      store: { type: "string", default: "memory:" },
      snapshots: { type: "string" },
      help: { type: "boolean", short: "h", default: false },
    },
  });
  const terms = Number(values.terms);
  if (!Number.isSafeInteger(terms) || terms < FEWEST_TERMS) {
    throw new Error(`--terms takes a whole number from ${FEWEST_TERMS} up, not "${values.terms}".`);
  }
  // The replicas could not share a memory store that has no name.
  const store = values.store === "memory:" ? "memory:soak" : values.store;
  return { terms, store, snapshots: values.snapshots, help: values.help };
}
