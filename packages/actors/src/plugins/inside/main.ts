// The file from which a plugin's thread or process starts.
import { once } from "node:events";
import { type MessagePort, parentPort, Worker } from "node:worker_threads";
import { markHostThread, ownFile } from "../../threads/code-checks.js";
import { flushOutput } from "../../worker/output.js";
import { encodeError } from "../encoding.js";
import type { ToPlugin } from "../protocol.js";
import { Server, type Uplink } from "./server.js";

function exit(): void {
  void flushOutput().then(() => process.exit());
}

function threadUplink(port: MessagePort): Uplink {
  return {
    send: (frame) => port.postMessage(frame),
    leave(frame) {
      port.postMessage(frame);
      exit();
    },
  };
}

async function processUplink(): Promise<Uplink> {
  // Before any of the plugin's code, which may never yield again.
  const lifeline = new Worker(ownFile("plugins/inside/lifeline.js"), { execArgv: [], env: {} });
  await once(lifeline, "message");
  return {
    // A send fails only if the parent is gone, and the lifeline sees to that.
    send: (frame) => void process.send?.(frame, () => {}),
    leave: (frame) => void process.send?.(frame, exit),
  };
}

markHostThread();
const uplink = parentPort === null ? await processUplink() : threadUplink(parentPort);
const server = new Server(uplink);
// Left to Node, the error would be printed by a process and lose its code on a thread.
process.on("uncaughtException", (error) => uplink.leave(["ended", encodeError(error)]));
(parentPort ?? process).on("message", (frame) => server.receive(frame as ToPlugin));
