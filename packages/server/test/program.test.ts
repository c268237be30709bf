import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";

const PROGRAM = new URL("../dist/cli/program.js", import.meta.url).href;
const SLOW_TO_STOP = `
  import { runProgram } from ${JSON.stringify(PROGRAM)};
  await runProgram((signal) => {
    signal.addEventListener("abort", () => console.log("stopping"));
    console.log("running");
    return new Promise((resolve) => setTimeout(resolve, 5_000));
  });`;

test("a second signal ends a program that is slow to stop, whichever came first", async () => {
  const child = spawn(process.execPath, ["--input-type=module", "-e", SLOW_TO_STOP]);
  onTestFinished(() => void child.kill("SIGKILL"));
  for (const signal of ["SIGTERM", "SIGINT"] as const) {
    await once(child.stdout, "data");
    child.kill(signal);
  }
  expect(await once(child, "exit")).toEqual([null, "SIGINT"]);
});
