// Stacks that are applied and removed from every node, in a network with little room.
import {
  allocActors,
  applyStack,
  readStack,
  removeStack,
  type StackReport,
  type StackSpec,
} from "@lk/alloc";
import { collection } from "@lk/store";
import type { Dice } from "../dice.ts";
import { LEADER, type Trial, type Workload } from "../workload.ts";

const STACKS = ["s0", "s1", "s2"];
const marks = collection<{ state: string; generation: number }>("lk.alloc.stacks");

/** Who has each address and port. */
type Holdings = (readonly [what: string, holder: string])[];

export function allocators(trial: Trial): Workload {
  const { dice, check, count } = trial;
  /** What each stack had when it was last looked at, and in which generation of its spec. */
  const before = new Map<string, { generation: number; holdings: Holdings }>();

  async function inspect(): Promise<void> {
    const { store } = trial.cluster();
    const holders = new Map<string, string>();
    for (const name of STACKS) {
      const [mark, report] = [await store.get(marks, name), await readStack(store, name)];
      if (mark === undefined || report === undefined) continue;
      const holdings = holdingsOf(name, report);
      for (const [what, holder] of holdings) {
        check(!holders.has(what), () => `${what} went to ${holders.get(what)} and ${holder}`);
        holders.set(what, holder);
      }
      if (mark.value.state === "applying") continue;
      const generation = mark.createdRevision * 1_000 + mark.value.generation;
      const earlier = before.get(name);
      for (const [what, holder] of earlier?.generation === generation ? earlier.holdings : []) {
        check(holders.get(what) === holder, () => `${holder} lost ${what}, and had not changed`);
      }
      const granted = <T extends { state: string }>(all: readonly T[]): T[] =>
        all.filter(({ state }) => state === "allocated");
      const { services, tasks } = report;
      const kept = holdingsOf(name, { services: granted(services), tasks: granted(tasks) });
      before.set(name, { generation, holdings: kept });
    }
  }

  return {
    observe({ store, scope }) {
      const records = ["services", "tasks"].map((kind) => collection(`lk.alloc.${kind}`));
      store.watch(scope, records, inspect);
    },
    async start({ system, store }) {
      await system.supervise(allocActors(LEADER));
      return async () => {
        const name = dice.pick(STACKS);
        if (dice.chance(0.2)) return await removeStack(store, name);
        await applyStack(store, randomStack(dice, name));
        count("stacks applied");
      };
    },
    async unfinished() {
      const { store } = trial.cluster();
      // One whose client died half way stays so until it is applied again.
      const waiting = (await store.list(marks)).find(({ value }) => value.state === "applied");
      return waiting && `the stack ${waiting.key} has not settled`;
    },
    audit: inspect,
  };
}

function randomStack(dice: Dice, name: string): StackSpec {
  const port = (number: number) => ({ first: number, last: number });
  return {
    name,
    networks: [{ name: "net", sharedName: "shared", subnets: [{ subnet: "10.0.0.0/28" }] }],
    services: Array.from({ length: dice.between(1, 2) }, (_, index) => ({
      name: `service${index}`,
      replicas: dice.between(0, 3),
      networks: [{ network: "net" }],
      ports: [
        {
          target: port(80),
          published: dice.chance(0.5) ? port(dice.between(8_000, 8_003)) : undefined,
          protocol: "tcp",
          mode: "ingress",
        },
      ],
    })),
  };
}

function holdingsOf(
  stack: string,
  { services, tasks }: Pick<StackReport, "services" | "tasks">,
): Holdings {
  const each = (things: readonly unknown[], holder: string): Holdings =>
    things.map((what) => [String(what), `${stack}/${holder}`]);
  return [
    ...services.flatMap(({ name, vips, ports }) =>
      each([...Object.values(vips).flat(), ...ports.map(({ published }) => published)], name),
    ),
    ...tasks.flatMap(({ service, slot, addresses }) =>
      each(Object.values(addresses).flat(), `${service}.${slot}`),
    ),
  ];
}
