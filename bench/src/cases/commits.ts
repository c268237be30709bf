import { collection, openStore } from "@lk/store";
import { type Case, type Contender, checkResult, rate } from "../case.js";
import { newStoreUrl } from "../postgres.js";

const COMMITS_EACH = 20;
const counters = collection<number>("counters");

/** Each writer awaits one put before it makes the next. */
function writing(writers: number): Contender {
  return async (scope) => {
    const store = await openStore(newStoreUrl());
    scope.defer(store);
    let written = 0;
    return async () => {
      const before = store.revision;
      const write = async (_: unknown, writer: number): Promise<void> => {
        for (let step = 1; step <= COMMITS_EACH; step++) {
          await store.put(counters, `${writer}`, written + step);
        }
      };
      await Promise.all(Array.from({ length: writers }, write));
      written += COMMITS_EACH;
      const current = (await store.list(counters)).filter(({ value }) => value === written);
      checkResult(current.length, writers);
      checkResult(store.revision - before, writers * COMMITS_EACH);
      return { units: writers * COMMITS_EACH };
    };
  };
}

/** What sharing commits gains on a database that flushes each. */
export const cases: readonly Case[] = [
  {
    name: "commits",
    title: "one-record transactions from one process, on PostgreSQL",
    figures: [rate("commits")],
    postgres: true,
    contenders: { "64 writers": writing(64), "1 writer": writing(1) },
  },
];
