import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { type Actor, child } from "@lk/actors";
import {
  allocActors,
  applyStack,
  defineVoter,
  listVoters,
  parseCompose,
  type StackReport,
  unregisterVoter,
} from "@lk/alloc";
import type { Store } from "@lk/store";
import fc from "fast-check";
import { expect, test } from "vitest";
import { holders, lost, openTestStore, startAllocator, startTestSystem } from "./harness.ts";

const leader = { ttlMs: 60_000 };
const { gpus }: { gpus: Actor<string[], void> } = await import(
  new URL("gpu-voter.js", import.meta.url).href
);

const needs = (value: number | string) =>
  "resources: { reservations: { generic_resources: [" +
  `{ discrete_resource_spec: { kind: gpu, value: ${value} } }] } }`;
const train = (replicas: number, each = 1) =>
  `services: { train: { deploy: { replicas: ${replicas}, ${needs(each)} } } }`;
const cardsOf = ({ tasks }: StackReport) => tasks.map(({ items }) => items.gpus);

async function lead(store: Store, threads = 0) {
  const system = await startTestSystem(store, threads);
  await system.supervise(allocActors(leader, { gpus: child(gpus, ["a", "b"]) }));
  return system;
}

test("the example gives out GPUs, and a card that it adds goes to the waiting task", async () => {
  const args = ["--import", "tsx", "docs/examples/gpus.ts"];
  const cwd = new URL("../../..", import.meta.url);
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd });
  expect(stdout.trim().split("\n")).toEqual([
    "web.1 allocated: 10.0.0.4",
    "train.1 allocated: 10.0.0.5 gpu0 gpu1",
    "train.2 pending: It needs 2 GPUs, and can have 1.",
    "Added gpu3.",
    "web.1 allocated: 10.0.0.4",
    "train.1 allocated: 10.0.0.5 gpu0 gpu1",
    "train.2 allocated: 10.0.0.7 gpu2 gpu3",
  ]);
});

test("items survive failover, and go to a waiting task when they are freed", async () => {
  const { store, allocate, read } = await openTestStore();
  const first = await lead(store, 1);
  expect(cardsOf(await allocate(train(1, 2), "old"))).toEqual([["a", "b"]]);
  await first.close();

  await lead(store);
  expect((await allocate(train(1))).tasks).toEqual([
    expect.objectContaining({ reason: "Too few GPUs.", addresses: {}, items: {} }),
  ]);
  expect(cardsOf(await allocate(train(1, 1), "old"))).toEqual([["a"]]);
  await expect.poll(async () => cardsOf(await read())).toEqual([["b"]]);
});

test("a leader that does not run a registered voter waits until it is unregistered", async () => {
  const { store, apply, read } = await openTestStore();
  await (await lead(store)).close();
  expect(await listVoters(store)).toEqual(["gpus"]);
  await (await startTestSystem(store)).supervise(allocActors(leader));
  const applied = await apply(train(1));
  await expect
    .poll(async () => (await read()).tasks[0]?.reason)
    .toBe("Not every alloc actor has voted yet: gpus.");
  await unregisterVoter(store, "gpus");
  expect((await applied.settled()).tasks).toMatchObject([{ state: "allocated" }]);
});

test("a late voter is asked about running tasks, which keep their addresses", async () => {
  const { store, system, allocate } = await startAllocator();
  const before = await allocate(train(3));
  await system.close();
  await lead(store);
  const after = await allocate(train(3));
  expect(after.tasks.map(({ state }) => state)).toEqual(["allocated", "allocated", "pending"]);
  expect(lost(holders(before), holders(after))).toEqual([]);
});

test("whatever is scarce, three voters settle with nothing held by what is pending", async () => {
  const service = fc.record({
    replicas: fc.nat(3),
    gpu: fc.nat(2),
    ports: fc.subarray(["80:80", "81:80", "90"]),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(service, { minLength: 2, maxLength: 6 }), async (specs) => {
      const { store, allocate } = await openTestStore();
      await using _system = await lead(store);
      const lines = specs.map(
        ({ replicas, gpu, ports }, i) =>
          `  s${i}: { ports: [${ports.join(", ")}], ` +
          `deploy: { replicas: ${replicas}, ${needs(gpu)} } }`,
      );
      const network = "networks: { default: { ipam: { config: [{ subnet: 10.9.0.0/29 }] } } }";
      const report = await allocate(`services:\n${lines.join("\n")}\n${network}`);
      const all = [...report.services, ...report.tasks];
      const pending = (each: { state: string }) => each.state === "pending";
      const [services, tasks] = [report.services.filter(pending), report.tasks.filter(pending)];
      expect(holders({ ...report, networks: [], services, tasks }).size).toBe(0);
      expect(tasks.flatMap(({ items }) => items.gpus ?? [])).toEqual([]);
      expect(all.filter(({ reason }) => reason?.includes("voted yet"))).toEqual([]);
      if (all.some(({ reason }) => reason?.includes("no free address"))) {
        expect([...holders(report).keys()].filter((what) => /^10.*\.\d$/.test(what))).toHaveLength(
          6,
        );
      }
    }),
    { seed: 11, numRuns: 60 },
  );
});

test.each([
  [() => ["same"], "Another task holds same"],
  [() => Promise.resolve([]), "not a promise"],
  [() => [7], "must be a string"],
  [() => JSON.parse("{"), "JSON"],
])("a choose that breaks its contract leaves the task pending: %#", async (choose, reason) => {
  const { store, allocate } = await openTestStore();
  const voter = defineVoter({ name: "bad", choose });
  await (await startTestSystem(store)).supervise(allocActors(leader, { bad: child(voter) }));
  expect((await allocate(train(2))).tasks[1]?.reason).toMatch(RegExp(`bad failed: .*${reason}`));
});

test("bad names and counts are refused", async () => {
  const { store } = await openTestStore();
  const invalid = expect.objectContaining({ code: "LK_INVALID_VOTER" });
  expect(() => defineVoter({ name: "ports", choose: () => [] })).toThrow(invalid);
  expect(() => allocActors(leader, { ports: child(gpus, []) })).toThrow(invalid);
  await expect(unregisterVoter(store, "addresses")).rejects.toEqual(invalid);
  expect(() => parseCompose(`services: { a: { deploy: { ${needs("x")} } } }`)).toThrow(
    /value: "x"/,
  );
  const services = [{ name: "a", replicas: 1, networks: [], ports: [], resources: { gpu: -1 } }];
  await expect(applyStack(store, { name: "app", networks: [], services })).rejects.toMatchObject({
    code: "LK_INVALID_STACK",
  });
});
