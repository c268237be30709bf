import { defineActor, reentrant } from "@lk/actors";
import { banks, recordBatches, transfer } from "./bank.ts";
import { type CallKind, call, type Echo } from "./calls.ts";
import { appendToLists } from "./lists.ts";

/** Does on a worker thread of every replica what the other clients do on the main thread. */
export const threadClient = defineActor({
  name: "threadClient",
  url: import.meta.url,
  async init(ctx) {
    await ctx.watch(banks, recordBatches());
    return {
      appendToLists: reentrant(() => appendToLists(ctx.store)),
      transfer: reentrant(() => transfer(ctx.store)),
      call: reentrant((kind: Exclude<CallKind, "shard call">, ref: Echo) => call(kind, null, ref)),
    };
  },
});
