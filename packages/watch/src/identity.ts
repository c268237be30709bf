import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { Clock } from "./clock.js";

/**
 * What a process is called, and its source of ids. They do not come from the injected `random`,
 * because two processes that were given one seed must not pass for each other.
 */
export interface Identity {
  name(): string;
  uuid(): string;
}

const real: Identity = { name: () => `${hostname()}/${process.pid}`, uuid: () => randomUUID() };
const simulated = new WeakMap<Clock, Identity>();

/** The identity of the process that runs on this clock. */
export function identityOf(clock: Clock): Identity {
  return simulated.get(clock) ?? real;
}

/** Gives a simulated process, which is known by its clock, an identity that can be replayed. */
export function assumeIdentity(clock: Clock, identity: Identity): void {
  simulated.set(clock, identity);
}
