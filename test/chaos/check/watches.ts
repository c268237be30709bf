import type { Seen } from "../history/events.ts";
import { groupBy } from "./group-by.ts";
import type { EventOf, History } from "./history.ts";

/**
 * After each batch, a watch's batches fold to the state at the batch's revision. Transfers keep the
 * sum at zero, so a split one shows. A missed one shows against the puts that other watches saw.
 */
export function* checkWatches(history: History): Iterable<string> {
  const batches = history.events("batch");
  const puts = batches.flatMap(({ changes }) => changes).filter((change) => change[2] !== null);
  puts.sort((a, b) => a[1] - b[1]);
  const states = new Map<number, string>();
  for (const [watch, own] of groupBy(batches, ({ watch }) => watch)) {
    // All that follows a watch's first fault would be wrong too.
    const [problem] = fold(own, puts, states);
    if (problem !== undefined) yield `The watch ${watch} ${problem}.`;
  }
}

function* fold(
  batches: readonly EventOf<"batch">[],
  puts: readonly Seen[],
  states: Map<number, string>,
): Iterable<string> {
  const accounts = new Map<string, Seen>();
  const newest = new Map<string, number>();
  let [passed, previous] = [0, -1];
  for (const { revision, changes } of batches) {
    if (revision < previous) yield `went back from revision ${previous} to ${revision}`;
    previous = revision;
    for (const change of changes) {
      const [account, written, balance] = change;
      if (written > revision) yield `got a change of revision ${written} at ${revision}`;
      if (balance !== null) accounts.set(account, change);
      else if (!accounts.delete(account))
        yield `was told of the end of ${account}, which it lacked`;
    }
    const sum = [...accounts.values()].reduce((total, change) => total + (change[2] ?? 0), 0);
    if (sum !== 0) yield `saw part of a transaction: at revision ${revision} the sum is ${sum}`;

    for (let put = puts[passed]; put && put[1] <= revision; put = puts[++passed]) {
      newest.set(put[0], put[1]);
    }
    for (const [account, written] of accounts.values()) {
      const latest = newest.get(account);
      if (latest !== written) yield `had missed the write ${latest} of ${account} at ${revision}`;
    }
    const state = Array.from(accounts.values(), String).sort().join(" ");
    const other = states.get(revision) ?? state;
    if (other !== state) yield `had {${state}} at revision ${revision}, and another {${other}}`;
    states.set(revision, other);
  }
}
