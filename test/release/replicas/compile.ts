import { mkdtempSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const SOURCE = join(import.meta.dirname, "../program");
/** An actor's module must stay a file of its own, for a worker thread to import. */
const ENTRIES = ["main", "replica", "service", "worker"];

/**
 * Compiles the replicas' program into a new folder below `parent`, and returns that folder. Its
 * imports of lk resolve to the packages of `workspace`.
 */
export async function compileProgram(parent: string, workspace: string): Promise<string> {
  const outdir = mkdtempSync(join(parent, "program-"));
  symlinkSync(join(workspace, "node_modules"), join(outdir, "node_modules"), "junction");
  const entryPoints = ENTRIES.map((name) => join(SOURCE, `${name}.ts`));
  const output = { outdir, format: "esm", outExtension: { ".js": ".mjs" } } as const;
  await build({ ...output, entryPoints, bundle: true, splitting: true, packages: "external" });
  return outdir;
}
