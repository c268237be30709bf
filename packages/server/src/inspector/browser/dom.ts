/** A colour of the style sheet. */
export type Tone = "blue" | "green" | "amber" | "violet" | "red" | "grey" | "teal";

/** Makes an element. Strings become text nodes: nothing on this page is parsed as markup. */
export function element(
  tag: string,
  className: string,
  ...children: (Node | string)[]
): HTMLElement {
  const made = document.createElement(tag);
  if (className !== "") made.className = className;
  made.append(...children);
  return made;
}

/** Makes an SVG element. */
export function shape(tag: string, attributes: Record<string, string>): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** An element of the page's fixed frame. */
export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (found === null) throw new Error(`The page has no #${id}.`);
  return found;
}

/** Replaces a panel's content, but not while the reader has text selected in it. */
export function fill(id: string, content: readonly Node[]): void {
  const panel = byId(id);
  const selection = getSelection();
  if (selection?.isCollapsed === false && panel.contains(selection.anchorNode)) return;
  panel.replaceChildren(...content);
}

/** A short, coloured label. */
export function badge(tone: Tone, text: string): HTMLElement {
  return element("span", `badge tone-${tone}`, text);
}

/** A line of quiet text. */
export function note(text: string): HTMLElement {
  return element("p", "muted", text);
}

/** A title, with remarks beside it. */
export function heading(title: string, ...remarks: Node[]): HTMLElement {
  return element("div", "heading", element("h3", "", title), ...remarks);
}

/** Says what each colour stands for. */
export function legend(items: readonly (readonly [Tone, string])[]): HTMLElement {
  return element(
    "ul",
    "legend",
    ...items.map(([tone, text]) => element("li", `tone-${tone}`, text)),
  );
}

/** The two ends of a time axis. */
export function axis(start: string, end: string): HTMLElement {
  return element("div", "axis", element("span", "", start), element("span", "", end));
}

/** Values, each under its name. */
export function facts(
  className: string,
  items: readonly (readonly [string, Node | string])[],
): HTMLElement {
  const pairs = items.map(([name, value]) =>
    element("div", "", element("dt", "", name), element("dd", "", value)),
  );
  return element("dl", className, ...pairs);
}

/** The first `limit` items, and a line that says how many more there are. */
export function atMost<T>(limit: number, items: readonly T[], render: (item: T) => Node): Node[] {
  const shown = items.slice(0, limit).map(render);
  return items.length > limit ? [...shown, note(`And ${items.length - limit} more.`)] : shown;
}
