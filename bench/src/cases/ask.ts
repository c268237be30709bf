import { MessageChannel, Worker } from "node:worker_threads";
import { child, startSystem } from "@lk/actors";
import { openStore } from "@lk/store";
import type { Scope } from "@lk/watch";
import { type Endpoint, wrap } from "comlink";
import { Piscina } from "piscina";
import { type Case, type Contender, checkResult } from "../case.js";
import { type SmallEvent, smallEvent, sumBelow } from "../event.js";
import { echo } from "./echo/lk.js";

type Echo = (event: SmallEvent) => Promise<SmallEvent>;

const CALLS = 10_000;

/** Under a leader, so that every call pays for supervision, its deadline and the term's check. */
async function lk(scope: Scope): Promise<Echo> {
  const store = await openStore("memory:");
  scope.defer(store);
  const system = await startSystem({ store, threads: 1 });
  scope.defer(system);
  const { children } = await system.supervise({
    name: "bench",
    leader: {},
    children: { echo: child(echo) },
  });
  return (event) => children.echo.ask.echo(event);
}

function comlink(scope: Scope): Echo {
  const { port1, port2 } = new MessageChannel();
  const file = new URL("echo/comlink.js", import.meta.url);
  const worker = new Worker(file, { workerData: port2, transferList: [port2] });
  const root = wrap<{ echo: Echo }>(port1 as unknown as Endpoint);
  // The cleanup also keeps the root proxy from being collected, which would close the port.
  scope.defer(() => root && worker.terminate());
  // Looked up once: each lookup makes a new proxy.
  const { echo: method } = root;
  return (event) => method(event);
}

/** Its defaults take one task at a time, which is several times slower here. */
function piscina(scope: Scope, inFlight: number): Echo {
  const pool = new Piscina<SmallEvent, SmallEvent>({
    filename: new URL("echo/piscina.js", import.meta.url).href,
    minThreads: 1,
    maxThreads: 1,
    atomics: "disabled",
    concurrentTasksPerWorker: inFlight,
    recordTiming: false,
  });
  scope.defer(() => pool.destroy());
  return (event) => pool.run(event);
}

/** Keeps `inFlight` calls under way until all are made, and checks every reply. */
function pipelined(
  connect: (scope: Scope, inFlight: number) => Echo | Promise<Echo>,
  inFlight: number,
): Contender {
  return async (scope) => {
    const call = await connect(scope, inFlight);
    return async () => {
      let [next, sum] = [0, 0];
      const caller = async (): Promise<void> => {
        while (next < CALLS) {
          const { sequence } = await call(smallEvent(next++));
          sum += sequence;
        }
      };
      await Promise.all(Array.from({ length: inFlight }, caller));
      checkResult(sum, sumBelow(CALLS));
    };
  };
}

export const askCase: Case = {
  name: "ask",
  title: "ask across threads, 1,000 in flight",
  unit: "calls",
  perRound: CALLS,
  contenders: {
    lk: pipelined(lk, 1_000),
    comlink: pipelined(comlink, 1_000),
    "piscina.run": pipelined(piscina, 1_000),
  },
};
