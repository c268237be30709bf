import { COLLECTIONS, type TermOf } from "../history/events.ts";
import { groupBy } from "./group-by.ts";
import type { History } from "./history.ts";
import { checkStored } from "./writes.ts";

/** A deposed leader cannot write, and a new one reads all that the earlier ones wrote. */
export function* checkFences(history: History): Iterable<string> {
  const rows = history.rows<TermOf>(COLLECTIONS.fenced);
  const writes = history.operations("fenced write");
  for (const write of writes) yield* checkStored(write, rows.has(write.id));

  const inOrder = [...rows.values()].sort((a, b) => a.version - b.version);
  const byLease = groupBy(inOrder, ({ value }) => value.lease);
  for (const [lease, own] of byLease) {
    let highest = 0;
    for (const { key, value } of own) {
      if (value.term < highest) {
        yield `${key} wrote in term ${value.term} of ${lease}, after a write of term ${highest}.`;
      }
      highest = Math.max(highest, value.term);
    }
  }

  for (const { lease, term, write } of history.events("inherited")) {
    const due = byLease.get(lease)?.findLast(({ value }) => value.term < term);
    if (due !== undefined && (rows.get(write ?? "")?.version ?? 0) < due.version) {
      yield `Term ${term} of ${lease} started without the earlier write ${due.key}.`;
    }
  }
}
