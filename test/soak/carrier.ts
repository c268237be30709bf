import { threadId } from "node:worker_threads";
import { definePlugin } from "@lk/actors/plugins";

/** A plugin that outlives the terms, and holds a timer for each connection. */
export const carrier = definePlugin({
  name: "carrier",
  url: import.meta.url,
  connect(scope) {
    scope.every(60_000, () => {});
    return { threadId: () => threadId, hang: () => scope.sleep(60_000) };
  },
});
