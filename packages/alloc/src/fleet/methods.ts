import { isDeepStrictEqual } from "node:util";
import { type ActorContext, reentrant } from "@lk/actors";
import { LkError } from "@lk/watch";
import { type Books, UNCLAIMED } from "./books.js";
import { checkAutoscale, checkServers, checkStrategy } from "./checks.js";
import type { AllocateRequest, Counter } from "./counter.js";
import { markUnhealthy } from "./keeper.js";
import { desiredSize } from "./plan.js";
import {
  type AutoscalePolicy,
  describe,
  type FleetRecord,
  fleets,
  type Server,
  type ServerState,
  type UpdateStrategy,
} from "./records.js";
import type { Roster } from "./roster.js";

/** How a fleet stands: how many servers it wants, and how many it has in each state. */
export interface FleetStatus extends Readonly<Record<ServerState, number>> {
  readonly desired: number;
  /** That of the current template. */
  readonly generation: number;
}

/** A fleet's methods. They run side by side, and each resolves once its change is committed. */
export interface FleetMethods<Template, Details> {
  /** Hands out a ready server. @throws `LK_FLEET_EXHAUSTED` if there is none, after `waitMs`. */
  allocate(request: AllocateRequest): Promise<Server<Details>>;
  /** Makes a reservation last until release. @throws `LK_RESERVATION_EXPIRED` */
  confirm(requestId: string): Promise<Server<Details>>;
  /**
   * Has a server that was handed out destroyed and replaced. False if nobody has it or, when
   * `requestId` is given, if somebody else has.
   */
  release(id: string, requestId?: string): Promise<boolean>;
  /** Has a server replaced. If it is allocated, it is destroyed only once released. */
  markUnhealthy(id: string): Promise<boolean>;
  /** Sets the number of servers, and turns autoscaling off. */
  scale(replicas: number): Promise<void>;
  /** Lets the number of servers follow demand, until the next `scale`. */
  autoscale(policy: AutoscalePolicy): Promise<void>;
  /** Replaces the spare servers with ones from this template, if it differs. Default: rolling. */
  update(template: Template, strategy?: UpdateStrategy): Promise<void>;
  /** How the fleet stands now. */
  status(): Promise<FleetStatus>;
  /** Every server that has a record, in any state. */
  servers(): Server<Details>[];
}

/** The methods of the fleet with this name. */
export function methodsOf<Template, Details>(
  ctx: ActorContext,
  name: string,
  { books, roster, counter }: { books: Books; roster: Roster; counter: Counter },
): FleetMethods<Template, Details> {
  const amend = (changes: (fleet: FleetRecord) => Partial<FleetRecord>): Promise<void> =>
    ctx.store.transact(async (tx) => {
      const fleet = (await tx.get(fleets, name))?.value as FleetRecord;
      tx.put(fleets, name, { ...fleet, ...changes(fleet) });
    });
  const methods: FleetMethods<Template, Details> = {
    allocate: async (request) => describe(await counter.allocate(request, () => ctx.callSignal)),
    confirm: (requestId) =>
      books.transact(async ({ heldBy, put }) => {
        const held = await heldBy(requestId);
        if (held === undefined) throw expired(requestId);
        const confirmed = { state: "allocated", reservedUntil: undefined } as const;
        return describe(held.state === "reserved" ? put(held, confirmed) : held);
      }),
    release: (id, requestId) =>
      books.change(id, ({ requestId: holder }) => {
        const isTheirs = holder !== undefined && holder === (requestId ?? holder);
        return isTheirs && { state: "shutdown", ...UNCLAIMED };
      }),
    markUnhealthy: (id) => markUnhealthy(books, id),
    scale: (replicas) => amend(() => ({ size: checkServers("replicas", replicas) })),
    autoscale: (policy) => amend(() => ({ size: checkAutoscale(policy) })),
    update: (template, strategy = { type: "rolling" }) =>
      ctx.store.transact(async (tx) => {
        const before = (await tx.get(fleets, name))?.value as FleetRecord;
        const after = { ...before, template, strategy: checkStrategy(strategy) };
        // First, so that a template which is not JSON is refused in the store's own words.
        tx.put(fleets, name, after);
        // Compared as it is stored, which is without the fields that are undefined.
        const stored = JSON.parse(JSON.stringify(after)) as FleetRecord;
        if (isDeepStrictEqual(stored.template, before.template)) return;
        tx.put(fleets, name, { ...after, generation: before.generation + 1 });
      }),
    async status() {
      const fleet = (await ctx.store.get(fleets, name))?.value as FleetRecord;
      const counts = roster.counts();
      const desired = desiredSize(fleet, counts.allocated + counts.reserved);
      return { desired, generation: fleet.generation, ...counts };
    },
    servers: () => roster.list().map((server) => describe(server)),
  };
  const entries = Object.entries(methods).map(([key, method]) => [key, reentrant(method)]);
  return Object.fromEntries(entries) as typeof methods;
}

function expired(requestId: string): LkError {
  const message = `The requestId ${JSON.stringify(requestId)} has no server. Allocate again.`;
  return new LkError("LK_RESERVATION_EXPIRED", message);
}
