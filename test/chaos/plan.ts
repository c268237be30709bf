import { createHash } from "node:crypto";
import { SLOTS } from "./cluster.ts";
import type { Fault } from "./faults.ts";

const GAP_MS = { least: 500, most: 3_000 };
/** On both sides of the lease's time and the store's timeout. */
const LENGTH_MS = { least: 200, most: 4_000 };

export interface Planned {
  readonly fault: Fault;
  readonly atMs: number;
  readonly slot: number;
  readonly lengthMs: number;
}

/** The faults of a run, which depend on nothing but the arguments. */
export function planFaults(faults: readonly Fault[], seconds: number, seed: number): Planned[] {
  let draws = 0;
  const random = (): number =>
    createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const between = ({ least, most }: typeof GAP_MS): number => least + random() * (most - least);
  const plan: Planned[] = [];
  // Dealt from a deck. The first has each fault once, so that a short run meets them all.
  let deck = [...faults];
  for (let atMs = between(GAP_MS); atMs < seconds * 1_000; atMs += between(GAP_MS)) {
    if (deck.length === 0) deck = faults.flatMap((it) => Array<Fault>(it.weight).fill(it));
    const [fault] = deck.splice(Math.floor(random() * deck.length), 1) as [Fault];
    const slot = Math.floor(random() * SLOTS.length);
    plan.push({ fault, atMs, slot, lengthMs: between(LENGTH_MS) });
  }
  return plan;
}
