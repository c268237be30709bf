import type { ServerRecord } from "./records.js";

/** The time limit that the server's present holder asked for, if any. */
export function ttlOf({ ttl, requestId }: ServerRecord): number | undefined {
  return ttl !== undefined && ttl.requestId === requestId ? ttl.ms : undefined;
}

/**
 * The fields that start a held server's time limit afresh, or clear it if there is none. A
 * reservation only notes the limit, whose time starts when it is confirmed.
 */
export function startTtl(
  { state, requestId }: Pick<ServerRecord, "state" | "requestId">,
  ms: number | undefined,
  now: number,
): Pick<ServerRecord, "ttl" | "expiresAt"> {
  if (ms === undefined || requestId === undefined) return { ttl: undefined, expiresAt: undefined };
  return { ttl: { requestId, ms }, expiresAt: state === "reserved" ? undefined : now + ms };
}
