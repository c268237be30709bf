// Three matches on a warm pool of two game servers: pnpm exec tsx docs/examples/arena/main.ts
import { setTimeout as sleep } from "node:timers/promises";
import { child, startSystem } from "@lk/actors";
import { openStore } from "@lk/store";
import { play } from "./client.ts";
import { arenas } from "./fleet.ts";

await using store = await openStore("memory:");
await using system = await startSystem({ store });
const games = await system.supervise({
  name: "games",
  leader: {},
  children: { arenas: child(arenas, { replicas: 2 }) },
});
const fleet = games.children.arenas.ask;

async function match(requestId: string): Promise<void> {
  const { id, details } = await fleet.allocate({ requestId, waitMs: 25_000 });
  console.log(`${requestId} on ${id}, port ${details.port}: the number was ${await play(details)}`);
  await fleet.release(id);
}

await Promise.all(["match 1", "match 2", "match 3"].map(match));

// Servers outlive their fleet's process, so this one sends them home before it goes.
await fleet.scale(0);
while ((await fleet.servers()).length > 0) await sleep(50);
