// Handles events until it is told to stop, on a port that carries nothing else.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { handleSlowly } from "./slow.js";

let stopped = false;
parentPort?.on("message", (message: { control?: MessagePort }) => {
  const { control } = message;
  if (control === undefined) return stopped || handleSlowly(workerData as Int32Array);
  control.once("message", () => {
    stopped = true;
    control.postMessage("stopped");
  });
  return control.postMessage("listening");
});
