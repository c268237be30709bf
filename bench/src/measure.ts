import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import type { Case } from "./case.js";

/** One contender's rates, in units a second. */
export interface Result {
  readonly contender: string;
  readonly median: number;
  readonly lowest: number;
  readonly highest: number;
}

/** Samples the contenders in turn, round after round, so that a noisy spell hits them all. */
export async function measure(chosen: Case, onProgress: () => void): Promise<Result[]> {
  const entry = new URL("contender-process.js", import.meta.url);
  const runs = Object.keys(chosen.contenders).map((contender) => {
    const process = fork(entry, [chosen.name, contender]);
    return { contender, process, exit: once(process, "exit"), rates: [] as number[] };
  });
  try {
    const { samples = 9 } = chosen;
    // The rounds below zero warm up.
    for (let round = -Math.ceil(samples / 5); round < samples; round++) {
      for (const { contender, process, rates } of runs) {
        const rate = await sample(contender, process);
        if (round >= 0) rates.push(rate);
      }
      onProgress();
    }
  } finally {
    for (const { process } of runs) if (process.connected) process.send("end");
    await Promise.all(runs.map(({ exit }) => exit));
  }
  return runs.map(({ contender, rates }) => summarize(contender, rates));
}

function sample(contender: string, process: ChildProcess): Promise<number> {
  return new Promise((resolve, reject) => {
    const failed = (): void => reject(new Error(`${contender} failed: see its error above.`));
    if (!process.connected) return failed();
    process.once("disconnect", failed).once("message", (rate) => {
      process.off("disconnect", failed);
      resolve(rate as number);
    });
    process.send("sample");
  });
}

function summarize(contender: string, rates: readonly number[]): Result {
  const sorted = rates.toSorted((a, b) => a - b);
  const at = (index: number): number => sorted.at(index) ?? Number.NaN;
  return { contender, median: at(sorted.length >> 1), lowest: at(0), highest: at(-1) };
}
