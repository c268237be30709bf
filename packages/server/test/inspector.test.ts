import { createHash, randomUUID } from "node:crypto";
import { defineActor } from "@lk/actors";
import { Scope } from "@lk/watch";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { withSample } from "../src/inspector/browser/history.js";
import { replays } from "./inspector-actors.js";
import { chromiumPath, launchChromium, noChromium } from "./inspector-browser.js";
import { startNode } from "./inspector-node.js";

const skipped = chromiumPath === undefined && !process.env.LK_REQUIRE_CHROMIUM;
if (skipped)
  process.stderr.write(`\nWARNING: THE INSPECTOR IS NOT TESTED IN A BROWSER. ${noChromium}\n\n`);

let scope: Scope;
let storeUrl: string;
beforeEach(() => {
  scope = new Scope("test");
  storeUrl = `memory:${randomUUID()}`;
});
afterEach(() => scope.close());

async function startLeader(options?: Parameters<typeof startNode>[2]) {
  const node = await startNode(scope, storeUrl, options);
  await expect.poll(() => node.game.term).toBe(1);
  return node;
}

test("the policy allows the page's own script and style by hash, and no other", async () => {
  const response = await fetch(`${(await startLeader()).base}/inspector`);
  const html = await response.text();
  const policy = response.headers.get("content-security-policy")?.split("; ");
  expect(policy).toContain("default-src 'none'");
  for (const tag of ["script", "style"]) {
    const text = new RegExp(`<${tag}[^>]*>(.*?)</${tag}>`, "s").exec(html)?.[1] ?? "";
    const hash = createHash("sha256").update(text).digest("base64");
    expect(policy).toContain(`${tag}-src 'sha256-${hash}'`);
  }
});

test("the history adds up a queue's workers, and is bounded in polls and in queues", () => {
  const gauges = Array.from({ length: 100 }, (_, n) => {
    return { name: "jobs", of: `q${n % 50}`, owner: `w${n}`, values: { ready: 2 } };
  });
  let history = withSample([], gauges, 0);
  for (let at = 1; at < 400; at++) history = withSample(history, gauges, at);
  expect([history.length, history[0]?.at, history[0]?.queues.size]).toEqual([300, 100, 24]);
  expect(history[0]?.queues.get("q0")?.get("ready")).toBe(4);
});

describe.skipIf(skipped)("in Chromium", () => {
  let browser: Browser | undefined;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function open(base: string) {
    const page = await browser!.newPage();
    scope.defer(() => page.close());
    const errors: string[] = [];
    const requests = new Set<string>();
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (line) => line.type() === "error" && errors.push(line.text()));
    page.on("request", (request) => requests.add(`${request.method()} ${request.url()}`));
    await page.goto(`${base}/inspector`);
    return { page, errors, requests };
  }

  const texts = (page: Page, selector: string) => page.locator(selector).allTextContents();
  const shown = (page: Page, selector: string) =>
    expect.poll(async () => (await texts(page, selector)).join("|"), { interval: 100 });
  const watches = "#summary div:has(> dt:text-is('Watches')) > dd";

  test("shows threads, queues, pools and the store, from under a prefix", async () => {
    const { base, game, store } = await startLeader({ threads: 1, prefix: "/ops/lk" });
    const { page, errors, requests } = await open(base);
    await shown(page, "#queues .legend").toContain("0 ready");

    const jobs = Array.from({ length: 20 }, () => ({ payload: { takesMs: 600_000 } }));
    await replays.enqueueAll(store, jobs);
    await game.children.pools.arenas.ask.allocate({ requestId: "match", waitMs: 20_000 });
    await shown(page, "#queues .legend").toContain("12 ready");
    // The line starts on the base line, when the queue was empty, and has risen since.
    const line = await page.locator("#queues path.tone-green").getAttribute("d");
    expect(line).toMatch(/^M[\d.]+,100\.00h0.*[LM]100\.00,\d\d?\.\d\d(h0)?$/);
    await shown(page, "#pools").toContain("1 of 24 servers in use");
    await shown(page, "#threads article:has(h3:text('· game')) code").toBe(
      "game/|encoder|pools/|arenas|sandboxes",
    );
    await shown(page, "#store .badge").toBe("healthy");

    await page.setViewportSize({ width: 360, height: 700 });
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(360);
    expect([...requests]).toEqual([`GET ${base}/inspector`, `GET ${base}/v1/status`]);
    expect(errors).toEqual([]);
  });

  test("shows markup in a key or a gauge as text", async () => {
    const markup = `</code><img src=x onerror="document.title='run'"><b>bold</b>`;
    const { base, game, system } = await startLeader();
    await game.children.rooms.get(markup).ask.changes();
    const meter = defineActor({
      name: "meter",
      init: (ctx) => ctx.gauge("seats", markup, () => ({ [markup]: 3 })),
    });
    await system.spawn(meter);
    const { page, errors } = await open(base);

    await expect.poll(() => texts(page, "#threads code")).toContain(`rooms:${markup}`);
    expect(await texts(page, "#pools h3")).toContain(markup);
    expect(await texts(page, "#pools li")).toContain(`3 ${markup}`);
    expect(await page.locator("img, b").count()).toBe(0);
    expect(await page.title()).toBe("lk inspector");
    expect(errors).toEqual([]);
  });

  test("a leader's watches vanish when it resigns, and the timeline gains a term", async () => {
    const first = await startLeader();
    const second = await startNode(scope, storeUrl);
    await first.game.children.rooms.get("lobby").ask.changes();
    const { page, errors } = await open(first.base);
    await shown(page, "#leadership .badge").toBe("this node leads");
    await shown(page, "tr:has-text('rooms:lobby') .badge").toContain("2 watches");
    await shown(page, watches).toMatch(/^[1-9]/);

    await first.game.resign();
    await shown(page, "#leadership .badge").toBe("this node follows");
    await shown(page, watches).toBe("0");
    await shown(page, "#threads tr").toBe("");
    await shown(page, "#leadership .term").toBe("term 1|term 2");
    const { id } = await second.system.status();
    await shown(page, "#leadership .heading").toMatch(new RegExp(`term 2, held by .*${id}`));
    expect(errors).toEqual([]);
  });

  test("asks for the token, says when it is wrong, and stores it nowhere", async () => {
    const token = randomUUID();
    const { page } = await open((await startLeader({ token })).base);
    const enter = async (text: string) => {
      await page.getByLabel("Bearer token").fill(text);
      await page.getByRole("button", { name: "Connect" }).click();
    };
    await shown(page, "#connection").toBe("This node needs a token");
    await enter("wrong");
    await shown(page, "#connection").toBe("The token was refused");
    await enter(token);
    await shown(page, "#leadership .badge").toBe("this node leads");

    const kept = "JSON.stringify([localStorage, sessionStorage, document.cookie, location.href])";
    expect(await page.evaluate(kept)).not.toContain(token);
    await page.reload();
    await shown(page, "#connection").toBe("This node needs a token");
  });

  test("says when the node stops answering, and recovers", async () => {
    const node = await startLeader();
    const { page } = await open(node.base);
    await shown(page, "#connection").toMatch(/^Live/);
    node.unplug();
    await shown(page, "#connection").toMatch(/^The node is not answering · last seen/);
    await shown(page, ".stale #leadership .badge").toBe("this node leads");
    await node.replug();
    await shown(page, "#connection").toMatch(/^Live/);
    await shown(page, ".stale").toBe("");
  });
});
