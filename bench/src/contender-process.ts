// Runs one contender of one case. Each has a process to itself, so that none inherits another's
// heap, compiled code or async hooks. It takes one sample whenever its parent asks.
import { on } from "node:events";
import { Scope } from "@lk/watch";
import { Bench } from "tinybench";
import { cases } from "./cases.js";

const SAMPLE_MS = 300;

const [caseName, contenderName = ""] = process.argv.slice(2);
const chosen = cases.find(({ name }) => name === caseName);
const contender = chosen?.contenders[contenderName];
if (chosen === undefined || contender === undefined) throw new Error("No such contender.");

const requests = on(process, "message") as AsyncIterable<["sample" | "end"]>;
await using scope = new Scope("bench");
const work = await contender(scope);
for await (const [request] of requests) {
  if (request === "end") break;
  const time = chosen.inMs ? 0 : SAMPLE_MS;
  const bench = new Bench({ time, iterations: 1, warmup: false, throws: true });
  let units = chosen.perRound;
  const round = async (): Promise<void> => {
    units = (await work()) ?? units;
  };
  bench.add(contenderName, round, { async: true, beforeEach: async () => await work.prepare?.() });
  const [task] = await bench.run();
  if (task?.result.state !== "completed") throw new Error("The sample did not complete.");
  process.send?.({ rate: (units * 1_000) / task.result.latency.mean, note: work.note });
}
process.disconnect();
