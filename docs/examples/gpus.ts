// A voter of your own, which gives each task the GPUs that its service asks for.
// Run it with `pnpm build && pnpm exec tsx docs/examples/gpus.ts`.
import { child, startSystem } from "@lk/actors";
import { allocActors, applyStack, defineVoter, parseCompose } from "@lk/alloc";
import { collection, openStore } from "@lk/store";

const cards = collection<{ model: string }>("cards");

const gpus = defineVoter({
  name: "gpus",
  reads: [cards],
  choose({ resources, held, isFree }, _args, reader) {
    const wanted = resources.gpu ?? 0;
    const installed = reader.list(cards).map(({ key }) => key);
    // What it holds comes first, so that a running task is not moved.
    const usable = [...held, ...installed.filter(isFree)];
    if (usable.length >= wanted) return usable.slice(0, wanted);
    return { reason: `It needs ${wanted} GPUs, and can have ${usable.length}.` };
  },
});

const stack = parseCompose(`
services:
  web: {}
  train:
    deploy:
      replicas: 2
      resources:
        reservations:
          generic_resources:
            - discrete_resource_spec: { kind: gpu, value: 2 }
`);

await using store = await openStore("memory:");
await using system = await startSystem({ store });
for (const name of ["gpu0", "gpu1", "gpu2"]) await store.put(cards, name, { model: "A100" });
await system.supervise(allocActors({ ttlMs: 10_000 }, { gpus: child(gpus) }));
await show();

// This write is all that the waiting task needs. Any process can make it.
await store.put(cards, "gpu3", { model: "A100" });
console.log("Added gpu3.");
await show();

/** Applying an unchanged stack moves nothing, but gives a way to wait for the voters. */
async function show(): Promise<void> {
  const { tasks } = await (await applyStack(store, stack)).settled();
  for (const { service, slot, state, reason, addresses, items } of tasks) {
    const holdings = [...Object.values(addresses), ...Object.values(items)].flat();
    console.log(`${service}.${slot} ${state}: ${reason ?? holdings.join(" ")}`);
  }
}
