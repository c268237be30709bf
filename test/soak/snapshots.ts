import { closeSync, mkdirSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { inspectThreads } from "./inspector.ts";

/** Writes a heap snapshot of each thread, for Chrome's DevTools to compare. */
export function writeSnapshots(folder: string, term: number): Promise<void> {
  mkdirSync(folder, { recursive: true });
  return inspectThreads(async (threads) => {
    for (const thread of threads) {
      const name = `thread-${thread.threadId}-term-${term}.heapsnapshot`;
      const file = openSync(join(folder, name), "w");
      thread.onChunk = (chunk) => writeSync(file, chunk);
      await thread.post("HeapProfiler.takeHeapSnapshot").finally(() => closeSync(file));
    }
  });
}
