import { collection, leaseHolders, openStore, type Store } from "@lk/store";
import { FaultyLink } from "@lk/store/testing";
import { ManualClock } from "@lk/watch/testing";
import { describe, expect, test } from "vitest";
import { backends } from "./backends.ts";

const counts = collection<number>("counts");

async function win(store: Store, holder: string) {
  const result = await store.leases.acquire("job", { holder, ttlMs: 1_000 });
  if (!result.won) throw new Error(`${holder} did not win`);
  return result.fence;
}

describe.each(backends)("$backend", ({ newUrl }) => {
  test("a lease has one holder until it expires or is released, and terms only rise", async () => {
    const clock = new ManualClock();
    await using store = await openStore(newUrl(), { clock });
    const first = await win(store, "a");
    await clock.advance(900);
    expect(await store.leases.renew(first, 1_000)).toBe(true);
    await clock.advance(999);
    const refused = await store.leases.acquire("job", { holder: "b", ttlMs: 1_000 });
    expect(refused).toEqual({ won: false, remainingMs: 1 });
    await clock.advance(1);
    expect(await store.leases.renew(first, 1_000)).toBe(false);
    const second = await win(store, "b");
    await store.leases.release(first);
    expect((await store.get(leaseHolders, "job"))?.value).toEqual({ holder: "b", term: 2 });
    await store.leases.release(second);
    expect((await win(store, "a")).term).toBe(3);
  });

  test("a write begun before the lease was lost and sent after it is refused", async () => {
    const [url, clock, link] = [newUrl(), new ManualClock(), new FaultyLink()];
    await using old = await link.open(url, { clock });
    await using next = await openStore(url, { clock });
    const records = old.fenced(await win(old, "old"));
    await records.put(counts, "k", 1);
    link.break("hold-requests", ["commit"]);
    const late = records.put(counts, "k", 2).catch((error) => error);
    const bystander = old.put(counts, "unfenced", 1);
    await clock.advance(1_000);
    expect(link.held).toBe(1);
    await win(next, "next");
    link.heal();
    expect(await late).toMatchObject({ code: "LK_FENCED", outcome: "never-started" });
    await bystander;
    expect((await old.get(counts, "k"))?.value).toBe(1);
  });

  test("the term is checked even for a transaction that writes nothing", async () => {
    await using store = await openStore(newUrl());
    const fence = await win(store, "a");
    await store.leases.release(fence);
    await expect(store.fenced(fence).transact(() => 1)).rejects.toMatchObject({
      code: "LK_FENCED",
    });
  });

  test("a win waits until the winner can read all that came before", async () => {
    const [url, link] = [newUrl(), new FaultyLink()];
    await using writer = await openStore(url);
    await using store = await link.open(url);
    link.break("hold-requests", ["tail"]);
    await writer.put(counts, "k", 1);
    const read = win(store, "a").then(() => store.get(counts, "k"));
    await expect.poll(() => writer.get(leaseHolders, "job")).toBeDefined();
    link.heal();
    expect((await read)?.value).toBe(1);
  });

  test("a renewal goes ahead of queued commits", async () => {
    const link = new FaultyLink();
    await using store = await link.open(newUrl(), { clock: new ManualClock() });
    const fence = await win(store, "a");
    link.break("hold-requests", ["commit"]);
    const writing = store.put(counts, "k", 1);
    expect(await store.leases.renew(fence, 1_000)).toBe(true);
    link.heal();
    await writing;
  });
});
