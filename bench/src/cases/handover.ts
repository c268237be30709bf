import { type ChildProcess, fork } from "node:child_process";
import { EventEmitter, once } from "node:events";
import type { Scope } from "@lk/watch";
import { type Case, type Contender, checkResult } from "../case.js";
import { newStoreUrl } from "../postgres.js";

const REPLICAS = 3;
const TTL_MS = 2_000;
const PATIENCE_MS = 30_000;
/** Long enough for the replicas to hear of the last handover. */
const SETTLE_MS = 100;

/** Replicas in processes of their own, which stand for one lease. */
class Replicas {
  readonly #scope: Scope;
  readonly #url = newStoreUrl();
  readonly #live = new Set<ChildProcess>();
  readonly #events = new EventEmitter();
  #leader: ChildProcess | undefined;
  #term = 0;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  /** Resolves when all stand, and one leads. */
  async fill(): Promise<void> {
    while (this.#live.size < REPLICAS) await this.#add();
    if (this.#leader === undefined) await next(this.#events, "elected");
    await this.#scope.sleep(SETTLE_MS);
  }

  /** Resolves when another replica has committed a write in the very next term. */
  async handOver(how: "resign" | "kill"): Promise<void> {
    const [leader, term] = [this.#leader as ChildProcess, this.#term];
    if (how === "resign") leader.send("resign");
    else if (leader.kill("SIGKILL")) this.#live.delete(leader);
    await next(this.#events, "elected");
    checkResult(this.#term, term + 1);
    checkResult(this.#leader === leader, false);
  }

  async #add(): Promise<void> {
    const entry = new URL("handover/candidate.js", import.meta.url);
    const replica = fork(entry, [this.#url, `${TTL_MS}`]);
    const exited = once(replica, "exit");
    this.#live.add(replica);
    this.#scope.defer(async () => {
      replica.kill("SIGKILL");
      await exited;
    });
    replica.on("message", (term: number) => {
      if (term === 0) return;
      [this.#leader, this.#term] = [replica, term];
      this.#events.emit("elected");
    });
    await next(replica, "message");
  }
}

function next(emitter: EventEmitter, event: string): Promise<unknown> {
  return once(emitter, event, { signal: AbortSignal.timeout(PATIENCE_MS) });
}

function handingOver(how: "resign" | "kill"): Contender {
  return (scope) => {
    const replicas = new Replicas(scope);
    const prepare = async (): Promise<void> => {
      await replicas.fill();
      // The worst moment to die is with a lease that has only just been taken.
      if (how === "kill") await replicas.handOver("resign");
    };
    return Object.assign(() => replicas.handOver(how), { prepare });
  };
}

const handover = { figures: [{ of: "ms", unit: "ms" }], postgres: true };

/** From the end of one leader to the first commit of the next. */
export const cases: readonly Case[] = [
  {
    ...handover,
    name: "handover-resign",
    title: `from resign() to the next leader's first commit, ${REPLICAS} processes on PostgreSQL`,
    rounds: 15,
    contenders: { lk: handingOver("resign") },
  },
  {
    ...handover,
    name: "handover-kill",
    title: `from SIGKILL to the next leader's first commit, with a fresh lease of ${TTL_MS} ms`,
    rounds: 3,
    contenders: { lk: handingOver("kill") },
  },
];
