import { createHandler } from "@lk/server";
import { expect, test } from "vitest";
import { type Sent, startNode } from "./http-node.js";

test("bad requests get coded answers", async () => {
  const { ask } = await startNode();
  const cases: [string, string, Sent?][] = [
    ["/v1/collections/secrets", "404 LK_HTTP_NOT_EXPOSED"],
    ["/v1/watch/secrets", "404 LK_HTTP_NOT_EXPOSED"],
    ["/v1/queues/mail/failed", "404 LK_HTTP_NOT_EXPOSED"],
    ["/v1/stacks/shop", "404 LK_HTTP_NOT_EXPOSED"],
    ["/v2/status", "404 LK_HTTP_NO_ROUTE"],
    ["/v1/status", "405 LK_HTTP_BAD_METHOD", { method: "POST" }],
    ["/v1/collections/items/%E0", "400 LK_HTTP_BAD_REQUEST"],
    [`/v1/collections/items/${"k".repeat(1_025)}`, "400 LK_INVALID_KEY"],
    ["/v1/collections/items?by=colour&value=red", "400 LK_INVALID_ARGUMENT"],
    ["/v1/watch/items", "400 LK_HTTP_BAD_REQUEST", { headers: { "last-event-id": "x" } }],
    ["/v1/stacks/shop", "403 LK_HTTP_READ_ONLY", { method: "PUT" }],
    ["/v1/stacks/shop", "403 LK_HTTP_READ_ONLY", { method: "DELETE" }],
    ["/v1/supervisors/a/resign", "403 LK_HTTP_READ_ONLY", { method: "POST" }],
    ["/v1/queues/mail/failed/1/retry", "403 LK_HTTP_READ_ONLY", { method: "POST" }],
  ];
  for (const query of ["index=-1", "index=1&index=2", "wait=5", "wait=x1s", "indx=1", "by=tag"]) {
    cases.push([`/v1/collections/items?${query}`, "400 LK_HTTP_BAD_REQUEST"]);
  }
  for (const [path, outcome, sent] of cases) {
    expect([path, (await ask(path, sent)).outcome]).toEqual([path, outcome]);
  }
});

test("pages from other origins, and rebound names, can neither read nor write", async () => {
  const { ask, url } = await startNode({ writable: true, hosts: ["Ops.example"] });
  const cases: [Record<string, string>, string][] = [
    [{ origin: "http://other.example" }, "403 LK_HTTP_CROSS_ORIGIN"],
    [{ origin: "http://127.0.0.1:1" }, "403 LK_HTTP_CROSS_ORIGIN"],
    [{ origin: "null" }, "403 LK_HTTP_CROSS_ORIGIN"],
    [{ "sec-fetch-site": "same-site" }, "403 LK_HTTP_CROSS_ORIGIN"],
    [{ host: "other.example", "sec-fetch-site": "same-origin" }, "403 LK_HTTP_BAD_HOST"],
    [{ host: "127.0.0.1.other.example" }, "403 LK_HTTP_BAD_HOST"],
  ];
  for (const [headers, outcome] of cases) {
    expect((await ask("/v1/status", { headers })).outcome).toBe(outcome);
    const write = await ask("/v1/supervisors/a/resign", { method: "POST", headers });
    expect(write.outcome).toBe(outcome);
  }
  for (const headers of [{ origin: url }, { host: "ops.example:80" }, { host: "[::1]:80" }]) {
    expect((await ask("/v1/status", { headers })).outcome).toBe("200");
  }
});

test("a token guards all but the probes and the empty page", async () => {
  const { ask } = await startNode({ token: "sesame" });
  const bearing = (token: string) => ({ headers: { authorization: `Bearer ${token}` } });
  for (const path of ["/v1/status", "/v1/census", "/metrics", "/v1/collections/items"]) {
    expect((await ask(path)).outcome).toBe("401 LK_HTTP_UNAUTHORIZED");
    expect((await ask(path, bearing("sesam"))).outcome).toBe("401 LK_HTTP_UNAUTHORIZED");
    expect((await ask(path, bearing("sesame"))).outcome).toBe("200");
  }
  for (const path of ["/v1/health/live", "/v1/health/ready", "/inspector"]) {
    expect((await ask(path)).outcome).toBe("200");
  }
});

test("bad options are refused by name", async () => {
  const { system } = await startNode();
  expect(() => createHandler({ system, token: "" })).toThrow(/^token must/);
  expect(() => createHandler({ system, maxWaits: 0 })).toThrow(/^maxWaits must/);
  expect(() => createHandler({ system, stacks: true })).toThrow(/^store must/);
  expect(() => createHandler({ system, writable: "false" as never })).toThrow(/^writable must/);
});
