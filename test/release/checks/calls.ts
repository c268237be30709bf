import { expect } from "vitest";
import { describeValue } from "../program/describe.ts";
import { keysLedBy } from "../replicas/leadership.ts";
import type { Replica } from "../replicas/replica.ts";

const PLAIN = { text: "naïve ✓", list: [1, null, { nested: true }] };
const RICH = {
  date: new Date("2030-01-02T03:04:05.678Z"),
  map: new Map<unknown, unknown>([
    ["set", new Set([1n, 2n])],
    [7, new Date(0)],
  ]),
  bytes: new Uint8Array([0, 127, 255]),
  floats: new Float64Array([0.5, -0, Infinity]),
  missing: undefined,
};

/** Values, refs and errors arrive whole, as arguments at `leader` and as results at `caller`. */
export async function checkCalls(leader: Replica, caller: Replica): Promise<void> {
  const [key] = await keysLedBy(leader, caller);

  // lk packs a plain tree in one way, and everything else in another.
  for (const value of [PLAIN, RICH]) {
    expect(await caller.call("echo", key, value)).toEqual({
      received: describeValue(value),
      value,
    });
  }

  // With shards, some of these refs lead back to the caller.
  const targets = ["a", "b", "c", "d", "e", "f"];
  const leaders = await Promise.all(targets.map((target) => caller.call("leaderOf", target)));
  expect(await caller.call("sendRefs", key, targets)).toEqual(leaders);
  expect(await caller.call("receiveRefs", key)).toEqual([leader.name, leader.name]);

  const error = { class: "RangeError", message: "The error." };
  const cause = { class: "TypeError", message: "The cause." };
  expect(await caller.call("catchError", key)).toEqual({
    ...error,
    code: "E_OUTER",
    cause: { ...cause, code: "E_INNER" },
  });

  // Inside a value, release 1 keeps only what structured clone does, and that leaves out `code`.
  expect(await caller.call("swapErrors", key)).toMatchObject({
    argument: { ...error, cause },
    result: { ...error, cause },
  });
}
