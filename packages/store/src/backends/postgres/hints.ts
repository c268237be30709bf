import type { Scope } from "@lk/watch";
import { backoffMs, onAbort } from "@lk/watch/internal";
import type { Notification, Pool, PoolClient } from "pg";
import { Session } from "./session.js";

const RECONNECT = { minMs: 50, maxMs: 2_000 };
/** While notifications are seen to work, polls would be a third of an idle replica's work. */
const SLOWER_IF_NOTIFIED = 5;

/** Where hints come from, and how often to ask. */
export interface HintSource {
  readonly pool: Pool;
  readonly quoted: string;
  readonly pollMs: number;
  readonly timeoutMs: number;
}

/**
 * Tells of each move of the head, until the scope closes. It asks as well as listens, on the same
 * connection: a pooler delivers no notification, and a silent link shows only when asked. One loop
 * does all the connecting, so no number of errors can make a second listener.
 */
export function followHead(scope: Scope, source: HintSource, onHead: (head: number) => void): void {
  const { pool, quoted, pollMs, timeoutMs } = source;
  let failures = 0;
  const listen = async (session: Session<PoolClient>): Promise<never> => {
    let announced = 0;
    session.client.on("notification", ({ channel, payload }: Notification) => {
      if (`"${channel}"` === quoted) onHead((announced = Number(payload) || 0));
    });
    // However long the wait between polls, a connection that is lost is replaced at once.
    let wake: (() => void) | undefined;
    session.client.on("error", () => wake?.()).on("end", () => wake?.());
    await session.rows(`LISTEN ${quoted}`);
    for (;;) {
      const [row] = await session.rows<{ head: string }>(`SELECT head FROM ${quoted}.lk_bounds`);
      failures = 0;
      onHead(Number(row?.head));
      const waitMs = announced === Number(row?.head) ? pollMs * SLOWER_IF_NOTIFIED : pollMs;
      await new Promise<void>((resolve) => {
        const disarm = scope.clock.setTimer(waitMs, resolve);
        wake = () => {
          disarm();
          resolve();
        };
      });
    }
  };
  const keepListening = async (): Promise<void> => {
    for (;;) {
      const session = await Session.open(pool, timeoutMs).catch(() => undefined);
      if (session !== undefined) {
        const unlisten = onAbort(scope.signal, () => session.destroy());
        if (!scope.closed) await listen(session).catch(() => {});
        unlisten();
        session.destroy();
      }
      await scope.sleep(backoffMs(RECONNECT, ++failures, scope.random));
    }
  };
  // Not a task, whose end a close would wait for: a connection that is being made cannot be
  // aborted.
  keepListening().catch(() => {});
}
