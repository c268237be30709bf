import { hostname } from "node:os";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LkError } from "@lk/watch";
import { reportUnknownOptions } from "../unknown-options.js";
import { checkDuration, demand } from "./checks.js";
import type { Driver } from "./driver.js";
import { type Entry, Files, type ProcessAddress } from "./process-files.js";
import { launch } from "./process-launch.js";
import { type Listener, listenerOf, takesConnection } from "./process-listener.js";
import { dropAbandonedClaims } from "./process-ports.js";
import { isRunning, signalGroup, signalSurvivors } from "./process-table.js";
import type { Labels } from "./records.js";

const POLL_MS = 20;
/** A search for a free port holds one for a moment, which is no reason to give a server up. */
const FOREIGN_LISTENER_MS = 1_000;

/** What a fleet's template may add to each process. */
export interface ProcessTemplate {
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly labels?: Labels;
}

/** How to run a fleet's servers as processes. */
export interface ProcessDriverOptions {
  /** No shell interprets it. It finds `HOST`, `PORT` and `LK_SERVER_ID` in its environment. */
  readonly command: string;
  readonly args?: readonly string[];
  /** Where every leader finds each server's pid and output. Fleets may share one. */
  readonly directory: string;
  /** Default "127.0.0.1". */
  readonly host?: string;
  /** The kind of port to find free. Default "tcp". */
  readonly protocol?: "tcp" | "udp";
  /** Whether the server answers, at its start and at each check. Default: it takes a connection. */
  readonly ready?: (address: ProcessAddress, signal: AbortSignal) => boolean | Promise<boolean>;
  /** How long it has between SIGTERM and SIGKILL. Default 5,000. */
  readonly killAfterMs?: number;
  /**
   * Whether a server gets the leader's whole environment, secrets included. With false it gets only
   * the leader's `PATH`. Default true.
   */
  readonly inheritEnv?: boolean;
  /**
   * Whether a server is ready only if no other process listens on its port, on Linux. Give false if
   * a daemon other than Docker's proxy takes its connections. Default true.
   */
  readonly checkListener?: boolean;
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
    "inheritEnv",
    "checkListener",
  ]);
  const { command, args = [], host = "127.0.0.1", protocol = "tcp" } = options;
  const { ready = takesConnection, inheritEnv = true, checkListener = true } = options;
  demand(typeof command === "string", "command", "a string", command);
  demand(typeof options.directory === "string", "directory", "a path", options.directory);
  demand(protocol === "tcp" || ready !== takesConnection, "ready", "given for UDP", undefined);
  demand(typeof inheritEnv === "boolean", "inheritEnv", "true or false", inheritEnv);
  demand(typeof checkListener === "boolean", "checkListener", "true or false", checkListener);
  const killAfterMs = checkDuration("killAfterMs", options.killAfterMs ?? 5_000, 0);
  const files = new Files(resolve(options.directory));
  const answers = async ({ host, port }: Entry, signal: AbortSignal): Promise<boolean> => {
    try {
      return await ready({ host, port }, signal);
    } catch {
      return false;
    }
  };
  const whoAnswers = async (entry: Entry, signal: AbortSignal): Promise<Listener> => {
    if (!(await answers(entry, signal))) return "none";
    const listener = checkListener ? await listenerOf(entry, protocol, signal) : "own";
    // The user's own test may be of something other than the port.
    return listener === "none" && ready !== takesConnection ? "own" : listener;
  };
  return {
    async create({ template, ...call }) {
      const { id, fleet, signal } = call;
      const inherited = inheritEnv ? process.env : { PATH: process.env["PATH"] };
      const env = { ...inherited, ...template?.env, HOST: host, LK_SERVER_ID: id };
      const program = { command, args: [...args, ...(template?.args ?? [])], env };
      const entry = files.read(id) ?? (await launch(files, program, { host, protocol }, call));
      demand(!isAnotherFleets(entry.fleet, fleet), "A server's id", "no other fleet's", id);
      await waitUntilReady(files, id, entry, () => whoAnswers(entry, signal), signal);
      const details = { host: entry.host, port: entry.port };
      return { details, labels: template?.labels ?? {}, node: hostname() };
    },
    async destroy({ id, fleet, term, signal }) {
      if (isAnotherFleets(files.read(id)?.fleet, fleet)) return;
      const stop = async (): Promise<Entry | undefined> => {
        const entry = files.read(id);
        if (entry !== undefined && isRunning(entry)) await terminate(entry, killAfterMs, signal);
        return entry;
      };
      try {
        // A launch writes the entry and then reads the tombstone. This does the reverse, so at
        // least one of the two sees the other.
        files.writeTombstone(id, term);
      } catch {
        // The server's own log may be what has filled the disk. Only the entry has to stay.
        await stop();
        files.remove(id, undefined);
        files.writeTombstone(id, term);
      }
      files.remove(id, await stop());
    },
    async list(call) {
      dropAbandonedClaims(files);
      await files.dropOldTombstones();
      const ownerOf = (id: string): string | undefined => files.read(id)?.fleet ?? fleetNamedIn(id);
      return files.scan().ids.filter((id) => !isAnotherFleets(ownerOf(id), call?.fleet));
    },
    async check({ id, signal }) {
      const entry = files.read(id);
      return entry !== undefined && isRunning(entry) && (await answers(entry, signal));
    },
    hasExited({ id }) {
      const entry = files.read(id);
      return entry === undefined || !isRunning(entry);
    },
  };
}

function isAnotherFleets(owner: string | undefined, caller: string | undefined): boolean {
  return owner !== undefined && caller !== undefined && owner !== caller;
}

/** Release 1 wrote no fleet in an entry, but the ids that a fleet makes begin with its name. */
function fleetNamedIn(id: string): string | undefined {
  return /^(.+)-[0-9a-z]+-\d+$/.exec(id)?.[1];
}

async function waitUntilReady(
  files: Files,
  id: string,
  entry: Entry,
  whoAnswers: () => Promise<Listener>,
  signal: AbortSignal,
): Promise<void> {
  let foreignSince: number | undefined;
  for (;;) {
    const askedAt = performance.now();
    const listener = await whoAnswers();
    if (!isRunning(entry)) throw await files.failure(id);
    if (listener === "own") return;
    if (listener === "none") foreignSince = undefined;
    else if (askedAt - (foreignSince ??= performance.now()) >= FOREIGN_LISTENER_MS) {
      throw new LkError(
        "LK_NAME_TAKEN",
        `Another process listens on port ${entry.port}, which was given to "${id}". ` +
          "If it does so on the server's behalf, give processDriver `checkListener: false`.",
      );
    }
    await sleep(POLL_MS, undefined, { signal });
  }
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
