/** One term of a lease, in wall times. `to` is null while it lasts. */
export interface Term {
  readonly lease: string;
  readonly term: number;
  readonly holder: string;
  readonly from: number;
  readonly to: number | null;
}

/** A top-level supervisor. */
export interface SupervisorStatus {
  readonly name: string;
  readonly role: "leader" | "follower" | "everywhere" | "failed";
  readonly lease: { readonly holder: string | null; readonly term: number } | undefined;
  readonly restarts: number;
}

/** A thread that hosts actors. */
export interface ThreadStatus {
  readonly threadId: number;
  readonly supervisor: string | undefined;
  readonly responsive: boolean;
  readonly actors: number;
  readonly mailbox: number;
  readonly heapBytes: number;
}

/** A living actor. */
export interface ActorStatus {
  readonly path: string;
  readonly threadId: number;
  readonly state: "starting" | "running" | "stopping";
  readonly mailbox: number;
  readonly watchLag: number;
  readonly restarts: number;
  readonly owns: Readonly<Record<string, number>>;
}

/** One reading of a gauge. */
export interface GaugeReading {
  readonly name: string;
  readonly of: string;
  readonly values: Readonly<Record<string, number>>;
}

/** What the page reads of the answer to `v1/status`. */
export interface Report {
  readonly id: string;
  readonly open: boolean;
  readonly store: object | undefined;
  readonly supervisors: readonly SupervisorStatus[];
  readonly threads: readonly ThreadStatus[];
  readonly actors: readonly ActorStatus[];
  readonly gauges: readonly GaugeReading[];
  readonly terms: readonly Term[];
}
