import { AsyncLocalStorage } from "node:async_hooks";
import type { Scope } from "@lk/watch";
import type { OutgoingCall } from "./outgoing.js";

/** A stretch of an actor's work, which follows its code across awaits. */
export interface Activity {
  /** The actor's context, which owns the calls that this work makes. */
  readonly scope: Scope;
  /** Stands for the actor's tree: see `Call.origin`. */
  readonly tree: object;
  /** True while others may be waiting for this work, so that its asks can close a cycle. */
  readonly blocking: boolean;
  /** Aborts when the work is no longer wanted. */
  readonly signal: AbortSignal;
  /** The asks that it has under way, if it is blocking. */
  asks: Set<OutgoingCall> | undefined;
}

/** Which actor's code is running, if any. */
export const activities: AsyncLocalStorage<Activity> = new AsyncLocalStorage();
