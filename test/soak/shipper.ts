import { threadId } from "node:worker_threads";
import { defineActor, type Ref, reentrant } from "@lk/actors";
import { connect, type PluginRef } from "@lk/actors/plugins";
import { reconcile } from "@lk/broker";
import type { carrier } from "./carrier.ts";
import { cutOff } from "./cut-off.ts";
import { labels, orders, pulses, shipments } from "./records.ts";
import { count, type Tally } from "./tally.ts";

/** In terms. A connection in each would make the run much longer. */
const CONNECT_EVERY = 5;

interface Args {
  readonly tally: Tally;
  readonly ledger: Ref<{ post(): Promise<number> }>;
  readonly carrier: PluginRef<typeof carrier>;
}

/** Works the durable queue, reconciles, connects to the plugin, and asks across threads. */
export const shipper = defineActor({
  name: "shipper",
  url: import.meta.url,
  async init(ctx, { tally, ledger, carrier }: Args) {
    const term = ctx.term ?? 0;

    async function useCarrier(): Promise<void> {
      const connection = await connect(ctx, carrier, undefined);
      await connection.ask.threadId();
      count(tally, "plugin connections used");
      await connection.ask.hang();
    }

    async function label(key: string): Promise<void> {
      count(tally, "reconcile runs");
      await ctx.store.transact(async (tx) => {
        const [order, made] = await Promise.all([tx.get(orders, key), tx.get(labels, key)]);
        if (order && !made) tx.put(labels, key, { term });
        if (made && !order) tx.delete(labels, key);
      });
    }

    if (term % CONNECT_EVERY === 0) ctx.task(() => useCarrier().catch(cutOff(tally)));
    await Promise.all([
      reconcile(ctx, [orders, labels], label, { onError: cutOff(tally) }),
      shipments.work(
        ctx,
        async ({ id, complete }) => {
          await complete((tx) => tx.delete(orders, id));
          count(tally, "queue jobs completed");
        },
        { concurrency: 4 },
      ),
    ]);
    return {
      bill: reentrant(async (): Promise<void> => {
        ctx.publish(pulses, { term });
        if ((await ledger.ask.post()) !== threadId) count(tally, "cross-thread asks");
      }),
    };
  },
});
