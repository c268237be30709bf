import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";

/** A process, in a way that another which comes to have its pid cannot be mistaken for. */
export interface ProcessName {
  readonly pid: number;
  readonly startedAt: string;
}

const hasProcFs = existsSync("/proc/self/stat");
let bootId: string | undefined;

/**
 * When the process started, in the system's own terms. Undefined if it has exited. It throws if the
 * system cannot be asked, so that a shortage of file descriptors is not taken for an exit.
 */
export function startOf(pid: number): string | undefined {
  try {
    const [state, startedAt] = hasProcFs ? fromProcFs(pid) : fromPs(pid);
    // One that has exited stays in the table until its parent asks after it.
    return state.startsWith("Z") ? undefined : startedAt;
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

/** False once it has exited, even if another process has its pid. */
export function isRunning({ pid, startedAt }: ProcessName): boolean {
  return startOf(pid) === startedAt;
}

/** Signals the process and the group that it leads, if it is still that process. */
export function signalGroup(name: ProcessName, signal: NodeJS.Signals): void {
  try {
    if (isRunning(name)) process.kill(-name.pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

/**
 * Signals what is left of a group whose leader has exited, and says whether anything is. Call it
 * only without a break since the leader ran: a group's number is its own just while it has members.
 */
export function signalSurvivors({ pid }: ProcessName, signal: NodeJS.Signals | 0): boolean {
  try {
    return startOf(pid) === undefined && process.kill(-pid, signal);
  } catch {
    return false;
  }
}

/** The other live processes in the session of `leader`, and their descendants. Linux only. */
export function relativesOf(leader: number): number[] {
  const family = new Set([leader]);
  const children = new Map<number, number[]>();
  for (const pid of readdirSync("/proc").map(Number).filter(Number.isInteger)) {
    try {
      const fields = statOf(pid);
      if (fields[0] === "Z") continue;
      const [, parent, , session] = fields.map(Number);
      if (session === leader) family.add(pid);
      else children.set(parent ?? 0, [...(children.get(parent ?? 0) ?? []), pid]);
    } catch (error) {
      if (!isAbsent(error)) throw error;
    }
  }
  // A set's iterator also visits what is added on the way.
  for (const pid of family) for (const child of children.get(pid) ?? []) family.add(child);
  return [...family].slice(1);
}

/** Whether the error says that a process is gone, or is hidden because it is another user's. */
function isAbsent(error: unknown): boolean {
  const { code = "", status } = error as { code?: string; status?: number };
  return hasProcFs ? ["ENOENT", "ESRCH", "EPERM", "EACCES"].includes(code) : status === 1;
}

/** The fields that follow the command's name, which may hold anything. */
function statOf(pid: number): string[] {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
}

function fromProcFs(pid: number): [state: string, startedAt: string] {
  const fields = statOf(pid);
  bootId ??= readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return [fields[0] ?? "", `${bootId} ${fields[19]}`];
}

function fromPs(pid: number): [state: string, startedAt: string] {
  const env = { ...process.env, LC_ALL: "C", TZ: "UTC" };
  const line = execFileSync("ps", ["-o", "stat=,lstart=", "-p", `${pid}`], {
    encoding: "utf8",
    env,
  });
  const [state = "", ...time] = line.trim().split(/\s+/);
  return [state, time.join(" ")];
}
