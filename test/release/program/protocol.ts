import type { Commands } from "./replica.ts";

/** From the test to a replica's process. */
export interface Request {
  readonly id: number;
  readonly command: keyof Commands;
  readonly args: readonly unknown[];
}

/** From a replica's process to the test. */
export type Message =
  | { readonly type: "ready" }
  | { readonly type: "resolved"; readonly id: number; readonly value: unknown }
  | { readonly type: "rejected"; readonly id: number; readonly error: string }
  | { readonly type: "reported"; readonly error: unknown };

/** Runs a command that is known only by its name. */
export async function runCommand(commands: Commands, request: Omit<Request, "id">) {
  return (await Reflect.apply(commands[request.command], commands, request.args)) as unknown;
}
