import { randomInt, randomUUID } from "node:crypto";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Allocation } from "./protocol.ts";
import { FAULTS, type Replicas } from "./replicas.ts";

const TENANTS_AT_ONCE = 12;

/** What the tenants saw, and what was done to the leaders meanwhile. */
export interface Outcome {
  readonly faults: string[];
  /** The id of each tenant's server. */
  readonly served: string[];
  readonly violations: string[];
}

/** Serves tenants under faults for so long, with each fault at least once. Then scales to 0. */
export async function play(
  replicas: Replicas,
  seconds: number,
  signal: AbortSignal,
): Promise<Outcome> {
  const outcome: Outcome = { faults: [], served: [], violations: [] };
  await replicas.insist("scale", TENANTS_AT_ONCE);
  const endAt = performance.now() + seconds * 1_000;
  const isOver = (): boolean => performance.now() > endAt && outcome.faults.length >= FAULTS.length;
  const strike = async (): Promise<void> => {
    while (!isOver()) {
      const fault = FAULTS[outcome.faults.length % FAULTS.length] ?? "close";
      await sleep(randomInt(500, 2_000), undefined, { signal });
      // The fault follows a change of size closely, so that it often finds launches under way.
      await replicas.insist("scale", randomInt(TENANTS_AT_ONCE, 2 * TENANTS_AT_ONCE));
      await sleep(randomInt(60), undefined, { signal });
      await replicas.strikeLeader(fault);
      outcome.faults.push(fault);
    }
  };
  const visit = async (): Promise<void> => {
    while (!isOver()) await beTenant(replicas, outcome, signal);
  };
  await Promise.all([strike(), ...Array.from({ length: TENANTS_AT_ONCE }, visit)]);
  await replicas.insist("scale", 0);
  // A request that a fault delayed may arrive after its tenant has left, and take another server.
  while ((await replicas.insist("releaseAll")) > 0) await sleep(100, undefined, { signal });
  return outcome;
}

/** Checks who answers at the start of its stay and at the end, with any failover in between. */
async function beTenant(replicas: Replicas, outcome: Outcome, signal: AbortSignal): Promise<void> {
  const server = await replicas.insist("allocate", randomUUID());
  outcome.served.push(server.id);
  for (const waitMs of [0, randomInt(1_000)]) {
    await sleep(waitMs, undefined, { signal });
    const heard = await identify(server, signal);
    if (heard !== server.id) outcome.violations.push(`The tenant of ${server.id} got: ${heard}`);
  }
  await replicas.insist("release", server.id);
}

function identify({ host, port }: Allocation, signal: AbortSignal): Promise<string> {
  // A socket does not remove its listener from a signal, so each has a signal of its own.
  return text(connect({ host, port, signal: AbortSignal.any([signal]) })).catch(String);
}
