// The same on every replica: STORE_URL=postgres://... PORT=3001 pnpm exec tsx <this file>
import { once } from "node:events";
import { child, startSystem } from "@lk/actors";
import { openStore } from "@lk/store";
import fastify from "fastify";
import { keeper, reports, routes, sites, welcomes } from "./sites.ts";

const { STORE_URL = "memory:", HOST = "127.0.0.1", PORT = 3000, TTL_MS = 10_000 } = process.env;
const stopped = Promise.race([once(process, "SIGTERM"), once(process, "SIGINT")]);

// These close in reverse: requests finish, the lease is handed over, and then the store goes.
await using store = await openStore(STORE_URL);
await using system = await startSystem({ store });
const leader = { ttlMs: Number(TTL_MS) };
const work = await system.supervise({ name: "sites", leader, children: { keeper: child(keeper) } });
await using app = fastify();

app.put<{ Params: { owner: string; name: string } }>("/sites/:owner/:name", ({ params }) =>
  store.transact(async (tx) => {
    const { owner, name } = params;
    if (!(await tx.get(sites, name))) await welcomes.enqueue(tx, { owner }); // Both or neither.
    tx.put(sites, name, { owner });
    return { name };
  }),
);
app.get("/routes", async () => (await store.list(routes)).map(({ value }) => value));
app.get("/report", async () => (await store.get(reports, "latest"))?.value ?? {});
app.get("/health", (_, reply) =>
  reply.code(store.status().healthy ? 200 : 503).send({ term: work.term ?? null }),
);

console.log(`listening on ${await app.listen({ host: HOST, port: Number(PORT) })}`);
await stopped;
