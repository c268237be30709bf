import { LkError } from "@lk/watch";
import { invalid, messageOf } from "@lk/watch/internal";
import type { Pool, PoolConfig } from "pg";
import type { PostgresOptions, PostgresPool } from "./options.js";

/** A store's connections. */
export interface Pools {
  /** For commits and reads. */
  readonly data: PostgresPool;
  /** For taking and releasing leases, which wait for the head's lock. */
  readonly elections: Pool;
  /** For renewals and hints, so that no amount of other work can hold up a renewal. */
  readonly control: Pool;
  /** What must not be shown in a message. */
  readonly secrets: readonly string[];
  /** Ends the pools that are lk's own. */
  end(): Promise<unknown>;
}

/** Makes the pools, which connect on first use. */
export async function makePools(
  url: URL,
  options: PostgresOptions,
  timeoutMs: number,
): Promise<Pools> {
  const { pool, ssl } = options;
  const theirs = (pool as Partial<Pool> | undefined)?.options;
  if (pool !== undefined && theirs === undefined) throw invalid("pool", "a pg.Pool", typeof pool);
  // pg hides the password from a spread.
  const config: PoolConfig = theirs
    ? { ...theirs, password: theirs.password }
    : { connectionString: url.href, ...(ssl !== undefined && { ssl }) };
  const PoolClass = pool === undefined ? await loadDriver() : (pool.constructor as typeof Pool);
  const make = (max: number): Pool =>
    new PoolClass({
      fallback_application_name: "lk",
      ...config,
      min: 0,
      max,
      keepAlive: true,
      allowExitOnIdle: true,
      connectionTimeoutMillis: timeoutMs,
      // One that was lost while idle is dropped by the pool, and the next call makes another.
    }).on("error", () => {});
  const [control, elections] = [make(4), make(2)];
  const own = pool === undefined ? make(3) : undefined;
  return {
    data: pool ?? (own as Pool),
    elections,
    control,
    secrets: secretsOf(url, config),
    end: () => Promise.all([control.end(), elections.end(), own?.end()]),
  };
}

function secretsOf({ password, searchParams }: URL, config: PoolConfig): string[] {
  const decoded = new URLSearchParams(`p=${password.replaceAll("+", "%2B")}`).get("p");
  const all = [password, decoded, searchParams.get("password"), config.password];
  return all.filter((secret): secret is string => typeof secret === "string" && secret !== "");
}

async function loadDriver(): Promise<typeof Pool> {
  // Through a variable, so that a bundler does not insist on a package that is optional.
  const name = "pg";
  try {
    return ((await import(/* webpackIgnore: true */ name)) as { default: { Pool: typeof Pool } })
      .default.Pool;
  } catch (error) {
    const why = messageOf(error).split("\n")[0];
    throw new LkError(
      "LK_DRIVER_MISSING",
      `A "postgres:" store needs pg: run \`npm install pg\`. (${why})`,
    );
  }
}
