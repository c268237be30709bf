import { groupBy } from "./group-by.ts";
import type { History } from "./history.ts";

/** Until it is released, a server that was granted is its request's alone, and is not destroyed. */
export function* checkFleet(history: History): Iterable<string> {
  const releases = groupBy(history.operations("release"), ({ input }) => input.server);
  const releasedAt = (server = ""): number => releases.get(server)?.[0]?.beganAt ?? Infinity;
  const destructions = groupBy(history.events("destroyed"), ({ server }) => server);
  const grants = history.operations("allocate").filter(({ end }) => end === "returned");

  for (const [server = "", own] of groupBy(grants, ({ output }) => output)) {
    const requests = new Set(own.map(({ input }) => input.requestId));
    if (requests.size > 1) yield `${server} was granted to ${[...requests].join(" and ")}.`;
    if ((destructions.get(server)?.[0]?.at ?? Infinity) < releasedAt(server)) {
      yield `${server} was granted, and was destroyed before any release.`;
    }
  }
  for (const [requestId, own] of groupBy(grants, ({ input }) => input.requestId)) {
    for (const [index, { output, endedAt }] of own.entries()) {
      const had = own[index - 1]?.output;
      if (had !== undefined && had !== output && endedAt < releasedAt(had)) {
        yield `The request ${requestId} got ${output} while it had ${had}.`;
      }
    }
  }
}
