import type { SupervisorStatus } from "@lk/actors";
import { atMost, axis, badge, element, heading, legend, note, type Tone } from "./dom.js";
import { timeOf, toneAt } from "./format.js";
import type { Report, Term } from "./report.js";

const maxSupervisors = 50;
const maxTerms = 20;
const roles: Record<SupervisorStatus["role"], readonly [Tone, string]> = {
  leader: ["green", "this node leads"],
  follower: ["grey", "this node follows"],
  everywhere: ["blue", "runs on every node"],
  failed: ["red", "failed"],
};

/** Who leads each supervisor, and who did before. `now` is by the node's clock. */
export function leadershipPanel(report: Report, now: number): Node[] {
  if (report.supervisors.length === 0) return [note("This node has no supervisor.")];
  return atMost(maxSupervisors, report.supervisors, ({ name, role, lease }) => {
    const title = heading(name, badge(...roles[role]));
    if (role === "leader" || role === "follower") {
      const holder = lease?.holder ? `term ${lease.term}, held by ${lease.holder}` : "no leader";
      title.append(element("span", "muted end", holder));
    }
    const terms = report.terms
      .filter((term) => term.lease === name)
      .sort((a, b) => a.term - b.term)
      .slice(-maxTerms);
    return element("article", "", title, ...timeline(terms, report.id, now));
  });
}

function timeline(terms: readonly Term[], nodeId: string, now: number): Node[] {
  if (terms.length === 0) return [];
  const start = Math.min(...terms.map((term) => term.from));
  const end = Math.max(now, start + 1, ...terms.map((term) => term.to ?? term.from));
  const share = (ms: number): string => `${(100 * ms) / (end - start)}%`;
  const nameOf = ({ holder }: Term): string => (holder.includes(nodeId) ? "this node" : holder);
  const holders = [...new Set(terms.map(nameOf))];
  const bars = terms.map((term) => {
    const tone = toneAt(holders.indexOf(nameOf(term)));
    const bar = element("div", `term tone-${tone}`, `term ${term.term}`);
    const until = term.to === null ? "now" : timeOf(term.to);
    bar.title = `Term ${term.term}: ${term.holder}, from ${timeOf(term.from)} to ${until}`;
    bar.style.left = share(term.from - start);
    bar.style.width = share((term.to ?? end) - term.from);
    return bar;
  });
  return [
    element("div", "timeline", ...bars),
    axis(timeOf(start), timeOf(end)),
    legend(holders.map((holder, index) => [toneAt(index), holder])),
  ];
}
