// Takes the manual's picture of the inspector from a running system. Usage: tsx THIS_FILE OUT.png
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Scope } from "@lk/watch";
import { replays } from "./inspector-actors.js";
import { launchChromium } from "./inspector-browser.js";
import { startNode } from "./inspector-node.js";

const path = process.argv[2] ?? "inspector.png";
await using scope = new Scope("screenshot");

// A lease's holder starts with the host's name, which does not belong in the manual.
function startAs(host: string) {
  os.hostname = () => host;
  syncBuiltinESMExports();
  return startNode(scope, "memory:screenshot", { threads: 2 });
}

async function untilLeading(node: { game: { term: number | undefined } }) {
  while (node.game.term === undefined) await sleep(50);
}

const browser = await launchChromium();
scope.defer(() => browser.close());
const node = await startAs("node-a");
await untilLeading(node);
const other = await startAs("node-b");
for (const [from, to] of [
  [node, other],
  [other, node],
] as const) {
  await sleep(4_000);
  await from.game.resign();
  await untilLeading(to);
}

const { pools, rooms } = node.game.children;
for (const key of ["lobby", "finals"]) await rooms.get(key).ask.changes();
for (let n = 0; n < 18; n++) {
  const reserve = n < 15 ? {} : { reserveMs: 600_000 };
  await pools.arenas.ask.allocate({ requestId: `match ${n}`, waitMs: 4_000, ...reserve });
  if (n < 3) await pools.sandboxes.ask.allocate({ requestId: `mod ${n}`, waitMs: 4_000 });
}

const page = await browser.newPage({ viewport: { width: 1_040, height: 600 } });
await page.goto(`${node.base}/inspector`);
for (const jobs of [0, 20, 35, 40, 20, 0, 0, 0, 5, 30, 45, 30, 10, 0, 0, 0, 5, 0]) {
  const batch = Array.from({ length: jobs }, () => ({ payload: { takesMs: 800 } }));
  await replays.enqueueAll(node.store, batch);
  await sleep(1_000);
}
await page.screenshot({ path, fullPage: true });
