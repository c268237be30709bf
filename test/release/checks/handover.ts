import { expect } from "vitest";
import { eventually } from "../eventually.ts";
import type { Cluster } from "../replicas/cluster.ts";
import { keysLedBy } from "../replicas/leadership.ts";
import type { Replica } from "../replicas/replica.ts";
import { untilCompleted } from "./queue.ts";

/**
 * Ends `leader` while jobs run on it. `successor` must complete each of them once, and before the
 * job that waits behind it. A kill costs a job its attempt, and an orderly stop does not.
 */
export async function checkHandover(
  cluster: Cluster,
  leader: Replica,
  successor: Replica,
  ending: "stop" | "kill",
): Promise<void> {
  const cases = (await keysLedBy(leader, successor)).map((key) => ({
    key,
    running: `${key}/${ending}/running`,
    behind: `${key}/${ending}/behind`,
  }));
  // Each job fails once first, so that there is a count of attempts to hand over.
  const jobs = cases.flatMap(({ key, running, behind }) => [
    { id: running, key, payload: { failures: 1, blocks: true } },
    { id: behind, key, payload: {} },
  ]);
  await leader.call("enqueue", jobs);
  const onLeader = [1, 2].map((attempt) => [leader.name, attempt]);
  await eventually(() => {
    for (const { running } of cases) expect(cluster.attemptsOf(running)).toEqual(onLeader);
  });

  await leader[ending]();

  for (const { key, running, behind } of cases) {
    await untilCompleted(successor, key, [running, behind], successor);
    const resumed = [successor.name, ending === "kill" ? 3 : 2];
    expect(cluster.attemptsOf(running)).toEqual([...onLeader, resumed]);
    expect(cluster.attemptsOf(behind)).toEqual([[successor.name, 1]]);
  }
}
