import { defineActor } from "@lk/actors";
import type { Store } from "@lk/store";
import { cutOff } from "./cut-off.ts";
import { balances, orders, pulses } from "./records.ts";
import { count, type Tally } from "./tally.ts";

/** Has no url, so that each term also owns watches and a blocking query on the main thread. */
export const lookout = defineActor({
  name: "lookout",
  async init(ctx, { tally, store }: { tally: Tally; store: Store }) {
    async function follow(signal: AbortSignal): Promise<void> {
      for (let index = 0; ; ) {
        const result = await store.query((reader) => reader.list(orders), { index, signal });
        if (index > 0) count(tally, "blocking queries woken");
        index = result.index;
      }
    }

    ctx.task((signal) => follow(signal).catch(cutOff(tally)));
    await ctx.watch(balances, (changes) => count(tally, "store changes watched", changes.length));
    await ctx.watch(pulses, (events) => count(tally, "topic events watched", events.length));
  },
});
