import { History } from "../chaos/check/history.ts";
import type { Event, Fact } from "../chaos/history/events.ts";
import type { Trial } from "./workload.ts";

/** Keeps the facts of one virtual millisecond in order. */
const STEP_MS = 1e-6;
/** The cluster's own history has whole milliseconds, so its events go after the facts of theirs. */
const NOTED_MS = 0.5;

/** One start of a node. */
interface Process {
  readonly node: string;
  readonly startedAt: number;
}

/** A simulation's history in the form that chaos writes, so that one checker judges both. */
export class Journal {
  readonly #trial: Trial;
  readonly #events: Event[] = [];
  readonly #processes: Process[] = [];
  #lastAt = 0;

  constructor(trial: Trial) {
    this.#trial = trial;
  }

  /** The true time, and later at each call. The cluster is not known while it first starts. */
  now(): number {
    const trueMs = this.#trial.cluster()?.clock.monotonic() ?? 0;
    return (this.#lastAt = Math.max(trueMs, this.#lastAt + STEP_MS));
  }

  /** Gives the number of a new start of this node. The test itself is process 0. */
  addProcess(node: string): number {
    return this.#processes.push({ node, startedAt: this.now() });
  }

  record(process: number, fact: Fact): void {
    // A status may have counted any report of its own millisecond, or none of them.
    if (fact.type !== "counted") this.#add(process, this.now(), fact);
    else this.#add(process, Math.floor(this.now()) + NOTED_MS, fact);
  }

  /** Adds what the cluster has noted, and gives the whole. Call it once. */
  finish(): History {
    const endedAt = new Map<number, number>();
    for (const { atMs, node, what } of this.#trial.cluster().history) {
      const process =
        this.#processes.findLastIndex((it) => it.node === node && it.startedAt < atMs) + 1;
      if (process === 0 || endedAt.has(process)) continue;
      const fact = factOf(what, process, atMs);
      if (fact !== undefined) this.#add(process, atMs + NOTED_MS, fact);
      if (fact?.type === "exited") endedAt.set(process, atMs + NOTED_MS);
    }
    for (const [index, { node }] of this.#processes.entries()) {
      const end = endedAt.get(index + 1) ?? this.now();
      for (const { since, until } of this.#trial.disturbances.steadyStretches(node, end)) {
        this.#add(index + 1, until, { type: "steady", since });
      }
    }
    // A handler can return after its process has ended, which no real one does.
    const lived = this.#events.filter(
      ({ process, at }) => at <= (endedAt.get(process) ?? Infinity),
    );
    return new History(lived, []);
  }

  #add(process: number, at: number, fact: Fact): void {
    this.#events.push({ ...fact, at, process, thread: 0 });
  }
}

/** The test kit owns each node's `onError`, and notes only the message of what that hears. */
function factOf(what: string, of: number, atMs: number): Fact | undefined {
  if (what === "told to stop") return { type: "stop", since: atMs };
  if (what === "process crashed") return { type: "exited", of, how: "killed" };
  if (what === "process stopped") return { type: "exited", of, how: "closed" };
  if (!/^error: .* has failed for good/.test(what)) return undefined;
  const code = what.startsWith("error: Job ") ? "LK_JOB_FAILED" : "LK_TICK_FAILED";
  return { type: "reported", failure: { code, outcome: undefined, message: what } };
}
