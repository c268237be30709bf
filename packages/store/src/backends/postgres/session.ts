import { LkError, systemClock } from "@lk/watch";
import { messageOf } from "@lk/watch/internal";
import type { Connection } from "pg";
import type { PostgresClient, PostgresPool } from "./options.js";
import { REWOUND } from "./schema.js";

/** Lost connections, rolled-back conflicts, lack of resources, shutdowns, lock waits, a standby. */
const PASSING = /^(08|40|53|57|55P03|25006|25P03)/;

/** One connection, taken from a pool, on which nothing can wait for ever. */
export class Session<Client extends PostgresClient = PostgresClient> implements Disposable {
  readonly client: Client;
  readonly #timeoutMs: number;
  #released = false;
  #broken = false;

  /** A connection that comes too late is given straight back. */
  static async open<Client extends PostgresClient>(
    pool: PostgresPool<Client>,
    timeoutMs: number,
  ): Promise<Session<Client>> {
    const opening = new Promise<Session<Client>>((resolve, reject) => {
      // By callback, so that the session is listening at once. The packet that completes a
      // connection can also end it, and that error is emitted before any promise is heard of.
      const opened = (error: Error | undefined, client: Client): void =>
        error ? reject(error) : resolve(new Session(client, timeoutMs));
      pool.connect(opened as never);
    });
    const giveBack = (): void =>
      void opening.then(
        (late) => late[Symbol.dispose](),
        () => {},
      );
    return await within(timeoutMs, opening, giveBack);
  }

  private constructor(client: Client, timeoutMs: number) {
    this.client = client;
    this.#timeoutMs = timeoutMs;
    // Unheard, the loss of a connection that is out of its pool would end the process.
    client.on("error", this.#break);
  }

  /** After any failure the connection is closed rather than reused, which also rolls back. */
  async rows<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    try {
      const result = await within(this.#timeoutMs, this.client.query(text, values));
      return (result as { rows?: Row[] }).rows ?? [];
    } catch (error) {
      this.#broken = true;
      throw error;
    }
  }

  /** Closes the connection now, and so fails whatever is running on it. */
  destroy(): void {
    this.#broken = true;
    this[Symbol.dispose]();
  }

  [Symbol.dispose](): void {
    if (this.#released) return;
    this.#released = true;
    if (!this.#broken) this.client.off("error", this.#break);
    this.client.release(this.#broken);
    // pg says goodbye and waits. On a silent link that would keep the process alive, and a last
    // word from the server would come out as an error of the pool, which may be the user's.
    if (this.#broken) (this.client as { connection?: Connection }).connection?.stream.destroy();
  }

  readonly #break = (): void => {
    this.#broken = true;
  };
}

/** In real time, whichever clock was injected: a socket knows no other. */
export function within<T>(ms: number, work: Promise<T>, onLate?: () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const disarm = systemClock.setTimer(ms, () => {
      reject(new Error(`no answer within ${Math.round(ms)} ms`));
      onLate?.();
    });
    void work.then(resolve, reject).finally(disarm);
  });
}

/** The SQLSTATE, if it was the server that reported this error. */
export function stateOf(error: unknown): string | undefined {
  const { code, severity } = (error ?? {}) as { code?: string; severity?: string };
  return severity === undefined ? undefined : code;
}

/** Whether the server answered with an error that left the connection up, and so rolled back. */
export function wasRolledBack(error: unknown): boolean {
  const { severity } = (error ?? {}) as { severity?: string };
  // A pooler reports the loss of its own connection in class 08.
  return severity === "ERROR" && stateOf(error)?.startsWith("08") === false;
}

/** Turns a driver's error into one of lk's. It keeps no cause, since that may hold the password. */
export function explain(error: unknown, sent: boolean, secrets: readonly string[]): LkError {
  if (error instanceof LkError) return error;
  const state = stateOf(error);
  const outcome = sent && !wasRolledBack(error) ? "may-have-run" : "never-started";
  const inner = error instanceof AggregateError ? (error.errors[0] as unknown) : error;
  const what = secrets.reduce((text, secret) => text.replaceAll(secret, "***"), messageOf(inner));
  if (state === REWOUND) {
    const message =
      `PostgreSQL has gone back in time (${what}), as after a restore or a failover to a replica ` +
      "that was behind. Terms may repeat, so this store has stopped. Restart every replica.";
    return new LkError("LK_STORE_REWOUND", message, { outcome });
  }
  if (state === undefined || PASSING.test(state)) {
    const message = `PostgreSQL is not available (${what}). Check its address and TLS settings.`;
    return new LkError("LK_STORE_UNAVAILABLE", message, { outcome });
  }
  const message = `PostgreSQL refused (${state}: ${what}). Check the URL, and the role's rights.`;
  return new LkError("LK_STORE_FAILED", message, { outcome });
}
