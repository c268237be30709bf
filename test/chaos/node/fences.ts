import { randomInt } from "node:crypto";
import { defineActor } from "@lk/actors";
import { collection, type Fence, leaseHolders, type Records, type Store } from "@lk/store";
import { COLLECTIONS } from "../history/events.ts";
import { history } from "./self.ts";

const fenced = collection<Fence>(COLLECTIONS.fenced);
/** The id of the last write under each lease. */
const latest = collection<string>("latest");

/** It reads nothing, so only the fence can refuse it. */
function write(store: Records, { lease, term }: Fence): Promise<boolean> {
  return history.attempt("fenced write", { lease, term }, (id) =>
    store.transact((tx) => {
      tx.put(fenced, id, { lease, term });
      tx.put(latest, lease, id);
    }),
  );
}

/** Writes for as long as it leads. */
export const scribe = defineActor({
  name: "scribe",
  url: import.meta.url,
  async init(ctx, args: { everyMs: number }) {
    const { lease, term } = ctx.fence as Fence;
    const last = await ctx.store.get(latest, lease);
    history.record({ type: "inherited", lease, term, write: last?.value ?? null });
    ctx.every(args.everyMs, () => write(ctx.store, { lease, term }));
  },
});

/**
 * Writes under the present term or the one before. A deposed actor is nearly always stopped before
 * its write leaves the process, so without this the backend's own check would seldom be tried.
 */
export async function writeAsZombie(store: Store, lease: string): Promise<boolean> {
  const present = (await store.get(leaseHolders, lease))?.value.term ?? 1;
  const fence = { lease, term: Math.max(1, present - randomInt(2)) };
  return await write(store.fenced(fence), fence);
}
