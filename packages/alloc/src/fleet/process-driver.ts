import { type ChildProcess, spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { closeSync } from "node:fs";
import { type AddressInfo, connect, createServer, isIPv6 } from "node:net";
import { hostname } from "node:os";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { reportUnknownOptions } from "../unknown-options.js";
import { checkDuration, demand } from "./checks.js";
import type { Driver } from "./driver.js";
import { type Entry, Files, type ProcessAddress } from "./process-files.js";
import { isRunning, signalGroup, signalSurvivors, startOf } from "./process-table.js";
import type { Labels } from "./records.js";

const POLL_MS = 20;

/** What a fleet's template may add to each process. */
export interface ProcessTemplate {
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly labels?: Labels;
}

/** How to run a fleet's servers as processes. */
export interface ProcessDriverOptions {
  /** Run with no shell. It finds `HOST`, `PORT` and `LK_SERVER_ID` in its environment. */
  readonly command: string;
  readonly args?: readonly string[];
  /** A folder for this fleet alone, where every leader finds each server's pid and output. */
  readonly directory: string;
  /** Default "127.0.0.1". */
  readonly host?: string;
  /** The kind of port to find free. Default "tcp". */
  readonly protocol?: "tcp" | "udp";
  /** Whether the server answers, at its start and at each check. Default: it takes a connection. */
  readonly ready?: (address: ProcessAddress, signal: AbortSignal) => boolean | Promise<boolean>;
  /** How long it has between SIGTERM and SIGKILL. Default 5,000. */
  readonly killAfterMs?: number;
}

/**
 * A driver whose servers are processes on this machine, each on a free port. They outlive the
 * leader that started them, so that a failover ends no game. It needs a POSIX system.
 */
export function processDriver(
  options: ProcessDriverOptions,
): Driver<ProcessTemplate | undefined, ProcessAddress> {
  reportUnknownOptions("processDriver", options, [
    "command",
    "args",
    "directory",
    "host",
    "protocol",
    "ready",
    "killAfterMs",
  ]);
  const { protocol = "tcp", ready = takesConnection } = options;
  demand(typeof options.command === "string", "command", "a string", options.command);
  demand(typeof options.directory === "string", "directory", "a path", options.directory);
  demand(protocol === "tcp" || ready !== takesConnection, "ready", "given for UDP", undefined);
  const killAfterMs = checkDuration("killAfterMs", options.killAfterMs ?? 5_000, 0);
  const files = new Files(resolve(options.directory));
  const answers = async ({ host, port }: Entry, signal: AbortSignal): Promise<boolean> => {
    try {
      return await ready({ host, port }, signal);
    } catch {
      return false;
    }
  };
  return {
    async create({ id, template, signal }) {
      const entry = files.read(id) ?? (await launch(options, files, id, template, signal));
      while (!(await answers(entry, signal)) || !isRunning(entry)) {
        if (!isRunning(entry)) throw await files.failure(id);
        await sleep(POLL_MS, undefined, { signal });
      }
      const details = { host: entry.host, port: entry.port };
      return { details, labels: template?.labels ?? {}, node: hostname() };
    },
    async destroy({ id, signal }) {
      const entry = files.read(id);
      if (entry !== undefined && isRunning(entry)) await terminate(entry, killAfterMs, signal);
      await files.remove(id);
    },
    list: () => files.ids(),
    async check({ id, signal }) {
      const entry = files.read(id);
      return entry !== undefined && isRunning(entry) && (await answers(entry, signal));
    },
  };
}

async function terminate(entry: Entry, killAfterMs: number, signal: AbortSignal): Promise<void> {
  const killAt = performance.now() + killAfterMs;
  signalGroup(entry, "SIGTERM");
  while (isRunning(entry)) {
    if (performance.now() >= killAt) signalGroup(entry, "SIGKILL");
    await sleep(POLL_MS, undefined, { signal });
  }
  // The command may be a script, which exits before the server that it started.
  while (signalSurvivors(entry, 0)) {
    // With no wait after it, since the dead stay in their group until somebody reaps them.
    if (performance.now() >= killAt) return void signalSurvivors(entry, "SIGKILL");
    await sleep(POLL_MS, undefined, { signal });
  }
}

async function launch(
  { command, args = [], host = "127.0.0.1", protocol = "tcp" }: ProcessDriverOptions,
  files: Files,
  id: string,
  template: ProcessTemplate | undefined,
  signal: AbortSignal,
): Promise<Entry> {
  const port = await freePort(host, protocol);
  signal.throwIfAborted();
  const env = { ...process.env, ...template?.env, HOST: host, PORT: `${port}`, LK_SERVER_ID: id };
  const log = files.openLog(id);
  let child: ChildProcess;
  try {
    child = spawn(command, [...args, ...(template?.args ?? [])], {
      env,
      detached: true,
      stdio: ["ignore", log, log],
    });
  } finally {
    closeSync(log);
  }
  child.unref();
  // With no pid the command could not be run, and this throws why.
  if (child.pid === undefined) await once(child, "spawn");
  const pid = child.pid as number;
  const entry = { pid, startedAt: startOf(pid) ?? "never", host, port };
  try {
    files.write(id, entry);
  } catch (error) {
    signalGroup(entry, "SIGKILL");
    throw error;
  }
  return entry;
}

/**
 * Another program may take it before the server does. That create then fails, and is tried again.
 */
async function freePort(host: string, protocol: "tcp" | "udp"): Promise<number> {
  const probe =
    protocol === "tcp"
      ? createServer().listen(0, host)
      : createSocket(isIPv6(host) ? "udp6" : "udp4").bind(0, host);
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

async function takesConnection(
  { host, port }: ProcessAddress,
  signal: AbortSignal,
): Promise<boolean> {
  const socket = connect(port, host);
  try {
    await once(socket, "connect", { signal });
    return true;
  } finally {
    socket.destroy();
  }
}
