import { COLLECTIONS } from "../history/events.ts";
import { type Edge, findCycle } from "./graph.ts";
import type { History, Operation } from "./history.ts";
import { checkStored } from "./writes.ts";

type Transaction = Operation<"transaction">;
type Lists = ReadonlyMap<string, readonly string[]>;

const TIME = "ended before the start of";

/**
 * Transactions are strictly serializable. Each appends its own id to lists that only grow, so the
 * final lists give the order of the writes, and each read shows which of them it followed.
 */
export function* checkTransactions(history: History): Iterable<string> {
  const rows = history.rows<string[]>(COLLECTIONS.lists);
  const lists: Lists = new Map(Array.from(rows, ([key, { value }]) => [key, value]));
  const all = history.operations("transaction");
  yield* checkElements(all, lists);
  const edges = [...writeEdges(lists), ...timeEdges(all)];
  for (const { id, input, output } of all) {
    for (const [index, read] of output?.entries() ?? []) {
      const key = input[index]?.key as string;
      const list = lists.get(key) ?? [];
      if (read.some((element, position) => element !== list[position])) {
        yield `${id} read [${read.join()}] in ${key}, which ended as [${list.join()}].`;
        continue;
      }
      const [last, next] = [read.at(-1), list[read.length]];
      if (last !== undefined) edges.push({ from: last, to: id, why: `was read in ${key} by` });
      if (next !== undefined && next !== id) {
        edges.push({ from: id, to: next, why: `did not see in ${key} the write of` });
      }
    }
  }
  const cycle = findCycle(edges);
  if (cycle !== undefined) yield `No serial order exists: ${describe(cycle)}.`;
}

function* checkElements(all: readonly Transaction[], lists: Lists): Iterable<string> {
  const appends = new Set<string>();
  for (const transaction of all) {
    const { id, input } = transaction;
    const keys = input.filter(({ append }) => append).map(({ key }) => key);
    if (keys.length === 0) continue;
    for (const key of keys) appends.add(`${key} ${id}`);
    const stored = keys.filter((key) => lists.get(key)?.includes(id));
    if (stored.length > 0 && stored.length < keys.length) {
      yield `${id} appended to ${keys.join()}, and is only in ${stored.join()}.`;
    }
    yield* checkStored(transaction, stored.length > 0);
  }
  for (const [key, list] of lists) {
    for (const id of list) {
      if (!appends.delete(`${key} ${id}`))
        yield `${key} has ${id} more often than it was appended.`;
    }
  }
}

function* writeEdges(lists: Lists): Iterable<Edge> {
  for (const [key, list] of lists) {
    for (const [index, to] of list.slice(1).entries()) {
      yield { from: list[index] as string, to, why: `wrote ${key} before` };
    }
  }
}

/** Through a chain of moments, since an edge for each pair would be quadratic. */
function* timeEdges(all: readonly Transaction[]): Iterable<Edge> {
  // One that failed may still commit afterwards, so only a return bounds it.
  const ended = all.filter(({ end }) => end === "returned").sort((a, b) => a.endedAt - b.endedAt);
  for (const [index, { id }] of ended.entries()) {
    yield { from: id, to: `@${index}`, why: TIME };
    if (index > 0) yield { from: `@${index - 1}`, to: `@${index}`, why: TIME };
  }
  let passed = 0;
  for (const { id, beganAt } of all) {
    while ((ended[passed]?.endedAt ?? Infinity) < beganAt) passed++;
    if (passed > 0) yield { from: `@${passed - 1}`, to: id, why: TIME };
  }
}

function describe(cycle: readonly Edge[]): string {
  const steps = cycle.filter(({ from }) => !from.startsWith("@"));
  return `${steps.map(({ from, why }) => `${from} ${why}`).join(" ")} ${steps[0]?.from}`;
}
