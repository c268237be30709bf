import type { Sample } from "./sample.ts";
import { type Counts, KINDS } from "./tally.ts";
import { MB, totalHeap } from "./verdict.ts";

const COLUMNS = ["term", "seconds", "thread", "role", "heap MB", "grown", "handles", "census"];

export const HEADING = row([...COLUMNS, "RSS MB"]);

/** A row for each thread, and one for the process. Growth is counted from `first`. */
export function rowsOf(sample: Sample, first: Sample, elapsedMs: number): string {
  const when = [sample.term, Math.round(elapsedMs / 1_000)];
  const heap = (bytes: number, firstBytes = bytes): string[] => [
    (bytes / MB).toFixed(2),
    `${bytes < firstBytes ? "" : "+"}${((bytes - firstBytes) / MB).toFixed(2)}`,
  ];
  const sum = (what: "handles" | "census"): number =>
    sample.threads.reduce((total, thread) => total + thread[what], 0);

  const rows = sample.threads.map(({ threadId, role, heapBytes, handles, census }) => {
    const before = first.threads.find((thread) => thread.threadId === threadId);
    return row([...when, threadId, role, ...heap(heapBytes, before?.heapBytes), handles, census]);
  });
  const totals = [...heap(totalHeap(sample), totalHeap(first)), sum("handles"), sum("census")];
  return [...rows, row([...when, "all", "", ...totals, Math.round(sample.rssBytes / MB)])].join(
    "\n",
  );
}

export function workDone(counts: Counts): string {
  return KINDS.map((work) => `${counts[work].toLocaleString("en").padStart(10)}  ${work}`).join(
    "\n",
  );
}

function row(cells: readonly (string | number)[]): string {
  return cells.map((cell) => String(cell).padStart(10)).join("");
}
