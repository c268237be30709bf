// Memory that Node takes once, as code warms up, and that would pass for growth.
import { setFlagsFromString } from "node:v8";
import { inspectThreads } from "./inspector.ts";

/** In a run shorter than this, V8 is still compiling hot code after the first tenth. */
export const FEWEST_TERMS_TO_COMPILE = 50_000;

/** Keeps every thread on V8's interpreter. Compiled code adds some 3 MB to the sum of the heaps. */
export function stayInterpreted(): void {
  setFlagsFromString("--no-turbofan");
  setFlagsFromString("--no-maglev");
  setFlagsFromString("--no-sparkplug");
}

/**
 * tsx turns source maps on, and each thread then parses and keeps a file's map when a stack trace
 * first names the file. Call it once the threads have loaded their code.
 */
export function stopMappingStacks(): Promise<void> {
  const expression = "process.setSourceMapsEnabled(false)";
  return inspectThreads(async (threads) => {
    for (const thread of threads) await thread.post("Runtime.evaluate", { expression });
  });
}
