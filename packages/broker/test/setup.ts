import { Broker, type BrokerOptions, type Delivery } from "@lk/broker";
import { Scope } from "@lk/watch";
import { ManualClock } from "@lk/watch/testing";
import { expect, onTestFinished } from "vitest";

export const NONE = { ready: 0, unacked: 0, pending: 0, waiting: 0, blocked: 0 };

/** An enabled broker whose ack timeout is 5 s and whose retries wait 5 ms, 10 ms and so on. */
export function setUp(options: BrokerOptions = {}) {
  const clock = new ManualClock();
  const scope = new Scope("test", { clock, random: () => 0 });
  onTestFinished(() => scope.close());
  const broker = new Broker<string>({ ackTimeoutMs: 5_000, backoff: { minMs: 5 }, ...options });
  broker.enable(scope);
  const take = (queue = "q") => {
    const delivery = broker.poll([queue]);
    expect(delivery).toBeDefined();
    return delivery as Delivery<string>;
  };
  /** Acks everything that is or becomes ready, and gives the ids. */
  const drain = (queues = ["q"]) => {
    const ids: string[] = [];
    for (let next = broker.poll(queues); next; next = broker.poll(queues)) {
      ids.push(next.job.id);
      next.ack();
    }
    return ids;
  };
  const add = (id: string, job = {}) => broker.enqueue({ id, queue: "q", ...job });
  return { clock, scope, broker, take, drain, add };
}
