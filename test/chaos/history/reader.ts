import { closeSync, fstatSync, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";
import type { Event } from "./events.ts";

/** Follows the histories in a folder as they grow. */
export class Reader {
  readonly #folder: string;
  readonly #offsets = new Map<string, number>();
  readonly #events: Event[] = [];

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Every event so far, in order within each thread. */
  read(): readonly Event[] {
    for (const name of readdirSync(this.#folder)) {
      if (name.endsWith(".jsonl")) this.#readNew(name);
    }
    return this.#events;
  }

  #readNew(name: string): void {
    const offset = this.#offsets.get(name) ?? 0;
    const file = openSync(join(this.#folder, name), "r");
    const bytes = Buffer.alloc(fstatSync(file).size - offset);
    readSync(file, bytes, 0, bytes.length, offset);
    closeSync(file);
    // A line without its end is still being written, or was cut short by a kill.
    const whole = bytes.lastIndexOf("\n") + 1;
    this.#offsets.set(name, offset + whole);
    for (const line of bytes.toString("utf8", 0, whole).split("\n")) {
      if (line !== "") this.#events.push(JSON.parse(line) as Event);
    }
  }
}
