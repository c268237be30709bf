import type { Store } from "@lk/store";
import { LkError } from "@lk/watch";
import { ADDRESSES, PORTS } from "./holdings.js";
import { voters } from "./records.js";

/** The voters that always count, whether or not they have ever started. */
export const BUILT_IN: readonly string[] = [ADDRESSES, PORTS];

/** Every voter that counts, in the order in which they vote, given those that have started. */
export function votingOrder(started: Iterable<string>): string[] {
  return [...new Set([...BUILT_IN, ...[...started].sort()])];
}

/**
 * The names of the users' own voters that are registered on the store, sorted.
 * @throws `LK_STORE_CLOSED`
 */
export async function listVoters(store: Store): Promise<string[]> {
  const names = (await store.list(voters)).map(({ key }) => key);
  return votingOrder(names).slice(BUILT_IN.length);
}

/**
 * Stops counting a voter, if there is one of that name, so that nothing waits for it. Take it out
 * of `allocActors` in every process first: it registers again whenever it starts.
 * @throws `LK_INVALID_VOTER` for a built-in voter; `LK_STORE_CLOSED`.
 */
export async function unregisterVoter(store: Store, name: string): Promise<void> {
  checkVoterName(name);
  await store.delete(voters, name);
}

/** @throws `LK_INVALID_VOTER` unless a user's voter may have this name. */
export function checkVoterName(name: string): void {
  if (typeof name === "string" && /^[a-z][\w-]{0,63}$/.test(name) && !BUILT_IN.includes(name)) {
    return;
  }
  throw new LkError(
    "LK_INVALID_VOTER",
    `"${name}" cannot name a voter of your own. Use up to 64 letters, digits, "_" and "-", ` +
      `starting with a-z, other than ${BUILT_IN.join(" and ")}.`,
  );
}
