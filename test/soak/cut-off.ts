import { count, type Tally } from "./tally.ts";

const TERM_ENDED: readonly unknown[] = [
  "LK_FENCED",
  "LK_NOT_LEADER",
  "LK_LEADER_LOST",
  "LK_SCOPE_CLOSED",
  "LK_CANCELLED",
  "LK_ACTOR_STOPPED",
  "LK_BROKER_DISABLED",
];

/** Makes a handler that counts what the end of a term does to work, and rethrows anything else. */
export function cutOff(tally: Tally): (error: unknown) => void {
  return (error) => {
    if (!(error instanceof Error && "code" in error && TERM_ENDED.includes(error.code)))
      throw error;
    count(tally, "operations cut off by a term's end");
  };
}
