import { type Collection, collection } from "@lk/store";

/**
 * - starting: committed before `create` is called.
 * - ready: it can be allocated.
 * - reserved: handed out until a deadline, unless confirmed.
 * - allocated: handed out until released.
 * - unhealthy: it no longer counts, and is destroyed once nobody has it.
 * - shutdown: committed before `destroy` is called. It is final.
 */
export type ServerState =
  "starting" | "ready" | "reserved" | "allocated" | "unhealthy" | "shutdown";

/** What selectors match: a server fits a selector if it has every one of its pairs. */
export type Labels = Readonly<Record<string, string>>;

/** One server of a fleet. */
export interface Server<Details = unknown> {
  /** No other server ever has it. */
  readonly id: string;
  readonly state: ServerState;
  /** That of the template it was made from. */
  readonly generation: number;
  /** From the driver's `create`. */
  readonly labels: Labels;
  /** From the driver's `create`. */
  readonly node?: string | undefined;
  /** From the driver's `create`, so it is undefined until that has returned. */
  readonly details: Details;
  /** Of the request that has it. */
  readonly requestId?: string | undefined;
  /** From the request that has it. */
  readonly metadata?: unknown;
  /** When its reservation ends, as a wall time in ms. */
  readonly reservedUntil?: number | undefined;
}

/** A server in the store, keyed by its id. */
export interface ServerRecord extends Server {
  /** Rises with each write, which tells a late change from a new one. */
  readonly writes: number;
}

/** A number of servers, or a share such as "25%". */
export type Amount = number | `${number}%`;

/** How servers of an old template are replaced. Those that are handed out never are. */
export type UpdateStrategy =
  | { readonly type: "recreate" }
  | {
      readonly type: "rolling";
      /** How many more than wanted may exist meanwhile. Default "25%", rounded up. */
      readonly surge?: Amount;
      /** How many fewer than wanted may be ready meanwhile. Default "25%", rounded down. */
      readonly unavailable?: Amount;
    };

/** Keeps `buffer` servers spare, or that share of all, within `min` and `max` servers in all. */
export interface AutoscalePolicy {
  readonly buffer: Amount;
  /** Default 1. */
  readonly min?: number;
  readonly max: number;
}

/** What a fleet should be, keyed by its name. */
export interface FleetRecord {
  /** How many servers there should be, those that are handed out included. */
  readonly size: number | AutoscalePolicy;
  readonly template?: unknown;
  readonly generation: number;
  readonly strategy: UpdateStrategy;
  /** The supervised actor that last ran it under a leader. */
  readonly runner?: { readonly path: string; readonly lease: string; readonly term: number };
}

/** Where a fleet's ids have got to. The prefix keeps them apart from those of a lost store. */
export interface IdRecord {
  readonly prefix: string;
  readonly last: number;
}

/** What each fleet should be. */
export const fleets: Collection<FleetRecord> = collection("lk.fleets");
/** Where each fleet's ids have got to. */
export const fleetIds: Collection<IdRecord> = collection("lk.fleet-ids");

/** The collections of one fleet. */
export interface FleetCollections {
  readonly servers: Collection<ServerRecord>;
  /** The id of the server that each request has. */
  readonly requests: Collection<string>;
}

/** Each fleet has its own, so that it watches no other's servers. */
export function collectionsOf(fleet: string): FleetCollections {
  return {
    servers: collection(`lk.servers.${fleet}`),
    requests: collection(`lk.requests.${fleet}`),
  };
}

/** The server as users see it. */
export function describe<Details>(record: ServerRecord): Server<Details> {
  const { writes: _writes, ...server } = record;
  return server as Server<Details>;
}
