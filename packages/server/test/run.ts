import { type ChildProcess, execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

/** How a program ended. */
export type Result = { code: number | null; stdout: string; stderr: string };

/** A scratch directory in which to run the package's programs. It goes when the test ends. */
export async function workspace(files: Record<string, string> = {}) {
  const directory = await mkdtemp(join(tmpdir(), "lk-command-"));
  onTestFinished(() => rm(directory, { recursive: true }));
  const write = (name: string, text: string) => writeFile(join(directory, name), text);
  for (const [name, text] of Object.entries(files)) await write(name, text);

  const run = (script: string, args: string[], options: { cwd?: string; env?: object } = {}) => {
    const path = fileURLToPath(new URL(`../${script}`, import.meta.url));
    const settings = { cwd: options.cwd ?? directory, env: { TMPDIR: directory, ...options.env } };
    let child!: ChildProcess;
    const result = new Promise<Result>((resolve) => {
      child = execFile(process.execPath, [path, ...args], settings, (_error, stdout, stderr) => {
        resolve({ code: child.exitCode, stdout, stderr });
      });
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    return Object.assign(result, { child });
  };
  return { directory, write, run, lk: (...args: string[]) => run("bin/lk.js", args) };
}
