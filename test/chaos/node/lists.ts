import { randomInt } from "node:crypto";
import { collection, type Records } from "@lk/store";
import { COLLECTIONS, DELIBERATE, type Step } from "../history/events.ts";
import { history } from "./self.ts";

const lists = collection<readonly string[]>(COLLECTIONS.lists);

/** Starts several transactions at once, so that they share a commit and conflict inside it. */
export async function appendToLists(store: Records): Promise<boolean> {
  const burst = Array.from({ length: randomInt(1, 5) }, () => transact(store, chooseSteps()));
  return (await Promise.all(burst)).includes(true);
}

/** The keys move on each second, which keeps lists short and has clients race for absent ones. */
function chooseSteps(): Step[] {
  const second = Math.floor(Date.now() / 1_000) % 1_000_000;
  const choose = (): string => `${second - randomInt(2)}/${randomInt(4)}`;
  const keys = new Set(Array.from({ length: randomInt(1, 5) }, choose));
  return Array.from(keys, (key) => ({ key, append: randomInt(2) === 0 }));
}

async function transact(store: Records, steps: readonly Step[]): Promise<boolean> {
  const aborts = randomInt(20) === 0;
  const seen = await history.perform("transaction", steps, (id) =>
    store.transact(async (tx) => {
      const read: (readonly string[])[] = [];
      for (const { key, append } of steps) {
        const list = (await tx.get(lists, key))?.value ?? [];
        read.push(list);
        if (append) tx.put(lists, key, [...list, id]);
      }
      if (aborts) throw Object.assign(new Error("Aborted."), { code: DELIBERATE });
      return read;
    }),
  );
  return seen !== undefined;
}
