import { Scope, Triggers, WatchSet } from "@lk/watch";
import { ManualClock } from "@lk/watch/testing";
import { expect, test } from "vitest";

test("a firing counts from the registration, and drops all of that set's alone", async () => {
  await using scope = new Scope("test");
  const triggers = new Triggers();
  const [wide, other] = [new WatchSet(scope), new WatchSet(scope)];
  for (let n = 0; n <= 10_000; n++) wide.add(triggers, `key ${n}`);
  for (const set of [wide, other, other]) set.add(triggers, "users/", { prefix: true });
  triggers.fire("users");
  expect(triggers.size).toBe(10_003);
  triggers.fire("key 7");
  expect([await wide.wait(), triggers.size]).toEqual([true, 1]);
  const waiting = other.wait();
  triggers.fire("users/7");
  expect([await waiting, triggers.size, scope.census()]).toEqual([true, 0, []]);
});

test("a wait that is refused frees its registrations too", async () => {
  await using scope = new Scope("test");
  const [triggers, set] = [new Triggers(), new WatchSet(scope)];
  set.add(triggers, "key");
  await expect(set.wait({ timeoutMs: -1 })).rejects.toMatchObject({ code: "LK_INVALID_ARGUMENT" });
  expect([triggers.size, scope.census()]).toEqual([0, []]);
});

test("a second wait is refused, and leaves the first alone", async () => {
  await using scope = new Scope("test");
  const [triggers, set] = [new Triggers(), new WatchSet(scope)];
  set.add(triggers, "key");
  const first = set.wait();
  await expect(set.wait()).rejects.toMatchObject({ code: "LK_ALREADY_WAITED" });
  triggers.fire("key");
  expect(await first).toBe(true);
  await expect(set.wait()).rejects.toMatchObject({ code: "LK_ALREADY_WAITED" });
});

test("a timeout, an abort and a closing scope each free the registrations", async () => {
  const clock = new ManualClock();
  const [scope, triggers, controller] = [
    new Scope("test", { clock }),
    new Triggers(),
    new AbortController(),
  ];
  const outcomes = [{ timeoutMs: 5 }, { signal: controller.signal }, { timeoutMs: 99 }].map(
    (options) => {
      const set = new WatchSet(scope);
      set.add(triggers, "key");
      return set.wait(options).catch((error) => error);
    },
  );
  await clock.advance(5);
  expect(triggers.size).toBe(2);
  controller.abort("enough");
  await scope.close();
  expect([await Promise.all(outcomes), triggers.size, clock.timers]).toEqual([
    [false, "enough", false],
    0,
    0,
  ]);
});
