import type { TermOf } from "../history/events.ts";
import { groupBy } from "./group-by.ts";
import type { EventOf, History } from "./history.ts";

/** One call of a handler, joined with what became of it. A time is Infinity if it never came. */
export interface Run extends EventOf<"start"> {
  readonly life: EventOf<"life">;
  readonly how: EventOf<"end">["how"] | undefined;
  readonly endedAt: number;
  readonly abortedAt: number;
  readonly poisonedAt: number;
  /** The first orderly stop of its term. */
  readonly stop: EventOf<"stop"> | undefined;
}

export function isSameTerm(a: TermOf, b: TermOf): boolean {
  return a.lease === b.lease && a.term === b.term;
}

/** Names a run in a message. */
export function nameOf({ kind, id, process }: Run): string {
  return `${kind} ${id} on process ${process}`;
}

/** The long work of a history, and what disturbed it. */
export class Timeline {
  readonly history: History;
  /** In the order in which they started. */
  readonly runs: readonly Run[];
  /** The runs of each job and each tick, by its id. */
  readonly runsById: ReadonlyMap<string, readonly Run[]>;
  /** The jobs and ticks that have failed for good, by id. */
  readonly failures: ReadonlyMap<string, EventOf<"failed">>;
  readonly #steady: Map<number, EventOf<"steady">[]>;

  constructor(history: History) {
    const byRun = <E extends { run: string }>(events: readonly E[]): Map<string, E> =>
      new Map(events.map((event) => [event.run, event]));
    const [ends, aborts] = [byRun(history.events("end")), byRun(history.events("aborted"))];
    const poisonings = byRun(history.events("poisoned"));
    this.history = history;
    this.runs = history.events("start").map((start) => ({
      ...start,
      life: history
        .events("life")
        .findLast((it) => isSameTerm(it, start) && it.at <= start.at) as EventOf<"life">,
      how: ends.get(start.run)?.how,
      endedAt: ends.get(start.run)?.at ?? Infinity,
      abortedAt: aborts.get(start.run)?.at ?? Infinity,
      poisonedAt: poisonings.get(start.run)?.at ?? Infinity,
      stop: history
        .events("stop")
        .find(({ process, of }) => process === start.process && isSameTerm(of ?? start, start)),
    }));
    this.runsById = groupBy(
      this.runs.filter(({ kind }) => kind !== "reconcile run"),
      ({ id }) => id,
    );
    this.failures = new Map(history.events("failed").map((it) => [it.id, it]));
    this.#steady = groupBy(history.events("steady"), ({ process }) => process);
  }

  /** The longest stretch between the two times in which the process is known to be steady. */
  steadyMs(process: number, from: number, to: number): number {
    const stretches = this.#steady.get(process) ?? [];
    const overlaps = stretches.map(({ since, at }) => Math.min(at, to) - Math.max(since, from));
    return overlaps.reduce((longest, ms) => Math.max(longest, ms), -Infinity);
  }

  /**
   * Whether the run's process could reach the store and keep its lease between the two times.
   * Trouble up to a lease time earlier can still end a term, so that counts too.
   */
  isSteady({ process, life }: Run, from: number, to: number): boolean {
    const since = from - life.ttlMs;
    // A fault of one connection may miss the writes that show steadiness.
    const isCutOff = this.history
      .events("fault")
      .some((it) => !it.target.startsWith("process") && it.since <= to && it.at >= since);
    return !isCutOff && this.steadyMs(process, since, to) >= to - since;
  }

  /** The crashes of the run's actor in its process, between the two times. */
  crashes({ process, lease }: Run, from: number, to: number): EventOf<"crashed">[] {
    return this.history
      .events("crashed")
      .filter((it) => it.process === process && it.lease === lease && it.at >= from && it.at <= to);
  }

  /** When the process was killed, or Infinity. */
  killedAt(process: number): number {
    const exit = this.history.events("exited").find(({ of }) => of === process);
    return exit?.how === "killed" ? exit.at : Infinity;
  }
}
