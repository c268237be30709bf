import { Fanout, isLkError, LkError, Scope, systemClock, WatchSet } from "@lk/watch";
import { ManualClock } from "@lk/watch/testing";
import { expect, test, vi } from "vitest";

const never = () => new Promise(() => {});

test("cleanups run newest first, each after the one before has ended", async () => {
  const scope = new Scope("root");
  const log: string[] = [];
  scope.defer(() => log.push("first"));
  scope.child("inner").defer({ [Symbol.dispose]: () => void log.push("inner") });
  scope.defer(async () => {
    await new Promise((resolve) => setImmediate(resolve));
    log.push("last");
  });
  await scope.close();
  expect(log).toEqual(["last", "inner", "first"]);
  expect(scope.census()).toEqual([]);
});

test("a function that is disposable is disposed, not called", async () => {
  const [scope, call, dispose] = [new Scope("root"), vi.fn(), vi.fn()];
  scope.defer(Object.assign(() => call(), { [Symbol.asyncDispose]: dispose }));
  await scope.close();
  expect([call.mock.calls.length, dispose.mock.calls.length]).toEqual([0, 1]);
});

test("signals abort all the way down before any cleanup runs", async () => {
  const scope = new Scope("root");
  const { signal } = scope.child("a").child("b");
  let abortedInTime = false;
  scope.defer(() => (abortedInTime = signal.aborted));
  await scope.close();
  expect(abortedInTime).toBe(true);
  expect(signal.reason).toMatchObject({ code: "LK_SCOPE_CLOSED" });
  expect(scope.signal.aborted).toBe(true);
});

test("a closed scope refuses every kind of resource", async () => {
  const scope = new Scope("root");
  await scope.close();
  const work = vi.fn();
  const closed = expect.objectContaining({ code: "LK_SCOPE_CLOSED" });
  expect(() => scope.defer(work)).toThrow(closed);
  expect(() => scope.child("late")).toThrow(closed);
  expect(() => scope.after(1, work)).toThrow(closed);
  expect(() => scope.every(1, work)).toThrow(closed);
  expect(() => scope.task(work)).toThrow(closed);
  await expect(scope.sleep(1)).rejects.toEqual(closed);
  expect(work).not.toHaveBeenCalled();
});

test("every failed cleanup is reported, and the rest still run", async () => {
  const scope = new Scope("root");
  const survivor = vi.fn();
  const [one, two] = [new Error("one"), new Error("two")];
  scope.defer(survivor);
  scope.child("inner").defer(() => Promise.reject(two));
  scope.defer(() => {
    throw one;
  });
  await expect(scope.close()).rejects.toMatchObject({
    code: "LK_CLEANUP_FAILED",
    errors: [one, two],
  });
  expect(survivor).toHaveBeenCalledOnce();
});

test("a cleanup that outstays the deadline is abandoned, and older ones still run", async () => {
  const clock = new ManualClock();
  const scope = new Scope("root", { clock, closeTimeoutMs: 100 });
  const older = vi.fn(async () => {});
  scope.defer(older);
  scope.defer(never);
  const closing = scope.close().catch((error) => error);
  await clock.advance(99);
  expect(older).not.toHaveBeenCalled();
  await clock.advance(1);
  expect((await closing).errors).toMatchObject([{ code: "LK_ABANDONED" }]);
  expect(older).toHaveBeenCalledOnce();
  expect(clock.timers).toBe(0);
});

test("closing twice, even from a cleanup, runs each cleanup once", async () => {
  const scope = new Scope("root");
  const cleanup = vi.fn(() => void scope.close());
  scope.defer(cleanup);
  expect(scope.close()).toBe(scope.close());
  await scope.close();
  expect(cleanup).toHaveBeenCalledOnce();
});

test("the census names each resource and its owner, and drops those that ended", async () => {
  const clock = new ManualClock();
  await using scope = new Scope("root", { clock });
  const inner = scope.child("inner");
  inner.after(10, () => {});
  scope.defer(() => {}, "socket");
  scope.defer(() => {}).forget();
  expect(scope.census()).toEqual([
    { kind: "socket", owner: "root" },
    { kind: "scope", owner: "root" },
    { kind: "timer", owner: "root/inner" },
  ]);
  await clock.advance(10);
  await inner.close();
  expect(scope.census()).toEqual([{ kind: "socket", owner: "root" }]);
});

test("every() keeps its beat, skips ticks in a slow run, and stops with its scope", async () => {
  const clock = new ManualClock();
  const scope = new Scope("root", { clock });
  const ticks: number[] = [];
  scope.every(10, async () => {
    ticks.push(clock.monotonic());
    await scope.sleep(ticks.length === 2 ? 25 : 3);
  });
  await clock.advance(65);
  await scope.close();
  await clock.advance(100);
  expect(ticks).toEqual([10, 20, 50, 60]);
  expect(clock.timers).toBe(0);
});

test("a timer does not fire while a newer cleanup holds up the close", async () => {
  const clock = new ManualClock();
  const scope = new Scope("root", { clock });
  const tick = vi.fn();
  scope.after(10, tick);
  scope.defer(() => new Promise<void>((resolve) => clock.setTimer(50, resolve)));
  const closing = scope.close();
  await clock.advance(50);
  await closing;
  expect(tick).not.toHaveBeenCalled();
});

test("closing interrupts a task's sleep and waits for the task", async () => {
  const onError = vi.fn();
  const scope = new Scope("root", { clock: new ManualClock(), onError });
  const finished = vi.fn();
  scope.task(() => scope.sleep(1e9).finally(finished));
  await scope.close();
  expect(finished).toHaveBeenCalledOnce();
  expect(onError).not.toHaveBeenCalled();
});

test("failures of timers and tasks reach the nearest onError", async () => {
  const clock = new ManualClock();
  const errors: unknown[] = [];
  await using scope = new Scope("root", { clock, onError: (error) => errors.push(error) });
  scope.child("a").task(() => Promise.reject("task"));
  scope.child("b").after(1, () => Promise.reject("timer"));
  await clock.advance(1);
  expect(errors).toEqual(["task", "timer"]);
});

test("a delay beyond setTimeout's range does not fire early", async () => {
  const late = vi.fn();
  const cancel = systemClock.setTimer(2 ** 31 + 5, late);
  await new Promise<void>((resolve) => systemClock.setTimer(5, resolve));
  cancel();
  expect(late).not.toHaveBeenCalled();
});

test.each([Number.NaN, -1, "5"])("a delay of %s is refused", (ms) => {
  expect(() => new Scope("root").after(ms as number, () => {})).toThrow(
    expect.objectContaining({ code: "LK_INVALID_ARGUMENT" }),
  );
});

test("a task that waits for an older watch or watch set does not hold up closing", async () => {
  const scope = new Scope("root", { clock: new ManualClock() });
  const [watch, set] = [new Fanout().watch(scope, () => {}), new WatchSet(scope)];
  const ended: unknown[] = [];
  scope.child("inner").task(async () => ended.push(await watch.done, await set.wait()));
  await scope.close();
  expect(ended).toEqual([undefined, false]);
});

test("with no orderly stop, stopping aborts together with the signal", async () => {
  const scope = new Scope("root");
  const [early, late] = [scope.child("early"), scope.child("late")];
  expect(early.stopping.aborted).toBe(false);
  void scope.close();
  expect(early.stopping.reason).toMatchObject({ code: "LK_SCOPE_CLOSED" });
  expect(late.stopping.reason).toMatchObject({ code: "LK_SCOPE_CLOSED" });
});

test("isLkError knows lk's errors by their code, and nothing that only looks like one", () => {
  const error = new LkError("LK_TIMEOUT", "slow");
  const copy = { name: error.name, code: error.code };
  const lookalikes = [copy, Object.assign(new Error(), { code: "LK_TIMEOUT" }), null];
  expect([isLkError(error), isLkError(error, "LK_TIMEOUT")]).toEqual([true, true]);
  expect(isLkError(error, "LK_FENCED")).toBe(false);
  expect([error].filter(isLkError as (error: unknown) => boolean)).toEqual([error]);
  expect(lookalikes.filter((each) => isLkError(each))).toEqual([]);
  // @ts-expect-error A misspelt code does not compile.
  expect(isLkError(error, "LK_TIME_OUT")).toBe(false);
});
