import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import type { Case, Sample } from "./case.js";

const SAMPLES = 7;
const WARM_UPS = 5;

/** Samples the contenders in turn, round after round, so that a noisy spell hits them all. */
export async function measure(
  module: string,
  chosen: Case,
  onProgress: () => void,
): Promise<Map<string, Sample[]>> {
  const entry = new URL("contender-process.js", import.meta.url);
  const execArgv = ["--expose-gc", ...process.execArgv];
  const runs = Object.keys(chosen.contenders).map((name) => {
    const child = fork(entry, [module, chosen.name, name], { execArgv });
    return { name, child, exit: once(child, "exit"), samples: [] as Sample[] };
  });
  try {
    // None is sampled while another is still setting itself up.
    await Promise.all(runs.map(({ name, child }) => reply(name, child)));
    const { rounds } = chosen;
    const warmUps = rounds === undefined ? WARM_UPS : Math.round(rounds / 5);
    for (let round = -warmUps; round < (rounds ?? SAMPLES); round++) {
      for (const { name, child, samples } of runs) {
        if (child.connected) child.send("sample");
        const taken = await reply(name, child);
        if (round >= 0) samples.push(taken);
      }
      onProgress();
    }
  } finally {
    for (const { child } of runs) if (child.connected) child.send("end");
    await Promise.all(runs.map(({ exit }) => exit));
  }
  return new Map(runs.map(({ name, samples }) => [name, samples]));
}

function reply(name: string, child: ChildProcess): Promise<Sample> {
  return new Promise((resolve, reject) => {
    const failed = (): void => reject(new Error(`${name} failed: see its error above.`));
    if (!child.connected) return failed();
    child.once("disconnect", failed).once("message", (taken) => {
      child.off("disconnect", failed);
      resolve(taken as Sample);
    });
  });
}
