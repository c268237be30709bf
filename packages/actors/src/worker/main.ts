import { expose } from "comlink";
import { markHostThread } from "../threads/code-checks.js";
import { asEndpoint } from "../threads/endpoint.js";
import type { Boot, Control } from "../threads/protocol.js";
import { flushOutput } from "./output.js";
import { trimUncaughtErrors } from "./uncaught.js";
import { Uplink } from "./uplink.js";
import { keepVitals } from "./vitals.js";

/** Hosts actors until the main thread closes the control port. */
export default function host(boot: Boot): Promise<void> {
  markHostThread();
  trimUncaughtErrors();
  const uplink = new Uplink(boot);
  const stopVitals = keepVitals(boot.heartbeat, boot.limits);
  // So that replies which were only waiting for their batch survive a crash.
  process.once("exit", () => uplink.link.flushAll());
  const control: Control = {
    beginStop: (gateId) => uplink.host.beginStop(gateId),
    endRun: (gateId) => uplink.host.endRun(gateId),
    status: () => uplink.host.status(),
    census: () => uplink.host.census(),
    async close() {
      uplink.link.flushAll();
      await flushOutput();
    },
  };
  expose(control, asEndpoint(boot.control));
  return new Promise<void>((resolve) => boot.control.once("close", resolve)).finally(stopVitals);
}
