import { createHash } from "node:crypto";

/**
 * Which of `count` parts a key falls in. Every replica and every version must agree on it. The two
 * levels are independent, so the keys of one shard still spread over its workers.
 */
export function partOf(key: string, count: number, level: "shard" | "worker"): number {
  if (count === 1) return 0;
  const digest = createHash("sha256").update(key).digest();
  return digest.readUInt32BE(level === "worker" ? 0 : 4) % count;
}
