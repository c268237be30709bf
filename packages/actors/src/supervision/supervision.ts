import { LkError, type Scope } from "@lk/watch";
import { messageOf } from "@lk/watch/internal";
import type { Exit } from "../host/placement.js";
import { Budget } from "./budget.js";
import type { Member, Start } from "./member.js";
import type { Policy, Restart } from "./spec.js";

/** A supervisor's child, with the rule for restarting it. */
export interface Child {
  readonly member: Member;
  readonly restart: Restart;
}

/** What is the same for every life of a supervisor. */
export interface Plan {
  readonly path: string;
  readonly policy: Policy;
  readonly children: readonly Child[];
}

/** How one life of a supervisor starts. */
export interface SupervisionStart extends Omit<Start, "onExit"> {
  /** Hears that it has given up, after the start had succeeded. */
  onExit(exit: Exit): void;
  /** Asked when a child's first start fails. True restarts it; otherwise the whole start fails. */
  retry?(error: unknown): boolean;
  /** Hears that a child has ended and will not be restarted. */
  onFinished?(exit: Exit): void;
}

/** Restarts that must not overlap wait in one lane. */
interface Lane {
  last?: Promise<unknown>;
}

interface Ward extends Child, Lane {
  state: "unborn" | "down" | "up" | "finished";
}

/**
 * One life of a supervisor: it starts its children in order, and keeps them running until stopped.
 */
export class Supervision {
  readonly #plan: Plan;
  readonly #start: SupervisionStart;
  readonly #wards: Ward[];
  #lane: Lane | undefined;
  #budget: Budget | undefined;
  /** The child whose init a restart is waiting for. */
  #restarting: Ward | undefined;
  /** Owns the backoff timers. */
  #scope: Scope | undefined;
  #started = false;
  #stopping: Promise<void> | undefined;
  #exhausted: LkError | undefined;

  constructor(plan: Plan, start: SupervisionStart) {
    this.#plan = plan;
    this.#start = start;
    this.#wards = plan.children.map(({ member, restart }) => ({
      member,
      restart,
      state: "unborn",
    }));
  }

  get #active(): boolean {
    return this.#stopping === undefined && this.#start.run.active;
  }

  /** Resolves when every child has started. Rejects, with all stopped again, if they cannot. */
  async start(): Promise<void> {
    for (const { member } of this.#wards) member.revive();
    try {
      for (const ward of this.#wards) await this.#inLane(ward, () => this.#startFirst(ward));
      if (!this.#active) throw this.#exhausted ?? interrupted(this.#plan.path);
      this.#started = true;
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  /** In place of `start`: takes over a lone child that was started without it, and has exited. */
  adopt(exit: Exit): void {
    this.#started = true;
    for (const ward of this.#wards) this.#exited(ward, exit);
  }

  /** Stops the children for good, as at the end of a run: calls kept for them are refused. */
  async retire(): Promise<void> {
    await this.stop();
    for (const { member } of this.#wards) member.retire();
  }

  /** Stops the children, last first. Repeatable, and never rejects. */
  stop(): Promise<void> {
    // From a microtask, so that `#stopping` is set before any child hears of it.
    return (this.#stopping ??= Promise.resolve().then(async () => {
      await this.#scope?.close();
      await this.#stopAll(this.#wards);
    }));
  }

  async #startFirst(ward: Ward): Promise<void> {
    if (!this.#active) return;
    const { after, awaited } = this.#start;
    try {
      await this.#startOne(ward, after, awaited);
    } catch (error) {
      if (!this.#active) return;
      if (!this.#start.retry?.(error)) throw error;
      if (ward.restart === "temporary") this.#finish(ward);
      else await this.#restart(ward, error);
    }
  }

  async #startOne(ward: Ward, after: Start["after"], awaited: boolean): Promise<void> {
    const onExit = (exit: Exit): void => this.#exited(ward, exit);
    // Marked first, because its exit can be heard before this function resumes.
    ward.state = "up";
    try {
      await ward.member.start({ run: this.#start.run, onExit, after, awaited });
    } catch (error) {
      ward.state = "down";
      throw error;
    }
  }

  #exited(ward: Ward, exit: Exit): void {
    ward.state = "down";
    if (!this.#active) return;
    if (ward.restart === "permanent" || (ward.restart === "transient" && exit.crashed)) {
      // Its init may be waiting for this one, whose restart would wait for it in turn.
      const restarting = this.#restarting;
      if (restarting !== undefined && this.#overtaken(restarting)) void restarting.member.stop();
      void this.#inLane(ward, () => this.#restart(ward, exit.cause));
    } else {
      this.#finish(ward);
      this.#start.onFinished?.(exit);
    }
  }

  #finish(ward: Ward): void {
    ward.state = "finished";
    ward.member.retire();
  }

  /** Goes on until the children concerned are up, or the budget is spent. Never rejects. */
  async #restart(first: Ward, firstCause: unknown): Promise<void> {
    let [failed, cause] = [first, firstCause];
    for (let attempt = 1; this.#active && failed.state === "down"; attempt++) {
      this.#scope ??= this.#start.run.tree.scope.child("backoff");
      this.#budget ??= new Budget(this.#plan.policy, this.#scope);
      const delayMs = this.#budget.spend(cause, attempt);
      if (delayMs === undefined) return this.#giveUp(cause);
      const affected = this.#affectedBy(failed);
      await this.#stopAll(affected);
      for (const ward of affected) if (ward.restart === "temporary") this.#finish(ward);
      if (delayMs > 0) await this.#scope.sleep(delayMs).catch(() => {});
      try {
        for (failed of affected.filter((ward) => ward.state === "down")) {
          if (!this.#active || this.#overtaken(failed)) return;
          this.#restarting = failed;
          await this.#startOne(failed, { cause }, false);
        }
        return;
      } catch (error) {
        if (this.#overtaken(failed)) return;
        cause = error;
      } finally {
        this.#restarting = undefined;
      }
    }
  }

  /** Whether a child before this one has since gone down, so that its restart will cover both. */
  #overtaken(ward: Ward): boolean {
    if (this.#plan.policy.strategy === "one-for-one") return false;
    return this.#wards.slice(0, this.#wards.indexOf(ward)).some(({ state }) => state === "down");
  }

  #affectedBy(failed: Ward): Ward[] {
    const { strategy } = this.#plan.policy;
    if (strategy === "one-for-one") return [failed];
    const from = strategy === "one-for-all" ? 0 : this.#wards.indexOf(failed);
    return this.#wards.slice(from).filter(({ state }) => state === "up" || state === "down");
  }

  async #stopAll(wards: readonly Ward[]): Promise<void> {
    for (const ward of wards.toReversed()) {
      await ward.member.stop();
      if (ward.state === "up") ward.state = "down";
    }
  }

  #giveUp(cause: unknown): void {
    const { path, policy } = this.#plan;
    const last = cause === undefined ? "a permanent child stopped" : messageOf(cause);
    const message = `"${path}" gave up after ${policy.maxRestarts} restarts. Last failure: ${last}`;
    const error = new LkError("LK_TOO_MANY_RESTARTS", message, { cause });
    this.#exhausted = error;
    this.#start.run.tree.runtime.failures.noteGivingUp();
    const stopped = this.stop();
    if (!this.#started) return;
    void stopped.then(() =>
      this.#start.onExit({ crashed: true, cause: error, cleanupError: undefined }),
    );
  }

  #inLane(ward: Ward, work: () => Promise<void>): Promise<void> {
    const lane = this.#plan.policy.strategy === "one-for-one" ? ward : (this.#lane ??= {});
    const done = lane.last === undefined ? work() : lane.last.then(work, work);
    lane.last = done;
    return done;
  }
}

/** The error for a start that the end of its run cuts short. */
export function interrupted(path: string): LkError {
  return new LkError("LK_ACTOR_STOPPED", `"${path}" was stopped while it was starting.`);
}
