import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { sql } from "./postgres-server.ts";

/** A path in a folder that is removed when the test ends. */
export function scratchFile(name = "lk.db") {
  const folder = mkdtempSync(join(tmpdir(), "lk-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, name);
}

/** The PostgreSQL that the tests share, if there is one. */
export const postgresUrl = process.env["LK_TEST_POSTGRES"];

/** A URL with a schema of its own, which is dropped when the test ends. */
export function newPostgresUrl() {
  const [url, schema] = [new URL(postgresUrl ?? ""), `test_${randomUUID().replaceAll("-", "")}`];
  onTestFinished(async () => {
    await sql(postgresUrl ?? "", `DROP SCHEMA IF EXISTS ${schema} CASCADE`);
  });
  url.searchParams.set("schema", schema);
  return url.href;
}

/** Lets time pass for leases: the database's, where that is not the injected clock. */
async function ageLeases(url: string, ms: number) {
  const leases = `${new URL(url).searchParams.get("schema")}.leases`;
  await sql(url, `UPDATE ${leases} SET expires = expires - $1 * interval '1 ms'`, [ms]);
}

const byInjectedClock = async (_url: string, _ms: number) => {};

/** Every backend passes the same tests. Stores opened on one URL share their records. */
export const backends = [
  { backend: "memory", newUrl: () => `memory:${randomUUID()}`, ageLeases: byInjectedClock },
  { backend: "sqlite", newUrl: () => `sqlite:${scratchFile()}`, ageLeases: byInjectedClock },
  ...(postgresUrl ? [{ backend: "postgres", newUrl: newPostgresUrl, ageLeases }] : []),
];
