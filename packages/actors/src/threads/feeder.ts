import { changeOf, type StoreCore, type Subscription } from "@lk/store/internal";
import type { Feed } from "@lk/watch/internal";
import { toWire } from "../calls/wire-error.js";
import type { Topic, TopicLogs } from "../topic.js";
import type { Link } from "./link.js";
import type { ToMain, ToThread } from "./protocol.js";

const PAGE = 256;

/** Sends one thread the changes and events that its actors watch: each once, however many do. */
export class Feeder {
  readonly #link: Link<ToThread, ToMain>;
  readonly #store: () => StoreCore;
  readonly #outbound: TopicLogs;
  readonly #topics = new Map<string, Feed<unknown[]>>();
  readonly #followed = new Set<string>();
  /** Followed collections whose snapshots have yet to be taken. */
  readonly #fresh = new Set<string>();
  #subscription: Subscription | undefined;

  constructor(link: Link<ToThread, ToMain>, store: () => StoreCore, outbound: TopicLogs) {
    this.#link = link;
    this.#store = store;
    this.#outbound = outbound;
  }

  /** What it is feeding. */
  get sources(): string[] {
    return [...this.#followed, ...this.#topics.keys()];
  }

  follow(collection: string): void {
    const store = this.#store();
    const wake = (): void => this.#link.sendLater(this.#changes(store));
    this.#subscription ??= store.subscribe({ wake, end() {} }, []);
    this.#followed.add(collection);
    this.#fresh.add(collection);
    wake();
  }

  unfollow(collection: string): void {
    this.#followed.delete(collection);
    this.#fresh.delete(collection);
    this.#subscription?.unfollow(collection);
    if (this.#followed.size > 0) return;
    this.#subscription?.close();
    this.#subscription = undefined;
  }

  subscribe(topic: Topic): void {
    const { name } = topic;
    const feed = this.#outbound.subscribe(topic, {
      wake: () => this.#link.sendLater(events(name, feed)),
      end: (error) => {
        this.unsubscribe(name);
        this.#link.send(["lagged", name, toWire(error)]);
      },
    });
    this.#topics.set(name, feed);
  }

  unsubscribe(name: string): void {
    this.#topics.get(name)?.close();
    this.#topics.delete(name);
  }

  close(): void {
    for (const collection of this.#followed) this.unfollow(collection);
    for (const name of this.#topics.keys()) this.unsubscribe(name);
  }

  // Snapshots are taken here, with the backlog, so that all collections cross at one revision.
  *#changes(store: StoreCore): Iterator<ToThread> {
    const subscription = this.#subscription;
    const batch = subscription?.take();
    const fresh = Array.from(this.#fresh);
    if (subscription === undefined || (batch === undefined && fresh.length === 0)) return;
    this.#fresh.clear();
    const { revision } = store.replica;
    for (const collection of fresh) subscription.follow(collection);
    const snapshots = fresh.map((name) => [name, store.replica.list(name)] as const);
    const changes = (batch?.changes ?? []).filter(({ collection }) => !fresh.includes(collection));
    for (const page of pages(changes)) yield ["changes", page];
    for (const [name, entries] of snapshots) {
      // Page by page, since a million changes made at once would stall this thread for a second.
      for (const page of pages(entries)) {
        yield ["changes", page.map((entry) => changeOf("put", name, entry, entry.version))];
      }
    }
    yield ["revision", revision, batch?.snapshot ?? false, fresh];
  }
}

function* events(name: string, feed: Feed<unknown[]>): Iterator<ToThread> {
  for (const page of pages(feed.take() ?? [])) yield ["events", name, page];
}

function* pages<T>(items: readonly T[]): Iterable<T[]> {
  for (let start = 0; start < items.length; start += PAGE) yield items.slice(start, start + PAGE);
}
