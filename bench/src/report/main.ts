// `pnpm bench:report`: rewrites the manual's table and chart from docs/performance.json.
import { readFileSync, writeFileSync } from "node:fs";
import { chartOf } from "./chart.js";
import type { Run } from "./results.js";
import { tableOf } from "./table.js";

const file = (extension: string): URL =>
  new URL(`../../../docs/performance.${extension}`, import.meta.url);

const run = JSON.parse(readFileSync(file("json"), "utf8")) as Run;
const page = readFileSync(file("md"), "utf8");
const generated = /(?<=<!-- table -->\n).*(?=<!-- end of table -->)/s;
writeFileSync(
  file("md"),
  page.replace(generated, () => `${tableOf(run)}\n`),
);
writeFileSync(file("svg"), chartOf(run));
