import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Scope } from "@lk/watch";

const JSON_TYPE = "application/json; charset=utf-8";
const CHUNK_CHARS = 16_384;

/** One request and its answer. */
export class Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  /** Closes when the answer is complete, the client leaves or the handler closes. */
  readonly scope: Scope;
  readonly #stallMs: number;

  constructor(request: IncomingMessage, response: ServerResponse, scope: Scope, stallMs: number) {
    this.request = request;
    this.response = response;
    this.scope = scope;
    this.#stallMs = stallMs;
    const leave = (): void => {
      if (request.socket.destroyed) scope.close().catch((error: unknown) => scope.fail(error));
    };
    response.once("close", leave);
    // A pipelined request's response has no socket yet, and so never hears that it has closed.
    request.once("close", leave);
    // The client may have left while the app's middleware ran.
    leave();
  }

  /** Answers with the text. */
  send(status: number, type: string, text: string): void {
    sendText(this.response, status, type, text);
  }

  /** Answers with the value as JSON. */
  json(status: number, value: unknown): void {
    sendJson(this.response, status, value);
  }

  /** Answers 200 with a JSON array, at the client's pace. Rejects if the scope closes first. */
  async list(items: readonly unknown[]): Promise<void> {
    this.response.writeHead(200, { "Content-Type": JSON_TYPE });
    await this.writeArray("", items, "\n");
    this.response.end();
  }

  /**
   * Writes a JSON array on one line, between two texts, making no more of it than the client has
   * room for. Rejects if the scope closes first, as it does when the client stalls.
   */
  async writeArray(before: string, items: readonly unknown[], after: string): Promise<void> {
    let chunk = `${before}[`;
    for (const [at, item] of items.entries()) {
      chunk += `${at === 0 ? "" : ","}${JSON.stringify(item)}`;
      if (chunk.length < CHUNK_CHARS) continue;
      await this.#write(chunk);
      chunk = "";
    }
    await this.#write(`${chunk}]${after}`);
  }

  async #write(text: string): Promise<void> {
    const { response, scope } = this;
    scope.signal.throwIfAborted();
    if (response.write(text)) return;
    const stall = scope.after(this.#stallMs, () => this.request.socket.destroy());
    await once(response, "drain", { signal: scope.signal });
    stall.cancel();
  }
}

/** Ends the response with the value as JSON. */
export function sendJson(response: ServerResponse, status: number, value: unknown): void {
  sendText(response, status, JSON_TYPE, `${JSON.stringify(value)}\n`);
}

function sendText(response: ServerResponse, status: number, type: string, text: string): void {
  response.writeHead(status, { "Content-Type": type, "Content-Length": Buffer.byteLength(text) });
  response.end(text);
}
