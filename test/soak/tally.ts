/** Each kind of work, with the least that a run must do of it for each term. */
export const QUOTAS = {
  "terms resigned": 0.4,
  "terms lost": 0.4,
  "further terms lost during start": 0.01,
  "store changes watched": 1,
  "topic events watched": 1,
  "timer ticks": 0.1,
  "cross-thread asks": 0.25,
  "forwarded calls": 0.25,
  "fenced writes": 0.25,
  "queue jobs completed": 0.5,
  "reconcile runs": 0.5,
  "delayed broker jobs run": 0.1,
  "delayed broker jobs dropped": 0.5,
  "blocking queries woken": 0.25,
  "plugin connections used": 0.01,
  "operations cut off by a term's end": 0.1,
} as const;

export type Work = keyof typeof QUOTAS;
export type Counts = Readonly<Record<Work, number>>;

/** Counters in shared memory, so that they outlast the terms and no message has to carry them. */
export type Tally = Int32Array;

export const KINDS = Object.keys(QUOTAS) as Work[];

export function newTally(): Tally {
  return new Int32Array(new SharedArrayBuffer(KINDS.length * Int32Array.BYTES_PER_ELEMENT));
}

export function count(tally: Tally, work: Work, amount = 1): void {
  Atomics.add(tally, KINDS.indexOf(work), amount);
}

export function countsOf(tally: Tally): Counts {
  return Object.fromEntries(KINDS.map((work, at) => [work, Atomics.load(tally, at)])) as Counts;
}
