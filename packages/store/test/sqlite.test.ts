import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { collection, openStore } from "@lk/store";
import { expect, test } from "vitest";
import { FaultyLink } from "./faulty-link.ts";
import { scratchFile } from "./backends.ts";

const Database = createRequire(import.meta.url)("better-sqlite3");
const counts = collection<number>("counts");

test("records, revisions and terms outlast the process's handle", async () => {
  const url = `sqlite:${scratchFile()}`;
  const first = await openStore(url);
  await Promise.all(Array.from({ length: 12_000 }, (_, n) => first.put(counts, `k${n}`, n)));
  await first.leases.acquire("job", { holder: "a", ttlMs: 1 });
  const before = await first.list(counts);
  await first.close();
  await using second = await openStore(url);
  expect(await second.list(counts)).toEqual(before);
  expect(second.revision).toBe(12_002);
  const again = await second.leases.acquire("job", { holder: "a", ttlMs: 1 });
  expect(again).toMatchObject({ fence: { term: 2 } });
});

test("stores that create the file at the same moment all open it", async () => {
  const url = `sqlite:${scratchFile()}`;
  const stores = await Promise.all(Array.from({ length: 6 }, () => openStore(url)));
  await Promise.all(stores.map((store, n) => store.put(counts, `k${n}`, n)));
  for (const store of stores) await expect.poll(() => store.list(counts)).toHaveLength(6);
  await Promise.all(stores.map((store) => store.close()));
});

test("compaction keeps the log short", async () => {
  const path = scratchFile();
  await using store = await openStore(`sqlite:${path}`, { retainRevisions: 10 });
  for (let n = 0; n < 100; n++) await store.put(counts, "k", n);
  const database = new Database(path);
  expect(database.prepare("SELECT count(*) FROM log").pluck().get()).toBeLessThanOrEqual(12);
  database.close();
});

test("a write waits out another process's lock", async () => {
  const [path, link] = [scratchFile(), new FaultyLink()];
  await using store = await link.open(`sqlite:${path}`);
  const database = new Database(path).exec("BEGIN IMMEDIATE");
  const writing = store.put(counts, "k", 1);
  await expect.poll(() => link.calls.commit).toBeGreaterThan(1);
  database.exec("ROLLBACK").close();
  await writing;
  expect((await store.get(counts, "k"))?.value).toBe(1);
});

const sql = (text: string) => (path: string) => void new Database(path).exec(text).close();

test.each([
  ["one byte", "LK_NOT_A_STORE", (path: string) => writeFileSync(path, "x")],
  ["text", "LK_NOT_A_STORE", (path: string) => writeFileSync(path, "services:\n".repeat(500))],
  ["another database", "LK_NOT_A_STORE", sql("CREATE TABLE users (name TEXT)")],
  [
    "a newer format",
    "LK_STORE_TOO_NEW",
    async (path: string) => {
      await (await openStore(`sqlite:${path}`)).close();
      sql("PRAGMA user_version = 2")(path);
    },
  ],
])("a file of %s is refused and left as it was", async (_, code, make) => {
  const path = scratchFile();
  await Promise.resolve(make(path));
  const before = readFileSync(path);
  await expect(openStore(`sqlite:${path}`)).rejects.toMatchObject({ code });
  expect(readFileSync(path).equals(before)).toBe(true);
  expect(readdirSync(dirname(path))).toEqual(["lk.db"]);
});

test("a missing folder is named", async () => {
  await expect(openStore(`sqlite:${scratchFile("absent/lk.db")}`)).rejects.toMatchObject({
    code: "LK_STORE_FAILED",
    message: expect.stringContaining("absent/lk.db"),
  });
});

test.each(["lk.db", "sqlite:", "sqlite::memory:", "sqlite://lk.db", "redis://u:secret@localhost"])(
  "the URL %s is refused, and no password is repeated",
  async (url) => {
    const error = await openStore(url).catch((thrown) => thrown);
    expect(error.code).toBe("LK_INVALID_URL");
    expect(error.message).not.toContain("secret");
  },
);
