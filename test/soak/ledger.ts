import { threadId } from "node:worker_threads";
import { defineActor, reentrant } from "@lk/actors";
import { Broker } from "@lk/broker";
import { cutOff } from "./cut-off.ts";
import { balances, orders, pulses } from "./records.ts";
import { count, type Tally } from "./tally.ts";

/** Watches, keeps timers and a broker of delayed jobs, and makes a fenced write when asked. */
export const ledger = defineActor({
  name: "ledger",
  url: import.meta.url,
  async init(ctx, { tally }: { tally: Tally }) {
    const term = ctx.term ?? 0;
    const broker = new Broker();
    let jobs = 0;
    const delay = (delayMs: number): void =>
      void broker.enqueue({ id: `${term}/${++jobs}`, queue: "reminders", delayMs });

    async function remind(): Promise<void> {
      for (;;) {
        (await broker.dequeue(["reminders"]))?.ack();
        count(tally, "delayed broker jobs run");
      }
    }

    broker.enable(ctx);
    delay(1);
    delay(3_600_000);
    count(tally, "delayed broker jobs dropped");
    ctx.task(() => remind().catch(cutOff(tally)));
    ctx.every(2, () => count(tally, "timer ticks"));
    ctx.after(3_600_000, () => {});
    await Promise.all([
      ctx.watch(orders, (changes) => count(tally, "store changes watched", changes.length)),
      ctx.watch(pulses, (events) => count(tally, "topic events watched", events.length)),
    ]);
    return {
      post: reentrant(async (): Promise<number> => {
        await ctx.store.put(balances, "total", { term });
        count(tally, "fenced writes");
        return threadId;
      }),
    };
  },
});
