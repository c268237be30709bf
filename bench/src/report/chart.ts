import { missed, type Run } from "./results.js";

const [WIDTH, LABELS, ROW, TOP] = [900, 440, 20, 56];
const TICKS = [0.1, 0.3, 1, 3, 10, 30, 100];
const [LEAST, MOST] = [0.04, 400];

/** Where a ratio falls on the logarithmic axis. */
function xOf(ratio: number): number {
  const share = Math.log(Math.min(Math.max(ratio, LEAST), MOST) / LEAST) / Math.log(MOST / LEAST);
  return Math.round(LABELS + share * (WIDTH - LABELS - 50));
}

/** An SVG with a bar for lk's lead over each peer. */
export function chartOf({ results }: Run): string {
  const bars = results.flatMap(({ name, unit, rows }) =>
    rows
      .filter(({ lead }) => lead !== undefined && rows[0]?.contender === "lk")
      .map((row) => ({ ...row, label: `${name}, ${unit}: ${row.contender}` })),
  );
  const height = TOP + bars.length * ROW + 10;
  const grid = TICKS.flatMap((tick) => [
    `<path d="M${xOf(tick)} ${TOP - 6}V${height - 8}" stroke="${tick === 1 ? "#444" : "#ddd"}"/>`,
    `<text x="${xOf(tick)}" y="${TOP - 12}" text-anchor="middle">${tick}×</text>`,
  ]);
  const rows = bars.flatMap((bar, index) => {
    const { label, lead = 1, target } = bar;
    const [y, from, to] = [TOP + index * ROW, xOf(1), xOf(lead)];
    const colour = lead < 1 || missed(bar) ? "#d9822b" : "#3572b0";
    const end = Math.max(from, to, xOf(target ?? 1)) + 6;
    return [
      `<text x="${LABELS - 10}" y="${y + 12}" text-anchor="end">${label}</text>`,
      `<path d="M${from} ${y + 8}H${to}" stroke="${colour}" stroke-width="14"/>`,
      ...(target ? [`<path d="M${xOf(target)} ${y - 1}v18" stroke="#000" stroke-width="2"/>`] : []),
      `<text x="${end}" y="${y + 12}">${lead.toPrecision(lead < 100 ? 2 : 3)}×</text>`,
    ];
  });
  const caption =
    "lk's lead over each peer. A black mark is a target. Orange is a loss, or short of the target.";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}"`,
    ` font-family="sans-serif" font-size="13">`,
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    `<text x="10" y="20" font-weight="bold">${caption}</text>`,
    ...grid,
    ...rows,
    "</svg>\n",
  ].join("\n");
}
