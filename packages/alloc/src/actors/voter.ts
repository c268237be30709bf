import { isDeepStrictEqual } from "node:util";
import { type Actor, type ActorContext, defineActor } from "@lk/actors";
import type { Change, Collection, Transaction } from "@lk/store";
import { LkError } from "@lk/watch";
import { commitEdits, type Edit, sizeOf } from "../stack/edits.js";
import {
  type Ballot,
  networks,
  services,
  stacks,
  tally,
  tasks,
  type Vote,
  voters,
} from "../stack/records.js";
import type { Allocator, Subject, Subjects } from "./allocator.js";
import { Ledger, type Work } from "./ledger.js";

/** The arguments of an alloc actor. */
export interface VoterArgs {
  /** The names of all the registered alloc actors. Give each of them the same list. */
  readonly voters: readonly string[];
}

type AllocatorClass<Item> = new (subjects: Subjects<Item>) => Allocator<Item>;

/** Makes the actor that votes as `name`, by the rules of an allocator. `url` must export it. */
export function defineVoter<Item>(
  name: string,
  url: string,
  rules: AllocatorClass<Item>,
): Actor<VoterArgs, void> {
  return defineActor({
    name: `lk.alloc.${name}`,
    url,
    init: (ctx, args: VoterArgs) => startVoter(ctx, name, args, rules),
  });
}

async function startVoter<Item>(
  ctx: ActorContext,
  name: string,
  args: VoterArgs,
  rules: AllocatorClass<Item>,
): Promise<void> {
  if (!args.voters.includes(name)) {
    throw new LkError(
      "LK_VOTER_UNREGISTERED",
      `Add "${name}" to the voters of its own child spec.`,
    );
  }
  // The term does not change when a crashed actor restarts, so it cannot fence out the writes that
  // were still under way. This does, before the snapshot is taken.
  const start = await ctx.store.transact(async (tx) => {
    const next = ((await tx.get(voters, name))?.value.start ?? 0) + 1;
    tx.put(voters, name, { start: next });
    return next;
  });
  const voter = new Voter(ctx, { name, start, registered: args.voters }, rules);
  await ctx.watch([stacks, networks, services, tasks], (changes) => voter.handle(changes));
}

interface Identity {
  readonly name: string;
  readonly start: number;
  readonly registered: readonly string[];
}

const COLLECTIONS: Record<Subject<unknown>["kind"], Collection<Ballot>> = {
  network: networks,
  service: services,
  task: tasks,
};

/**
 * Keeps one rule: an item is taken in memory before the store gives it to anyone, and is freed in
 * memory only after the store has stopped doing so. No revision can then show it twice. If a write
 * fails, the actor crashes, and its next start restores the pools from the store.
 */
class Voter<Item> {
  readonly #ctx: ActorContext;
  readonly #self: Identity;
  readonly #ledger: Ledger<Item>;
  readonly #allocator: Allocator<Item>;

  constructor(ctx: ActorContext, self: Identity, rules: AllocatorClass<Item>) {
    this.#ctx = ctx;
    this.#self = self;
    this.#ledger = new Ledger(ctx, self.name);
    this.#allocator = new rules(this.#ledger);
  }

  /** The first batch is the snapshot, so all of it is restored before anything is allocated. */
  async handle(changes: readonly Change<unknown>[]): Promise<void> {
    for (const change of changes) this.#ledger.absorb(change, this.#allocator);
    // What one round gives up may unblock something for the next.
    do await this.#round(this.#ledger.takeWork());
    while (this.#ledger.hasRetries);
    await this.#settleStacks();
  }

  async #round(work: Work<Item>): Promise<void> {
    if (work.networks.length > 0) {
      this.#allocator.prepare("network");
      await this.#trim(work.networks);
      await this.#extend(work.networks);
    }
    if (work.services.length + work.tasks.length > 0) {
      this.#allocator.prepare("service");
      // All that is given up goes first, so that two services can swap ports.
      await this.#trim([...work.services, ...work.tasks]);
      await this.#extend(work.services);
      await this.#extend(work.tasks);
    }
  }

  async #trim(subjects: readonly Subject<Item>[]): Promise<void> {
    const trimmed = subjects.flatMap((subject) => {
      if (!subject.vote?.held.length) return [];
      const { kept, dropped } = this.#allocator.trim(subject, subject.vote.held);
      return dropped.length > 0
        ? [{ subject, dropped, vote: { approved: false, held: kept } }]
        : [];
    });
    await this.#cast(trimmed);
    for (const { subject, dropped } of trimmed) {
      this.#ledger.unblock(this.#allocator.release(subject, dropped));
    }
  }

  async #extend(subjects: readonly Subject<Item>[]): Promise<void> {
    const decided = subjects.map((subject) => ({ subject, vote: this.#decide(subject) }));
    await this.#cast(
      decided.filter(
        ({ subject: { vote: before, record }, vote }) =>
          !isDeepStrictEqual(vote, before) ||
          // The registered actors may have changed since the votes were last counted.
          record.state !== tally(record.votes, this.#self.registered),
      ),
    );
  }

  #decide(subject: Subject<Item>): Vote<Item> {
    const held = subject.vote?.held ?? [];
    const reason = this.#inheritedReason(subject);
    // It needs no blocking of its own: it is tried again along with what it depends on.
    if (reason !== undefined) return { approved: false, held, reason };
    const outcome = this.#allocator.extend(subject, held);
    if ("taken" in outcome) return { approved: true, held: [...held, ...outcome.taken] };
    this.#ledger.block(subject, outcome.blockedOn ?? []);
    return { approved: false, held, reason: outcome.reason };
  }

  /** A task needs its service, and a service its networks. */
  #inheritedReason(subject: Subject<Item>): string | undefined {
    if (subject.kind === "network") return undefined;
    const needed =
      subject.kind === "task"
        ? [this.#ledger.serviceOf(subject)]
        : subject.record.spec.networks.map(({ key }) => this.#ledger.networks.get(key));
    const index = needed.findIndex((other) => !other?.vote?.approved);
    if (index === -1) return undefined;
    return needed[index]?.vote?.reason ?? "A network or service that it needs is missing.";
  }

  async #cast(ballots: readonly { subject: Subject<Item>; vote: Vote<Item> }[]): Promise<void> {
    const { name, registered } = this.#self;
    await this.#commit(
      ballots.map(({ subject: { kind, key, createdRevision, record }, vote }) => ({
        bytes: sizeOf(record) + sizeOf(vote),
        async apply(tx) {
          const entry = await tx.get(COLLECTIONS[kind], key);
          // It was deleted. The watch will say so, and that frees what the vote holds.
          if (entry?.createdRevision !== createdRevision) return;
          const votes = { ...entry.value.votes, [name]: vote };
          tx.put(COLLECTIONS[kind], key, {
            ...entry.value,
            votes,
            state: tally(votes, registered),
          });
        },
      })),
    );
    for (const { subject, vote } of ballots) subject.vote = vote;
  }

  async #settleStacks(): Promise<void> {
    const { name, registered } = this.#self;
    const whole = [...this.#ledger.unsettled.values()].filter(
      ({ value }) => value.state !== "applying",
    );
    await this.#commit(
      whole.map(({ key, createdRevision, value: seen }) => ({
        bytes: sizeOf(seen),
        async apply(tx) {
          const entry = await tx.get(stacks, key);
          if (entry?.createdRevision !== createdRevision) return;
          const stack = entry.value;
          if (stack.state === "applying" || stack.round !== seen.round) return;
          if (stack.settledBy.includes(name)) return;
          const settledBy = [...stack.settledBy, name];
          const done = registered.every((voter) => settledBy.includes(voter));
          tx.put(stacks, key, { ...stack, settledBy, state: done ? "settled" : "applied" });
        },
      })),
    );
  }

  async #commit(edits: readonly Edit[]): Promise<void> {
    const { name, start } = this.#self;
    const guard = async (tx: Transaction): Promise<void> => {
      if ((await tx.get(voters, name))?.value.start === start) return;
      throw new LkError(
        "LK_VOTER_REPLACED",
        `Another "${name}" alloc actor has started on this store. Run them all under one leader.`,
      );
    };
    await commitEdits(this.#ctx.store, edits, guard, this.#ctx.signal);
  }
}
