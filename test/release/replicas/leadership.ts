import { expect } from "vitest";
import { eventually } from "../eventually.ts";
import type { Replica } from "./replica.ts";

const KEYS = Array.from({ length: 12 }, (_, index) => `key-${index}`);

/** Without shards: has `target` ask each leader in turn to resign, until it leads itself. */
export async function moveLeadership(target: Replica, replicas: readonly Replica[]) {
  for (let resignedTerm = 0; ; ) {
    const { leader, term } = await eventually(() => leaderAfter(resignedTerm, replicas));
    if (leader === target) return;
    resignedTerm = term;
    await target.call("resignLeader");
  }
}

async function leaderAfter(earlierTerm: number, replicas: readonly Replica[]) {
  for (const leader of replicas) {
    const [term = 0] = await leader.call("terms");
    if (term > earlierTerm) return { leader, term };
  }
  throw new Error(`No replica leads a term after ${earlierTerm}.`);
}

/** With shards: waits until each replica leads its even share, after which no shard moves. */
export async function untilBalanced(replicas: readonly Replica[], shards: number) {
  await eventually(async () => {
    const terms = await Promise.all(replicas.map((replica) => replica.call("terms")));
    expect(terms.map(({ length }) => length)).toEqual(replicas.map(() => shards / replicas.length));
  });
}

/** Some keys that `leader` serves. Both replicas must agree on the leader of every key. */
export async function keysLedBy(leader: Replica, other: Replica): Promise<[string, ...string[]]> {
  const ask = (replica: Replica) => Promise.all(KEYS.map((key) => replica.call("leaderOf", key)));
  const [leaders, seenByOther] = await Promise.all([ask(leader), ask(other)]);
  expect(seenByOther).toEqual(leaders);
  const [first, ...rest] = KEYS.filter((_, index) => leaders[index] === leader.name);
  if (first === undefined) throw new Error(`${leader.name} leads none of the keys.`);
  return [first, ...rest.slice(0, 2)];
}
