// A small game service for the inspector to show. It is JavaScript so that threads can import it.
import { setTimeout as sleep } from "node:timers/promises";
import { child, defineActor, keyed, supervisor } from "@lk/actors";
import { defineFleet } from "@lk/alloc";
import { defineQueue } from "@lk/broker";
import { collection } from "@lk/store";

const url = import.meta.url;
const players = collection("players");
const scores = collection("scores");
const driver = { create: async () => ({}), destroy: async () => {} };

export const replays = defineQueue("replays");
export const arenas = defineFleet({ name: "arenas", url, driver });
export const sandboxes = defineFleet({ name: "sandboxes", url, driver });

export const encoder = defineActor({
  name: "encoder",
  url,
  async init(ctx) {
    const encode = ({ payload, signal }) => sleep(payload.takesMs, undefined, { signal });
    await replays.work(ctx, encode, { concurrency: 8 });
  },
});

export const room = defineActor({
  name: "room",
  url,
  async init(ctx) {
    let changes = 0;
    const tally = (batch) => void (changes += batch.length);
    await ctx.watch(players, tally);
    await ctx.watch(scores, tally);
    return { changes: () => changes };
  },
});

/** Runs the service on `system` whenever that leads. */
export function superviseGame(system) {
  return system.supervise({
    name: "game",
    leader: { ttlMs: 60_000 },
    children: {
      encoder: child(encoder),
      pools: supervisor({
        children: {
          arenas: child(arenas, { replicas: 24 }),
          sandboxes: child(sandboxes, { replicas: 10 }),
        },
      }),
      rooms: keyed(room, undefined, { idleMs: 600_000 }),
    },
  });
}
