import { AddressPool, PortPool } from "@lk/alloc";
import fc from "fast-check";
import { describe, expect, test } from "vitest";

const SEEDED = { seed: 7, numRuns: 60 };

describe("AddressPool", () => {
  const step = fc.record({
    action: fc.constantFrom("hold", "release", "take", "take"),
    host: fc.nat(63),
    hostBits: fc.constantFrom(0, 0, 0, 2, 3),
  });

  test.each([
    { bits: 32, text: (host: number) => `192.168.7.${64 + host}` },
    { bits: 128, text: (host: number) => `fd00:7::${(64 + host).toString(16)}` },
  ])("$bits-bit blocks behave as a plain set that is searched next-fit", ({ bits, text }) => {
    const block = (first: number, hostBits: number) =>
      hostBits === 0 ? text(first) : `${text(first)}/${bits - hostBits}`;
    const hosts = (first: number, size: number) =>
      Array.from({ length: size }, (_, i) => first + i);
    fc.assert(
      fc.property(
        fc.array(step, { maxLength: 100, size: "max" }),
        fc.array(fc.nat(63)),
        (steps, avoided) => {
          const pool = new AddressPool();
          const avoid = new AddressPool();
          for (const host of avoided) avoid.hold(text(host));
          const held = new Set<number>();
          const cursors = [0, 1, 2, 3].map((hostBits) => ({
            real: pool.cursor(block(0, 6), { prefixLength: bits - hostBits }),
            next: 0,
          }));
          for (const { action, host, hostBits } of steps) {
            const size = 2 ** hostBits;
            const first = host - (host % size);
            const members = hosts(first, size);
            expect(pool.isFree(block(first, hostBits))).toBe(!members.some((at) => held.has(at)));
            if (action === "hold") for (const at of members) held.add(at);
            if (action === "release") for (const at of members) held.delete(at);
            if (action !== "take") {
              pool[action](block(first, hostBits));
              continue;
            }
            const cursor = cursors[hostBits]!;
            const start = hosts(0, 64 / size)
              .map((index) => (cursor.next + index * size) % 64)
              .find((at) =>
                hosts(at, size).every((one) => !held.has(one) && !avoided.includes(one)),
              );
            expect(cursor.real.take(avoid)).toBe(
              start === undefined ? start : block(start, hostBits),
            );
            if (start === undefined) continue;
            for (const at of hosts(start, size)) held.add(at);
            cursor.next = start + size;
          }
        },
      ),
      SEEDED,
    );
  });

  test("steps over half of a /64 without visiting it", () => {
    const pool = new AddressPool();
    pool.hold("2001:DB8:0:0::/65");
    expect(pool.cursor("2001:db8::/64").take()).toBe("2001:db8:0:0:8000::");
  });

  test("keeps the families apart", () => {
    const pool = new AddressPool();
    pool.hold("0.0.0.0/0");
    expect(pool.isFree("::/0")).toBe(true);
    expect(pool.cursor("255.255.255.0/24").take()).toBeUndefined();
  });

  test.each(["", "10.0.0", "010.0.0.1", "10.0.0.0/33", "fe80::1%eth0", "10.0.0.0/"])(
    "refuses %j",
    (text) => {
      expect(() => new AddressPool().hold(text)).toThrow(
        expect.objectContaining({ code: "LK_INVALID_ARGUMENT" }),
      );
    },
  );

  test.each([8, 33, 24.5, -1e9])("refuses to cut a /16 into /%d", (prefixLength) => {
    expect(() => new AddressPool().cursor("10.0.0.0/16", { prefixLength })).toThrow(
      "cannot be cut",
    );
  });
});

describe("PortPool", () => {
  const tcp = { protocol: "tcp" } as const;

  test("gives the lowest port of a range that no socket of an earlier holder would block", () => {
    // The concrete addresses that each host address stands for.
    const reach = new Map([
      [undefined, ["a4", "b4", "a6"]],
      ["0.0.0.0", ["a4", "b4"]],
      ["::", ["a6", "b6"]],
      ["127.0.0.1", ["a4"]],
      ["10.1.1.1", ["b4"]],
      ["::1", ["a6"]],
    ]);
    const step = fc.record({
      protocol: fc.constantFrom("tcp", "udp", "sctp"),
      hostIp: fc.constantFrom(...reach.keys()),
      release: fc.boolean(),
    });
    fc.assert(
      fc.property(fc.array(step, { maxLength: 100, size: "max" }), (steps) => {
        const pool = new PortPool();
        const held: ((typeof steps)[number] & { port: number })[] = [];
        for (const [index, space] of steps.entries()) {
          const oldest = space.release && index % 3 === 0 ? held.shift() : undefined;
          if (oldest) pool.release(oldest, oldest.port);
          const blocked = held
            .filter(({ protocol }) => protocol === space.protocol)
            .filter(({ hostIp }) =>
              reach.get(hostIp)!.some((at) => reach.get(space.hostIp)!.includes(at)),
            );
          const port = [80, 81, 82].find((one) => !blocked.some((other) => other.port === one));
          expect(pool.take(space, "holder", { range: { first: 80, last: 82 } })).toBe(port);
          if (port) held.push({ ...space, port });
        }
      }),
      SEEDED,
    );
  });

  test("dynamic ports run through 30000-32767 before a released one comes back", () => {
    const pool = new PortPool();
    pool.hold(tcp, 30_001, "named");
    pool.release(tcp, pool.take(tcp, "first")!);
    const taken = Array.from({ length: 2_768 }, () => pool.take(tcp, "rest"));
    expect([taken[0], ...taken.slice(-3)]).toEqual([30_002, 32_767, 30_000, undefined]);
    expect(pool.holderOf(tcp, 30_001)).toBe("named");
    expect(pool.take({ protocol: "udp" }, "other")).toBe(30_000);
  });

  test.each([0, 65_536, 1.5, Number.NaN])("refuses port %d", (port) => {
    expect(() => new PortPool().hold(tcp, port, "holder")).toThrow(
      expect.objectContaining({ code: "LK_INVALID_ARGUMENT" }),
    );
  });
});
