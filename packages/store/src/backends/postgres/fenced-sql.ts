import { LkError } from "@lk/watch";
import { checkCount, checkFunction, messageOf } from "@lk/watch/internal";
import { fenced } from "../../committer.js";
import { checkFence } from "../../leases.js";
import type { Fence } from "../backend.js";
import { type PostgresClient, type PostgresPool, quoteSchema } from "./options.js";
import { FENCED } from "./schema.js";
import { Session, stateOf, wasRolledBack, within } from "./session.js";

/** The settings of one fenced transaction. */
export interface FencedSqlOptions {
  /** How long it may take, and so how long a paused leader can hold your rows. Default 5,000. */
  readonly timeoutMs?: number;
  /** lk's schema, which must be in the pool's database. Default "lk". */
  readonly schema?: string;
}

/**
 * Runs your own SQL in a READ COMMITTED transaction that commits only if the term still holds, and
 * so before the next one begins. `work` runs once, and must not end the transaction itself. If it
 * throws, or anything below is thrown but the last, all is rolled back.
 * @throws `LK_FENCED`, `LK_TIMEOUT`, `LK_LEADER_REQUIRED` with no fence, or `LK_COMMIT_UNKNOWN`.
 */
export async function fencedSql<Client extends PostgresClient, R>(
  pool: PostgresPool<Client>,
  fence: Fence | undefined,
  work: (sql: Pick<Client, "query">) => R | Promise<R>,
  options: FencedSqlOptions = {},
): Promise<R> {
  if (fence === undefined) {
    const message = "There is no term to check. Give the actor's supervisor a `leader`.";
    throw new LkError("LK_LEADER_REQUIRED", message);
  }
  checkFunction("work", work);
  const { lease, term } = checkFence(fence);
  const timeoutMs = checkCount("timeoutMs", options.timeoutMs ?? 5_000);
  const s = quoteSchema(options.schema ?? "lk");
  const args = `decode('${Buffer.from(lease).toString("hex")}', 'hex'), ${term}`;

  using session = await Session.open(pool, timeoutMs);
  let result: R;
  try {
    // The server keeps these limits, because a paused process cannot.
    await session.rows(`BEGIN ISOLATION LEVEL READ COMMITTED;
      SET LOCAL statement_timeout = ${timeoutMs};
      SET LOCAL idle_in_transaction_session_timeout = ${timeoutMs}`);
    const [first] = await session.rows<{ holds: boolean }>(`SELECT ${s}.holds(${args})`);
    if (!first?.holds) throw fenced(fence);
    result = await runOnce(session.client, work, timeoutMs);
  } catch (error) {
    session.destroy();
    throw error;
  }
  try {
    // In one message, so that no pause can fall between locking the lease and letting go of it.
    await session.rows(`SELECT ${s}.fence(${args}); COMMIT`);
    return result;
  } catch (cause) {
    if (stateOf(cause) === FENCED) throw fenced(fence);
    if (wasRolledBack(cause)) throw cause;
    const message = `Your transaction may or may not have committed: ${messageOf(cause)}`;
    throw new LkError("LK_COMMIT_UNKNOWN", message, { cause, outcome: "may-have-run" });
  }
}

/** Afterwards the connection is somebody else's, so a query that comes late is refused. */
async function runOnce<Client extends PostgresClient, R>(
  client: Client,
  work: (sql: Pick<Client, "query">) => R | Promise<R>,
  timeoutMs: number,
): Promise<R> {
  let over = false;
  const query = (...args: unknown[]): Promise<unknown> => {
    if (!over) return client.query(...(args as [string]));
    const message = "This transaction has ended. Await all its work before its function returns.";
    return Promise.reject(new LkError("LK_TRANSACTION_ENDED", message));
  };
  const startedAt = performance.now();
  try {
    const running = Promise.resolve({ query } as Pick<Client, "query">).then(work);
    const result = await within(timeoutMs, running);
    // A process that was paused gets here before its timer fires.
    if (performance.now() - startedAt < timeoutMs) return result;
  } catch (error) {
    if (performance.now() - startedAt < timeoutMs) throw error;
  } finally {
    over = true;
  }
  const message =
    `A fenced transaction took over ${timeoutMs} ms and was rolled back. Split it, or raise ` +
    "`timeoutMs`.";
  throw new LkError("LK_TIMEOUT", message, { outcome: "never-started" });
}
