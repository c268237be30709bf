/** A flat event of eight fields, about 150 bytes as JSON. */
export interface SmallEvent {
  readonly sequence: number;
  readonly type: string;
  readonly collection: string;
  readonly key: string;
  readonly node: string;
  readonly revision: number;
  readonly state: string;
  readonly healthy: boolean;
}

export function smallEvent(sequence: number): SmallEvent {
  return {
    sequence,
    type: "update",
    collection: "tasks",
    key: "web.17.k3j2h4g5f6",
    node: "node-04",
    revision: 1_000_000 + sequence,
    state: "running",
    healthy: true,
  };
}

/** The sum of the sequence numbers from 0 up to `count`. */
export function sumBelow(count: number): number {
  return (count * (count - 1)) / 2;
}

/** The same event with a list of nested parts, about 10 KB as JSON. */
export function largeEvent(sequence: number): SmallEvent & { readonly tasks: unknown } {
  return { ...smallEvent(sequence), tasks: TASKS };
}

const TASKS = Array.from({ length: 50 }, (_, slot) => ({
  id: `web.${slot}.k3j2h4g5f6`,
  status: { state: "running", since: 1_700_000_000 + slot, healthy: true },
  addresses: [`10.0.0.${slot}`, `10.0.1.${slot}`],
  ports: [{ target: 80, published: 30_000 + slot }],
  labels: { tier: "front" },
}));

/** The two events with which calls and topics are run. Targets are for the first. */
export const PAYLOADS = [
  { suffix: "", size: "150 B", make: smallEvent, small: true },
  { suffix: "-10kb", size: "10 KB", make: largeEvent, small: false },
] as const;
