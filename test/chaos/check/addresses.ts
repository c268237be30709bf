import { groupBy } from "./group-by.ts";
import type { History } from "./history.ts";

/** A time for which something certainly had an address or a port. */
interface Tenure {
  readonly resource: string;
  readonly holder: string;
  readonly from: number;
  readonly until: number;
}

/**
 * No address or port has two holders, and none changes under its holder. A stack has what its
 * report says until it is next applied, and for longer if the next report has the same holder.
 */
export function* checkAddresses(history: History): Iterable<string> {
  const tenures: Tenure[] = [];
  for (const [stack, own] of groupBy(history.operations("stack"), ({ input }) => input.stack)) {
    for (const [index, { output, endedAt }] of own.entries()) {
      const next = own[index + 1];
      for (const [name, resource] of Object.entries(output ?? {})) {
        const [holder, kept] = [`${name} in ${stack}`, next?.output?.[name]];
        if (kept !== undefined && kept !== resource) {
          yield `Nothing asked for it, yet ${holder} went from ${resource} to ${kept}.`;
        }
        const until = (kept === resource ? next?.endedAt : next?.beganAt) ?? Infinity;
        tenures.push({ resource, holder, from: endedAt, until });
      }
    }
  }
  tenures.sort((a, b) => a.from - b.from);
  for (const [resource, own] of groupBy(tenures, ({ resource }) => resource)) {
    let longest: Tenure | undefined;
    for (const tenure of own) {
      if (longest && longest.holder !== tenure.holder && tenure.from <= longest.until) {
        yield `${resource} was both ${longest.holder} and ${tenure.holder}.`;
      }
      if (longest === undefined || tenure.until > longest.until) longest = tenure;
    }
  }
}
