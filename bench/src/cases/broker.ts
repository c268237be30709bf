import { Broker } from "@lk/broker";
import type { Scope } from "@lk/watch";
import fastq from "fastq";
import PQueue from "p-queue";
import { type Case, type Contender, checkResult, rate } from "../case.js";
import { type SmallEvent, smallEvent, sumBelow } from "../event.js";

const JOBS = 20_000;
const CONCURRENCY = 64;
const events = Array.from({ length: JOBS }, (_, sequence) => smallEvent(sequence));

type Handler = (event: SmallEvent) => Promise<void>;

/** Times from the first enqueue to the last completion, and checks that each job ran once. */
function allJobs(setUp: (scope: Scope, handle: Handler) => () => Promise<unknown>): Contender {
  return (scope) => {
    let sum = 0;
    const run = setUp(scope, async (event) => {
      sum += event.sequence;
    });
    return async () => {
      sum = 0;
      await run();
      checkResult(sum, sumBelow(JOBS));
    };
  };
}

/** Unlike its peers it also dedupes by id, and times every delivery. */
const lk = allJobs((scope, handle) => {
  const broker = new Broker<SmallEvent>();
  const queues = ["jobs"];
  broker.enable(scope);
  return () => {
    let left = JOBS;
    for (const payload of events)
      broker.enqueue({ id: `${payload.sequence}`, queue: "jobs", payload });
    const consume = async (): Promise<void> => {
      while (left-- > 0) {
        const delivery = await broker.dequeue(queues);
        await handle(delivery?.job.payload as SmallEvent);
        delivery?.ack();
      }
    };
    return Promise.all(Array.from({ length: CONCURRENCY }, consume));
  };
});

const pQueue = allJobs((_, handle) => {
  const queue = new PQueue({ concurrency: CONCURRENCY });
  return () => {
    for (const event of events) void queue.add(() => handle(event));
    return queue.onIdle();
  };
});

/** Through its callback interface, which is quicker than its promises. */
const fastQueue = allJobs((_, handle) => {
  const queue = fastq<unknown, SmallEvent>((event, done) => {
    handle(event).then(() => done(null), done);
  }, CONCURRENCY);
  return () =>
    new Promise<void>((resolve) => {
      queue.drain = resolve;
      for (const event of events) queue.push(event);
    });
});

export const cases: readonly Case[] = [
  {
    name: "broker",
    title: `enqueue, dequeue and ack in memory, ${CONCURRENCY} at a time`,
    figures: [rate("jobs", { "p-queue": 2 })],
    perRound: JOBS,
    contenders: { lk, "p-queue": pQueue, fastq: fastQueue },
  },
];
