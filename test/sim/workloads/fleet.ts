// A fleet that is scaled and updated while servers are handed out.
import { child } from "@lk/actors";
import { defineFleet, type Driver, type Server } from "@lk/alloc";
import { collection } from "@lk/store";
import type { Clock } from "@lk/watch";
import { burst, LEADER, type Trial, type Workload } from "../workload.ts";

const records = collection<Server>("lk.servers.pool");

export function fleet(trial: Trial): Workload {
  const { dice, check, count } = trial;
  /** The servers that exist in the world outside. */
  const existing = new Set<string>();
  const destroyed = new Set<string>();
  /** The server that each request was granted, until its client begins to release it. */
  const granted = new Map<string, string>();
  const releasing = new Set<string>();
  let requests = 0;
  /** How each node, in its latest life, asks the fleet for its own list. */
  const listers = new Map<string, () => Promise<Server[]>>();

  const driverOn = (clock: Clock): Driver<number> => ({
    async create({ id }) {
      existing.add(id);
      await slowly(clock);
    },
    async destroy({ id }) {
      const holder = [...granted].find(([, server]) => server === id)?.[0];
      check(holder === undefined, () => `${id} was destroyed while ${holder} had it`);
      destroyed.add(id);
      await slowly(clock);
      existing.delete(id);
    },
    list: () => [...existing],
  });

  async function slowly(clock: Clock): Promise<void> {
    await new Promise<void>((resolve) => clock.setTimer(dice.duration(2_000), resolve));
    if (!trial.calm() && dice.chance(0.1)) throw new Error("the driver failed on purpose");
  }

  function noteGrant(requestId: string, { id }: Server): void {
    if (releasing.has(requestId)) return;
    const before = granted.get(requestId) ?? id;
    check(before === id, () => `${requestId} was granted ${before} and then ${id}`);
    const rival = [...granted].find(([other, server]) => server === id && other !== requestId);
    check(rival === undefined, () => `${id} was granted to ${rival?.[0]} and to ${requestId}`);
    check(!destroyed.has(id), () => `${id} was granted to ${requestId} after its destruction`);
    granted.set(requestId, id);
    count("servers granted");
  }

  return {
    async start({ name, system, scope }) {
      const [driver, backoff] = [driverOn(scope.clock), { minMs: 100, maxMs: 2_000 }];
      const pool = defineFleet({ name: "pool", driver, backoff, onError() {} });
      const { children } = await system.supervise({
        name: "fleet",
        leader: LEADER,
        children: { pool: child(pool, { replicas: 5, template: 0 }) },
      });
      const { ask } = children.pool;
      listers.set(name, () => ask.servers());
      const allocate = async (): Promise<void> => {
        const again = requests > 0 && dice.chance(0.25);
        const requestId = `request-${again ? dice.between(1, requests) : ++requests}`;
        noteGrant(requestId, await ask.allocate({ requestId, waitMs: dice.pick([0, 3_000]) }));
      };
      const release = async (): Promise<void> => {
        const [requestId, id] = dice.pick([...granted]) ?? [];
        if (requestId === undefined || id === undefined) return;
        granted.delete(requestId);
        releasing.add(requestId);
        await ask.release(id, requestId);
      };
      const scale = (): Promise<void> => ask.scale(granted.size + dice.pick([0, 0, 3, 6]));
      const update = (): Promise<void> => ask.update(dice.between(0, 9));
      const operations = [allocate, allocate, allocate, release, scale, scale, update];
      return () =>
        burst(dice, async () => {
          // A moment apart, so that an allocation meets a scale-down that is under way.
          await scope.sleep(dice.between(0, 8));
          await dice.pick(operations)();
        });
    },
    async unfinished() {
      const servers = (await trial.cluster().store.list(records)).map(({ value }) => value);
      const passing = servers.find(({ state }) => state !== "ready" && state !== "allocated");
      if (passing !== undefined) return `${passing.id} is ${passing.state}`;
      const orphan = [...existing].find((id) => !servers.some((server) => server.id === id));
      if (orphan !== undefined) return `${orphan} exists, and has no record`;
      const leader = await trial.cluster().leader("fleet");
      const listed = await leader.run(() => listers.get(leader.name)?.()).catch(trial.tolerate);
      const stateOf = (list: Server[]): string =>
        String(list.map(({ id, state }) => `${id} ${state}`).sort());
      const [believed, stored] = [listed ? stateOf(listed) : "nothing", stateOf(servers)];
      return believed === stored ? undefined : `the fleet lists ${believed}, and not ${stored}`;
    },
    async audit() {
      for (const [requestId, id] of granted) {
        const record = (await trial.cluster().store.get(records, id))?.value;
        const kept = record?.requestId === requestId && existing.has(id);
        check(kept, () => `${requestId} has lost ${id}`);
      }
    },
  };
}
