// `pnpm soak`: many terms under load, to show that none leaves anything behind.
import { LkError, Scope } from "@lk/watch";
import { type Options, parseOptions, USAGE } from "./options.ts";
import { soak } from "./soak.ts";

function refuse(error: unknown): never {
  console.error(`${(error as Error).message}\nSee \`pnpm soak --help\`.`);
  process.exit(2);
}

function abort(error: unknown): never {
  if (error instanceof LkError && error.code === "LK_INVALID_URL") refuse(error);
  console.error("FAILED:", error);
  process.exit(1);
}

function readOptions(): Options {
  try {
    return parseOptions(process.argv.slice(2));
  } catch (error) {
    return refuse(error);
  }
}

const options = readOptions();
if (options.help) {
  console.log(USAGE);
} else {
  await using scope = new Scope("soak", { onError: abort });
  const faults = await soak(scope, options).catch(abort);
  for (const fault of faults) console.error(`FAILED: ${fault}`);
  if (faults.length > 0) process.exitCode = 1;
  else console.log("Passed: the same threads, under 2 MB of growth, no more handles or census.");
}
