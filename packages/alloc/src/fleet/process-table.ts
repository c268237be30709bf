import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

/** A process, in a way that another which comes to have its pid cannot be mistaken for. */
export interface ProcessName {
  readonly pid: number;
  readonly startedAt: string;
}

const hasProcFs = existsSync("/proc/self/stat");

/** When the process started, in the system's own terms. Undefined if it has exited. */
export function startOf(pid: number): string | undefined {
  try {
    const [state, startedAt] = hasProcFs ? fromProcFs(pid) : fromPs(pid);
    // One that has exited stays in the table until its parent asks after it.
    return state.startsWith("Z") ? undefined : startedAt;
  } catch {
    return undefined;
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

function fromProcFs(pid: number): [state: string, startedAt: string] {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  // After the command's name, which may hold anything.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return [fields[0] ?? "", `${boot} ${fields[19]}`];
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
