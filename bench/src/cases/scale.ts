import { child, type Ref, startSystem } from "@lk/actors";
import { Broker } from "@lk/broker";
import { openStore, type Store } from "@lk/store";
import { Scope } from "@lk/watch";
import { type Case, type Contender, checkResult, type Figure } from "../case.js";
import { type SmallEvent, smallEvent, sumBelow } from "../event.js";
import { heapBytes, timed } from "../gauges.js";
import { newFolder } from "../set-up.js";
import { counter } from "./counters.js";
import { reader, records } from "./threads/actors.js";

const PER_TRANSACTION = 100;
/** A fifth of the default, so that a stall which mattered would show. */
const TTL_MS = 2_000;

async function fill(store: Store, count: number): Promise<void> {
  for (let first = 0; first < count; first += 20 * PER_TRANSACTION) {
    const writes = Array.from({ length: 20 }, (_, batch) =>
      store.transact((tx) => {
        const from = first + batch * PER_TRANSACTION;
        for (let n = from; n < from + PER_TRANSACTION; n++) tx.put(records, `${n}`, smallEvent(n));
      }),
    );
    await Promise.all(writes);
  }
}

/** Times `grow`, and weighs what it has made. */
async function perItem(
  count: number,
  grow: () => Promise<unknown>,
): Promise<Record<"us" | "bytes" | "stallMs", number>> {
  const before = heapBytes();
  const { ms, stallMs } = await timed(grow);
  return { us: (ms * 1_000) / count, bytes: (heapBytes() - before) / count, stallMs };
}

/** Loads a file, and then has an actor on a thread take all of it in one snapshot. */
function loading(count: number): Contender {
  return async (outer) => {
    const url = `sqlite:${newFolder(outer)}/lk.db`;
    const writer = await openStore(url);
    await fill(writer, count).finally(() => writer.close());
    return async () => {
      await using scope = new Scope("round");
      return await perItem(count, async () => {
        const store = await openStore(url);
        scope.defer(store);
        const system = await startSystem({ store, threads: 1 });
        scope.defer(system);
        const spec = { leader: { ttlMs: TTL_MS }, children: { reader: child(reader) } };
        const supervisor = await system.supervise({ name: "bench", ...spec });
        const { term } = supervisor;
        checkResult(await supervisor.children.reader.ask.seen(), count);
        checkResult(supervisor.term ?? "a lost lease", term);
      });
    };
  };
}

function queueing(count: number): Contender {
  return () => async () => {
    await using scope = new Scope("round");
    const broker = new Broker<SmallEvent>();
    broker.enable(scope);
    const { us, bytes } = await perItem(count, async () => {
      for (let n = 0; n < count; n++) {
        broker.enqueue({ id: `${n}`, queue: "jobs", payload: smallEvent(n) });
      }
    });
    let sum = 0;
    const { ms } = await timed(async () => {
      for (let left = count; left > 0; left--) {
        const delivery = await broker.dequeue(["jobs"]);
        sum += delivery?.job.payload?.sequence ?? Number.NaN;
        delivery?.ack();
      }
    });
    checkResult(sum, sumBelow(count));
    return { us: us + (ms * 1_000) / count, bytes };
  };
}

function spawning(count: number): Contender {
  return () => async () => {
    await using system = await startSystem();
    const refs: Ref<{ add(n: number): number }>[] = [];
    const figures = await perItem(count, async () => {
      while (refs.length < count) refs.push(await system.spawn(counter));
    });
    checkResult(await refs.at(-1)?.ask.add(7), 7);
    return figures;
  };
}

/** Or the smaller size would carry more of the cost of compiling, and flatter the larger. */
function warm(of: typeof loading, count: number): Contender {
  return async (scope) => {
    await (await of(30_000)(scope))();
    return await of(count)(scope);
  };
}

function scaleCase(what: string, title: string, of: typeof loading, ...more: Figure[]): Case {
  // Ten times as many may cost up to 1.5 times as much each.
  const targets = { "100,000": 0.667 };
  return {
    name: `scale-${what}`,
    title,
    figures: [
      { of: "us", unit: "µs each", targets },
      { of: "bytes", unit: "B each", targets },
      ...more,
    ],
    rounds: 1,
    contenders: { "1,000,000": warm(of, 1_000_000), "100,000": warm(of, 100_000) },
  };
}

export const cases: readonly Case[] = [
  scaleCase("records", "records loaded from SQLite and sent to a thread, on a 2 s lease", loading, {
    of: "stallMs",
    unit: "ms longest delay",
  }),
  scaleCase("jobs", "jobs queued in a broker, then taken and acked", queueing),
  scaleCase("actors", "actors spawned", spawning),
];
