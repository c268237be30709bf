import { type Deferred, deferred } from "./promises.js";
import { endsFirst, type Owned } from "./resources.js";
import type { Scope } from "./scope.js";
import type { Feed, FeedReader } from "./watcher.js";

/** Reads a feed with `for await`. The backlog stays in the feed until it is asked for. */
export class BatchIterator<Batch> implements AsyncIterableIterator<Batch>, FeedReader {
  readonly #scope: Scope;
  readonly #owned: Owned;
  #feed: Feed<Batch> | undefined;
  #changed: Deferred<void> | undefined;
  #failure: unknown;

  constructor(scope: Scope, subscribe: (reader: FeedReader) => Feed<Batch>) {
    this.#scope = scope;
    const cleanup = { [endsFirst]: true, [Symbol.dispose]: () => this.end() };
    this.#owned = scope.defer(cleanup, "watch");
    this.#feed = subscribe(this);
  }

  async next(): Promise<IteratorResult<Batch, undefined>> {
    while (this.#feed !== undefined && !this.#scope.closed) {
      try {
        const value = this.#feed.take();
        if (value !== undefined) return { done: false, value };
        await (this.#changed ??= deferred()).promise;
      } catch (error) {
        this.end(error);
      }
    }
    if (this.#failure !== undefined) throw this.#failure;
    return { done: true, value: undefined };
  }

  return(): Promise<IteratorResult<Batch, undefined>> {
    this.end();
    return Promise.resolve({ done: true, value: undefined });
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  wake(): void {
    this.#changed?.resolve();
    this.#changed = undefined;
  }

  end(error?: unknown): void {
    this.#failure ??= error;
    this.#feed?.close();
    this.#feed = undefined;
    this.#owned.forget();
    this.wake();
  }
}
