import type { Sample } from "./sample.ts";
import { type Counts, KINDS, QUOTAS } from "./tally.ts";

export const MB = 1_000_000;
const HEAP_LIMIT_BYTES = 2 * MB;

export function totalHeap({ threads }: Sample): number {
  return threads.reduce((sum, { heapBytes }) => sum + heapBytes, 0);
}

/** Says what is wrong with a run, if anything, from its first and last samples and its work. */
export function faultsOf(first: Sample, last: Sample, counts: Counts): string[] {
  const faults: string[] = [];
  const checkHeap = (what: string, grownBytes: number): void => {
    if (grownBytes < HEAP_LIMIT_BYTES) return;
    faults.push(`${what} grew by ${(grownBytes / MB).toFixed(2)} MB.`);
  };

  const [were, are] = [first, last].map(({ threads }) => threads.map((t) => t.threadId).join(", "));
  if (were !== are)
    faults.push(`The threads were ${were} and are ${are}, which could hide a leak.`);
  for (const after of last.threads) {
    const before = first.threads.find(({ threadId }) => threadId === after.threadId);
    if (before === undefined) continue;
    const name = `thread ${after.threadId} (${after.role})`;
    checkHeap(`The heap of ${name}`, after.heapBytes - before.heapBytes);
    for (const what of ["handles", "census"] as const) {
      if (after[what] <= before[what]) continue;
      faults.push(`The ${what} of ${name} grew from ${before[what]} to ${after[what]}.`);
    }
  }
  checkHeap("The sum of the heaps", totalHeap(last) - totalHeap(first));
  if (last.leftOfTerms > 0) faults.push(`${last.leftOfTerms} resources outlived their terms.`);

  for (const work of KINDS) {
    const least = Math.ceil(QUOTAS[work] * last.term);
    if (counts[work] < least)
      faults.push(`Too few ${work}: ${counts[work]}, not ${least} or more.`);
  }
  return faults;
}
