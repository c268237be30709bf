import { topic } from "@lk/actors";
import { defineQueue } from "@lk/broker";
import { collection } from "@lk/store";

/** No key is used twice, so that whatever remembers keys grows. Shipping an order deletes it. */
export const orders = collection<{ placedIn: number }>("soak.orders");
/** The reconcile loop keeps one for each order. */
export const labels = collection<{ term: number }>("soak.labels");
export const balances = collection<{ term: number }>("soak.balances");

export const pulses = topic<{ term: number }>("soak.pulses");

/** A term that is lost costs its running jobs an attempt, and none may fail for that. */
export const shipments = defineQueue<null>("soak.shipments", {
  maxAttempts: 1_000,
  backoff: { minMs: 1, maxMs: 1 },
});
