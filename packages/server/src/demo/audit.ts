import type { StackReport } from "@lk/alloc";

/** Something that is allocated, and to whom. */
export type Holding = readonly [what: string, holder: string];

/** Every subnet, gateway, address and reserved port in the report. */
export function holdingsOf({ networks, services, tasks }: StackReport): Holding[] {
  const each = (things: readonly string[], holder: string): Holding[] =>
    things.map((what) => [what, holder]);
  const distinct = new Map(networks.map((network) => [network.sharedName, network]));
  return [
    ...[...distinct.values()].flatMap(({ name, subnets, gateways }) =>
      each([...subnets, ...gateways], `network ${name}`),
    ),
    ...services.flatMap(({ name, vips, ports }) => {
      const reserved = ports
        .filter(({ mode }) => mode === "ingress")
        .map(({ hostIp = "*", published, protocol }) => `${hostIp}:${published}/${protocol}`);
      return each([...Object.values(vips).flat(), ...reserved], `service ${name}`);
    }),
    ...tasks.flatMap(({ service, slot, addresses }) =>
      each(Object.values(addresses).flat(), `task ${service}.${slot}`),
    ),
  ];
}

/** Describes all that `final` gives out twice, and all of `earlier` that it no longer has. */
export function audit(final: readonly Holding[], earlier: readonly Holding[]): string[] {
  const faults: string[] = [];
  const holders = new Map<string, string>();
  for (const [what, holder] of final) {
    if (holders.has(what)) faults.push(`${what} went to both ${holders.get(what)} and ${holder}.`);
    holders.set(what, holder);
  }
  for (const [what, holder] of earlier) {
    if (holders.get(what) !== holder) faults.push(`${holder} lost ${what}.`);
  }
  return faults;
}
