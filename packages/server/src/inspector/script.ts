import { readFileSync } from "node:fs";

/** The modules in `browser/`, each after those that it imports. */
const modules = [
  "dom",
  "format",
  "history",
  "summary",
  "leadership",
  "queues",
  "pools",
  "threads",
  "store",
  "poll",
  "main",
];

/**
 * Joins the compiled modules of `browser/` into one. They then share a top level, so their
 * top-level names must differ, and they may import values only from each other, without renaming.
 */
export function inlineScript(): string {
  return modules
    .map((name) => readFileSync(new URL(`./browser/${name}.js`, import.meta.url), "utf8"))
    .join("\n")
    .replaceAll("\r\n", "\n") // As the HTML parser does, before the browser checks the hash.
    .replace(/^(import .*|\/\/# sourceMappingURL=.*)$\n?/gm, "");
}
