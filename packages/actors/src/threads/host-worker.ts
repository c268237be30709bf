import { LkError, systemClock } from "@lk/watch";
import { endsWithin } from "@lk/watch/internal";
import type { Piscina } from "piscina";
import { ownFile, requireFrom, workerFlags } from "./code-checks.js";
import type { Boot } from "./protocol.js";

const CHECKS_PER_TIMEOUT = 4;
// A thread in a native call cannot be ended until that returns.
const DESTROY_WAIT_MS = 500;

/** When a thread is taken to have failed. */
export interface ThreadLimits {
  /** How long its event loop may stand still. Default 10,000; `Infinity` turns the check off. */
  readonly hangTimeoutMs: number;
  /** How much its JavaScript heap may hold. Default 1,024. */
  readonly heapLimitMb: number;
}

/**
 * One worker, under a piscina of its own so that ending it touches no other. Threads run in real
 * time, so they are timed by the system's clock whichever was injected.
 */
export class HostWorker {
  readonly threadId: number;
  readonly #piscina: Piscina;
  #disarm: () => void = () => {};

  /** `onDeath` may be called more than once, and also after `destroy`. */
  constructor(
    boot: Omit<Boot, "heartbeat" | "limits">,
    limits: ThreadLimits,
    onDeath: (cause: unknown) => void,
  ) {
    const file = ownFile("worker/entry.js");
    // At run time, so that a program without threads can be bundled whole.
    const piscina = requireFrom(file)("piscina") as { Piscina: typeof Piscina };
    this.#piscina = new piscina.Piscina({
      filename: file.href,
      // With no minimum, a thread that dies is not replaced by an empty one.
      minThreads: 0,
      maxThreads: 1,
      atomics: "disabled",
      recordTiming: false,
      resourceLimits: { maxOldGenerationSizeMb: limits.heapLimitMb * 4 },
      ...workerFlags(),
    });
    this.#piscina.on("error", onDeath);
    const heartbeat = new Int32Array(new SharedArrayBuffer(4));
    const task: Boot = { ...boot, heartbeat, limits };
    this.#piscina.run(task, { transferList: [boot.control, boot.data] }).then(onDeath, onDeath);
    this.threadId = this.#piscina.threads[0]?.threadId ?? -1;
    this.#listen(heartbeat, limits.hangTimeoutMs, onDeath);
  }

  async destroy(): Promise<void> {
    this.#disarm();
    const { threads } = this.#piscina;
    if (await endsWithin(systemClock, DESTROY_WAIT_MS, this.#piscina.destroy())) return;
    for (const thread of threads) thread.unref();
  }

  // Counts silent checks rather than time, so that a pause of the whole process kills no thread.
  #listen(heartbeat: Int32Array, timeoutMs: number, onDeath: (cause: unknown) => void): void {
    let heard = 0;
    let silent = 0;
    const check = (): void => {
      const beats = Atomics.load(heartbeat, 0);
      // Before its first beat a thread is still starting, and has run no code of the user's.
      silent = beats === heard && beats !== 0 ? silent + 1 : 0;
      heard = beats;
      this.#disarm = systemClock.setTimer(timeoutMs / CHECKS_PER_TIMEOUT, check);
      if (silent < CHECKS_PER_TIMEOUT) return;
      const remedy = "Break up the work, or raise `hangTimeoutMs`.";
      const message = `It did not yield for ${timeoutMs} ms. ${remedy}`;
      onDeath(new LkError("LK_THREAD_HUNG", message));
    };
    check();
  }
}
