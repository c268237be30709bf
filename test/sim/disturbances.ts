import type { Cluster } from "@lk/actors/testing";
import { TTL_MS } from "./workload.ts";

/** These end processes, and leave those that run with their clocks and their way to the store. */
const HARMLESS = ["crashes", "orderly stops", "rolling deploys"];
/** These wait for the node's next commits, however late those come. */
const UNTIL_HEALED = ["delayed replies", "dropped replies"];
/** The longest that a reply is delayed or a watch lags, once the fault has been set. */
export const LINGERS_MS = 2 * TTL_MS;

interface Disturbance {
  /** Undefined for all of them. */
  readonly node: string | undefined;
  readonly from: number;
  to: number;
}

/** When each node was under a fault that can cost it a lease, a write or part of its grace. */
export class Disturbances {
  readonly #cluster: () => Cluster;
  /** In the order in which they began. */
  readonly #all: Disturbance[] = [];

  constructor(cluster: () => Cluster) {
    this.#cluster = cluster;
  }

  /** Notes the start of a fault. Call the result when the fault resolves. */
  begin(kind: string, name: string): () => void {
    if (HARMLESS.includes(kind)) return () => {};
    const node = kind === "outages of the store" ? undefined : name;
    const disturbance = { node, from: this.#now, to: Infinity };
    this.#all.push(disturbance);
    return () => {
      if (UNTIL_HEALED.includes(kind)) return;
      disturbance.to = this.#now + (kind === "lagging watches" ? LINGERS_MS : 0);
    };
  }

  /** Notes that every node has been healed. */
  noteHealed(): void {
    for (const it of this.#all) it.to = Math.min(it.to, this.#now + LINGERS_MS);
  }

  /** The stretches in which the node was undisturbed, up to the time `end`. */
  *steadyStretches(name: string, end: number): Iterable<{ since: number; until: number }> {
    let since = -Infinity;
    for (const { node = name, from, to } of this.#all) {
      if (node !== name || from > end) continue;
      if (from > since) yield { since, until: from };
      since = Math.max(since, to);
    }
    if (end > since) yield { since, until: end };
  }

  get #now(): number {
    return this.#cluster().clock.monotonic();
  }
}
