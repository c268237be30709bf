import { fork } from "node:child_process";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { Message, Request } from "../program/protocol.ts";
import type { Launch, Replica } from "./replica.ts";

/** Starts a replica as a process of its own, which is killed when the test ends. */
export async function startInChildProcess({ program, settings, onError }: Launch) {
  const { name } = settings;
  const child = fork(join(program, "main.mjs"), [JSON.stringify(settings)], {
    execArgv: [],
    // pnpm sets NODE_PATH, through which a release could find the current code's dependencies.
    env: { ...process.env, NODE_PATH: "" },
    serialization: "advanced",
  });
  const exited = new Promise<number | string | null>((resolve) => {
    child.once("close", (code, signal) => resolve(code ?? signal));
  });
  const unlessExited = <T>(work: Promise<T>): Promise<T> =>
    Promise.race([
      work,
      exited.then((status) => Promise.reject(new Error(`${name} exited with ${status}.`))),
    ]);
  const kill = async () => {
    child.kill("SIGKILL");
    await exited;
  };
  onTestFinished(kill);

  const pending = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  const ready = new Promise<void>((resolve) => {
    child.on("message", (message: Message) => {
      if (message.type === "ready") return resolve();
      if (message.type === "reported") return onError(message.error);
      const call = pending.get(message.id);
      pending.delete(message.id);
      if (message.type === "resolved") call?.resolve(message.value);
      else call?.reject(new Error(`A command failed on ${name}: ${message.error}`));
    });
  });
  await unlessExited(ready);

  let lastId = 0;
  const replica: Replica = {
    name,
    call(command, ...args) {
      const request: Request = { id: ++lastId, command, args };
      const reply = new Promise((resolve, reject) => {
        pending.set(request.id, { resolve, reject });
        child.send(request, (error) => error && reject(error));
      });
      return unlessExited(reply) as Promise<never>;
    },
    async stop() {
      child.kill("SIGTERM");
      const status = await exited;
      if (status !== 0) throw new Error(`${name} exited with ${status} after SIGTERM.`);
    },
    kill,
  };
  return replica;
}
