import type { Job, JobState } from "./job.js";
import type { Lane } from "./lane.js";

/** A job while the broker has it. */
export class Entry {
  readonly job: Job;
  readonly priority: number;
  readonly order: number;
  readonly arrival: number;
  /** Its own queue, until it is set aside in the failed or the superseded one. */
  lane: Lane;
  /** Undefined once it is set aside, which frees the key. */
  key: string | undefined;
  /** "gone" is final, so a heap can leave such an entry where it is and skip it later. */
  state: JobState | "gone" = "gone";
  attempts: number;
  /** While it is waiting, by the clock of the heap that it is in. */
  dueAt = 0;

  constructor(job: Job, lane: Lane, arrival: number) {
    this.job = job;
    this.priority = job.priority ?? 0;
    this.order = job.order ?? arrival;
    this.arrival = arrival;
    this.lane = lane;
    this.key = job.key;
    this.attempts = job.attempts ?? 0;
  }
}

/** Higher priority first, and then the older. */
export function byUrgency(a: Entry, b: Entry): number {
  return b.priority - a.priority || a.order - b.order || a.arrival - b.arrival;
}
