// Transactions, watches and blocking queries, from every node.
import { isDeepStrictEqual } from "node:util";
import type { NodeContext } from "@lk/actors/testing";
import { type Change, collection, type Reader } from "@lk/store";
import { burst, checkFates, type Fate, type Trial, track, type Workload } from "../workload.ts";

const ACCOUNTS = ["a0", "a1", "a2", "a3"];
const balances = collection<number>("balances");
const receipts = collection<{ from: string; to: string; amount: number }>("receipts");

type State = Record<string, number>;

export function bank(trial: Trial): Workload {
  const { dice, check, count } = trial;
  const fates = new Map<string, Fate>();
  /** Every change to the balances, as the cluster's own store saw it. */
  const log: Change<number>[] = [];
  const stateAt = (revision: number): State =>
    fold(
      {},
      log.filter((change) => change.revision <= revision),
    );

  /** A slow reader, which has to be coalesced. */
  function watch({ name, store, scope }: NodeContext): void {
    const seen: State = {};
    store.watch(scope, balances, async (changes, { revision }) => {
      fold(seen, changes);
      count("watch batches");
      check(
        isDeepStrictEqual(seen, stateAt(revision)),
        () => `the watch on ${name} folds to no state that the store had at ${revision}`,
      );
      if (dice.chance(0.3)) await scope.sleep(dice.duration(20_000)).catch(() => {});
    });
  }

  /** One blocking query after another, on one account. */
  function poll({ name, store, scope }: NodeContext): void {
    const account = dice.pick(ACCOUNTS);
    const waitMs = 20_000;
    scope.task(async (signal) => {
      for (let index = 0; ; ) {
        const [since, startedAt] = [index, scope.clock.monotonic()];
        let reads = 0;
        const read = (reader: Reader): number | undefined => {
          reads += 1;
          return reader.get(balances, account)?.value;
        };
        const result = await store.query(read, { index, waitMs, signal });
        index = result.index;
        count("blocking queries");
        check(
          result.value === stateAt(index)[account],
          () => `a query on ${name} gave ${result.value} for ${account} at ${index}`,
        );
        const { registrations, queries } = store.status();
        check(registrations <= queries, () => `${name} keeps ${registrations} dead registrations`);
        const changed = log.some(({ key, revision }) => key === account && revision > since);
        const early = since > 0 && scope.clock.monotonic() - startedAt < waitMs;
        check(
          changed || trial.compacts || (reads <= 1 && !early),
          () => `a query on ${name} for ${account} was woken by a write to something else`,
        );
      }
    });
  }

  return {
    observe({ store, scope }) {
      store.watch(scope, balances, (changes) => void log.push(...changes));
    },
    async start(node) {
      watch(node);
      poll(node);
      return () =>
        burst(dice, async () => {
          const id = `transfer-${fates.size}`;
          const from = dice.pick(ACCOUNTS);
          const to = dice.pick(ACCOUNTS.filter((account) => account !== from));
          const amount = dice.between(1, 3);
          await track(fates, id, () =>
            node.store.transact(async (tx) => {
              for (const [key, change] of [
                [from, -amount],
                [to, amount],
              ] as const) {
                // Deleted at zero, so that records come and go.
                const balance = ((await tx.get(balances, key))?.value ?? 0) + change;
                if (balance === 0) tx.delete(balances, key);
                else tx.put(balances, key, balance);
              }
              tx.put(receipts, id, { from, to, amount });
            }),
          );
          count("transfers");
          const receipt = await node.store.get(receipts, id);
          check(receipt !== undefined, () => `${node.name} cannot read its own ${id}`);
        });
    },
    unfinished: async () => undefined,
    async audit() {
      const all = await trial.cluster().store.list(receipts);
      checkFates(trial, fates, (id) => all.filter(({ key }) => key === id).length);
      const state = stateAt(Infinity);
      for (const account of ACCOUNTS) {
        const sign = (it: { from: string; to: string }): number =>
          Number(it.to === account) - Number(it.from === account);
        const owed = all.reduce((sum, { value }) => sum + sign(value) * value.amount, 0);
        const held = state[account] ?? 0;
        check(held === owed, () => `${account} has ${held}, and its receipts make ${owed}`);
      }
    },
  };
}

function fold(state: State, changes: readonly Change<number>[]): State {
  for (const { type, key, value } of changes) {
    if (type === "put") state[key] = value;
    else delete state[key];
  }
  return state;
}
