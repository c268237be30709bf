import { child, defineActor, startSystem } from "@lk/actors";
import { collection, openStore } from "@lk/store";
import { fencedSql } from "@lk/store/postgres";
import pg from "pg";

// A leader that stops itself inside a fenced transaction, and goes on writing when it is resumed.
const [url = "", schema = "", timeoutMs] = process.argv.slice(2);
const [store, pool] = [await openStore(url), new pg.Pool({ connectionString: url })];
const owners = collection<string>("owners");
const update = `UPDATE ${schema}.owner SET name = 'old'`;
const patient = { schema, timeoutMs: 30_000 };
const outcome = (work: Promise<unknown>) =>
  work.then(
    () => "committed",
    (error) => error.code ?? error.message,
  );

const worker = defineActor({
  name: "worker",
  init(ctx) {
    const fence = ctx.fence as { lease: string; term: number };
    const writes: Promise<string>[] = [];
    const pause = async (sql: Pick<pg.PoolClient, "query">) => {
      await sql.query(update);
      await new Promise((resolve) => process.send?.(fence.term, resolve));
      process.kill(process.pid, "SIGSTOP");
      // Before any timer has told it that its term is over.
      writes.push(
        outcome(ctx.store.put(owners, "k", "old")),
        outcome(store.fenced(fence).put(owners, "k", "old")),
        outcome(fencedSql(pool, ctx.fence, (late) => late.query(update), patient)),
      );
    };
    void outcome(fencedSql(pool, fence, pause, { schema, timeoutMs: Number(timeoutMs) })).then(
      async (paused) => process.send?.({ paused, later: await Promise.all(writes) }),
    );
  },
});

process.on("disconnect", () => process.exit(1));
const system = await startSystem({ store, threads: 0, onError: () => {} });
const children = { worker: child(worker) };
await system.supervise({ name: "job", leader: { ttlMs: 3_000 }, children });
