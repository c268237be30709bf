import type { Event, Facts, Failure, Kind, Operations, Row } from "../history/events.ts";
import { groupBy } from "./group-by.ts";

/** An invocation, joined with its end. */
export interface Operation<K extends Kind = Kind> {
  readonly id: string;
  readonly kind: K;
  readonly process: number;
  readonly thread: number;
  readonly input: Operations[K]["input"];
  readonly end: "returned" | "threw" | "none";
  readonly output: Operations[K]["output"] | undefined;
  readonly failure: Failure | undefined;
  readonly beganAt: number;
  /** Infinity if it has no end. */
  readonly endedAt: number;
}

export type EventOf<Type extends keyof Facts> = Extract<Event, { type: Type }>;

/** What happened in a run, and what the database held afterwards. */
export class History {
  /** In the order in which they began. */
  readonly all: readonly Operation[];
  readonly #events: Map<string, Event[]>;
  readonly #rows: Map<string, Row[]>;

  constructor(events: readonly Event[], rows: readonly Row[]) {
    this.#events = groupBy(
      events.toSorted((a, b) => a.at - b.at),
      ({ type }) => type,
    );
    this.#rows = groupBy(rows, ({ collection }) => collection);
    const returns = new Map(this.events("return").map((it) => [it.id, it]));
    const throws = new Map(this.events("throw").map((it) => [it.id, it]));
    this.all = this.events("invoke").map(({ id, kind, process, thread, input, at }) => {
      const [returned, threw] = [returns.get(id), throws.get(id)];
      return {
        id,
        kind,
        process,
        thread,
        input: input as Operation["input"],
        end: returned ? "returned" : threw ? "threw" : "none",
        output: returned?.output as Operation["output"],
        failure: threw?.failure,
        beganAt: at,
        endedAt: (returned ?? threw)?.at ?? Infinity,
      };
    });
  }

  /** In the order of time. */
  events<Type extends keyof Facts>(type: Type): readonly EventOf<Type>[] {
    return (this.#events.get(type) ?? []) as EventOf<Type>[];
  }

  operations<K extends Kind>(...kinds: K[]): Operation<K>[] {
    return this.all.filter(({ kind }) => kinds.includes(kind as K)) as Operation<K>[];
  }

  /** The records of a collection, by key. */
  rows<T>(collection: string): Map<string, Row & { readonly value: T }> {
    const rows = (this.#rows.get(collection) ?? []) as (Row & { value: T })[];
    return new Map(rows.map((row) => [row.key, row]));
  }
}
