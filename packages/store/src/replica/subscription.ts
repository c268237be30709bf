import type { Feed, FeedReader } from "@lk/watch/internal";
import type { BatchInfo, Change } from "../collection.js";
import { Backlog } from "./backlog.js";
import type { Replica } from "./replica.js";

/** What a store watch hands over at one time. */
export interface Batch extends BatchInfo {
  readonly changes: Change[];
}

/** One reader's feed of some collections: a snapshot, then all that follows it. */
export class Subscription implements Feed<Batch> {
  readonly reader: FeedReader;
  readonly #replica: Replica;
  #collections: readonly string[] = [];
  #snapshot: Batch | undefined;
  #backlog: Backlog | undefined;
  #reloaded = false;

  /** Takes the snapshot now. The reader is woken once for it, and once for each later backlog. */
  constructor(replica: Replica, reader: FeedReader, collections: readonly string[]) {
    this.#replica = replica;
    this.reader = reader;
    if (collections.length === 0) return;
    for (const collection of collections) this.follow(collection);
    const changes = collections.flatMap((collection) => replica.snapshot(collection));
    this.#snapshot = { changes, revision: replica.revision, snapshot: true };
    reader.wake();
  }

  /** Adds a collection from now on. */
  follow(collection: string): void {
    this.#collections = this.#collections.concat(collection);
    this.#replica.attach(collection, this);
  }

  unfollow(collection: string): void {
    this.#collections = this.#collections.filter((name) => name !== collection);
    this.#replica.detach(collection, this);
  }

  offer(changes: readonly Change[], created: ReadonlySet<Change>, reloaded: boolean): void {
    const wanted = changes.filter((change) => this.#collections.includes(change.collection));
    this.#reloaded ||= reloaded;
    if (this.#backlog !== undefined) return this.#backlog.add(wanted, created);
    this.#backlog = new Backlog(wanted, created);
    this.reader.wake();
  }

  lag(): number {
    return (this.#snapshot?.changes.length ?? 0) + (this.#backlog?.size ?? 0);
  }

  take(): Batch | undefined {
    const first = this.#snapshot;
    this.#snapshot = undefined;
    if (first !== undefined) return first;
    const changes = this.#backlog?.changes() ?? [];
    const snapshot = this.#reloaded;
    this.#backlog = undefined;
    this.#reloaded = false;
    if (changes.length === 0 && !snapshot) return undefined;
    return { changes, revision: this.#replica.revision, snapshot };
  }

  close(): void {
    for (const collection of this.#collections) this.unfollow(collection);
    this.#snapshot = this.#backlog = undefined;
  }
}
