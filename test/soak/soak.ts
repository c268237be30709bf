import type { Scope } from "@lk/watch";
import { Driver } from "./driver.ts";
import type { Options } from "./options.ts";
import { startReplica, TTL_MS } from "./replica.ts";
import { HEADING, rowsOf, workDone } from "./report.ts";
import { type Sample, takeSample } from "./sample.ts";
import { writeSnapshots } from "./snapshots.ts";
import { countsOf, newTally } from "./tally.ts";
import { faultsOf } from "./verdict.ts";
import { FEWEST_TERMS_TO_COMPILE, stayInterpreted, stopMappingStacks } from "./warm-up.ts";

/** Long enough to wait out the lease of a run that was killed. */
const STALL_MS = 4 * TTL_MS;
/** Enough for each replica to have led. */
const TERMS_TO_START_THREADS = 10;

/** Runs the terms, printing as it goes, and gives the faults. A stall or a crash fails `scope`. */
export async function soak(scope: Scope, { terms, store, snapshots }: Options): Promise<string[]> {
  const short = terms < FEWEST_TERMS_TO_COMPILE;
  if (short) stayInterpreted();
  const engine = `Node ${process.version}${short ? ", with no JIT in so short a run" : ""}`;
  console.log(`${terms.toLocaleString("en")} terms on ${engine}\n`);

  const tally = newTally();
  const replicas = [
    await startReplica(scope, "a", store, tally),
    await startReplica(scope, "b", store, tally),
  ] as const;
  const driver = new Driver(scope, replicas, tally);
  let termsSeen = 0;
  scope.every(STALL_MS, () => {
    if (driver.terms === termsSeen) throw new Error(`The run is stuck after ${termsSeen} terms.`);
    termsSeen = driver.terms;
  });

  const startedAt = performance.now();
  async function runTenth(tenth: number, first?: Sample): Promise<Sample> {
    while (driver.terms < (terms * tenth) / 10) await driver.runTerm();
    return await driver.atRest(async () => {
      const sample = await takeSample(driver.terms, replicas);
      console.log(`${rowsOf(sample, first ?? sample, performance.now() - startedAt)}\n`);
      if (snapshots && (tenth === 1 || tenth === 10)) await writeSnapshots(snapshots, sample.term);
      return sample;
    });
  }

  while (driver.terms < TERMS_TO_START_THREADS) await driver.runTerm();
  await stopMappingStacks();
  console.log(HEADING);
  const first = await runTenth(1);
  for (let tenth = 2; tenth < 10; tenth++) await runTenth(tenth, first);
  const last = await runTenth(10, first);
  const counts = countsOf(tally);
  console.log(`${workDone(counts)}\n`);
  return faultsOf(first, last, counts);
}
