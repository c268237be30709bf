// One replica. It sends 0 once it stands and then each term that it wins, resigns when it is sent
// anything, and ends when its parent goes.
import { once } from "node:events";
import { child, defineActor, startSystem } from "@lk/actors";
import { collection, openStore } from "@lk/store";

const [url = "", ttlMs] = process.argv.slice(2);
const orphaned = once(process, "disconnect");
const terms = collection<number | undefined>("terms");

const writer = defineActor({
  name: "writer",
  async init(ctx) {
    await ctx.store.put(terms, "latest", ctx.term);
  },
});

await using store = await openStore(url);
await using system = await startSystem({ store, threads: 0 });
const leader = { ttlMs: Number(ttlMs) };
const bench = await system.supervise({ name: "bench", leader, children: { it: child(writer) } });
const tell = (term: number): void => {
  if (process.connected) process.send?.(term);
};
bench.on("elected", ({ term }) => tell(term));
process.on("message", () => void bench.resign());
tell(0);
await orphaned;
