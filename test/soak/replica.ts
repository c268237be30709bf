import { child, refOf, type Supervisor, type System, startSystem } from "@lk/actors";
import { connect, pluginHost } from "@lk/actors/plugins";
import { openStore, type Store } from "@lk/store";
import type { Scope } from "@lk/watch";
import { carrier } from "./carrier.ts";
import { ledger } from "./ledger.ts";
import { lookout } from "./lookout.ts";
import { shipper } from "./shipper.ts";
import type { Tally } from "./tally.ts";

export const LEASE = "soak";
export const TTL_MS = 30_000;

/** One system, with a store of its own on the shared database. */
export interface Replica {
  readonly name: string;
  readonly store: Store;
  readonly system: System;
  readonly supervisor: Supervisor;
  readonly pluginThreadId: number;
  /** Asks the shipper, wherever it runs, which asks the ledger, which writes. */
  bill(): Promise<void>;
}

/** Starts a replica that closes with `scope`, and fails it if an actor crashes or is abandoned. */
export async function startReplica(
  scope: Scope,
  name: string,
  url: string,
  tally: Tally,
): Promise<Replica> {
  const onError = (error: unknown): void => scope.fail(error);
  const store = await openStore(url, { onError });
  scope.defer(store);
  const system = await startSystem({ store, threads: 2, onError });
  scope.defer(system);

  const host = await system.spawn(pluginHost(carrier), undefined);
  await using connection = await connect(scope, host, undefined);
  const pluginThreadId = await connection.ask.threadId();

  const books = child(ledger, { tally });
  const supervisor = await system.supervise({
    name: LEASE,
    leader: { ttlMs: TTL_MS },
    children: {
      ledger: books,
      shipper: child(shipper, { tally, ledger: refOf(books), carrier: host }),
      lookout: child(lookout, { tally, store }),
    },
  });
  const bill = (): Promise<void> => supervisor.children.shipper.ask.bill();
  return { name, store, system, supervisor, pluginThreadId, bill };
}
