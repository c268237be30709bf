import { readdir } from "node:fs/promises";
import { expect, test } from "vitest";
import { workspace } from "./run.ts";

test("the demo allocates through a resignation and a kill, and leaves nothing", async () => {
  const { run, directory } = await workspace();
  const { code, stdout, stderr } = await run("dist/demo/main.js", []);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(
    /(\w)'s census: [1-9].*\1 has resigned.*\1's census: 0 .*SIGKILL.*is elected/s,
  );
  expect(stdout).toMatch(/360 of 360 tasks allocated\. Checked \d+ .* no duplicates/);

  const pids = [...stdout.matchAll(/starts as process (\d+)/g)].map(([, pid]) => Number(pid));
  expect(new Set(pids).size).toBe(3);
  for (const pid of pids) expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  expect(await readdir(directory)).toEqual([]);
});

test("the demo refuses a bad file before it starts a process", async () => {
  const { run } = await workspace({ "bad.yaml": "services:\n  web:\n    ports: [http]" });
  expect(await run("dist/demo/main.js", ["bad.yaml"])).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("bad.yaml, line 3"),
  });
});
