/** The inspector's style sheet. A `tone-*` class sets `--tone`, the colour of a mark. */
export const style: string = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --line: #e1e4e9; --text: #1c2330; --muted: #5d6675;
  --blue: #2f68c5; --green: #1d7a55; --amber: #a36408; --violet: #7d55c0; --red: #bf3838;
  --grey: #737c8a; --teal: #12798a;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #12151b; --card: #1a1e26; --line: #2c323d; --text: #e3e7ee; --muted: #98a1b0;
    --blue: #78a7f5; --green: #5cc598; --amber: #e2ab55; --violet: #b398ea; --red: #f08585;
    --grey: #8b94a3; --teal: #5cc0d0;
  }
}
.tone-blue { --tone: var(--blue); }
.tone-green { --tone: var(--green); }
.tone-amber { --tone: var(--amber); }
.tone-violet { --tone: var(--violet); }
.tone-red { --tone: var(--red); }
.tone-grey { --tone: var(--grey); }
.tone-teal { --tone: var(--teal); }

* { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  max-width: 1120px; margin: 0 auto; padding: 16px 20px 20px;
  background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums;
}
h1, h2, h3, p, dl, dd, ul { margin: 0; padding: 0; }
h1 { font-size: 20px; }
h1 span { font-weight: 400; color: var(--muted); }
h2 {
  margin-bottom: 10px; color: var(--muted);
  font-size: 11px; letter-spacing: .07em; text-transform: uppercase;
}
h3 { font-size: 14px; }
code { font: 12.5px var(--mono); }
header, .heading { display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 10px; }
header { justify-content: space-between; margin-bottom: 14px; }
main { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 12px; }
main.stale { opacity: .55; }
section, form, .tiles > div {
  padding: 12px 16px; background: var(--card); border: 1px solid var(--line); border-radius: 8px;
}
form { display: flex; flex-wrap: wrap; align-items: center; gap: 10px; margin-bottom: 12px; }
input, button { padding: 5px 12px; font: inherit; }
input { flex: 1; min-width: 0; }
article + article { margin-top: 14px; }
.wide { grid-column: 1 / -1; }
.muted, dt { color: var(--muted); font-size: 12.5px; }
.end { margin-left: auto; }
.badge, #connection {
  padding: 1px 8px; border-radius: 10px; font-size: 12px; color: var(--tone);
  background: color-mix(in srgb, var(--tone) 11%, transparent);
}
#connection { padding: 3px 12px; font-size: 13px; }

.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(104px, 1fr)); gap: 12px; }
.tiles dd { font-size: 22px; font-weight: 600; line-height: 1.2; }
.facts { display: flex; flex-wrap: wrap; gap: 6px 32px; }
.legend { display: flex; flex-wrap: wrap; gap: 0 14px; margin-top: 6px; list-style: none; }
.legend li { font-size: 12.5px; }
.legend li::before {
  content: ""; display: inline-block; width: 8px; height: 8px; margin-right: 5px;
  border-radius: 2px; background: var(--tone);
}
.axis { display: flex; justify-content: space-between; color: var(--muted); font-size: 11px; }

.timeline { position: relative; height: 24px; margin: 6px 0 2px; background: var(--page); }
.term {
  position: absolute; height: 100%; min-width: 2px; overflow: hidden; white-space: nowrap;
  border-left: 2px solid var(--tone); font-size: 12px; line-height: 24px; text-indent: 6px;
  background: color-mix(in srgb, var(--tone) 20%, var(--card));
}
.chart { display: block; width: 100%; height: 76px; margin: 6px 0 2px; overflow: visible; }
.chart line { stroke: var(--line); vector-effect: non-scaling-stroke; }
.chart path {
  fill: none; stroke: var(--tone); stroke-width: 1.75; stroke-linejoin: round;
  stroke-linecap: round; vector-effect: non-scaling-stroke;
}
.bar {
  display: flex; gap: 2px; height: 12px; margin-top: 6px; overflow: hidden;
  border-radius: 4px; background: var(--page);
}
.bar span { min-width: 2px; background: var(--tone); }

table { width: 100%; margin-top: 4px; border-collapse: collapse; table-layout: fixed; }
th { color: var(--muted); font-size: 11.5px; font-weight: 400; }
th, td { padding: 3px 0; text-align: right; }
tbody tr { border-top: 1px solid var(--line); }
th:nth-child(-n + 2), td:nth-child(-n + 2) { text-align: left; }
th:nth-child(1) { width: 27%; }
th:nth-child(2) { width: 46%; }
td .badge { display: inline-block; margin: 1px 4px 1px 0; }
td .tone-grey { color: var(--muted); }
td code { margin-right: 8px; unicode-bidi: isolate; }
.branch code, .zero { color: var(--muted); }

@media (max-width: 720px) {
  body { padding: 12px; }
  main { grid-template-columns: minmax(0, 1fr); }
  section, .tiles > div { padding: 10px 12px; }
  .end { margin-left: 0; }
  /* What an actor owns moves to a line of its own. */
  table, thead, tbody { display: block; }
  tr { display: grid; grid-template-columns: minmax(0, 1fr) 50px 66px 56px; }
  tr > th:nth-child(1) { width: auto; }
  th:nth-child(2), td:empty { display: none; }
  td:nth-child(2), .branch td { grid-column: 1 / -1; order: 1; }
  td:nth-child(2) { padding: 0 0 5px 16px; }
}
`;
