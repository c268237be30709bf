import {
  checkCount,
  checkName,
  checkOptions,
  type Feed,
  type FeedReader,
  invalid,
  SharedLog,
} from "@lk/watch/internal";

declare const eventType: unique symbol;

/** A named stream of events within one system. It has no history and is not stored. */
export interface Topic<T = unknown> {
  readonly name: string;
  /** How many events a watch may fall behind before it ends with `LK_WATCH_LAGGED`. */
  readonly capacity: number;
  readonly [eventType]?: T;
}

/** Names a topic. `capacity` defaults to 65,536. */
export function topic<T>(name: string, options: { readonly capacity?: number } = {}): Topic<T> {
  checkName("A topic's name", name);
  checkOptions("topic", options, ["capacity"]);
  return { name, capacity: checkCount("capacity", options.capacity ?? 65_536) };
}

/** Tells a topic from a collection, or from anything else. */
export function isTopic(value: unknown): value is Topic {
  return typeof value === "object" && value !== null && "capacity" in value && "name" in value;
}

/** A log for each topic that has readers. One that has none holds nothing. */
export class TopicLogs {
  readonly #logs = new Map<string, SharedLog<unknown>>();

  get(name: string): SharedLog<unknown> | undefined {
    return this.#logs.get(name);
  }

  subscribe(
    { name, capacity }: Topic,
    reader: FeedReader,
    filter?: (event: unknown) => boolean,
  ): Feed<unknown[]> {
    const log = this.#logs.get(name) ?? new SharedLog(capacity);
    this.#logs.set(name, log);
    const cursor = log.subscribe(reader, filter);
    return {
      lag: () => cursor.lag(),
      take: () => cursor.take(),
      close: () => {
        cursor.close();
        if (log.readers === 0 && this.#logs.get(name) === log) this.#logs.delete(name);
      },
    };
  }
}

/** Returns what should be a topic. */
export function checkTopic(value: Topic): Topic {
  if (isTopic(value)) return value;
  throw invalid("The topic", "the result of topic(name)", value);
}
