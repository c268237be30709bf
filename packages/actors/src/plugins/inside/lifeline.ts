// Ends a plugin's process when its parent is gone, however that came about. It is a thread of its
// own, so that it works while the plugin is stuck in a loop.
import { Socket } from "node:net";
import { parentPort } from "node:worker_threads";
import { LIFELINE_FD } from "../protocol.js";

const end = (): void => void process.kill(process.pid, "SIGKILL");
new Socket({ fd: LIFELINE_FD, readable: true, writable: false })
  .on("error", end)
  .on("close", end)
  .resume();
parentPort?.postMessage("listening");
