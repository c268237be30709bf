// A voter of your own, which gives each task the GPUs that its service asks for.
// Run it with `pnpm build && pnpm exec tsx docs/examples/gpus.ts`.
import { child, startSystem } from "@lk/actors";
import { allocActors, applyStack, defineVoter, parseCompose } from "@lk/alloc";
import { openStore } from "@lk/store";

const gpus = defineVoter({
  name: "gpus",
  choose({ resources, held, isFree }, cards: string[]) {
    const wanted = resources.gpu ?? 0;
    // What it holds comes first, so that a running task is not moved.
    const usable = [...held, ...cards.filter(isFree)];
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
await system.supervise(
  allocActors({ ttlMs: 10_000 }, { gpus: child(gpus, ["gpu0", "gpu1", "gpu2"]) }),
);

const { tasks } = await (await applyStack(store, stack)).settled();
for (const { service, slot, state, reason, addresses, items } of tasks) {
  const holdings = [...Object.values(addresses), ...Object.values(items)].flat();
  console.log(`${service}.${slot} ${state}: ${reason ?? holdings.join(" ")}`);
}
