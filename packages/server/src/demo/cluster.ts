import { type ChildProcess, fork } from "node:child_process";
import { EventEmitter, on } from "node:events";
import { LkError } from "@lk/watch";
import { controllerUnder } from "../cli/program.js";
import type { Notice, Order } from "./protocol.js";

/** A node that has won an election. */
export interface Leader {
  readonly name: string;
  readonly term: number;
}

const STOP_MS = 5_000;

/** The demo's processes. Every wait rejects once `signal` aborts, as it does if a node dies. */
export class Cluster implements AsyncDisposable {
  readonly signal: AbortSignal;
  readonly #failure: AbortController;
  readonly #nodes = new Map<string, { process: ChildProcess; exited: Promise<void> }>();
  readonly #notices = new EventEmitter<{ notice: [string, Notice] }>();
  readonly #log: (line: string) => void;
  #leader: Leader | undefined;

  constructor(log: (line: string) => void, signal: AbortSignal) {
    this.#log = log;
    this.#failure = controllerUnder(signal);
    this.signal = this.#failure.signal;
  }

  /** Starts a node, and resolves once it has stood for election. */
  async start(name: string, storeUrl: string): Promise<void> {
    const child = fork(new URL("node.js", import.meta.url), [storeUrl]);
    const exited = new Promise<void>((resolve) => {
      const lost = (why: unknown): void => {
        if (this.#nodes.delete(name)) {
          this.#failure.abort(new LkError("LK_DEMO_FAILED", `Node ${name} ended: ${String(why)}.`));
        }
        resolve();
      };
      child.once("exit", (code, signal) => lost(code ?? signal)).on("error", lost);
    });
    this.#nodes.set(name, { process: child, exited });
    child.on("message", (notice: Notice) => {
      if (notice.type === "elected" && notice.term > (this.#leader?.term ?? 0)) {
        this.#leader = { name, term: notice.term };
        this.#log(`${name} is elected for term ${notice.term}`);
      }
      this.#notices.emit("notice", name, notice);
    });
    this.#log(`${name} starts as process ${child.pid}`);
    await this.#next("ready", name);
  }

  /** The latest winner, once there is one for a term later than `term`. */
  async leaderAfter(term: number): Promise<Leader> {
    while (!this.#leader || this.#leader.term <= term) await this.#next("elected");
    return this.#leader;
  }

  /** Resolves once the node has torn its term down. */
  async resign(name: string): Promise<void> {
    this.#send(name, "resign");
    await this.#next("resigned", name);
  }

  /** The kind of each thing that the node holds for a term, over all its threads. */
  async census(name: string): Promise<readonly string[]> {
    this.#send(name, "census");
    return (await this.#next("census", name)).kinds;
  }

  /** Sends SIGKILL, and resolves once the process is gone. */
  async kill(name: string): Promise<void> {
    const node = this.#nodes.get(name);
    this.#nodes.delete(name);
    node?.process.kill("SIGKILL");
    await node?.exited;
  }

  /** Asks the remaining nodes to stop, and kills any that has not within five seconds. */
  async [Symbol.asyncDispose](): Promise<void> {
    const nodes = [...this.#nodes.values()];
    this.#nodes.clear();
    for (const node of nodes) if (node.process.connected) node.process.disconnect();
    const deadline = setTimeout(() => {
      for (const node of nodes) node.process.kill("SIGKILL");
    }, STOP_MS);
    await Promise.all(nodes.map(({ exited }) => exited));
    clearTimeout(deadline);
  }

  #send(name: string, order: Order): void {
    this.#nodes.get(name)?.process.send(order);
  }

  async #next<Type extends Notice["type"]>(
    type: Type,
    from?: string,
  ): Promise<Extract<Notice, { type: Type }>> {
    const notices = on(this.#notices, "notice", { signal: this.signal });
    try {
      for await (const [name, notice] of notices as AsyncIterable<[string, Notice]>) {
        if (notice.type === type && name === (from ?? name)) {
          return notice as Extract<Notice, { type: Type }>;
        }
      }
    } catch (error) {
      if (!this.signal.aborted) throw error;
    }
    throw this.signal.reason;
  }
}
