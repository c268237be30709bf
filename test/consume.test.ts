import { once } from "node:events";
import { type ActorContext, child, defineActor } from "@lk/actors";
import { Broker, type RunningDelivery } from "@lk/broker";
import { expect, test } from "vitest";
import { startCluster } from "./cluster.ts";

type Handler = (delivery: RunningDelivery, ctx: ActorContext) => unknown;

/** A leader that consumes in a child scope, with one job running and one ready. */
async function busyLeader(handler: Handler) {
  const cluster = await startCluster();
  const broker = new Broker({ ackTimeoutMs: Infinity });
  const consumer = defineActor({
    name: "consumer",
    init(ctx) {
      broker.enable(ctx);
      broker.enqueueAll(["first", "second"].map((id) => ({ id, queue: "q" })));
      broker.consume(ctx.child("jobs"), ["q"], (delivery) => handler(delivery, ctx));
      return {};
    },
  });
  const leader = await cluster.node({ children: { consumer: child(consumer) } });
  await cluster.clock.advance(0);
  return { ...cluster, ...leader, broker };
}

test("an orderly stop waits for a consumer's running job, and starts no other", async () => {
  const log: unknown[] = [];
  const { supervisor, timed } = await busyLeader(async ({ job, stopping, signal }, ctx) => {
    await once(stopping, "abort");
    await ctx.sleep(2_000);
    log.push(job.id, stopping.reason.code, signal.aborted);
  });
  expect(await timed(supervisor.close())).toBe(2_000);
  expect(log).toEqual(["first", "LK_STOPPING", false]);
});

test("a consumer's job is cut off after `stopTimeoutMs`", async () => {
  const { supervisor, timed } = await busyLeader(({ signal }) => once(signal, "abort"));
  expect(await timed(supervisor.close())).toBe(3_000);
});

test("a handler's failure reaches the system's onError, and crashes no actor", async () => {
  const [failure, seen] = [new Error("no"), [] as string[]];
  const { reported } = await busyLeader(({ job }) => {
    seen.push(job.id);
    if (job.id === "first") throw failure;
  });
  expect([seen, reported()]).toEqual([["first", "second"], [failure]]);
});

test("a hand-written loop that outlives its actor cannot take a later term's job", async () => {
  const { clock, node, timed } = await startCluster();
  const broker = new Broker();
  const outcomes: unknown[] = [];
  let resume = (): void => {};
  const loop = async (): Promise<void> => {
    await new Promise<void>((resolve) => (resume = resolve));
    outcomes.push(await broker.dequeue(["q"]).catch((error: unknown) => error));
  };
  const actor = defineActor({
    name: "consumer",
    init(ctx, isFirst: boolean) {
      broker.enable(ctx);
      if (isFirst) void loop();
      return {};
    },
  });
  const first = await node({ children: { consumer: child(actor, true) } });
  await clock.advance(0);
  await timed(first.supervisor.close());
  await node({ children: { consumer: child(actor, false) } });
  await clock.advance(0);
  expect(broker.enqueue({ id: "later", queue: "q" })).toBe("accepted");
  resume();
  await clock.advance(0);
  expect(outcomes).toEqual([expect.objectContaining({ code: "LK_BROKER_DISABLED" })]);
  expect(broker.stateOf("later")).toBe("ready");
});
