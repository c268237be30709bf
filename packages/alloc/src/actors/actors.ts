import { type Children, child, type LeaderOptions, type SupervisorSpec } from "@lk/actors";
import { ADDRESSES, type HeldBlock, type HeldPorts, PORTS } from "../stack/holdings.js";
import { AddressAllocator } from "./address-allocator.js";
import { PortAllocator } from "./port-allocator.js";
import { defineVoter } from "./voter.js";

/**
 * The alloc actor that votes as `addresses`: subnets for networks, virtual IPs for services and
 * addresses for tasks. It has no methods. Run it under a leader, as `allocActors` does.
 */
export const addressActor = defineVoter<HeldBlock>(ADDRESSES, import.meta.url, AddressAllocator);

/** The alloc actor that votes as `ports`: the published ports of services. See `addressActor`. */
export const portActor = defineVoter<HeldPorts>(PORTS, import.meta.url, PortAllocator);

/**
 * The supervisor spec of both alloc actors, each on a thread of its own. Pass it to
 * `system.supervise` in every process that may lead. `lk alloc` stands for the same lease.
 */
export function allocActors(leader: LeaderOptions): SupervisorSpec<Children> {
  const args = { voters: [ADDRESSES, PORTS] };
  return {
    name: "lk.alloc",
    leader,
    children: {
      addresses: child(addressActor, args, { thread: "own" }),
      ports: child(portActor, args, { thread: "own" }),
    },
  };
}
