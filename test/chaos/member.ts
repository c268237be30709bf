import { type ChildProcess, fork } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Recorder } from "./history/recorder.ts";
import type { Answer, NodeSettings, Order, Request } from "./node/protocol.ts";

/** These only catch hangs. The limits of lk's own `close()`s add up to about 20 seconds. */
const ANSWER_WITHIN_MS = 90_000;
const EXIT_WITHIN_MS = 40_000;

/** One life of one node, from its start to its exit. */
export class Member {
  readonly #child: ChildProcess;
  readonly #number: number;
  readonly #history: Recorder;
  readonly #exited: Promise<void>;
  readonly #asked = new Map<number, (done: boolean) => void>();
  #requests = 0;
  #waitingFor: readonly string[] = [];
  #output = "";
  #ending: "killed" | "closed" | undefined;

  constructor(program: string, settings: NodeSettings, history: Recorder) {
    this.#number = settings.process;
    this.#history = history;
    this.#child = fork(program, {
      execArgv: [],
      env: { ...process.env, LK_CHAOS_NODE: JSON.stringify(settings) },
      stdio: ["ignore", "pipe", "pipe", "ipc"],
    });
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream?.on("data", (text) => (this.#output = `${this.#output}${text}`.slice(-4_000)));
    }
    this.#child.on("message", (answer: Answer) => {
      if ("id" in answer) this.#asked.get(answer.id)?.(answer.done);
      else this.#waitingFor = answer.waitingFor;
    });
    // A message to a process that has just died fails, and its exit is dealt with below.
    this.#child.on("error", () => {});
    this.#exited = new Promise((resolve) => {
      this.#child.on("close", (code, signal) => resolve(this.#onExit(code, signal)));
    });
  }

  /** False if the order found nothing to act on, or the process went or hung. */
  async ask(order: Order): Promise<boolean> {
    const id = this.#send(order);
    const answered = new Promise<boolean>((resolve) => this.#asked.set(id, resolve));
    const gone = this.#exited.then(() => false);
    const done = await Promise.race([answered, gone, lateAfter(ANSWER_WITHIN_MS)]);
    this.#asked.delete(id);
    if (done !== "late") return done;
    const why = this.#waitingFor.length > 0 ? ` It waits for ${this.#waitingFor.join(", ")}.` : "";
    this.#broke(`did not "${order}" within ${ANSWER_WITHIN_MS / 1_000} s.${why}`);
    await this.kill();
    return false;
  }

  signal(signal: "SIGSTOP" | "SIGCONT"): void {
    this.#child.kill(signal);
  }

  kill(): Promise<void> {
    this.#ending = "killed";
    this.#child.kill("SIGKILL");
    return this.#exited;
  }

  /** Has it close its system and its store, after which it must exit by itself. */
  async close(): Promise<void> {
    if (!(await this.ask("start"))) return;
    this.#ending ??= "closed";
    this.#send("close");
    if ((await Promise.race([this.#exited, lateAfter(EXIT_WITHIN_MS)])) !== "late") return;
    this.#broke(`was still running ${EXIT_WITHIN_MS / 1_000} s after it was told to close.`);
    await this.kill();
  }

  #send(order: Request["order"]): number {
    const id = ++this.#requests;
    this.#child.send({ id, order } satisfies Request);
    return id;
  }

  #onExit(code: number | null, signal: string | null): void {
    const how = this.#ending;
    const expected = how === "killed" ? signal === "SIGKILL" : how === "closed" && code === 0;
    if (how === undefined || !expected) {
      return this.#broke(`exited with ${code ?? signal}.\n${this.#output}`);
    }
    // Every failure has a listener here, and lk promises to print nothing else.
    if (this.#output !== "") this.#broke(`printed:\n${this.#output}`);
    this.#history.record({ type: "exited", of: this.#number, how });
  }

  #broke(what: string): void {
    this.#history.record({ type: "broke", what: `Process ${this.#number} ${what}` });
  }
}

function lateAfter(ms: number): Promise<"late"> {
  return sleep(ms, "late" as const, { ref: false });
}
