import { randomInt } from "node:crypto";
import { type ChangeHandler, collection, type Records } from "@lk/store";
import type { Seen } from "../history/events.ts";
import { history } from "./self.ts";

const [east, west] = [collection<number>("east"), collection<number>("west")];
const ACCOUNTS = 4;

/** The balances of both add up to zero. An account with none is deleted. */
export const banks = [east, west];

export function transfer(store: Records): Promise<boolean> {
  const [from, to] = [`${randomInt(ACCOUNTS)}`, `${randomInt(ACCOUNTS)}`];
  const [empties, some] = [randomInt(3) === 0, randomInt(1, 1_000)];
  const [source, target] = randomInt(2) === 0 ? [east, west] : [west, east];
  return history.attempt("transfer", null, () =>
    store.transact(async (tx) => {
      const had = (await tx.get(source, from))?.value ?? 0;
      const has = (await tx.get(target, to))?.value ?? 0;
      const amount = empties ? had : some;
      if (had === amount) tx.delete(source, from);
      else tx.put(source, from, had - amount);
      tx.put(target, to, has + amount);
    }),
  );
}

/** The handler of one watch of the banks. */
export function recordBatches(): ChangeHandler<number> {
  const watch = history.newId();
  return (batch, { revision }) => {
    const changes = batch.map(
      (it): Seen => [
        `${it.collection}/${it.key}`,
        it.revision,
        it.type === "put" ? it.value : null,
      ],
    );
    history.record({ type: "batch", watch, revision, changes });
  };
}
