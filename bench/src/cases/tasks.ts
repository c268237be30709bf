import { startSystem } from "@lk/actors";
import { allocActors, applyStack, type StackSpec } from "@lk/alloc";
import { openStore } from "@lk/store";
import { type Case, type Contender, checkResult, rate } from "../case.js";

const SERVICES = 100;

function stackOf(tasks: number): StackSpec {
  return {
    name: "bench",
    networks: [{ name: "wide", subnets: [{ subnet: "10.0.0.0/8" }] }],
    services: Array.from({ length: SERVICES }, (_, index) => ({
      name: `service${index}`,
      replicas: tasks / SERVICES,
      networks: [{ network: "wide" }],
      ports: [{ target: { first: 80, last: 80 }, protocol: "tcp", mode: "ingress" }],
    })),
  };
}

/** Each round has a new store, since applying the same stack again would allocate nothing. */
function allocating(count: number): Contender {
  return () => async () => {
    await using store = await openStore("memory:");
    await using system = await startSystem({ store });
    await system.supervise(allocActors({ ttlMs: 60_000 }));
    const { tasks } = await (await applyStack(store, stackOf(count))).settled();
    const allocated = tasks.filter(({ state }) => state === "allocated");
    checkResult(new Set(allocated.flatMap(({ addresses }) => addresses.wide ?? [])).size, count);
    return { units: count };
  };
}

export const cases: readonly Case[] = [
  {
    name: "tasks",
    title: `a stack of ${SERVICES} services allocated on \`memory:\`, thread start included`,
    figures: [rate("tasks")],
    rounds: 1,
    contenders: { "100,000 tasks": allocating(100_000), "10,000 tasks": allocating(10_000) },
  },
];
