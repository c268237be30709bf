import type { Change } from "@lk/store";
import { type Batch, Replica, Subscription } from "@lk/store/internal";
import { deepFreeze, type FeedReader } from "@lk/watch/internal";
import { type RefMaker, unpack } from "../calls/packing.js";
import type { PendingFeed, StoreHold } from "../host/placement.js";
import { type Topic, TopicLogs } from "../topic.js";

/** The main thread's `Feeder`, as seen from here. A promise resolves once the feed has begun. */
export interface Upstream {
  follow(collection: string): Promise<unknown>;
  unfollow(collection: string): void;
  subscribe(topic: Topic): Promise<unknown>;
  unsubscribe(name: string): void;
}

interface Hold {
  watches: number;
  readonly ready: Promise<unknown>;
  /** Set once the feed has begun. */
  live?: boolean;
}

/**
 * This thread's copy of what its actors watch. Their watches read it as any on the main thread do.
 */
export class Mirror {
  readonly #upstream: Upstream;
  readonly #replica = new Replica();
  readonly #logs = new TopicLogs();
  readonly #collections = new Map<string, Hold>();
  readonly #topics = new Map<string, Hold>();
  #arrived: Change[] = [];

  constructor(upstream: Upstream) {
    this.#upstream = upstream;
  }

  /**
   * The replica, if it has this collection. It is then as good to read as the main thread's: a
   * change arrives before any call or reply that could depend on it.
   */
  holding(collection: string): Replica | undefined {
    return this.#collections.get(collection)?.live ? this.#replica : undefined;
  }

  holdStore(names: readonly string[]): StoreHold & { readonly ready: Promise<unknown> } {
    const holds = names.map((name) =>
      hold(this.#collections, name, () => this.#upstream.follow(name)),
    );
    return {
      replica: this.#replica,
      ready: Promise.all(holds),
      release: () => {
        for (const name of names.filter((each) => release(this.#collections, each))) {
          this.#replica.forget(name);
          this.#upstream.unfollow(name);
        }
      },
    };
  }

  watchStore(reader: FeedReader, names: readonly string[]): PendingFeed<Batch> {
    const held = this.holdStore(names);
    let subscription: Subscription | undefined;
    let closed = false;
    return {
      ready: held.ready.then(() => {
        if (!closed) subscription = new Subscription(this.#replica, reader, names);
      }),
      lag: () => subscription?.lag() ?? 0,
      take: () => subscription?.take(),
      close: () => {
        closed = true;
        subscription?.close();
        held.release();
      },
    };
  }

  watchTopic(
    reader: FeedReader,
    topic: Topic,
    filter: ((event: unknown) => boolean) | undefined,
  ): PendingFeed<unknown[]> {
    const { name, capacity } = topic;
    const feed = this.#logs.subscribe(topic, reader, filter);
    return {
      ready: hold(this.#topics, name, () => this.#upstream.subscribe({ name, capacity })),
      lag: () => feed.lag(),
      take: () => feed.take(),
      close: () => {
        feed.close();
        if (release(this.#topics, name)) this.#upstream.unsubscribe(name);
      },
    };
  }

  watchesTopic(name: string): boolean {
    return this.#topics.has(name);
  }

  receiveChanges(changes: readonly Change[]): void {
    for (const change of changes) this.#arrived.push(deepFreeze(change));
  }

  reach(revision: number, reloaded: boolean, fresh: readonly string[]): void {
    // Changes sent before an unfollow was heard may have left part of a collection here.
    for (const collection of fresh) this.#replica.forget(collection);
    const changes = this.#arrived.filter((change) => this.#collections.has(change.collection));
    this.#arrived = [];
    this.#replica.apply(changes, revision, reloaded);
  }

  receiveEvents(name: string, events: readonly unknown[], refs: RefMaker): void {
    const log = this.#logs.get(name);
    for (const packed of events) log?.append(deepFreeze(unpack(packed, refs)));
  }

  lagged(name: string, error: unknown): void {
    this.#logs.get(name)?.endAll(error);
  }
}

function hold(
  holds: Map<string, Hold>,
  name: string,
  ask: () => Promise<unknown>,
): Promise<unknown> {
  const held: Hold = holds.get(name) ?? { watches: 0, ready: ask().then(() => (held.live = true)) };
  held.watches += 1;
  holds.set(name, held);
  return held.ready;
}

/** True if that was the last watch. */
function release(holds: Map<string, Hold>, name: string): boolean {
  const held = holds.get(name);
  return held !== undefined && --held.watches === 0 && holds.delete(name);
}
