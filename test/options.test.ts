import { child, defineActor, keyed, startSystem, supervisor, topic } from "@lk/actors";
import { Broker, defineQueue, defineSchedule, reconcile } from "@lk/broker";
import { collection, openStore } from "@lk/store";
import { expect, test } from "vitest";

const idle = defineActor({ name: "idle", init: (ctx) => ({ ctx: () => ctx }) });
const misspelt = { timezone: "Europe/Berlin" } as never;

test("an option that would be ignored is refused by name", async () => {
  await using store = await openStore("memory:");
  await using system = await startSystem({ store });
  const spec = { name: "s", leader: {}, children: { idle: child(idle) } };
  const ref = (await system.supervise(spec)).children.idle;
  const [ctx, queue] = [await ref.ask.ctx(), defineQueue("q")];
  const uses = [
    () => openStore("memory:", misspelt),
    () => collection("c", misspelt),
    () => startSystem(misspelt),
    () => system.spawn(idle, undefined, misspelt),
    () => system.supervise(Object.assign({}, spec, misspelt)),
    () => system.supervise({ ...spec, name: "t", leader: misspelt }),
    () => system.supervise({ ...spec, name: "u", backoff: misspelt }),
    () => child(idle, undefined, misspelt),
    () => keyed(idle, undefined, misspelt),
    () => supervisor(misspelt),
    () => topic("t", misspelt),
    () => ref.with(misspelt),
    () => new Broker(misspelt),
    () => defineQueue("q", misspelt),
    () => defineSchedule("s", misspelt),
    () => queue.enqueue(store, 1, misspelt),
    () => queue.enqueueAll(store, [misspelt]),
    () => queue.work(ctx, () => {}, misspelt),
    () => reconcile(ctx, collection("c"), () => {}, misspelt),
  ];
  for (const use of uses) {
    await expect(Promise.resolve().then<unknown>(use), String(use)).rejects.toMatchObject({
      code: "LK_INVALID_ARGUMENT",
      message: expect.stringMatching(/^An option of .* must be one of .*'timezone'/),
    });
  }
});
