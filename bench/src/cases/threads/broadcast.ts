import { BroadcastChannel, parentPort, workerData } from "node:worker_threads";
import type { SmallEvent } from "../../event.js";
import { subscriber, type Subscription } from "./subscriber.js";

const { subscriptions, shared } = workerData as { subscriptions: Subscription[]; shared: boolean };
const subscribers = subscriptions.map(subscriber);

for (const group of shared ? [subscribers] : subscribers.map((one) => [one])) {
  new BroadcastChannel("events").onmessage = (message) => {
    const { data } = message as { data: SmallEvent };
    for (const hear of group) hear(data);
  };
}
parentPort?.postMessage("listening");
