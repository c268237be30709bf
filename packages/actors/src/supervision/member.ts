import type { Exit } from "../host/placement.js";
import type { TreeRun } from "./tree.js";

/** How one start of a member is to go. */
export interface Start {
  readonly run: TreeRun;
  /** Hears of an exit after the start has succeeded, unless `stop()` brought it about. */
  onExit(exit: Exit, member: Member): void;
  /** Set on a restart. */
  readonly after?: { readonly cause: unknown } | undefined;
  /** True if a failure will reach the user as a rejection, and so needs no report. */
  readonly awaited: boolean;
}

/** What a supervisor starts and stops: an actor, or a set of them. It can be started again. */
export interface Member {
  /** Rejects only once all that it had started is gone again. */
  start(start: Start): Promise<void>;
  /** Resolves when it is not running. Repeatable, and never rejects. */
  stop(): Promise<void>;
  /** Says that it is not about to start again, so calls are refused rather than kept for it. */
  retire(): void;
  /** Undoes `retire`, because its supervisor is about to start it again. */
  revive(): void;
}
