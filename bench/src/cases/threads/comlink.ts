import { parentPort } from "node:worker_threads";
import { type Endpoint, expose } from "comlink";

const watches = new Map<number, () => void>();

const api = {
  echo: (event: unknown): unknown => event,
  watch(count: number): void {
    for (let id = 0; id < count; id++) watches.set(id, () => {});
  },
  cancel: (id: number): boolean => watches.delete(id),
  watches: (): number => watches.size,
};

export type ComlinkApi = typeof api;

parentPort?.once("message", (port: Endpoint) => expose(api, port));
