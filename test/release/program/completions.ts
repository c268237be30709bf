import { collection, type Transaction } from "@lk/store";

/** A job or a tick that was completed. */
export interface Completion {
  /** The job's id, or the time for which the tick was due. */
  readonly id: string | number;
  readonly replica: string;
}

/** The completions of each job key and of each schedule, in the order of their commits. */
export const completions = collection<Completion[]>("completions");

/** Appends rather than overwrites, so that work which is completed twice shows twice. */
export async function addCompletion(tx: Transaction, key: string, completion: Completion) {
  const earlier = (await tx.get(completions, key))?.value ?? [];
  tx.put(completions, key, [...earlier, completion]);
}
