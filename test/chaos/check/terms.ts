import { groupBy } from "./group-by.ts";
import type { History } from "./history.ts";

/** A term has one leader, and a process holds nothing of a term that is over. */
export function* checkTerms(history: History): Iterable<string> {
  const [elected, deposed] = [history.events("elected"), history.events("deposed")];
  for (const [name, wins] of groupBy(elected, ({ lease, term }) => `${term} of ${lease}`)) {
    if (wins.length > 1) yield `Term ${name} was won ${wins.length} times.`;
  }
  const turns = groupBy(
    [...elected, ...deposed].sort((a, b) => a.at - b.at),
    ({ process, lease }) => `${process} ${lease}`,
  );
  for (const own of turns.values()) {
    for (const [index, { type, process, lease, term }] of own.entries()) {
      const before = own[index - 1];
      if (type === "elected" && before && (before.type === "elected" || before.term > term)) {
        yield `Process ${process} began term ${term} of ${lease} during or after ${before.term}.`;
      }
    }
  }
  for (const { process, since, terms } of history.events("census")) {
    for (const { lease, term } of terms) {
      const isOver = turns
        .get(`${process} ${lease}`)
        ?.some((it) => it.at <= since && it.term >= (it.type === "deposed" ? term : term + 1));
      if (isOver) yield `Process ${process} held part of term ${term} of ${lease} after its end.`;
    }
  }
}
