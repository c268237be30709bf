import type { BackendCall } from "@lk/store/internal";
import { type Clock, LkError } from "@lk/watch";
import type { Process } from "./process.js";

/** What befalls the reply to one commit: it is late by so many ms, or it is dropped. */
export type ReplyFault = number | "drop";

/** The way between one machine and the store. Messages take a random time, and may overtake. */
export class Network {
  /** For the next commits to be judged, one each. */
  readonly replyFaults: ReplyFault[] = [];
  /** Until this time, nothing is heard of what others have written. */
  lagUntil = 0;
  readonly #world: Clock;
  readonly #latencyMs: () => number;
  /** Set during a partition. */
  #held: (() => void)[] | undefined;

  constructor(world: Clock, latencyMs: () => number) {
    this.#world = world;
    this.#latencyMs = latencyMs;
  }

  get partitioned(): boolean {
    return this.#held !== undefined;
  }

  partition(): void {
    this.#held ??= [];
  }

  /** What was sent meanwhile arrives after all, as it does over TCP. */
  heal(): void {
    for (const arrive of this.#held ?? []) this.#world.setTimer(this.#latencyMs(), arrive);
    this.#held = undefined;
    this.replyFaults.length = this.lagUntil = 0;
  }

  /** Carries one of the process's calls and its reply. A request outlives its sender's crash. */
  async carry<T>(process: Process, call: BackendCall, send: () => Promise<T>): Promise<T> {
    if (call !== "hint") {
      await process.turn();
      await this.#travel(0);
    }
    const reply = send();
    await reply.catch(() => {});
    const fault = call === "commit" ? this.replyFaults.shift() : undefined;
    const lagMs = call === "hint" || call === "tail" ? this.lagUntil - this.#world.monotonic() : 0;
    await this.#travel(typeof fault === "number" ? fault : Math.max(0, lagMs));
    await process.turn();
    if (fault !== "drop") return await reply;
    const message = "The connection broke before the reply came.";
    throw new LkError("LK_STORE_UNAVAILABLE", message, { outcome: "may-have-run" });
  }

  #travel(delayMs: number): Promise<void> {
    return new Promise((arrive) => {
      this.#world.setTimer(delayMs + this.#latencyMs(), () => this.#held?.push(arrive) ?? arrive());
    });
  }
}
