import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, request } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { startSystem } from "@lk/actors";
import { createHandler, type HandlerOptions } from "@lk/server";
import { collection, openStore } from "@lk/store";
import { onTestFinished } from "vitest";

export const items = collection<{ tag: string }>("items", { indexes: { tag: (it) => it.tag } });

/** What a test sends. Unlike `fetch`, it may set any header. */
export type Sent = { method?: string; headers?: Record<string, string>; body?: string };

/** Serves the listener on loopback until the test ends, and gives a client for it. */
export async function listen(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}`;
  return { server, port, url, ...clientOf(url) };
}

/** `open` resolves with the head of an answer, and `ask` with all of it. */
export function clientOf(url: string) {
  const open = async (path: string, { body, ...sent }: Sent = {}): Promise<IncomingMessage> => {
    const [response] = await once(request(url + path, sent).end(body), "response");
    return response;
  };
  const ask = async (path: string, sent?: Sent) => {
    const response = await open(path, sent);
    const { statusCode: status, headers } = response;
    const raw = await text(response);
    const body = raw && headers["content-type"]?.includes("json") ? JSON.parse(raw) : raw;
    const outcome = `${status} ${body.error?.code ?? ""}`.trim();
    return { outcome, headers, body, index: Number(headers["x-lk-index"]) };
  };
  return { open, ask };
}

/** A system, its store and a handler that exposes `items`, all of which end with the test. */
export async function startNode(options: Partial<HandlerOptions> = {}) {
  const store = options.store ?? (await openStore("memory:"));
  const system = await startSystem({ store, threads: 0 });
  const handler = createHandler({ system, store, collections: [items], ...options });
  onTestFinished(async () => {
    for (const each of [handler, system, store]) await each.close();
  });
  return { store, system, handler, ...(await listen(handler)) };
}

/** Gathers the events of a stream as they come. */
export function eventsOf(response: IncomingMessage) {
  const events: { event: string; id: string; changes: string[] }[] = [];
  let pending = "";
  response.on("error", () => {}).setEncoding("utf8");
  response.on("data", (chunk: string) => {
    const frames = (pending + chunk).split("\n\n");
    pending = frames.pop() ?? "";
    for (const frame of frames.filter((each) => each !== ":")) {
      const [, event = "", id = "", data = ""] =
        /^event: (.*)\nid: (.*)\ndata: (.*)$/.exec(frame) ?? [];
      const changes: { type: string; key: string }[] = JSON.parse(data).changes;
      events.push({ event, id, changes: changes.map(({ type, key }) => `${type} ${key}`) });
    }
  });
  return events;
}
