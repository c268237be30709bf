import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { report } from "./self.ts";

/** Does one piece of work, and says whether it succeeded. */
export type Work = () => Promise<boolean>;

/** The loops that a node runs on its main thread. */
export class Clients {
  readonly #running = new Map<string, Promise<void>>();
  readonly #onChange: (running: string[]) => void;
  #state: "working" | "resting" | "stopped" = "working";

  /** `onChange` hears, once they are told to rest, which are still at work. */
  constructor(onChange: (running: string[]) => void) {
    this.#onChange = onChange;
  }

  /** Repeats `work`, with pauses of `pauseMs` on average. */
  start(name: string, pauseMs: number, work: Work): void {
    this.#running.set(name, this.#loop(name, pauseMs, work));
  }

  /** Resolves when each has succeeded in a piece of work that began after this, and stopped. */
  async rest(): Promise<void> {
    this.#state = "resting";
    this.#onChange([...this.#running.keys()]);
    await Promise.all(this.#running.values());
  }

  /** Starts no more work. What is under way is left to settle. */
  stop(): void {
    this.#state = "stopped";
  }

  async #loop(name: string, pauseMs: number, work: Work): Promise<void> {
    for (;;) {
      await sleep(randomInt(2 * pauseMs));
      const state = this.#state;
      if (state === "stopped") return;
      const succeeded = await work().catch(report);
      if (succeeded && state === "resting") break;
    }
    this.#running.delete(name);
    this.#onChange([...this.#running.keys()]);
  }
}
