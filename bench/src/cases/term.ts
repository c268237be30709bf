import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { MessageChannel } from "node:worker_threads";
import { child, defineActor, type Supervisor } from "@lk/actors";
import type { Store } from "@lk/store";
import { Scope } from "@lk/watch";
import { type Case, type Contender, checkResult } from "../case.js";
import { smallEvent } from "../event.js";
import { lead, startComlink, startWorker } from "../set-up.js";
import { events, laggard, watcher } from "./threads/actors.js";
import type { ComlinkApi } from "./threads/comlink.js";

const [WATCHES, BACKLOG] = [10_000, 50_000];
/** The term ends once the handler is this far in, by when the backlog has reached its thread. */
const HEAD_START = 2_000;

/** Takes the lease away, and resolves when all that the term held is gone. */
async function depose(store: Store, supervisor: Supervisor): Promise<void> {
  const deposed = new Promise((resolve) => supervisor.once("deposed", resolve));
  await store.leases.release({ lease: supervisor.name, term: supervisor.term ?? 0 });
  await deposed;
}

const lkEnding: Contender = async (scope) => {
  const children = { a: child(watcher, WATCHES / 2), b: child(watcher, WATCHES / 2) };
  const { store, system, supervisor } = await lead(scope, children, { threads: 2 });
  const watchesOf = async (term: number | undefined): Promise<number> =>
    (await system.census()).filter((it) => it.kind === "watch" && it.term === term).length;
  let term: number | undefined;
  return Object.assign(() => depose(store, supervisor), {
    prepare: async () => checkResult(await watchesOf((term = supervisor.term)), WATCHES),
    async check() {
      while (supervisor.term === undefined) await scope.sleep(5);
      checkResult(await watchesOf(term), 0);
    },
  });
};

const comlinkEnding: Contender = (scope) => {
  const threads = [startComlink<ComlinkApi>(scope), startComlink<ComlinkApi>(scope)];
  const end = async (): Promise<void> => {
    const calls = threads.flatMap(({ cancel }) =>
      Array.from({ length: WATCHES / 2 }, (_, id) => cancel(id)),
    );
    checkResult((await Promise.all(calls)).filter(Boolean).length, WATCHES);
  };
  return Object.assign(end, {
    prepare: () => Promise.all(threads.map((thread) => thread.watch(WATCHES / 2))),
  });
};

async function untilStarted(counts: Int32Array): Promise<void> {
  while (Atomics.load(counts, 0) < HEAD_START) await nextTurn();
}

/** A sibling on the main thread reads the count at the moment that the term ends. */
function lkBehind(by: "tell" | "topic"): Contender {
  return () => async () => {
    await using scope = new Scope("round");
    const counts = new Int32Array(new SharedArrayBuffer(4));
    let atEnd = 0;
    const witness = defineActor({
      name: "witness",
      init: (ctx) => ctx.signal.addEventListener("abort", () => (atEnd = Atomics.load(counts, 0))),
    });
    const children = {
      laggard: child(laggard, counts, { mailboxCapacity: BACKLOG }),
      witness: child(witness),
    };
    const { store, system, supervisor } = await lead(scope, children, { threads: 1 });
    system.on("undelivered", () => {});
    for (let sequence = 0; sequence < BACKLOG; sequence++) {
      if (by === "topic") system.publish(events, smallEvent(sequence));
      else supervisor.children.laggard.tell.handle(smallEvent(sequence));
    }
    await untilStarted(counts);
    await depose(store, supervisor);
    checkResult(atEnd >= HEAD_START && atEnd < BACKLOG, true);
    return { handled: Atomics.load(counts, 0) - atEnd };
  };
}

const stopMessage: Contender = () => async () => {
  await using scope = new Scope("round");
  const counts = new Int32Array(new SharedArrayBuffer(4));
  const [worker, { port1, port2 }] = [
    startWorker(scope, "stoppable", counts),
    new MessageChannel(),
  ];
  scope.defer(() => port1.close());
  worker.postMessage({ control: port2 }, [port2]);
  await once(port1, "message");
  for (let sequence = 0; sequence < BACKLOG; sequence++) worker.postMessage(smallEvent(sequence));
  await untilStarted(counts);
  port1.postMessage("stop");
  const atEnd = Atomics.load(counts, 0);
  await once(port1, "message");
  return { handled: Atomics.load(counts, 0) - atEnd };
};

export const cases: readonly Case[] = [
  {
    name: "term-end",
    title: "ending a term with 10,000 watches on 2 threads",
    figures: [{ of: "ms", unit: "ms", targets: { "a comlink call per watch": 8 } }],
    rounds: 11,
    contenders: { lk: lkEnding, "a comlink call per watch": comlinkEnding },
  },
  {
    name: "term-backlog",
    title: "work done after the term ends, behind 50,000 events of 10 µs",
    figures: [
      // A batch has at most 256 events.
      { of: "handled", unit: "events", limit: 257 },
    ],
    rounds: 3,
    contenders: {
      "lk, by `tell`": lkBehind("tell"),
      "lk, by topic": lkBehind("topic"),
      'a "stop" message': stopMessage,
    },
  },
];
