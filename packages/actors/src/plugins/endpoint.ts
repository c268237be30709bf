import type { Endpoint } from "comlink";

type Listener = (event: { readonly data: unknown }) => void;

/** One end of a connection as comlink sees it, on a channel that carries other things too. */
export class SharedEndpoint implements Endpoint {
  #post: ((message: unknown) => void) | undefined;
  #listener: Listener | undefined;

  constructor(post: (message: unknown) => void) {
    this.#post = post;
  }

  postMessage(message: unknown): void {
    this.#post?.(message);
  }

  addEventListener(_type: string, listener: unknown): void {
    this.#listener = listener as Listener;
  }

  removeEventListener(): void {
    this.#listener = undefined;
  }

  /** Hands comlink a message from the other end. */
  receive(data: unknown): void {
    this.#listener?.({ data });
  }

  /**
   * Drops all later messages, both ways. It also lets go of its owner: comlink holds an endpoint
   * until the proxy is collected, which would be never if the endpoint still led to the proxy.
   */
  close(): void {
    this.#post = this.#listener = undefined;
  }
}
