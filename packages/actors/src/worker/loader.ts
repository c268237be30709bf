import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { LkError } from "@lk/watch";
import { hasCode, messageOf } from "@lk/watch/internal";
import { type Actor, isActor } from "../definition.js";
import type { Code } from "../host/placement.js";

const TYPESCRIPT = /\.[cm]?tsx?$/;
const loaded = new Map<string, Actor>();
let tsxRegistered: Promise<void> | undefined;

interface TsxApi {
  register(): void;
}

/** Finds the definition of that name among the exports of its module. */
export function load({ name, url = "" }: Code): Actor | Promise<Actor> {
  return loaded.get(`${name} ${url}`) ?? importActor(name, url);
}

async function importActor(name: string, url: string): Promise<Actor> {
  const typescript = TYPESCRIPT.test(new URL(url).pathname);
  let namespace: object;
  try {
    const tsx = findTsx(url, typescript);
    if (tsx !== undefined) await (tsxRegistered ??= registerTsx(tsx));
    namespace = (await import(url)) as object;
  } catch (cause) {
    if (hasCode(cause, "LK_NESTED_SYSTEM")) throw cause;
    const remedy =
      typescript && tsxRegistered === undefined
        ? "Install tsx (`npm install -D tsx`), or run the output of tsc."
        : "Keep the actor in a module that Node can import by itself.";
    const message = `A thread could not import ${url}: ${messageOf(cause)}. ${remedy}`;
    throw new LkError("LK_ACTOR_LOAD_FAILED", message, { cause });
  }
  // CommonJS puts its exports under `default`.
  const fallback: unknown = "default" in namespace ? namespace.default : undefined;
  const exported = [...Object.values(namespace), ...Object.values(fallback ?? {})];
  const [actor, twin] = new Set(exported.filter(isActor).filter((each) => each.name === name));
  if (actor === undefined || twin !== undefined) {
    const problem = twin === undefined ? "does not export an actor" : "exports several actors";
    throw new LkError(
      "LK_ACTOR_NOT_EXPORTED",
      `${url} ${problem} named "${name}". Export exactly one: \`export const x = defineActor(...)\`.`,
    );
  }
  loaded.set(`${name} ${url}`, actor);
  return actor;
}

/**
 * Hooks that the main thread has do not reach a worker, so tsx is registered again: the one that
 * runs the program or else, for a TypeScript actor, the project's own. Without either, Node's own
 * type stripping is left to do the job.
 */
function findTsx(url: string, typescript: boolean): NodeJS.Require | undefined {
  const running = process.execArgv.find((flag) => /[\\/]tsx[\\/]dist[\\/]loader\.mjs$/.test(flag));
  if (!typescript && running === undefined && !process.execArgv.includes("tsx")) return undefined;
  try {
    const require = createRequire(running ?? url);
    require.resolve("tsx/cjs/api");
    return require;
  } catch {
    return undefined;
  }
}

async function registerTsx(require: NodeJS.Require): Promise<void> {
  // The CommonJS build of this API cannot find its own hooks.
  const file = require.resolve("tsx/esm/api").replace(/\.cjs$/, ".mjs");
  ((await import(pathToFileURL(file).href)) as TsxApi).register();
  // A package without "type": "module" is compiled to CommonJS.
  (require("tsx/cjs/api") as TsxApi).register();
}
