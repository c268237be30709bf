import type { ActorStatus, ThreadStatus } from "@lk/actors";
import { atMost, badge, element, heading, note } from "./dom.js";
import { count, counted } from "./format.js";
import type { Report } from "./report.js";

const maxThreads = 100;
const maxActorsPerThread = 200;
const columns = ["Actor", "Owns", "Mailbox", "Watch lag", "Restarts"];

/** A step in the actors' paths. One that is not an actor is a supervisor. */
interface Branch {
  actor?: ActorStatus;
  readonly children: Map<string, Branch>;
}

/** The part of the supervision tree that is on each thread, and what each actor owns. */
export function threadsPanel({ threads, actors }: Report): Node[] {
  return atMost(maxThreads, threads, (thread) => {
    const listed = actors.filter((actor) => actor.threadId === thread.threadId);
    const shown = listed.slice(0, maxActorsPerThread);
    const article = element("article", "", threadHeading(thread));
    if (shown.length > 0) {
      const head = element("tr", "", ...columns.map((column) => element("th", "", column)));
      const body = element("tbody", "", ...rowsOf(treeOf(shown), 0));
      article.append(element("table", "", element("thead", "", head), body));
    }
    if (thread.actors > shown.length) {
      article.append(note(`And ${count(thread.actors - shown.length)} more, none of them busier.`));
    }
    return article;
  });
}

function threadHeading({
  threadId,
  supervisor,
  responsive,
  actors,
  heapBytes,
}: ThreadStatus): Node {
  const name = threadId === 0 ? "Main thread" : `Thread ${threadId}`;
  const title = supervisor === undefined ? name : `${name} · ${supervisor}`;
  if (!responsive) return heading(title, badge("red", "not answering"));
  const heap = `${count(Math.round(heapBytes / 2 ** 20))} MiB heap`;
  return heading(title, element("span", "muted", `${counted(actors, "actor")}, ${heap}`));
}

function treeOf(actors: readonly ActorStatus[]): Branch {
  const root: Branch = { children: new Map() };
  for (const actor of actors) {
    let branch = root;
    // What follows a colon is a key, whose slashes are not steps.
    for (const step of actor.path.match(/[^/:]*:.*|[^/]+/gs) ?? []) {
      const next = branch.children.get(step) ?? { children: new Map() };
      branch.children.set(step, next);
      branch = next;
    }
    branch.actor = actor;
  }
  return root;
}

function rowsOf(parent: Branch, depth: number): Node[] {
  return [...parent.children]
    .sort(([a], [b]) => a.localeCompare(b))
    .flatMap(([step, branch]) => [rowOf(step, branch.actor, depth), ...rowsOf(branch, depth + 1)]);
}

function rowOf(step: string, actor: ActorStatus | undefined, depth: number): Node {
  const name = element("td", "", element("code", "", actor === undefined ? `${step}/` : step));
  name.style.paddingLeft = `${depth * 16}px`;
  if (actor === undefined) {
    name.setAttribute("colspan", String(columns.length));
    return element("tr", "branch", name);
  }
  name.title = actor.path;
  if (actor.state !== "running") name.append(badge("amber", actor.state));
  const owns = Object.entries(actor.owns)
    .sort(([a], [b]) => b.localeCompare(a))
    .map(([kind, value]) => badge(kind === "watch" ? "blue" : "grey", counted(value, kind)));
  const figures = [actor.mailbox, actor.watchLag, actor.restarts].map((value) =>
    element("td", value === 0 ? "zero" : "", count(value)),
  );
  return element("tr", "actor", name, element("td", "", ...owns), ...figures);
}
