// `pnpm chaos`: real processes under real faults, and a verdict on what their clients saw.
import { setMaxListeners } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { History } from "./check/history.ts";
import { judge } from "./check/judge.ts";
import { Cleanups } from "./cleanups.ts";
import type { Row } from "./history/events.ts";
import { Reader } from "./history/reader.ts";
import { HELP, type Options, parseOptions, UsageError } from "./options.ts";
import { FINAL_ROWS, run } from "./run.ts";
import { summarize } from "./summary.ts";

const stop = new AbortController();
setMaxListeners(0, stop.signal);
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(signal, () => stop.abort(signal));
}
// A closed pipe on standard output comes this way too.
process.on("uncaughtException", (error) => stop.abort(error));

/** Prints the counts and the verdict, and says whether all is well. */
function check(folder: string): boolean {
  const file = join(folder, FINAL_ROWS);
  if (!existsSync(file)) throw new UsageError(`${folder} does not hold a finished run's history.`);
  const rows = JSON.parse(readFileSync(file, "utf8")) as Row[];
  const history = new History(new Reader(folder).read(), rows);
  const violations = judge(history);
  console.log(summarize(history, violations));
  return violations.length === 0;
}

async function runAndCheck(options: Options): Promise<boolean> {
  const folder = mkdtempSync(join(tmpdir(), "lk-chaos-history-"));
  const cleanups = new Cleanups();
  let passed = false;
  try {
    await run(options, { folder, cleanups, signal: stop.signal }).finally(() => cleanups.run());
    passed = check(folder);
    return passed;
  } finally {
    const interrupted = typeof stop.signal.reason === "string";
    if (passed || interrupted || readdirSync(folder).length === 0) {
      rmSync(folder, { recursive: true });
    } else console.log(`The history is kept in ${folder}. The seed was ${options.seed}.`);
  }
}

async function main(): Promise<number> {
  try {
    const options = parseOptions(process.argv.slice(2));
    if (options.help) {
      console.log(HELP);
      return 0;
    }
    if (options.check === undefined) return (await runAndCheck(options)) ? 0 : 1;
    return check(resolve(process.env["INIT_CWD"] ?? ".", options.check)) ? 0 : 1;
  } catch (error) {
    const cause: unknown = stop.signal.reason ?? error;
    if (typeof cause === "string") {
      console.error(`Stopped by ${cause}, with no verdict.`);
      return 128 + constants.signals[cause as NodeJS.Signals];
    }
    console.error(cause instanceof UsageError ? `${cause.message}\nSee pnpm chaos --help.` : cause);
    return cause instanceof UsageError ? 2 : 3;
  }
}

process.exitCode = await main();
