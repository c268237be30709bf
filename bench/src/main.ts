// `pnpm bench [CASE...]`: lk beside its peers, on the same work, in the same run.
import { cpus } from "node:os";
import type { Case } from "./case.js";
import { cases } from "./cases.js";
import { measure, type Result } from "./measure.js";
import { startServer } from "./postgres.js";

const rate = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function print({ unit }: Case, results: readonly Result[]): void {
  const [first] = results;
  for (const result of results) {
    const { contender, median, lowest, highest } = result;
    const spread = `(${rate.format(lowest)} to ${rate.format(highest)})`;
    const ratio =
      first === undefined || result === first
        ? ""
        : `${first.contender} is ${(first.median / median).toFixed(2)} times this`;
    const figure = `${rate.format(median).padStart(6)} ${unit}/s`;
    console.log(`  ${contender.padEnd(22)}${figure}  ${spread.padEnd(20)}${ratio}`.trimEnd());
    if (result.note !== undefined) console.log(`    ${result.note}`);
  }
}

function printTimes(results: readonly Result[]): void {
  const ms = (perSecond: number): string => (1_000 / perSecond).toFixed(1);
  for (const { contender, median, lowest, highest } of results) {
    const spread = `(${ms(highest)} to ${ms(lowest)})`;
    console.log(`  ${contender.padEnd(22)}${ms(median).padStart(6)} ms  ${spread}`);
  }
}

const wanted = process.argv.slice(2);
const unknown = wanted.filter((name) => !cases.some((each) => each.name === name));
if (unknown.length > 0) {
  const known = cases.map(({ name }) => name).join(", ");
  console.error(`There is no case named ${unknown.join(" or ")}. The cases are: ${known}.`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
console.log("Medians of interleaved samples, with the lowest and the highest.");
for (const chosen of cases.filter(({ name }) => wanted.length === 0 || wanted.includes(name))) {
  process.stdout.write(`\n${chosen.name}: ${chosen.title} `);
  await using server = chosen.postgres ? await startServer() : undefined;
  if (chosen.postgres && server === undefined) {
    console.log("\n  Left out: no PostgreSQL is installed (apt-get install postgresql).");
    continue;
  }
  const results = await measure(chosen, () => process.stdout.write("."));
  console.log();
  if (chosen.inMs) printTimes(results);
  else print(chosen, results);
}
