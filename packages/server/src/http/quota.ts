import { LkError, type Owned } from "@lk/watch";
import type { Exchange } from "./exchange.js";

/** A limit on how many requests of one kind are open at once. */
export class Quota {
  readonly #kind: string;
  readonly #limit: number;
  readonly #places = new Set<Owned>();

  /** `kind` is how the census and the refusal name them. */
  constructor(kind: string, limit: number) {
    this.#kind = kind;
    this.#limit = limit;
  }

  get used(): number {
    return this.#places.size;
  }

  /**
   * Takes a place until the exchange ends, or the result is called.
   * @throws `LK_HTTP_BUSY`, `LK_SCOPE_CLOSED`
   */
  take({ scope, response }: Exchange): () => void {
    if (this.used >= this.#limit) {
      response.setHeader("Retry-After", "1");
      const message = `The limit of ${this.#limit} open ${this.#kind}s is reached. Try again.`;
      throw new LkError("LK_HTTP_BUSY", message);
    }
    const release = (): void => {
      place.forget();
      this.#places.delete(place);
    };
    const place = scope.defer(release, this.#kind);
    this.#places.add(place);
    return release;
  }
}
