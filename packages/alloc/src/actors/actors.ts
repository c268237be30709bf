import {
  type Actor,
  type Children,
  child,
  defineActor,
  type LeaderOptions,
  type SupervisorSpec,
} from "@lk/actors";
import { LkError } from "@lk/watch";
import { ADDRESSES, type HeldBlock, type HeldPorts, PORTS } from "../stack/holdings.js";
import { BUILT_IN } from "../stack/registry.js";
import { AddressAllocator } from "./address-allocator.js";
import { PortAllocator } from "./port-allocator.js";
import { startVoter } from "./voter.js";

/**
 * The alloc actor that votes as `addresses`: subnets for networks, virtual IPs for services and
 * addresses for tasks. Exported from this module so that its thread can find it.
 */
export const addressActor: Actor<undefined, void> = defineActor({
  name: `lk.alloc.${ADDRESSES}`,
  url: import.meta.url,
  init: (ctx) => startVoter<HeldBlock>(ctx, ADDRESSES, (...on) => new AddressAllocator(...on)),
});

/** The alloc actor that votes as `ports`: the published ports of services. */
export const portActor: Actor<undefined, void> = defineActor({
  name: `lk.alloc.${PORTS}`,
  url: import.meta.url,
  init: (ctx) => startVoter<HeldPorts>(ctx, PORTS, (...on) => new PortAllocator(...on)),
});

/**
 * The supervisor spec of both alloc actors, each on a thread of its own, and of any `voters` from
 * `defineVoter`. Pass it to `system.supervise` in every process that may lead. `lk alloc` stands
 * for the same lease.
 *
 * Order: `voters` start first, so they are registered before anything is allocated.
 * @throws `LK_INVALID_VOTER` if a key of `voters` is `addresses` or `ports`.
 */
export function allocActors(
  leader: LeaderOptions,
  voters: Children = {},
): SupervisorSpec<Children> {
  const clash = BUILT_IN.find((name) => name in voters);
  if (clash) {
    throw new LkError("LK_INVALID_VOTER", `The child "${clash}" is built in. Use another key.`);
  }
  return {
    name: "lk.alloc",
    leader,
    children: {
      ...voters,
      [ADDRESSES]: child(addressActor, undefined, { thread: "own" }),
      [PORTS]: child(portActor, undefined, { thread: "own" }),
    },
  };
}
