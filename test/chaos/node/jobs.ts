import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { defineActor } from "@lk/actors";
import { defineQueue, defineSchedule } from "@lk/broker";
import { type Collection, collection, type Records, type Transaction } from "@lk/store";
import { COLLECTIONS, DELIBERATE, TICK_MS } from "../history/events.ts";
import { history } from "./self.ts";

const retries = { maxAttempts: 1_000, backoff: { minMs: 20, maxMs: 200 } };
const queue = defineQueue<null>("work", retries);
const schedule = defineSchedule("clock", { everyMs: TICK_MS, missed: "all", ...retries });

/** How many times each job, and each tick, has completed. */
const [jobs, ticks] = [collection<number>(COLLECTIONS.jobs), collection<number>(COLLECTIONS.ticks)];
const unfinished = collection("lk.jobs.work");

async function count(tx: Transaction, counts: Collection<number>, key: string): Promise<void> {
  tx.put(counts, key, ((await tx.get(counts, key))?.value ?? 0) + 1);
}

function sometimesFail(): void {
  if (randomInt(10) === 0) throw Object.assign(new Error("Failed."), { code: DELIBERATE });
}

export const worker = defineActor({
  name: "worker",
  url: import.meta.url,
  async init(ctx) {
    await queue.work(
      ctx,
      async ({ id, complete }) => {
        await sleep(randomInt(30));
        sometimesFail();
        await complete((tx) => count(tx, jobs, id));
        sometimesFail();
      },
      { concurrency: 16 },
    );
    await schedule.run(ctx, async ({ at, complete }) => {
      sometimesFail();
      await complete((tx) => count(tx, ticks, `${at}`));
    });
  },
});

export function enqueue(store: Records): Promise<boolean> {
  const options = { key: `${randomInt(32)}`, delayMs: randomInt(4) === 0 ? randomInt(500) : 0 };
  return history.attempt("enqueue", null, (id) => queue.enqueue(store, null, { id, ...options }));
}

export async function isQueueEmpty(store: Records): Promise<boolean> {
  return (await store.list(unfinished)).length === 0;
}

export async function hasTickedSince(store: Records, wallTime: number): Promise<boolean> {
  return (await store.list(ticks)).some(({ key }) => Number(key) >= wallTime);
}
