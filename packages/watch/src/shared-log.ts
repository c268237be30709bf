import { checkCount } from "./arguments.js";
import { LkError } from "./errors.js";
import type { Feed, FeedReader } from "./watcher.js";

/** Picks the events that a watch wants. It runs when the watch reads, not on the publisher. */
export type Filter<T> = (event: T) => boolean;

/** One copy of the unread events, however many readers have yet to see them. */
export class SharedLog<T> {
  readonly #capacity: number;
  readonly #cursors = new Set<Cursor<T>>();
  #events: T[] = [];
  /** The position of `#events[0]`. */
  #base = 0;
  /** No cursor is before this position. */
  #oldest = 0;
  /** The cursors that have read everything, which the next event wakes. */
  #waiting: Cursor<T>[] = [];
  #behind = 0;

  constructor(capacity: number) {
    this.#capacity = checkCount("capacity", capacity);
  }

  get readers(): number {
    return this.#cursors.size;
  }

  get head(): number {
    return this.#base + this.#events.length;
  }

  append(event: T): void {
    if (this.#cursors.size === 0) return;
    this.#events.push(event);
    if (this.#waiting.length > 0) this.#wakeAll();
    if (this.head - this.#oldest > this.#capacity) this.#evict();
  }

  /** Starts a cursor at the next event. */
  subscribe(reader: FeedReader, filter?: Filter<T>): Feed<T[]> {
    const cursor = new Cursor(this, reader, filter);
    this.#cursors.add(cursor);
    this.#wait(cursor);
    return cursor;
  }

  /** Ends every reader with the error, for a log whose own source has lost events. */
  endAll(error: unknown): void {
    for (const cursor of Array.from(this.#cursors)) cursor.reader.end(error);
  }

  read(cursor: Cursor<T>): T[] | undefined {
    if (cursor.waitingAt >= 0 || !this.#cursors.has(cursor)) return undefined;
    // Each reader gets an array of its own, so none can disturb another's.
    const events = this.#events.slice(cursor.position - this.#base);
    this.#wait(cursor);
    this.#caughtUp();
    return events;
  }

  remove(cursor: Cursor<T>): void {
    if (!this.#cursors.delete(cursor)) return;
    if (cursor.waitingAt < 0) return this.#caughtUp();
    const last = this.#waiting.pop();
    if (last === undefined || last === cursor) return;
    last.waitingAt = cursor.waitingAt;
    this.#waiting[last.waitingAt] = last;
  }

  #wait(cursor: Cursor<T>): void {
    cursor.position = this.head;
    cursor.waitingAt = this.#waiting.push(cursor) - 1;
  }

  #wakeAll(): void {
    const woken = this.#waiting;
    this.#waiting = [];
    this.#behind += woken.length;
    for (const cursor of woken) {
      cursor.waitingAt = -1;
      cursor.reader.wake();
    }
  }

  #caughtUp(): void {
    if (--this.#behind > 0) return;
    this.#base = this.#oldest = this.head;
    this.#events = [];
  }

  #evict(): void {
    const floor = this.head - this.#capacity;
    const lagged: Cursor<T>[] = [];
    this.#oldest = this.head;
    for (const cursor of this.#cursors) {
      if (cursor.position < floor) lagged.push(cursor);
      else this.#oldest = Math.min(this.#oldest, cursor.position);
    }
    // Trimming waits until half is dead, so that its copying is O(1) for each event.
    if ((this.#oldest - this.#base) * 2 >= this.#events.length) {
      this.#events = this.#events.slice(this.#oldest - this.#base);
      this.#base = this.#oldest;
    }
    for (const cursor of lagged) this.remove(cursor);
    for (const cursor of lagged) cursor.reader.end(watchLagged(this.#capacity));
  }
}

/** The error that ends a watch whose unread events no longer fit. */
export function watchLagged(capacity: number): LkError {
  return new LkError(
    "LK_WATCH_LAGGED",
    `A watch fell more than ${capacity} events behind and was ended. ` +
      "Handle events faster, publish in smaller bursts, or raise `capacity`.",
  );
}

class Cursor<T> implements Feed<T[]> {
  readonly reader: FeedReader;
  readonly #log: SharedLog<T>;
  readonly #filter: Filter<T> | undefined;
  position = 0;
  /** Its index among the waiting cursors, or -1 while it has events to read. */
  waitingAt = -1;

  constructor(log: SharedLog<T>, reader: FeedReader, filter: Filter<T> | undefined) {
    this.#log = log;
    this.reader = reader;
    this.#filter = filter;
  }

  lag(): number {
    return this.#log.head - this.position;
  }

  take(): T[] | undefined {
    const events = this.#log.read(this);
    const filter = this.#filter;
    if (events === undefined || filter === undefined) return events;
    const wanted = events.filter((event) => filter(event));
    return wanted.length > 0 ? wanted : undefined;
  }

  close(): void {
    this.#log.remove(this);
  }
}
