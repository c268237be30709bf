import type { ChangeHandler, Records, ValueOf, Watchable } from "@lk/store";
import { LkError, type Scope } from "@lk/watch";
import { checkCount, invalid, Scheduler } from "@lk/watch/internal";
import type { Broker } from "./broker/broker.js";
import type { Delivery } from "./broker/delivery.js";

const MAX_CONCURRENCY = 10_000;

/** The part of an actor's `ctx` that this package uses. */
export interface WorkContext extends Scope {
  readonly store: Records;
  readonly term: number | undefined;
  owns(key: string): boolean;
  report(error: unknown): void;
  gauge(name: string, of: string, read: () => Readonly<Record<string, number>>): void;
  watch<C extends Watchable>(collections: C, handler: ChangeHandler<ValueOf<C>>): Promise<unknown>;
}

/** Refuses to start, on every replica at once, what must run on one. */
export function requireLeader(ctx: WorkContext, what: string): void {
  if (ctx.term !== undefined) return;
  const remedy = `Give the supervisor of "${ctx.path}" a \`leader\`.`;
  const message = `${what} must run on one replica only. ${remedy}`;
  throw new LkError("LK_LEADER_REQUIRED", message);
}

/**
 * Handles a queue's jobs, so many at a time, beside the actor's turns and until the scope closes.
 */
export function consume<Payload>(
  scope: Scope,
  broker: Broker<Payload>,
  queue: string,
  concurrency: number,
  handle: (delivery: Delivery<Payload>) => Promise<void>,
): void {
  if (checkCount("concurrency", concurrency) > MAX_CONCURRENCY) {
    throw invalid("concurrency", `at most ${MAX_CONCURRENCY}`, concurrency);
  }
  const queues = [queue];
  const scheduler = Scheduler.of(scope.clock);
  const loop = async (): Promise<void> => {
    for (;;) {
      const delivery = await broker.dequeue(queues);
      // Handlers that never wait for I/O would otherwise keep timers, and so renewals, from
      // running.
      await new Promise((step) => scheduler.schedule({ step }));
      if (scope.closed) return;
      if (delivery !== undefined) await handle(delivery);
    }
  };
  for (let worker = 0; worker < concurrency; worker++) scope.task(loop);
}
