import { expect, test } from "vitest";
import { parseOptions } from "./options.ts";

test("the default is 100,000 terms on a memory store that replicas can share", () => {
  expect(parseOptions([])).toMatchObject({ terms: 100_000, store: "memory:soak" });
});

test.each(["99", "many", "100.5", "", "Infinity"])("--terms %j is refused", (terms) => {
  expect(() => parseOptions(["--terms", terms])).toThrow("--terms takes a whole number from 100");
});

test("an unknown flag is refused by name", () => {
  expect(() => parseOptions(["--term", "500"])).toThrow("--term");
});
