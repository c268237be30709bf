import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defineFleet, processDriver } from "@lk/alloc";
import { say } from "./client.ts";

export const arenas = defineFleet({
  name: "arenas",
  url: import.meta.url,
  driver: processDriver({
    command: process.execPath,
    args: [fileURLToPath(new URL("server.js", import.meta.url))],
    directory: process.env.ARENA_DIRECTORY ?? join(".lk", "arenas"),
    protocol: "udp",
    ready: async (address) => (await say(address, "hello?", 250)) === "hello",
  }),
});
