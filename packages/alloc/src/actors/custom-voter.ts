import { type Actor, defineActor } from "@lk/actors";
import { LkError } from "@lk/watch";
import { checkVoterName } from "../stack/registry.js";
import { reportUnknownOptions } from "../unknown-options.js";
import type { Allocator, Extended, Refusal, Subject, Subjects, Trimmed } from "./allocator.js";
import { startVoter } from "./voter.js";

/** A task that a voter is asked about. */
export interface VoteRequest {
  readonly stack: string;
  readonly service: string;
  readonly slot: number;
  /** What each task of the service asks for, by kind. */
  readonly resources: Readonly<Record<string, number>>;
  /** What this voter has already given the task. */
  readonly held: readonly string[];
  /** Whether no task, this one included, holds the item. */
  readonly isFree: (item: string) => boolean;
}

/** The rules of a voter that gives tasks named items, such as GPUs or volumes. */
export interface VoterDefinition<Args> {
  /** Its name in the store and in reports. */
  readonly name: string;
  /** As for `defineActor`: with `import.meta.url` it runs on a worker thread. */
  readonly url?: string;
  /**
   * Gives all the items that the task is to have, each held by it or free, or the reason why it
   * must wait. Held items that are left out are freed. It may be called at any time and more than
   * once, so it must have no effects. If it throws, the message is the reason.
   */
  readonly choose: (task: VoteRequest, args: Args) => readonly string[] | { reason: string };
}

/** These keep a task's record within what the store takes. */
const MAX_ITEMS = 256;
const MAX_ITEM_LENGTH = 128;
const MAX_REASON_LENGTH = 1_000;

/**
 * Declares an alloc actor of your own. Pass it to `allocActors` as a child. It registers itself in
 * the store when it first starts, and from then on no leader allocates a task without its vote.
 * No item is ever held by two tasks, across failover too.
 *
 * Order: it votes after the built-in voters, and users' voters vote in the order of their names. A
 * refused task is asked about again when an item is freed, a spec changes or the voter restarts.
 * @throws `LK_INVALID_VOTER` for a bad name or `choose`.
 */
export function defineVoter<Args = undefined>(
  definition: VoterDefinition<Args>,
): Actor<Args, void> {
  const { name, url, choose } = definition;
  reportUnknownOptions("defineVoter", definition, ["name", "url", "choose"]);
  checkVoterName(name);
  if (typeof choose !== "function") {
    throw new LkError("LK_INVALID_VOTER", `The voter ${name} has no rules. Give it a choose().`);
  }
  return defineActor<Args>({
    name: `lk.alloc.${name}`,
    ...("url" in definition && { url: url as string }),
    init: (ctx, args) =>
      startVoter<string>(
        ctx,
        name,
        (subjects) => new ItemAllocator(name, subjects, (task) => choose(task, args)),
      ),
  });
}

type Choose = (task: VoteRequest) => ReturnType<VoterDefinition<never>["choose"]>;

/** Keeps the books for a user's `choose`, and holds it to its contract. */
class ItemAllocator implements Allocator<string> {
  readonly #name: string;
  readonly #subjects: Subjects<string>;
  readonly #choose: Choose;
  readonly #taken = new Set<string>();

  constructor(name: string, subjects: Subjects<string>, choose: Choose) {
    this.#name = name;
    this.#subjects = subjects;
    this.#choose = choose;
  }

  restore(_subject: Subject<string>, items: readonly string[]): void {
    for (const item of items) this.#taken.add(item);
  }

  release(_subject: Subject<string>, items: readonly string[]): string[] {
    for (const item of items) this.#taken.delete(item);
    return items.length > 0 ? [this.#name] : [];
  }

  trim(subject: Subject<string>, held: readonly string[]): Trimmed<string> {
    const wanted = this.#ask(subject, held);
    const stays = (item: string): boolean => "reason" in wanted || wanted.has(item);
    return { kept: held.filter(stays), dropped: held.filter((item) => !stays(item)) };
  }

  extend(subject: Subject<string>, held: readonly string[]): Extended<string> {
    const wanted = this.#ask(subject, held);
    if ("reason" in wanted) return { reason: wanted.reason, blockedOn: [this.#name] };
    const taken = [...wanted].filter((item) => !held.includes(item));
    this.restore(subject, taken);
    return { taken };
  }

  #ask(subject: Subject<string>, held: readonly string[]): Set<string> | Refusal {
    if (subject.kind !== "task") return new Set();
    const { stack, service, slot } = subject.record;
    const resources = this.#subjects.serviceOf(subject)?.record.spec.resources ?? {};
    const isFree = (item: string): boolean => !this.#taken.has(item);
    const refuse = (reason: string): Refusal => ({ reason: reason.slice(0, MAX_REASON_LENGTH) });
    try {
      const answer = this.#choose({ stack, service, slot, resources, held: [...held], isFree });
      if (Array.isArray(answer)) return checkItems(answer, (it) => isFree(it) || held.includes(it));
      const reason = (answer as Partial<Refusal> | undefined)?.reason;
      if (typeof reason === "string" && reason !== "") return refuse(reason);
      throw new Error("choose() must return a list of items or a reason, and not a promise.");
    } catch (error) {
      // A crash would recur at each restart, and in the end take the other voters down too.
      const message = error instanceof Error ? error.message : String(error);
      return refuse(`The voter ${this.#name} failed: ${message}`);
    }
  }
}

function checkItems(items: unknown[], isAvailable: (item: string) => boolean): Set<string> {
  if (items.length > MAX_ITEMS) throw new Error(`Choose at most ${MAX_ITEMS} items for a task.`);
  const checked = items.map((item) => {
    if (typeof item !== "string" || item.length > MAX_ITEM_LENGTH) {
      throw new Error(`An item must be a string of at most ${MAX_ITEM_LENGTH} characters.`);
    }
    if (!isAvailable(item)) throw new Error(`Another task holds ${item}. Ask isFree() first.`);
    return item;
  });
  return new Set(checked);
}
