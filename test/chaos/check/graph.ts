import { groupBy } from "./group-by.ts";

/** `from` must come before `to`, for the reason given. */
export interface Edge {
  readonly from: string;
  readonly to: string;
  readonly why: string;
}

/** The edges of one cycle, in order, or undefined if there is none. */
export function findCycle(edges: readonly Edge[]): Edge[] | undefined {
  const [into, outOf] = [groupBy(edges, ({ to }) => to), groupBy(edges, ({ from }) => from)];
  const blockers = new Map(Array.from(into, ([node, all]) => [node, all.length]));
  const free = [...outOf.keys()].filter((node) => !blockers.has(node));
  for (const node of free) {
    for (const { to } of outOf.get(node) ?? []) {
      const left = (blockers.get(to) as number) - 1;
      blockers.set(to, left);
      if (left === 0 && blockers.delete(to)) free.push(to);
    }
  }
  // Each node that is left has a predecessor that is left, so walking back must come round.
  const walked = new Map<string, Edge>();
  let [node] = blockers.keys();
  if (node === undefined) return undefined;
  while (!walked.has(node)) {
    const edge = into.get(node)?.find(({ from }) => blockers.has(from)) as Edge;
    walked.set(node, edge);
    node = edge.from;
  }
  return [...walked.values()].slice([...walked.keys()].indexOf(node)).reverse();
}
