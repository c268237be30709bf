import { EventEmitter as NodeEmitter, on } from "node:events";
import { Fanout, type Scope } from "@lk/watch";
import { EventEmitter } from "eventemitter3";
import { Subject } from "rxjs";
import { type Case, type Contender, checkResult, type Figure, rate } from "../case.js";
import { type SmallEvent, smallEvent, sumBelow } from "../event.js";

/** One watch's running total. */
interface Tally {
  sum: number;
}

/** Subscribes a watch for each tally, and gives the way to publish. */
type Hub = (scope: Scope, tallies: readonly Tally[]) => (event: SmallEvent) => void;

const lk: Hub = (scope, tallies) => {
  const fanout = new Fanout<SmallEvent>();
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

const rxjs: Hub = (_, tallies) => {
  const subject = new Subject<SmallEvent>();
  for (const tally of tallies) {
    subject.subscribe((event) => {
      tally.sum += event.sequence;
    });
  }
  return (event) => subject.next(event);
};

/** Publishes in bursts, each in a turn of the event loop, and checks every watch's total. */
function fanoutCase(name: string, watches: number, burst: number, goal: Figure["targets"]): Case {
  const events = Array.from({ length: burst }, (_, index) => smallEvent(index + 1));
  const bursts =
    (hub: Hub): Contender =>
    (scope) => {
      const tallies = Array.from({ length: watches }, () => ({ sum: 0 }));
      const publish = hub(scope, tallies);
      const [last, total] = [tallies.at(-1) as Tally, sumBelow(burst + 1)];
      const run = async (): Promise<void> => {
        for (const event of events) publish(event);
        do await new Promise((resolve) => setImmediate(resolve));
        while (last.sum < total);
      };
      const check = async (): Promise<void> => {
        for (const tally of tallies) {
          checkResult(tally.sum, total);
          tally.sum = 0;
        }
      };
      return Object.assign(run, { check });
    };
  const pace = burst === 1 ? "one event a turn" : `in bursts of ${burst}`;
  return {
    name,
    title: `${watches.toLocaleString("en")} watches on one thread, ${pace}`,
    figures: [rate("deliveries", goal)],
    perRound: watches * burst,
    contenders: {
      lk: bursts(lk),
      eventemitter3: bursts(eventemitter3),
      "events.on": bursts(eventsOn),
      rxjs: bursts(rxjs),
    },
  };
}

const targets = { eventemitter3: 1.5, "events.on": 20 };

export const cases: readonly Case[] = [
  fanoutCase("fanout-100", 100, 256, targets),
  fanoutCase("fanout-10000", 10_000, 32, targets),
  fanoutCase("fanout-single", 100, 1, {}),
];
