import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import type { Case } from "./case.js";

/** One contender's rates, in units a second. */
export interface Result {
  readonly contender: string;
  readonly median: number;
  readonly lowest: number;
  readonly highest: number;
  readonly note: string | undefined;
}

interface Sample {
  readonly rate: number;
  readonly note?: string;
}

/** Samples the contenders in turn, round after round, so that a noisy spell hits them all. */
export async function measure(chosen: Case, onProgress: () => void): Promise<Result[]> {
  const entry = new URL("contender-process.js", import.meta.url);
  const runs = Object.keys(chosen.contenders).map((contender) => {
    const process = fork(entry, [chosen.name, contender], { execArgv: ["--expose-gc"] });
    return { contender, process, exit: once(process, "exit"), samples: [] as Sample[] };
  });
  try {
    const rounds = chosen.samples ?? 9;
    // The rounds below zero warm up.
    for (let round = -Math.ceil(rounds / 5); round < rounds; round++) {
      for (const { contender, process, samples } of runs) {
        const taken = await sample(contender, process);
        if (round >= 0) samples.push(taken);
      }
      onProgress();
    }
  } finally {
    for (const { process } of runs) if (process.connected) process.send("end");
    await Promise.all(runs.map(({ exit }) => exit));
  }
  return runs.map(({ contender, samples }) => summarize(contender, samples));
}

function sample(contender: string, process: ChildProcess): Promise<Sample> {
  return new Promise((resolve, reject) => {
    const failed = (): void => reject(new Error(`${contender} failed: see its error above.`));
    if (!process.connected) return failed();
    process.once("disconnect", failed).once("message", (taken) => {
      process.off("disconnect", failed);
      resolve(taken as Sample);
    });
    process.send("sample");
  });
}

function summarize(contender: string, samples: readonly Sample[]): Result {
  const sorted = samples.map(({ rate }) => rate).sort((a, b) => a - b);
  const at = (index: number): number => sorted.at(index) ?? Number.NaN;
  return {
    contender,
    median: at(sorted.length >> 1),
    lowest: at(0),
    highest: at(-1),
    note: samples[0]?.note,
  };
}
