import { child } from "@lk/actors";
import type { Scope } from "@lk/watch";
import { Piscina } from "piscina";
import { type Case, type Contender, checkResult, type Figure, rate } from "../case.js";
import { PAYLOADS, type SmallEvent, sumBelow } from "../event.js";
import { lead, startComlink, startWorker } from "../set-up.js";
import { echo } from "./threads/actors.js";

type Echo = (event: SmallEvent) => Promise<SmallEvent>;
type Connect = (scope: Scope, inFlight: number) => Echo | Promise<Echo>;

const lk: Connect = async (scope) => {
  const { supervisor } = await lead(scope, { echo: child(echo) }, { threads: 1 });
  return supervisor.children.echo.ask.echo;
};

const comlink: Connect = (scope) => {
  // Looked up once: each lookup makes a new proxy.
  const { echo: method } = startComlink<{ echo: Echo }>(scope);
  return (event) => method(event);
};

/** Its defaults suit one task at a time, and are several times slower with more. */
const piscina: Connect = (scope, inFlight) => {
  const pool = new Piscina<SmallEvent, SmallEvent>({
    filename: new URL("threads/piscina.js", import.meta.url).href,
    minThreads: 1,
    maxThreads: 1,
    atomics: inFlight === 1 ? "sync" : "disabled",
    concurrentTasksPerWorker: inFlight,
    recordTiming: false,
  });
  scope.defer(() => pool.destroy());
  return (event) => pool.run(event);
};

/** The least that gives each call a promise: an id, and a map from it. */
const raw: Connect = (scope) => {
  const worker = startWorker(scope, "echo");
  const waiting = new Map<number, (event: SmallEvent) => void>();
  let ids = 0;
  worker.on("message", ([id, event]: [number, SmallEvent]) => {
    waiting.get(id)?.(event);
    waiting.delete(id);
  });
  return (event) =>
    new Promise((resolve) => {
      waiting.set(++ids, resolve);
      worker.postMessage([ids, event]);
    });
};

/** Keeps `inFlight` calls under way until all are made, and checks every reply. */
function askCase(payload: (typeof PAYLOADS)[number], inFlight: number, figures: Figure[]): Case {
  const { suffix, size, make, small } = payload;
  const calls = inFlight === 1 ? 1 : small ? 10_000 : Math.max(inFlight, 100);
  const pipelined =
    (connect: Connect): Contender =>
    async (scope) => {
      const call = await connect(scope, inFlight);
      return async () => {
        let [next, sum] = [1, 0];
        const caller = async (): Promise<void> => {
          while (next <= calls) {
            const { sequence } = await call(make(next++));
            sum += sequence;
          }
        };
        await (inFlight === 1 ? caller() : Promise.all(Array.from({ length: inFlight }, caller)));
        checkResult(sum, sumBelow(calls + 1));
      };
    };
  return {
    name: `ask-${inFlight}${suffix}`,
    title: `${size} calls across threads, ${inFlight.toLocaleString("en")} in flight`,
    figures: small ? figures : figures.map(({ of, unit }) => ({ of, unit })),
    perRound: calls,
    contenders: {
      lk: pipelined(lk),
      comlink: pipelined(comlink),
      piscina: pipelined(piscina),
      postMessage: pipelined(raw),
    },
  };
}

export const cases: readonly Case[] = PAYLOADS.flatMap((payload) => [
  askCase(payload, 1_000, [rate("calls", { comlink: 8, postMessage: 2 })]),
  askCase(payload, 16, [rate("calls", { comlink: 3.5 })]),
  askCase(payload, 1, [
    { of: "medianUs", unit: "µs median", targets: { comlink: 1 } },
    { of: "p99Us", unit: "µs p99", targets: { comlink: 1 } },
  ]),
]);
