import type { Backoff } from "@lk/watch";
import { checkDuration, checkServers, demand } from "./checks.js";
import { checkPlacement } from "./counter.js";
import type { Driver } from "./driver.js";
import type { Placement } from "./roster.js";

/** What a fleet is made of, and how it treats its driver. */
export interface FleetDefinition<Template = unknown, Details = unknown> {
  /** Names the actor, and the fleet's records in the store. */
  readonly name: string;
  /** As for `defineActor`: with it, the fleet and its driver run on a worker thread. */
  readonly url?: string;
  readonly driver: Driver<Template, Details>;
  /** For requests that give none, and for scaling down. Default "packed". */
  readonly placement?: Placement;
  /** How many servers may be starting at once. Default 64. */
  readonly concurrency?: number;
  /** How long one `create`, `destroy` or `list` may take. Default 300,000. */
  readonly timeoutMs?: number;
  /** How often each server is checked, and how long a check may take. Default 5,000. */
  readonly checkEveryMs?: number;
  /** The pause after a failed `create`, `destroy` or `list`. Default 100 ms to 30,000 ms. */
  readonly backoff?: Backoff;
  /** Hears each failure of the driver. Left out, the system's `onError` hears one a minute. */
  readonly onError?: (error: unknown) => void;
}

/** A definition, checked and complete. */
export type Settings = Required<Omit<FleetDefinition, "url" | "onError">> &
  Pick<FleetDefinition, "onError">;

export function settingsOf(definition: FleetDefinition): Settings {
  const { name, driver, concurrency = 64, backoff = { minMs: 100, maxMs: 30_000 } } = definition;
  demand(typeof name === "string" && name.length <= 100, "name", "at most 100 characters", name);
  const complete = typeof driver?.create === "function" && typeof driver.destroy === "function";
  demand(complete, "driver", "an object with create() and destroy()", driver);
  demand(
    checkServers("concurrency", concurrency, 1) <= 1_000,
    "concurrency",
    "at most 1,000",
    concurrency,
  );
  checkDuration("backoff.maxMs", backoff.maxMs, checkDuration("backoff.minMs", backoff.minMs));
  return {
    ...definition,
    concurrency,
    backoff,
    placement: checkPlacement(definition.placement ?? "packed"),
    timeoutMs: checkDuration("timeoutMs", definition.timeoutMs ?? 300_000),
    checkEveryMs: checkDuration("checkEveryMs", definition.checkEveryMs ?? 5_000),
  };
}
