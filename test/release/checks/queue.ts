import { expect } from "vitest";
import { eventually } from "../eventually.ts";
import { MAX_ATTEMPTS } from "../program/work.ts";
import type { Cluster } from "../replicas/cluster.ts";
import { keysLedBy } from "../replicas/leadership.ts";
import type { Replica } from "../replicas/replica.ts";

/** Waits until `worker` has completed these jobs of one key, once each and in this order. */
export async function untilCompleted(reader: Replica, key: string, ids: string[], worker: Replica) {
  await eventually(async () => {
    const completed = await reader.call("completions", key);
    expect(completed.filter(({ id }) => ids.includes(String(id)))).toEqual(
      ids.map((id) => ({ id, replica: worker.name })),
    );
  });
}

/** The jobs of one key run in order, whoever enqueued them, and wait for a retry before them. */
export async function checkOrder(cluster: Cluster, leader: Replica, other: Replica) {
  const keys = await keysLedBy(leader, other);
  // The names are not in alphabetical order, so that the order of the records' keys cannot pass.
  const names = ["retried", "other-c", "other-a", "leader", "other-b"];
  const batch = (from: number, to: number) =>
    keys.flatMap((key) =>
      names.slice(from, to).map((name) => {
        const payload = name === "retried" ? { failures: 1, durationMs: 50 } : {};
        return { id: `${key}/${name}`, key, payload };
      }),
    );
  await other.call("enqueue", batch(0, 3));
  await leader.call("enqueue", batch(3, 4));
  await other.call("enqueue", batch(4, 5));

  for (const key of keys) {
    const ids = names.map((name) => `${key}/${name}`);
    await untilCompleted(other, key, ids, leader);
    const [first, second] = [1, 2].map((attempt) => [leader.name, attempt]);
    expect(ids.map((id) => cluster.attemptsOf(id))).toEqual(
      names.map((name) => (name === "retried" ? [first, second] : [first])),
    );
  }
}

/** A job does not start before it is due, and its id is taken until it is done or removed. */
export async function checkDelays(cluster: Cluster, leader: Replica, other: Replica) {
  const [key] = await keysLedBy(leader, other);
  const at = Date.now() + 300;
  await other.call("enqueue", [{ id: "soon", key, at, payload: {} }]);
  await untilCompleted(other, key, ["soon"], leader);
  expect(cluster.startsOf("soon")[0]?.at).toBeGreaterThanOrEqual(at);

  const later = [{ id: "later", delayMs: 3_600_000, payload: {} }];
  expect(await leader.call("enqueue", later)).toMatchObject([{ status: "accepted" }]);
  expect(await other.call("enqueue", later)).toMatchObject([{ status: "duplicate" }]);
  expect(await other.call("remove", "later")).toBe(true);
}

/** A job that fails for good on the leader is read, and then retried, by the other replica. */
export async function checkFailure(cluster: Cluster, leader: Replica, other: Replica) {
  const [key] = await keysLedBy(leader, other);
  const job = { id: "failing", key, priority: 3, payload: { failures: MAX_ATTEMPTS } };
  await other.call("enqueue", [job]);
  const error = { name: "RangeError", message: `Attempt ${MAX_ATTEMPTS} failed.`, code: "E_JOB" };
  await eventually(async () => {
    expect(await other.call("failed")).toMatchObject([
      { ...job, attempts: MAX_ATTEMPTS, error, failedAt: expect.any(Number) },
    ]);
  });

  expect(await other.call("retry", job.id)).toBe(true);
  await untilCompleted(other, key, [job.id], leader);
  expect(cluster.startsOf(job.id).map(({ attempt }) => attempt)).toEqual([1, 2, 3, 4, 1]);
  expect(await leader.call("failed")).toEqual([]);
}
