import { Broker, type Delivery } from "@lk/broker";
import { Scope } from "@lk/watch";
import { ManualClock } from "@lk/watch/testing";
import { describe, expect, test } from "vitest";
import { NONE, setUp } from "./setup.ts";

const stale = expect.objectContaining({ code: "LK_STALE_DELIVERY" });
const range = (count: number) => Array.from({ length: count }, (_, n) => n);

function expectStale(delivery: Delivery) {
  for (const method of ["ack", "nack", "extend", "pause", "requeue"] as const) {
    expect(() => delivery[method]()).toThrow(stale);
  }
  expect(() => delivery.block([])).toThrow(stale);
}

describe("deliveries", () => {
  test("a job is delivered, nacked, redelivered and acked, and old deliveries are refused", () => {
    const { broker, take, add } = setUp();
    expect([add("a", { payload: "hello" }), add("a")]).toEqual(["accepted", "duplicate"]);
    expect([broker.stats(), broker.stats("q")]).toEqual(Array(2).fill({ ...NONE, ready: 1 }));
    const first = take();
    expect([first.job.payload, first.attempt, broker.stateOf("a")]).toEqual([
      "hello",
      1,
      "unacked",
    ]);
    expect([add("a"), broker.stats()]).toEqual(["duplicate", { ...NONE, unacked: 1 }]);
    first.nack({ delayMs: 0 });
    expect(broker.stats()).toEqual({ ...NONE, ready: 1 });
    const second = take();
    expect(second.token).not.toBe(first.token);
    expectStale(first);
    second.ack();
    expectStale(second);
    expect([broker.stats(), broker.stateOf("a"), add("a")]).toEqual([NONE, undefined, "accepted"]);
  });

  test("each nack waits longer than the last, and each delivery has its own token", async () => {
    const { clock, broker, take, add } = setUp();
    add("a");
    const tokens = new Set<number>();
    for (const delayMs of [5, 10]) {
      const delivery = take();
      tokens.add(delivery.token);
      delivery.nack();
      await clock.advance(delayMs - 1);
      expect(broker.stats()).toEqual({ ...NONE, waiting: 1 });
      await clock.advance(1);
      expect(broker.stats()).toEqual({ ...NONE, ready: 1 });
    }
    expect(tokens.add(take().token).size).toBe(3);
  });

  test.each([
    ["is left alone", 55, () => {}, () => {}],
    ["is extended at 20 ms", 75, (it: Delivery) => it.extend(), () => {}],
    [
      "is paused at 20 ms and resumed at 40",
      95,
      (it: Delivery) => it.pause(),
      (it: Delivery) => it.extend(),
    ],
  ])(
    "with a timeout of 50 ms, a delivery that %s is repeated at %i",
    async (_, atMs, at20, at40) => {
      const { clock, broker, take, add } = setUp({ ackTimeoutMs: 50 });
      add("a");
      const first = take();
      const repeatedAt = broker.dequeue(["q"]).then(() => clock.monotonic());
      for (const act of [at20, at40]) {
        await clock.advance(20);
        act(first);
      }
      await clock.advance(55);
      expect(await repeatedAt).toBe(atMs);
      expectStale(first);
    },
  );

  test("a paused delivery lasts, and can be acked", async () => {
    const { clock, broker, take, add } = setUp();
    add("a");
    const delivery = take();
    delivery.pause();
    await clock.advance(1e9);
    delivery.ack();
    expect(broker.stats()).toEqual(NONE);
  });

  test("an ack after the deadline is refused, though the timer has had no chance to fire", () => {
    const { clock, take, add } = setUp();
    add("a");
    const delivery = take();
    clock.jump(5_000);
    expectStale(delivery);
  });

  test("three nacks move a job to the failed queue and free its key; an ack there ends it", () => {
    const { broker, take, drain, add } = setUp();
    for (const id of ["a", "b"]) add(id, { key: "k" });
    for (const _ of range(3)) take().nack({ delayMs: 0 });
    expect(broker.stats("failed")).toEqual({ ...NONE, ready: 1 });
    expect(drain()).toEqual(["b"]);
    take("failed").nack({ delayMs: 0 });
    expect([broker.stats("q"), broker.stats("failed")]).toEqual([NONE, { ...NONE, ready: 1 }]);
    expect(drain(["failed"])).toEqual(["a"]);
    expect(broker.stats()).toEqual(NONE);
  });

  test("an ack on the last attempt succeeds, and nothing fails", () => {
    const { broker, take, add } = setUp();
    add("a");
    for (const _ of range(2)) take().nack({ delayMs: 0 });
    take().ack();
    expect([broker.stats(), broker.poll(["failed"])]).toEqual([NONE, undefined]);
  });

  test("the last requeue takes effect at the ack, afresh and behind what was pending", () => {
    const { take, add } = setUp();
    for (const id of ["a", "b"]) add(id, { key: "k" });
    take().nack({ delayMs: 0 });
    const first = take();
    first.requeue();
    first.requeue({ ...first.job, payload: "newer" });
    first.ack();
    const pending = take();
    pending.ack();
    const again = take();
    expect([pending.job.id, again.job.payload, again.attempt]).toEqual(["b", "newer", 1]);
    expect(again.token).not.toBe(first.token);
  });

  test("a nack discards a requeue", () => {
    const { broker, take, drain, add } = setUp();
    add("a");
    const delivery = take();
    delivery.requeue();
    delivery.nack({ delayMs: 0 });
    expect([drain(), broker.stats()]).toEqual([["a"], NONE]);
  });
});

describe("order", () => {
  test("higher priority goes first, then the older, however they were put in", () => {
    const { drain, add } = setUp();
    for (const priority of [10, 30, 20]) add(`${priority}`, { priority });
    expect(drain()).toEqual(["30", "20", "10"]);
    for (const order of range(100).reverse()) add(`${order}`, { order });
    expect(drain()).toEqual(range(100).map(String));
    for (const id of ["1/4", "2/3", "1/2", "2/1"]) {
      const [priority, order] = id.split("/").map(Number);
      add(id, { priority, order });
    }
    expect(drain()).toEqual(["2/1", "2/3", "1/2", "1/4"]);
  });

  test("the best job of all the named queues goes first", () => {
    const { drain, add } = setUp();
    for (const [queue, priority] of [
      ["a", 90],
      ["a", 10],
      ["b", 50],
      ["c", 99],
    ]) {
      add(`${priority}`, { queue, priority });
    }
    expect(drain(["b", "a"])).toEqual(["90", "50", "10"]);
  });

  test("queues of equal priority take turns", () => {
    const { drain, add } = setUp();
    for (const queue of ["a", "b"]) for (const n of range(500)) add(`${queue}${n}`, { queue });
    expect(
      drain(["a", "b"])
        .map((id) => id[0])
        .join(""),
    ).toBe("ab".repeat(500));
  });

  test("different keys run side by side, and one key's jobs one at a time, none dropped", () => {
    const { broker, take, drain, add } = setUp();
    add("first", { key: "one/job" });
    add("other", { key: "two/job" });
    for (const id of ["second", "third"]) add(id, { key: "one/job" });
    add("urgent", { key: "one/job", priority: 9 });
    const running = [take(), take()];
    expect(broker.stats()).toEqual({ ...NONE, unacked: 2, pending: 3 });
    running[0]?.nack();
    expect(broker.poll(["q"])).toBeUndefined();
    expect(broker.cancel("first")).toBe(true);
    expect(drain()).toEqual(["urgent", "second", "third"]);
  });

  test("a waiting consumer gets the best of a batch", async () => {
    const { broker } = setUp();
    const waiting = broker.dequeue(["q"]);
    broker.enqueueAll(range(9).map((n) => ({ id: `${n}`, queue: "q", priority: 10 + n * 10 })));
    expect((await waiting)?.job.priority).toBe(90);
  });
});

describe("coalescing", () => {
  const queues = { q: { coalesce: true, supersededQueue: "superseded" } };

  test("of each key's burst, the first and the newest run", () => {
    const { broker, drain, add } = setUp({ queues });
    for (const n of [1, 2, 3, 4, 5, 6, 7]) add(`${n}`, { key: n < 5 ? "one/job" : "two/job" });
    expect(broker.stats()).toEqual({ ...NONE, ready: 2, pending: 5 });
    expect(drain()).toEqual(["1", "4", "5", "7"]);
    expect(drain(["superseded"])).toEqual(["2", "3", "6"]);
  });

  test("the one that stays has the highest priority, and then the highest order", () => {
    const { broker, drain, add } = setUp({ queues: { q: { coalesce: true } } });
    add("holder", { key: "k" });
    for (const order of [3, 8, 1, 9, 4, 0, 7, 2, 6, 5]) {
      add(`${order}`, { key: "k", order, priority: order % 2 === 0 ? 1 : 0 });
    }
    add("elsewhere", { key: "k", queue: "other" });
    expect([drain(["q", "other"]), broker.stats()]).toEqual([["holder", "8", "elsewhere"], NONE]);
  });

  test("superseded jobs can be taken a part at a time, and their ids are then free", () => {
    const { broker, take, drain, add } = setUp({ queues });
    for (const n of range(22)) add(`${n}`, { key: "k" });
    drain();
    for (const _ of range(10)) take("superseded").ack();
    expect(broker.stats("superseded").ready).toBe(10);
    expect([drain(["superseded"]).length, broker.stats(), add("5")]).toEqual([
      10,
      NONE,
      "accepted",
    ]);
  });

  test("a key keeps only its newest blocked job, however they came to be blocked", () => {
    const { broker, take, drain, add } = setUp({ queues });
    for (const id of ["1", "2"]) {
      add(id, { key: "k" });
      take().block(["gpu"]);
    }
    broker.block({ id: "3", queue: "q", key: "k" }, ["gpu"], broker.mark());
    broker.block({ id: "0", queue: "q", key: "k", order: 0 }, ["gpu"], broker.mark());
    expect(broker.stats("q")).toEqual({ ...NONE, blocked: 1 });
    broker.unblock("gpu");
    expect([drain(), drain(["superseded"])]).toEqual([["3"], ["0", "1", "2"]]);
  });

  test.each(["before", "after"])(
    "a blocked job that is released %s a newer one's delivery never follows it",
    async (when) => {
      const { broker, take, drain, add } = setUp({ queues });
      const superseded = broker.dequeue(["superseded"]);
      for (const id of ["old", "new"]) add(id, { key: "k" });
      take().block(["gpu"]);
      if (when === "before") broker.unblock("gpu");
      const newer = take();
      expect([newer.job.id, broker.stateOf("old")]).toEqual(["new", "unacked"]);
      broker.unblock("gpu");
      newer.ack();
      expect([drain(), (await superseded)?.job.id]).toEqual([[], "old"]);
    },
  );

  test("four consumers of 11 jobs with one key run two, and leave the broker empty", async () => {
    const { clock, scope, broker, add } = setUp({ queues: { q: { coalesce: true } } });
    const done: string[] = [];
    const consume = async () => {
      for (;;) {
        const delivery = await broker.dequeue(["q"]);
        await scope.sleep(10);
        done.push(delivery?.job.id ?? "none");
        delivery?.ack();
      }
    };
    for (const _ of range(4)) scope.task(consume);
    for (const n of range(11)) add(`${n}`, { key: "k" });
    await clock.advance(1_000);
    expect([done, broker.stats()]).toEqual([["0", "10"], NONE]);
  });
});

describe("waiting", () => {
  test("a dequeue gives undefined at its timeout, and not before", async () => {
    const { clock, broker } = setUp();
    const ended = broker.dequeue(["q"], { timeoutMs: 5 }).then((it) => [it, clock.monotonic()]);
    await clock.advance(10);
    expect(await ended).toEqual([undefined, 5]);
    expect(await broker.dequeue(["q"], { timeoutMs: 0 })).toBeUndefined();
  });

  test.each([undefined, 1e9])(
    "with timeout %s, it gets a job that comes later",
    async (timeoutMs) => {
      const { clock, broker, add } = setUp();
      const waiting = broker.dequeue(["q"], { timeoutMs });
      await clock.advance(1e8);
      add("a");
      expect((await waiting)?.job.id).toBe("a");
    },
  );

  test("an aborted dequeue takes nothing", async () => {
    const { broker, drain, add } = setUp();
    const controller = new AbortController();
    const waiting = broker.dequeue(["q"], { signal: controller.signal });
    controller.abort("enough");
    add("a");
    await expect(waiting).rejects.toBe("enough");
    expect(drain()).toEqual(["a"]);
  });

  test("a delayed job is waiting, holds no key, and then is ready", async () => {
    const { clock, broker, drain, add } = setUp();
    add("later", { key: "k", delayMs: 100 });
    add("now", { key: "k" });
    await clock.advance(99);
    expect([drain(), broker.stats()]).toEqual([["now"], { ...NONE, waiting: 1 }]);
    await clock.advance(1);
    expect(drain()).toEqual(["later"]);
  });

  test("jobs for set times come earliest first, on one timer, unless cancelled", async () => {
    const { clock, broker, drain, add } = setUp();
    for (const ms of [1_000, 100, 50, 20]) add(`${ms}`, { at: clock.now() + ms });
    add("months", { delayMs: 200 * 86_400_000 });
    expect([broker.cancel("50"), broker.cancel("50"), clock.timers]).toEqual([true, false, 1]);
    expect(broker.stats().waiting).toBe(4);
    const delivered: string[][] = [];
    for (const ms of [20, 80, 900, 200 * 86_400_000 - 1_001, 1]) {
      await clock.advance(ms);
      delivered.push(drain());
    }
    expect(delivered).toEqual([["20"], ["100"], ["1000"], [], ["months"]]);
    expect(broker.stats()).toEqual(NONE);
  });

  test("a set time follows the wall clock, and a delay does not", async () => {
    const clock = new ManualClock();
    let skewMs = 0;
    const skewed = Object.assign(Object.create(null), {
      now: () => clock.now() + skewMs,
      monotonic: () => clock.monotonic(),
      setTimer: (ms: number, fire: () => void) => clock.setTimer(ms, fire),
    });
    await using scope = new Scope("test", { clock: skewed });
    const broker = new Broker();
    broker.enable(scope);
    broker.enqueue({ id: "at", queue: "q", at: clock.now() + 3_600_000 });
    broker.enqueue({ id: "delay", queue: "q", delayMs: 3_600_000 });
    skewMs = 3_600_000;
    await clock.advance(60_000);
    expect([broker.stateOf("at"), broker.stateOf("delay")]).toEqual(["ready", "waiting"]);
  });
});

describe("blocked jobs", () => {
  test("a blocked job frees its key, and is released by its own resources only", () => {
    const { broker, take, drain, add } = setUp();
    for (const id of ["gpu job", "any job", "plain"]) add(id, { key: "k" });
    take().block(["gpu", "tpu"]);
    take().block([]);
    expect([drain(), broker.stats()]).toEqual([["plain"], { ...NONE, blocked: 2 }]);
    broker.unblock("disk");
    expect(drain()).toEqual(["any job"]);
    broker.unblock("tpu");
    expect(take().attempt).toBe(1);
    broker.unblock("gpu");
    expect(broker.stats()).toEqual({ ...NONE, unacked: 1 });
  });

  test("a release that overtakes the block is not lost, however many come after it", () => {
    const { broker, take, add } = setUp();
    for (const others of [0, 30_000]) {
      add("a");
      const [delivery, since] = [take(), broker.mark()];
      broker.unblock("gpu");
      for (const n of range(others)) broker.unblock(`other ${n}`);
      delivery.block(["gpu"]);
      broker.block({ id: "b", queue: "q" }, ["gpu"], since);
      broker.block({ id: "c", queue: "q" }, ["gpu"], broker.mark());
      expect(["a", "b", "c"].map((id) => broker.stateOf(id))).toEqual([
        "ready",
        "ready",
        "blocked",
      ]);
      for (const id of ["a", "b", "c"]) broker.cancel(id);
    }
    broker.unblock("gpu");
    expect(broker.stats()).toEqual(NONE);
  });
});

describe("limits", () => {
  test("a full broker refuses, and takes a batch whole or not at all", () => {
    const { broker, add } = setUp({ capacity: 3 });
    const batch = (...ids: string[]) => broker.enqueueAll(ids.map((id) => ({ id, queue: "q" })));
    add("a", { delayMs: 10 });
    expect(batch("a", "b", "c", "d")).toEqual(["duplicate", "full", "full", "full"]);
    expect(batch("b", "b", "c")).toEqual(["accepted", "duplicate", "accepted"]);
    expect([add("d"), broker.block({ id: "d", queue: "q" }, [], 0)]).toEqual(["full", "full"]);
  });

  test.each([
    { id: "" },
    { priority: Number.NaN },
    { delayMs: -1 },
    { at: new Date() },
    { at: 1, delayMs: 1 },
  ])("a batch with %o in it is refused whole", (bad) => {
    const { broker } = setUp();
    const jobs = [
      { id: "a", queue: "q" },
      { id: "b", queue: "q", ...(bad as object) },
    ];
    expect(() => broker.enqueueAll(jobs)).toThrow(
      expect.objectContaining({ code: "LK_INVALID_ARGUMENT" }),
    );
    expect(broker.stats()).toEqual(NONE);
  });
});

describe("while disabled", () => {
  const disabled = { code: "LK_BROKER_DISABLED" };

  test("closing the scope drops every job and timer, and tells the consumers", async () => {
    const { clock, scope, broker, take, add } = setUp();
    for (const id of ["unacked", "blocked", "ready"]) add(id, { key: id });
    const delivery = take();
    delivery.requeue();
    take().block(["gpu"]);
    add("pending", { key: "ready" });
    add("waiting", { delayMs: 10 });
    expect(Object.values(broker.stats())).toEqual([1, 1, 1, 1, 1]);
    const waiting = broker.dequeue(["other"], { timeoutMs: 99 }).catch((error) => error);
    expect(() => broker.enable(scope)).toThrow("is enabled");
    await scope.close();
    expect(await waiting).toMatchObject(disabled);
    expect([broker.stats(), broker.stats("q"), clock.timers]).toEqual([NONE, NONE, 0]);
    await using next = new Scope("next", { clock });
    broker.enable(next);
    add("unacked");
    const fresh = take();
    expectStale(delivery);
    fresh.ack();
    expect(broker.stats()).toEqual(NONE);
  });

  test("no way in holds anything, sets a timer or moves a counter", async () => {
    const { clock, scope, broker: former, take, add } = setUp();
    add("a");
    const delivery = take();
    await scope.close();
    expectStale(delivery);
    for (const broker of [former, new Broker<string>()]) {
      const job = { id: "a", queue: "q" };
      const offers = [job, { ...job, delayMs: 5 }, { ...job, at: clock.now() + 5 }];
      const admissions = [
        ...offers.map((offer) => broker.enqueue(offer)),
        ...broker.enqueueAll(offers),
        broker.block(job, ["gpu"], 0),
      ];
      broker.unblock("gpu");
      expect(new Set(admissions)).toEqual(new Set(["disabled"]));
      expect([broker.stats(), broker.mark(), clock.timers]).toEqual([NONE, 0, 0]);
      await expect(broker.dequeue(["q"])).rejects.toMatchObject(disabled);
    }
  });
});

describe("many consumers", () => {
  test("a job that nobody wants does not make each change visit every consumer", async () => {
    const { broker, add } = setUp();
    let reads = 0;
    const queues = new Proxy(["q"], { get: (...args) => (reads++, Reflect.get(...args)) });
    add("stray", { queue: "failed" });
    const waiting = range(500).map(() => broker.dequeue(queues));
    for (const n of range(500)) add(`${n}`);
    const ids = (await Promise.all(waiting)).map((delivery) => delivery?.job.id);
    expect(ids).toEqual(range(500).map(String));
    expect(reads).toBeLessThan(500 * 50);
  });

  test("they are served in the order in which they came, whichever queues they name", async () => {
    const { broker } = setUp();
    const names = [["a", "b", "a"], ["b"], ["a"], ["a", "b"]];
    const waiting = names.map((queues) => broker.dequeue(queues));
    for (const queues of names) queues.length = 0;
    broker.enqueueAll(
      ["a1", "a2", "b3", "b4"].map((id, n) => ({ id, queue: id.charAt(0), priority: n })),
    );
    expect(broker.stats()).toEqual({ ...NONE, unacked: 4 });
    const ids = (await Promise.all(waiting)).map((delivery) => delivery?.job.id);
    expect(ids).toEqual(["b4", "b3", "a2", "a1"]);
  });
});

test("a restored job that is blocked has all its attempts when it is released", () => {
  const { broker, take, add } = setUp();
  add("a", { attempts: 2 });
  take().block(["gpu"]);
  broker.unblock("gpu");
  expect(take().attempt).toBe(1);
});
