import { randomUUID } from "node:crypto";
import { child, defineActor } from "@lk/actors";
import { defineQueue } from "@lk/broker";
import type { Scope } from "@lk/watch";
import { Logger, makeWorkerUtils, run } from "graphile-worker";
import pg from "pg";
import { PgBoss } from "pg-boss";
import { type Case, type Contender, checkResult, rate } from "../case.js";
import { type SmallEvent, smallEvent, sumBelow } from "../event.js";
import { serverUrl } from "../postgres.js";
import { lead } from "../set-up.js";

const JOBS = 10_000;
/** How many jobs each library is given at once, and may have in hand. */
const BATCH = 1_000;

/** A running queue and its worker. */
interface Queue {
  add(events: SmallEvent[]): Promise<unknown>;
  /** SQL for the jobs whose completion has yet to be committed. */
  readonly unfinished: string;
}

type Start = (scope: Scope, schema: string, handle: (event: SmallEvent) => void) => Promise<Queue>;

/** On the main thread, as its peers are. */
const lk: Start = async (scope, schema, handle) => {
  const jobs = defineQueue<SmallEvent>("jobs");
  const worker = defineActor({
    name: "worker",
    init: (ctx) => jobs.work(ctx, ({ payload }) => handle(payload), { concurrency: BATCH }),
  });
  const url = `${serverUrl()}?schema=${schema}`;
  const { store } = await lead(scope, { worker: child(worker) }, { threads: 0, url });
  return {
    add: (events) =>
      jobs.enqueueAll(
        store,
        events.map((payload) => ({ payload })),
      ),
    unfinished: `SELECT FROM ${schema}.records WHERE collection = 'lk.jobs.jobs'`,
  };
};

const pgBoss: Start = async (scope, schema, handle) => {
  const boss = new PgBoss({ connectionString: serverUrl(), schema });
  await boss.on("error", (error) => scope.fail(error)).start();
  scope.defer(() => boss.stop({ graceful: false }));
  await boss.createQueue("jobs");
  const options = { batchSize: BATCH, burstWhenBatchFull: true, pollingIntervalSeconds: 0.5 };
  const worker = await boss.work<SmallEvent>("jobs", options, async (batch) => {
    for (const { data } of batch) handle(data);
  });
  return {
    async add(events) {
      await boss.insert(
        "jobs",
        events.map((data) => ({ data })),
      );
      // Or it would sleep until its next poll.
      boss.notifyWorker(worker);
    },
    unfinished: `SELECT FROM ${schema}.job WHERE name = 'jobs' AND state < 'completed'`,
  };
};

const graphile: Start = async (scope, schema, handle) => {
  const batching = { localQueue: { size: BATCH }, completeJobBatchDelay: 0, failJobBatchDelay: 0 };
  const common = { connectionString: serverUrl(), schema, logger: new Logger(() => () => {}) };
  const runner = await run({
    ...common,
    concurrency: 24,
    maxPoolSize: 25,
    noHandleSignals: true,
    taskList: { job: (payload) => handle(payload as SmallEvent) },
    preset: { worker: batching },
  });
  scope.defer(() => runner.stop());
  const utils = await makeWorkerUtils(common);
  scope.defer(() => utils.release());
  return {
    add: (events) => utils.addJobs(events.map((payload) => ({ identifier: "job", payload }))),
    unfinished: `SELECT FROM ${schema}._private_jobs`,
  };
};

/** Times from the first enqueue until the database shows every job finished. */
function working(start: Start): Contender {
  return async (scope) => {
    const pool = new pg.Pool({ connectionString: serverUrl() });
    scope.defer(() => pool.end());
    let [handled, sum, allHandled] = [0, 0, (): void => {}];
    const schema = `bench_${randomUUID().slice(0, 8)}`;
    const queue = await start(scope, schema, ({ sequence }) => {
      sum += sequence;
      if (++handled === JOBS) allHandled();
    });
    const round = async (): Promise<void> => {
      [handled, sum] = [0, 0];
      const handling = new Promise<void>((resolve) => (allHandled = resolve));
      for (let first = 0; first < JOBS; first += BATCH) {
        await queue.add(Array.from({ length: BATCH }, (_, index) => smallEvent(first + index)));
      }
      await handling;
      while ((await pool.query(`${queue.unfinished} LIMIT 1`)).rowCount) await scope.sleep(2);
      checkResult(sum, sumBelow(JOBS));
    };
    // Autovacuum would otherwise tidy up after one library during another's round.
    return Object.assign(round, { prepare: () => pool.query("VACUUM") });
  };
}

export const cases: readonly Case[] = [
  {
    name: "durable",
    title: "jobs enqueued, run and completed on PostgreSQL, each commit flushed",
    figures: [rate("jobs", { "pg-boss": 1.5, "graphile-worker": 1.5 })],
    perRound: JOBS,
    rounds: 3,
    postgres: true,
    contenders: {
      lk: working(lk),
      "pg-boss": working(pgBoss),
      "graphile-worker": working(graphile),
    },
  },
];
