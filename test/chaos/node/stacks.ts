import { randomInt } from "node:crypto";
import { applyStack, type ServiceSpec, type StackReport, type StackSpec } from "@lk/alloc";
import type { Store } from "@lk/store";
import { DELIBERATE } from "../history/events.ts";
import { history, settings } from "./self.ts";

const SETTLE_WITHIN_MS = 4_000;

/** The three stacks just fit the shared subnet and ports, so what is freed is soon reused. */
function chooseStack(name: string): StackSpec {
  const service = (name: string): ServiceSpec => ({
    name,
    replicas: randomInt(1, 4),
    networks: [{ network: "net" }],
    ports: [
      {
        target: { first: 80, last: 80 },
        published: { first: 8_000, last: 8_006 },
        protocol: "tcp",
        mode: "ingress",
      },
    ],
  });
  return {
    name,
    networks: [{ name: "net", sharedName: "shared", subnets: [{ subnet: "10.9.0.0/27" }] }],
    services: [service(`a${randomInt(2)}`), service(`b${randomInt(2)}`)],
  };
}

function holdingsOf({ services, tasks }: StackReport): Record<string, string> {
  const held: Record<string, string> = {};
  for (const { name, vips, ports } of services.filter(({ state }) => state === "allocated")) {
    held[`the address of ${name}`] = `${vips["net"]?.[0]}`;
    held[`the port of ${name}`] = `${ports[0]?.published}`;
  }
  for (const { service, slot, addresses, state } of tasks) {
    if (state === "allocated") held[`task ${slot} of ${service}`] = `${addresses["net"]?.[0]}`;
  }
  return held;
}

/** Changes this node's stack. It has succeeded once all of that is allocated. */
export async function changeStack(store: Store): Promise<boolean> {
  const stack = `stack${settings.slot}`;
  let whole = false;
  await history.perform("stack", { stack }, async () => {
    const applied = await applyStack(store, chooseStack(stack));
    const signal = AbortSignal.timeout(SETTLE_WITHIN_MS);
    const report = await applied.settled({ signal }).catch((error: unknown) => {
      if (error !== signal.reason) throw error;
      throw Object.assign(new Error("Gave up waiting."), { code: DELIBERATE });
    });
    whole = [...report.services, ...report.tasks].every(({ state }) => state === "allocated");
    return holdingsOf(report);
  });
  return whole;
}
