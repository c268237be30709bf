import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { connect } from "node:net";
import type { Entry, ProcessAddress } from "./process-files.js";
import type { Protocol } from "./process-ports.js";
import { relativesOf } from "./process-table.js";

/** The kernel's states for a TCP socket that listens, and for a UDP socket with no fixed peer. */
const LISTENING = { tcp: "0A", udp: "07" } as const;

/** Who listens on a server's port. */
export type Listener = "own" | "foreign" | "none";

/** Whether a TCP connection to the address succeeds. */
export async function takesConnection(
  { host, port }: ProcessAddress,
  signal: AbortSignal,
): Promise<boolean> {
  const socket = connect(port, host);
  try {
    await once(socket, "connect", { signal });
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/**
 * Says "own" if the server, or processes that it started, hold every socket that listens on its
 * port. It also says "own" where the system does not tell, which is everywhere but on Linux.
 */
export async function listenerOf(
  entry: Entry,
  protocol: Protocol,
  signal: AbortSignal,
): Promise<Listener> {
  const { pid, port } = entry;
  const tables = [`/proc/net/${protocol}`, `/proc/net/${protocol}6`].filter(existsSync);
  if (tables.length === 0) return "own";
  // The kernel takes milliseconds to list TCP sockets, and far less to refuse a connection. But a
  // server that listens is spared the connection, since it might take that for its tenant's.
  if (protocol === "tcp" && cannotListen(pid) && !(await takesConnection(entry, signal))) {
    return "none";
  }
  const texts = await Promise.all(tables.map((table) => readFile(table, "latin1")));
  const sockets = listeningSockets(texts.join("\n"), port, protocol);
  if (sockets.size === 0) return "none";
  // Most servers hold the socket themselves, which saves a search of every process.
  const isOwn = holdAll([pid], sockets) || holdAll([pid, ...relativesOf(pid)], sockets);
  return isOwn || isPublishedByDocker(port) ? "own" : "foreign";
}

/** Docker's daemon listens for a container through a proxy, whose arguments anyone may read. */
function isPublishedByDocker(port: number): boolean {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "latin1").includes(`\0-host-port\0${port}\0`);
    } catch {
      // It has exited, or is hidden from this user.
      return false;
    }
  });
}

/** True if the process is known to have no child and no socket, other than its gate's. */
function cannotListen(pid: number): boolean {
  try {
    const isSocket = (fd: string): boolean =>
      fd !== "0" && readlinkSync(`/proc/${pid}/fd/${fd}`).startsWith("socket:");
    const hasChildren = readFileSync(`/proc/${pid}/task/${pid}/children`, "latin1") !== "";
    return !hasChildren && !readdirSync(`/proc/${pid}/fd`).some(isSocket);
  } catch {
    return false;
  }
}

/** Gives each socket as a link in a process's table of open files names it. */
function listeningSockets(table: string, port: number, protocol: Protocol): Set<string> {
  const suffix = `:${port.toString(16).toUpperCase().padStart(4, "0")}`;
  const rows = table
    .split("\n")
    .filter((line) => line.includes(suffix))
    .map((line) => line.trim().split(/\s+/))
    .filter(([, local, , state]) => local?.endsWith(suffix) && state === LISTENING[protocol]);
  return new Set(rows.map((row) => `socket:[${row[9]}]`));
}

/** A process whose files are hidden, such as one that has changed its user, may hold them all. */
function holdAll(pids: readonly number[], sockets: ReadonlySet<string>): boolean {
  try {
    const held = new Set(pids.flatMap(openFilesOf));
    return [...sockets].every((socket) => held.has(socket));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EACCES" || code === "EPERM") return true;
    throw error;
  }
}

function openFilesOf(pid: number): string[] {
  const folder = `/proc/${pid}/fd`;
  const numbers = unlessGone(() => readdirSync(folder));
  return numbers.flatMap((fd) => unlessGone(() => [readlinkSync(`${folder}/${fd}`)]));
}

/** A process may exit, or close a file, while it is being looked at. */
function unlessGone(read: () => string[]): string[] {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ESRCH") return [];
    throw error;
  }
}
