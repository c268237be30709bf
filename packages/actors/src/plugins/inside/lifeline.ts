// Ends a plugin's process when its parent is gone, however that came about, and tells the parent
// whether a debugger has paused it. It is a thread of its own, so that it works while the plugin is
// stuck in a loop or at a breakpoint.
import { Socket } from "node:net";
import { parentPort } from "node:worker_threads";
import { isThreadPaused } from "../../threads/paused.js";
import { LIFELINE_BYTES, LIFELINE_FD } from "../protocol.js";

const end = (): void => void process.kill(process.pid, "SIGKILL");
const pipe = new Socket({ fd: LIFELINE_FD, readable: true, writable: true });
const answer = (paused: boolean): void =>
  void pipe.write(paused ? LIFELINE_BYTES.paused : LIFELINE_BYTES.running);
pipe.on("error", end).on("end", end).on("close", end);
pipe.on("data", () => void isThreadPaused(0).then(answer));
parentPort?.postMessage("listening");
