import { spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { type ProcessName, startOf } from "./process-table.js";

/** The log's path is `$0`. The command is only ever an argument, so nothing in it is expanded. */
const SCRIPT = 'read -r PORT && export PORT && exec "$@" </dev/null >>"$0" 2>&1';

/** What to run as a server. */
export interface Program {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string | undefined>>;
}

/**
 * A process that has its pid but has not run the program, so that it can be recorded first. Unless
 * it has been opened, it exits when it is disposed of or when this process dies.
 */
export interface Gate extends Disposable {
  readonly name: ProcessName;
  /** Lets the process become the program, under the same pid and with this `PORT`. */
  open(port: number): void;
}

/** Starts a process that waits to run the program. It throws if the command cannot be run. */
export async function startGate({ command, args, env }: Program, logPath: string): Promise<Gate> {
  checkExecutable(command, env["PATH"]);
  const argv = ["-c", SCRIPT, logPath, ...restoreDroppedVariables(env, command), command, ...args];
  const child = spawn("/bin/sh", argv, {
    env,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  child.unref();
  // With no pid the shell could not be run, and this throws why.
  if (child.pid === undefined) await once(child, "spawn");
  const { stdin } = child;
  // A write fails if the process has been killed, which the wait for readiness reports.
  stdin.on("error", () => {});
  const pid = child.pid as number;
  try {
    return {
      name: { pid, startedAt: startOf(pid) ?? "never" },
      open: (port) => void stdin.write(`${port}\n`),
      [Symbol.dispose]: () => void stdin.end(),
    };
  } catch (error) {
    stdin.end();
    throw error;
  }
}

/** Some shells drop a variable with a name such as `log.level`, so `env` sets those again. */
function restoreDroppedVariables(env: Program["env"], command: string): string[] {
  const settings = Object.entries(env)
    .filter(([name, value]) => value !== undefined && !/^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `${name}=${value}`);
  if (settings.length === 0) return [];
  // `env` would take such a command for one more setting, and run its first argument instead.
  const runner = command.includes("=") ? ["/usr/bin/nice", "-n", "0", "--"] : [];
  return ["/usr/bin/env", "--", ...settings, ...runner];
}

/** Throws the system's own error, such as `ENOENT`, where the shell would only print one. */
function checkExecutable(command: string, path = "/usr/bin:/bin"): void {
  const places = command.includes("/")
    ? [command]
    : path.split(delimiter).map((folder) => join(folder, command));
  const errors: NodeJS.ErrnoException[] = [];
  for (const place of places) {
    try {
      return accessSync(place, constants.X_OK);
    } catch (error) {
      errors.push(error as NodeJS.ErrnoException);
    }
  }
  throw errors.find(({ code }) => code === "EACCES") ?? errors[0];
}
