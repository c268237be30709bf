import { groupBy } from "./group-by.ts";
import type { History } from "./history.ts";

/** A call settles in time, tells the truth of whether it ran, and never runs twice. */
export function* checkCalls(history: History): Iterable<string> {
  const runs = groupBy(history.events("ran"), ({ id }) => id);
  for (const [id, all] of runs) if (all.length > 1) yield `${id} ran ${all.length} times.`;
  for (const { id } of history.events("overdue")) yield `${id} did not settle by its deadline.`;

  const calls = history.operations("local call", "forwarded call", "shard call");
  for (const { id, end, output, failure } of calls) {
    if (end === "returned" && !runs.has(id)) yield `${id} returned without running.`;
    if (end === "returned" && output !== id) yield `${id} got the reply to ${output}.`;
    if (failure === undefined) continue;
    if (failure.outcome === "never-started" && runs.has(id)) {
      yield `${id} failed with ${failure.code} as "never-started", and yet ran.`;
    } else if (failure.outcome !== "never-started" && failure.outcome !== "may-have-run") {
      yield `${id} failed with ${failure.code}, which does not say whether it ran.`;
    }
  }

  for (const [key, own] of groupBy(history.operations("shard call"), ({ input }) => input.key)) {
    const shards = new Set(own.flatMap(({ id }) => runs.get(id) ?? []).map(({ shard }) => shard));
    if (shards.size > 1) yield `"${key}" was served by the shards ${[...shards].join()}.`;
  }
}
