import { createHash } from "node:crypto";

/** What the first line of a backup calls itself. */
export const FORMAT = "lk-backup";
/** The newest version of that format which this lk reads, and the one that it writes. */
export const FORMAT_VERSION = 1;

/** The first line. */
export interface Header {
  readonly format: typeof FORMAT;
  readonly version: number;
  readonly revision: number;
}

/** The last line. */
export interface Trailer {
  readonly records: number;
  readonly sha256: string;
}

/** The SHA-256 of lines as they were written: each ended by LF, whatever ends it by now. */
export class Checksum {
  readonly #hash = createHash("sha256");

  add(line: string): void {
    this.#hash.update(`${line}\n`);
  }

  /** Can be called once. */
  finish(): string {
    return this.#hash.digest("hex");
  }
}
