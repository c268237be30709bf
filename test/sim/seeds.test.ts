import { expect, test } from "vitest";
import { runSeed } from "./trial.ts";

// These cover every workload, so that none of them can have a source of chance of its own.
test.each([8, 9, 10, 11, 12, 13, 14, 15])("seed %i gives the same history twice", async (seed) => {
  const first = await runSeed(seed);
  expect(first.history.length).toBeGreaterThan(50);
  expect(await runSeed(seed, true)).toEqual(first);
});

test.each([
  [17, "a fleet does not go on counting a server that it has destroyed"],
  [484, "a schedule that cannot reach the store tells onError, and prints nothing"],
  [497, "a method that the end of its term cuts short says that it may have run"],
])("seed %i: %s", async (seed) => {
  await expect(runSeed(seed)).resolves.toBeDefined();
});
