import { facts } from "./dom.js";
import { count, sum } from "./format.js";
import type { Report } from "./report.js";

/** The node's totals. */
export function summaryPanel({ actors, threads, supervisors }: Report): Node[] {
  const living = sum(threads.map((thread) => thread.actors));
  // What actors own is known only for those that are listed.
  const partial = living > actors.length || threads.some((thread) => !thread.responsive);
  const owned = (kind: string): string =>
    count(sum(actors.map((actor) => actor.owns[kind] ?? 0))) + (partial ? "+" : "");
  return [
    facts("tiles", [
      ["Actors", count(living)],
      ["Watches", owned("watch")],
      ["Timers", owned("timer")],
      ["Threads", count(threads.length)],
      ["Queued calls", count(sum(threads.map((thread) => thread.mailbox)))],
      ["Restarts", count(sum(supervisors.map((supervisor) => supervisor.restarts)))],
    ]),
  ];
}
