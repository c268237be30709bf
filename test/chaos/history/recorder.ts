import { appendFileSync, openSync } from "node:fs";
import { join } from "node:path";
import { threadId } from "node:worker_threads";
import type { Fact, Failure, Kind, Operations } from "./events.ts";

/** Ms on a clock that all the machine's processes and threads share. */
export function now(): number {
  return Number(process.hrtime.bigint() / 1_000n) / 1_000;
}

export function failureOf(error: unknown): Failure {
  const { code, outcome, stack, message } = (error ?? {}) as Record<string, string | undefined>;
  return { code, outcome, message: (code ? message : stack) ?? String(error) };
}

/** One thread's history. It is written synchronously, so a kill loses nothing that happened. */
export class Recorder {
  readonly #process: number;
  readonly #file: number;
  #ids = 0;

  constructor(folder: string, process: number) {
    this.#process = process;
    this.#file = openSync(join(folder, `${process}.${threadId}.jsonl`), "a");
  }

  /** Unique in the whole run. */
  newId(): string {
    return `${this.#process}.${threadId}.${++this.#ids}`;
  }

  record(fact: Fact): void {
    const event = { at: now(), process: this.#process, thread: threadId, ...fact };
    appendFileSync(this.#file, `${JSON.stringify(event)}\n`);
  }

  /** Records an operation's start and end. Gives undefined if it threw. */
  async perform<K extends Kind>(
    kind: K,
    input: Operations[K]["input"],
    work: (id: string) => Promise<Operations[K]["output"]>,
  ): Promise<Operations[K]["output"] | undefined> {
    const id = this.newId();
    this.record({ type: "invoke", id, kind, input });
    let output: Operations[K]["output"];
    try {
      output = await work(id);
    } catch (error) {
      this.record({ type: "throw", id, failure: failureOf(error) });
      return undefined;
    }
    this.record({ type: "return", id, output });
    return output;
  }

  /** As `perform`, for an operation with no output. Says whether it succeeded. */
  async attempt<K extends Kind>(
    kind: K,
    input: Operations[K]["input"],
    work: (id: string) => Promise<unknown>,
  ): Promise<boolean> {
    const output = await this.perform<Kind>(kind, input, (id) => work(id).then(() => null));
    return output === null;
  }
}
