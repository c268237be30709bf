import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MessageChannel, Worker } from "node:worker_threads";
import { type Children, type Supervisor, type System, startSystem } from "@lk/actors";
import { openStore, type Store } from "@lk/store";
import type { Scope } from "@lk/watch";
import { type Endpoint, type Remote, wrap } from "comlink";

/** Runs children under a leader, so that they pay for supervision and for the term's checks. */
export async function lead<Specs extends Children>(
  scope: Scope,
  children: Specs,
  { threads, url = "memory:" }: { threads: number; url?: string },
): Promise<{ store: Store; system: System; supervisor: Supervisor<Specs> }> {
  const store = await openStore(url);
  scope.defer(store);
  const system = await startSystem({ store, threads });
  scope.defer(system);
  const supervisor = await system.supervise({ name: "bench", leader: {}, children });
  return { store, system, supervisor };
}

/** A folder that goes with the scope. */
export function newFolder(scope: Scope): string {
  const folder = mkdtempSync(join(tmpdir(), "lk-bench-"));
  scope.defer(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Starts one of the files in cases/threads/ on a bare worker. */
export function startWorker(scope: Scope, name: string, data?: unknown): Worker {
  const worker = new Worker(new URL(`cases/threads/${name}.js`, import.meta.url), {
    workerData: data,
  });
  scope.defer(() => worker.terminate());
  return worker;
}

/** Starts the worker that comlink serves. */
export function startComlink<Api>(scope: Scope): Remote<Api> {
  const { port1, port2 } = new MessageChannel();
  startWorker(scope, "comlink").postMessage(port2, [port2]);
  const root = wrap<Api>(port1 as unknown as Endpoint);
  // This also keeps the root proxy from being collected, which would close the port.
  scope.defer(() => root && port1.close());
  return root;
}
