import { collection, openStore, type Reader } from "@lk/store";
import { type Case, type Contender, checkResult, rate } from "../case.js";
import { type SmallEvent, smallEvent } from "../event.js";
import { heapBytes } from "../gauges.js";

const WRITES = 5_000;
const BLOCKED = 10_000;
const events = collection<SmallEvent>("events", { indexes: { node: ({ node }) => node } });

/** A third each on a key, a prefix and an index value, all in the collection that is written. */
function unrelated(n: number): (reader: Reader) => unknown {
  if (n % 3 === 0) return (reader) => reader.get(events, `other/${n}`);
  if (n % 3 === 1) return (reader) => reader.list(events, { prefix: `other/${n}/` });
  return (reader) => reader.list(events, { by: "node", value: `other ${n}` });
}

/** One write at a time, on `memory:`, where nothing else would hide what the queries cost. */
function writing(blocked: number): Contender {
  return async (scope) => {
    const store = await openStore("memory:");
    scope.defer(store);
    // Both keep the index up to date.
    const { index } = await store.query(unrelated(2));
    const before = heapBytes();
    for (let n = 0; n < blocked; n++) void store.query(unrelated(n), { index });
    const bytes = Math.round((heapBytes() - before) / blocked);
    return async () => {
      for (let n = 0; n < WRITES; n++) await store.put(events, `event/${n % 100}`, smallEvent(n));
      checkResult(store.status().queries, blocked);
      return blocked === 0 ? {} : { bytes };
    };
  };
}

export const cases: readonly Case[] = [
  {
    name: "queries",
    title: "writes on `memory:` while unrelated queries are blocked",
    figures: [rate("writes"), { of: "bytes", unit: "B a query" }],
    perRound: WRITES,
    contenders: { "10,000 blocked": writing(BLOCKED), "none blocked": writing(0) },
  },
];
