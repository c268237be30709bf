import { atMost, axis, element, heading, legend, note, shape } from "./dom.js";
import { count, timeOf, toneOf } from "./format.js";
import { type Counts, maxQueues, type Sample, totalsOf } from "./history.js";
import type { Report } from "./report.js";

/** Samples further apart than this are not joined, since nothing is known of the time between. */
const gapMs = 10_000;

/** Each queue's depth, now and since the page was opened. */
export function queuesPanel(report: Report, history: readonly Sample[]): Node[] {
  const queues = totalsOf(report.gauges, "jobs");
  if (queues.length === 0) return [note("No queue is worked on this node.")];
  return atMost(maxQueues, queues, ([name, counts]) => queueChart(name, counts, history));
}

function queueChart(name: string, counts: Counts, history: readonly Sample[]): Node {
  const start = history[0]?.at ?? 0;
  const end = history.at(-1)?.at ?? 0;
  const peak = Math.max(
    0,
    ...history.flatMap(({ queues }) => [...(queues.get(name)?.values() ?? [])]),
  );
  const trace = (state: string): string => {
    let path = "";
    let previous = Number.NEGATIVE_INFINITY;
    for (const { at, queues } of history) {
      const value = queues.get(name)?.get(state);
      if (value !== undefined) {
        const x = 100 - (100 * (end - at)) / Math.max(1, end - start);
        const y = 100 - (100 * value) / Math.max(1, peak);
        const point = `${x.toFixed(2)},${y.toFixed(2)}`;
        // "h0" makes a lone sample show as a dot.
        path += at - previous > gapMs ? `M${point}h0` : `L${point}`;
      }
      previous = value === undefined ? Number.NEGATIVE_INFINITY : at;
    }
    return path;
  };

  const chart = shape("svg", {
    class: "chart",
    viewBox: "0 0 100 100",
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": `Jobs in ${name} over time`,
  });
  for (const y of ["0", "50", "100"]) chart.append(shape("line", { x2: "100", y1: y, y2: y }));
  [...counts.keys()].forEach((state, index) => {
    const d = trace(state);
    // A state that has stayed at 0 would only hide others along the base line.
    if (history.some(({ queues }) => queues.get(name)?.get(state))) {
      chart.append(shape("path", { class: `tone-${toneOf(state, index)}`, d }));
    }
  });
  return element(
    "article",
    "",
    heading(name, element("span", "muted end", `peak ${count(peak)}`)),
    chart,
    axis(timeOf(start), timeOf(end)),
    legend([...counts].map(([state, n], index) => [toneOf(state, index), `${count(n)} ${state}`])),
  );
}
