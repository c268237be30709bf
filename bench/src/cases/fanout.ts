import { EventEmitter as NodeEmitter, on } from "node:events";
import { Fanout, type Scope } from "@lk/watch";
import { EventEmitter } from "eventemitter3";
import { type Case, type Contender, checkResult } from "../case.js";
import { type SmallEvent, smallEvent, sumBelow } from "../event.js";

const WATCHES = 100;
const BURST = 256;
const BURSTS = 8;
const events = Array.from({ length: BURST }, (_, sequence) => smallEvent(sequence));

/** One watch's running total. */
interface Tally {
  sum: number;
}

/** Subscribes a watch for each tally, and gives the way to publish. */
type Hub = (scope: Scope, tallies: readonly Tally[]) => (event: SmallEvent) => void;

const lk: Hub = (scope, tallies) => {
  const fanout = new Fanout<SmallEvent>({ capacity: BURST });
  for (const tally of tallies) {
    fanout.watch(scope, (batch) => {
      for (const event of batch) tally.sum += event.sequence;
    });
  }
  return (event) => fanout.publish(event);
};

const eventemitter3: Hub = (_, tallies) => {
  const emitter = new EventEmitter<{ event: [SmallEvent] }>();
  for (const tally of tallies) {
    emitter.on("event", (event) => {
      tally.sum += event.sequence;
    });
  }
  return (event) => void emitter.emit("event", event);
};

const eventsOn: Hub = (scope, tallies) => {
  const emitter = new NodeEmitter().setMaxListeners(0);
  for (const tally of tallies) {
    scope.task(async (signal) => {
      const stream = on(emitter, "event", { signal }) as AsyncIterable<[SmallEvent]>;
      for await (const [event] of stream) tally.sum += event.sequence;
    });
  }
  return (event) => void emitter.emit("event", event);
};

/** Publishes in bursts, each in a turn of the event loop, and checks every watch's total. */
function bursts(hub: Hub): Contender {
  return (scope) => {
    const tallies = Array.from({ length: WATCHES }, () => ({ sum: 0 }));
    const publish = hub(scope, tallies);
    return async () => {
      for (let burst = 1; burst <= BURSTS; burst++) {
        for (const event of events) publish(event);
        do await new Promise((resolve) => setImmediate(resolve));
        while (tallies.some(({ sum }) => sum < burst * sumBelow(BURST)));
      }
      for (const tally of tallies) {
        checkResult(tally.sum, BURSTS * sumBelow(BURST));
        tally.sum = 0;
      }
    };
  };
}

export const fanoutCase: Case = {
  name: "fanout",
  title: `fanout to ${WATCHES} watches on one thread, in bursts of ${BURST}`,
  unit: "deliveries",
  perRound: WATCHES * BURST * BURSTS,
  contenders: {
    lk: bursts(lk),
    eventemitter3: bursts(eventemitter3),
    "events.on": bursts(eventsOn),
  },
};
