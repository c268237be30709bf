import type { WorkHost } from "@lk/store/internal";
import type { Scope } from "@lk/watch";
import { checkCount, invalid, Scheduler } from "@lk/watch/internal";
import type { Broker } from "./broker/broker.js";
import type { Delivery } from "./broker/delivery.js";

const MAX_CONCURRENCY = 10_000;

/** Where {@link consume} takes its work from. */
export interface Source<Payload> {
  readonly broker: Broker<Payload>;
  readonly queue: string;
  readonly concurrency: number;
}

/**
 * Handles a queue's jobs, so many at a time, beside the actor's turns. Once an orderly stop has
 * begun it starts no more, and the stop waits for those that are running. If `handle` rejects, the
 * scope fails.
 */
export function consume<Payload>(
  scope: Scope,
  host: WorkHost,
  { broker, queue, concurrency }: Source<Payload>,
  handle: (delivery: Delivery<Payload>) => Promise<void>,
): void {
  if (checkCount("concurrency", concurrency) > MAX_CONCURRENCY) {
    throw invalid("concurrency", `at most ${MAX_CONCURRENCY}`, concurrency);
  }
  const [queues, untilStop] = [[queue], { signal: scope.stopping }];
  const scheduler = Scheduler.of(scope.clock);
  const loop = async (): Promise<void> => {
    for (;;) {
      const delivery = await broker.dequeue(queues, untilStop);
      // Handlers that never wait for I/O would otherwise keep timers, and so renewals, from
      // running.
      await new Promise((step) => scheduler.schedule({ step }));
      if (scope.closed || host.isStopping()) return;
      const release = host.holdStop(scope);
      try {
        if (delivery !== undefined) await handle(delivery);
      } finally {
        release();
      }
    }
  };
  const ended = (error: unknown): void => {
    if (!scope.stopping.aborted || error !== scope.stopping.reason) throw error;
  };
  for (let worker = 0; worker < concurrency; worker++) scope.task(() => loop().catch(ended));
}
