import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Ref } from "@lk/actors";
import { defineFleet, type FleetMethods } from "@lk/alloc";
import { DELIBERATE } from "../history/events.ts";
import { history } from "./self.ts";

const FORGOTTEN_AFTER_MS = 4_000;
const FINAL_SIZE = 3;

export type Fleet = Ref<FleetMethods<unknown, unknown>>;

export const fleet = defineFleet({
  name: "fleet",
  url: import.meta.url,
  backoff: { minMs: 10, maxMs: 100 },
  onError: () => {},
  driver: {
    async create() {
      await sleep(randomInt(30));
      if (randomInt(20) === 0) throw Object.assign(new Error("Failed."), { code: DELIBERATE });
    },
    destroy: ({ id }) => history.record({ type: "destroyed", server: id }),
  },
});

/** Asks twice with one id, whatever came of the first time, and then gives the server back. */
export async function useServer(ref: Fleet): Promise<boolean> {
  const requestId = `${Date.now()} ${history.newId()}`;
  const allocate = (): Promise<string | undefined> =>
    history.perform("allocate", { requestId }, async () => {
      return (await ref.ask.allocate({ requestId, waitMs: 200 })).id;
    });
  const first = await allocate();
  await sleep(randomInt(400));
  const server = (await allocate()) ?? first;
  return server !== undefined && (await release(ref, server));
}

/** Scales up and down, so that scale-downs race with allocations. */
export async function resize(ref: Fleet): Promise<boolean> {
  const scaled = await history.attempt("scale", null, () => ref.ask.scale(randomInt(3, 16)));
  await releaseOlder(ref, Date.now() - FORGOTTEN_AFTER_MS);
  return scaled;
}

/** Whether the fleet has come to rest, with every server given back. */
export async function isFleetSettled(ref: Fleet): Promise<boolean> {
  await releaseOlder(ref, Infinity);
  await ref.ask.scale(FINAL_SIZE);
  const servers = await ref.ask.servers();
  return servers.length === FINAL_SIZE && servers.every(({ state }) => state === "ready");
}

function release(ref: Fleet, server: string): Promise<boolean> {
  return history.attempt("release", { server }, () => ref.ask.release(server));
}

/** The servers of clients that were killed would otherwise use up the fleet. */
async function releaseOlder(ref: Fleet, wallTime: number): Promise<void> {
  const servers = await ref.ask.servers();
  const old = servers.filter(({ requestId }) => Number.parseInt(requestId ?? "") < wallTime);
  await Promise.all(old.map(({ id }) => release(ref, id)));
}
