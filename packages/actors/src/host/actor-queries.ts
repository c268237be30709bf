import type { QueryOptions, QueryResult, Reader } from "@lk/store";
import type { Querier } from "@lk/store/internal";
import { LkError, type Scope } from "@lk/watch";
import { onAbort } from "@lk/watch/internal";
import type { QueryHost, Surroundings } from "./placement.js";

/** The queries of one life of an actor. */
export class ActorQueries implements Querier {
  readonly name = "ctx.query";
  readonly scope: Scope;
  readonly #surroundings: Surroundings;
  readonly #host: QueryHost;
  /**
   * The collections that it has read, each with a promise until this thread has it. They are held
   * for the actor's life, or a loop of queries would copy them to the thread again in each round.
   */
  readonly #held = new Map<string, Promise<unknown> | undefined>();

  /** @throws `LK_NO_STORE` on the main thread. On another, the first read rejects with it. */
  constructor(ctx: Scope, surroundings: Surroundings) {
    this.scope = ctx;
    this.#surroundings = surroundings;
    this.#host = surroundings.queryHost();
    onAbort(ctx.stopping, () => this.#host.queries.wake(this));
  }

  run<T>(read: (reader: Reader) => T, options: QueryOptions): Promise<QueryResult<T>> {
    return this.#host.queries.run(this, read, options);
  }

  /** It rejects where `store.query` would return, since a loop of queries has to end. */
  check(willWait: boolean): void {
    const { closed, stopping, path } = this.scope;
    if (closed) throw new LkError("LK_SCOPE_CLOSED", `"${path}" has stopped, and its queries too.`);
    // A wait would use up the time that an orderly stop has for real work.
    if (willWait) stopping.throwIfAborted();
    this.#host.checkOpen();
  }

  prepare(collection: string): Promise<unknown> | undefined {
    if (this.#held.has(collection)) return this.#held.get(collection);
    const { ready, release } = this.#surroundings.holdStore([collection]);
    // The main thread has every collection, and so holds nothing.
    const owned = ready && this.scope.defer(release, "view");
    const arrived = ready?.then(
      () => this.#held.set(collection, undefined),
      (error: unknown) => {
        this.#held.delete(collection);
        owned?.forget();
        release();
        throw error;
      },
    );
    this.#held.set(collection, arrived);
    return arrived;
  }
}
