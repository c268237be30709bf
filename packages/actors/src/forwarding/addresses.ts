// A path such as "local/inbox" names a different actor on each replica. So when the ref to such an
// actor leaves its replica, the path is qualified by that replica's id, as "~ID/local/inbox". No
// actor has that path, so a release that knows nothing of this finds none there either.
import type { Address } from "../calls/call.js";
import type { Runtime } from "../runtime.js";

/** What translating an address needs to know of this replica. */
export type Replica = Pick<Runtime, "id" | "router">;

/** Qualifies a path from release 1, which does not say where the actor is. */
const UNKNOWN_HOME = "~/";

/** Whether the path is that of an actor which only another replica can call. */
export function isForeign(path: string): boolean {
  return path.startsWith("~");
}

/** The address as other replicas are to know it. */
export function exported(address: Address, { id, router }: Replica): Address {
  const { path } = address;
  if (isForeign(path)) return unqualified(address, UNKNOWN_HOME);
  return address.local || router.isLocal(path) ? { ...address, path: `~${id}/${path}` } : address;
}

/** The address that another replica has sent, as this one is to know it. */
export function imported(address: Address, { id, router }: Replica): Address {
  const { path } = address;
  if (isForeign(path)) return unqualified(address, `~${id}/`);
  // One of this replica's own would have come back qualified.
  return router.isLocal(path) ? { ...address, path: UNKNOWN_HOME + path } : address;
}

function unqualified(address: Address, prefix: string): Address {
  const { path } = address;
  return path.startsWith(prefix) ? { ...address, path: path.slice(prefix.length) } : address;
}
