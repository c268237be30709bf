import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { startSystem } from "@lk/actors";
import { createHandler } from "@lk/server";
import { openStore } from "@lk/store";
import type { Scope } from "@lk/watch";
import { superviseGame } from "./inspector-actors.js";

/** A replica of the game service, with its handler on a loopback port. It ends with `scope`. */
export async function startNode(
  scope: Scope,
  storeUrl: string,
  { threads = 0, token, prefix = "" }: { threads?: number; token?: string; prefix?: string } = {},
) {
  const store = await openStore(storeUrl);
  scope.defer(() => store.close());
  const system = await startSystem({ store, threads });
  scope.defer(() => system.close());
  const handler = createHandler({ system, store, token });
  scope.defer(() => handler.close());
  const game = await superviseGame(system);

  const server = createServer(handler);
  const listen = (port: number) => once(server.listen(port, "127.0.0.1"), "listening");
  const unplug = () => server.close().closeAllConnections();
  await listen(0);
  scope.defer(unplug);
  const { port } = server.address() as AddressInfo;
  const base = `http://127.0.0.1:${port}${prefix}`;
  return { store, system, game, base, unplug, replug: () => listen(port) };
}
