import type { Scope } from "@lk/watch";

/** Does one round of a case's work, and throws if the result is wrong. */
export interface Work {
  /** Gives how many units it did, if that is not the case's `perRound`. */
  (): Promise<number | void> | number | void;
  /** Runs before each round, off the clock. */
  readonly prepare?: () => Promise<void>;
  /** Another figure that it has measured, to print beside its rate. */
  readonly note?: string;
}

/** Sets one library up to do a case's work. The scope owns whatever that starts. */
export type Contender = (scope: Scope) => Promise<Work> | Work;

/**
 * One piece of work, and the libraries that do it. The first is what the others are compared to.
 */
export interface Case {
  readonly name: string;
  readonly title: string;
  /** What is counted, and how many of them one round does. */
  readonly unit: string;
  readonly perRound: number;
  /** How many samples count. Default 9, and fewer where a round is long. */
  readonly samples?: number;
  /** Each sample is one round, and is printed as its time rather than as a rate. */
  readonly inMs?: boolean;
  /** It needs a PostgreSQL, and is left out where none is installed. */
  readonly postgres?: boolean;
  readonly contenders: Readonly<Record<string, Contender>>;
}

/** Fails the benchmark if a contender's result is not the one that all must give. */
export function checkResult(actual: unknown, expected: unknown): void {
  if (actual === expected) return;
  throw new Error(`Wrong result: ${String(actual)} instead of ${String(expected)}.`);
}
