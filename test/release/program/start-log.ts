import { appendFileSync, readFileSync } from "node:fs";

/** One start of a job's handler. */
export interface Start {
  readonly id: string;
  readonly attempt: number;
  readonly replica: string;
  /** Wall time in ms. */
  readonly at: number;
}

/** Writes to a file that all replicas share, so that a start is on record even after a SIGKILL. */
export function logStart(file: string, start: Start): void {
  appendFileSync(file, `${JSON.stringify(start)}\n`);
}

/** The starts of one job, oldest first. */
export function readStarts(file: string, id: string): Start[] {
  // What follows the last newline is empty, or is still being written.
  const lines = readFileSync(file, "utf8").split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line) as Start).filter((start) => start.id === id);
}
