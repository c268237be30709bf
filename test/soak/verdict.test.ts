import { expect, test } from "vitest";
import type { Sample, ThreadSample } from "./sample.ts";
import { type Counts, KINDS } from "./tally.ts";
import { faultsOf, MB } from "./verdict.ts";

const busy = Object.fromEntries(KINDS.map((work) => [work, 1_000])) as Counts;

function sample(main: Partial<ThreadSample> = {}, worker: Partial<ThreadSample> = {}): Sample {
  const usual = { heapBytes: 10 * MB, handles: 19, census: 2 };
  const threads = [
    { threadId: 0, role: "main", ...usual, ...main },
    { threadId: 4, role: "a actors", ...usual, ...worker },
  ];
  return { term: 1_000, rssBytes: 200 * MB, leftOfTerms: 0, threads };
}

test("growth of just under 2 MB passes", () => {
  expect(faultsOf(sample(), sample({ heapBytes: 12 * MB - 1 }), busy)).toEqual([]);
});

test.each([
  [
    "The heap of thread 4 (a actors) grew by 2.00 MB.",
    sample({ heapBytes: 9 * MB }, { heapBytes: 12 * MB }),
  ],
  ["The sum of the heaps grew by 2.00 MB.", sample({ heapBytes: 11 * MB }, { heapBytes: 11 * MB })],
  ["The handles of thread 0 (main) grew from 19 to 20.", sample({ handles: 20 })],
  ["The census of thread 4 (a actors) grew from 2 to 3.", sample({}, { census: 3 })],
  ["The threads were 0, 4 and are 0, 5, which could hide a leak.", sample({}, { threadId: 5 })],
  ["2 resources outlived their terms.", { ...sample(), leftOfTerms: 2 }],
])("a run fails with: %s", (fault, last) => {
  expect(faultsOf(sample(), last, busy)).toEqual([fault]);
});

test.each(KINDS)("a run fails with no %s", (work) => {
  const faults = faultsOf(sample(), sample(), { ...busy, [work]: 0 });
  expect(faults).toEqual([expect.stringContaining(`Too few ${work}: 0`)]);
});
