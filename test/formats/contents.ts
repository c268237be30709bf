// What each fixture holds: users' records, a lease, a queue, a schedule, a fleet and a stack.
import { child, defineActor, startSystem } from "@lk/actors";
import { allocActors, applyStack, defineFleet, type StackSpec } from "@lk/alloc";
import { defineQueue, defineSchedule } from "@lk/broker";
import { collection, openStore, type Store } from "@lk/store";
import { ManualClock } from "@lk/watch/testing";

export const WRITTEN_AT = Date.UTC(2026, 0, 1, 12);
export const NOTES = { plain: "text", "nul\0 é 🌍": { list: [1.5, null, true], text: "\0\n" } };
export const STACK: StackSpec = {
  name: "shop",
  networks: [{ name: "net" }],
  services: [
    {
      name: "web",
      replicas: 2,
      networks: [{ network: "net" }],
      ports: [{ target: { first: 80, last: 80 }, protocol: "tcp", mode: "ingress" }],
    },
  ],
};

export const notes = collection<unknown>("notes");
export const chores = defineQueue<string>("chores", { maxAttempts: 1 });
export const nightly = defineSchedule("nightly", { cron: "0 3 * * *" });
export const rooms = defineFleet({ name: "rooms", driver: { create() {}, destroy() {} } });

/** Fills a new store, as the fixture of a new format is made. The caller closes it. */
export async function writeContents(url: string): Promise<Store> {
  const store = await openStore(url, { clock: new ManualClock(WRITTEN_AT) });
  for (const [key, value] of Object.entries({ ...NOTES, gone: 0 }))
    await store.put(notes, key, value);
  await store.delete(notes, "gone");
  await chores.enqueue(store, "fail", { id: "bad" });
  await chores.enqueue(store, "sweep", { id: "later", key: "k", delayMs: 3_600_000 });
  const worker = defineActor({
    name: "worker",
    async init(ctx) {
      await chores.work(ctx, () =>
        Promise.reject(
          new (class extends Error {
            override stack = "";
          })("No."),
        ),
      );
      await nightly.run(ctx, () => {});
    },
  });
  await using system = await startSystem({ store, threads: 0 });
  const children = { worker: child(worker), rooms: child(rooms, { replicas: 2 }) };
  const work = await system.supervise({ name: "work", leader: {}, children });
  await system.supervise(allocActors({}));
  await work.children.rooms.ask.allocate({
    requestId: "match",
    metadata: { map: "dunes" },
    waitMs: 1,
  });
  await (await applyStack(store, STACK)).settled();
  return store;
}
