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
