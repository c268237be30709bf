import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const read = (path: string) => readFileSync(join(ROOT, path), "utf8");

/** The files below a folder whose names match, from the root. */
export function filesIn(folder: string, names: RegExp): string[] {
  const all = readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" });
  return all.filter((path) => names.test(path)).map((path) => join(folder, path));
}

export const PACKAGES = readdirSync(join(ROOT, "packages")).map((name) => `packages/${name}`);

/** All that users read. */
export const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...filesIn("docs", /\.md$/),
  ...PACKAGES.map((folder) => `${folder}/README.md`),
];

/** A page's TypeScript blocks, each under the file name that its first line gives, or a number. */
export function blocksOf(page: string): Record<string, string> {
  const blocks = Array.from(read(page).matchAll(/^```ts\n(.*?)^```/gms), ([, code = ""]) => code);
  const nameOf = (code: string, index: number) =>
    /^\/\/ ([\w.-]+\.ts)/.exec(code)?.[1] ?? `${index + 1}.ts`;
  return Object.fromEntries(blocks.map((code, index) => [nameOf(code, index), code]));
}
