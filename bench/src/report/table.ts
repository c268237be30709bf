import { cellsOf, type Run } from "./results.js";

/** The run as one Markdown table, under a line that names the hardware. */
export function tableOf({ node, hardware, results }: Run): string {
  const lines = results.flatMap(({ name, title, unit, rows }, at) =>
    rows.map((row, index) => {
      const [median, spread, lead, goal] = cellsOf(row);
      const opens = index === 0 && results[at - 1]?.name !== name;
      const what = opens ? `\`${name}\`: ${title}` : "";
      return `| ${[what, row.contender, `${median} ${unit}`, spread, lead, goal].join(" | ")} |`;
    }),
  );
  return [
    `Node ${node} on ${hardware}.\n`,
    "| Case | Who | Median | Spread | The first's lead | Target |",
    "|---|---|--:|--:|--:|---|",
    ...lines,
  ].join("\n");
}
