import { keyed } from "@lk/actors";
import { type Case, type Contender, checkResult, rate } from "../case.js";
import { timed } from "../gauges.js";
import { lead } from "../set-up.js";
import { hasher, stretch } from "./threads/actors.js";

const [ACTORS, CALLS] = [4, 200];

function hashing(threads: number): Contender {
  return async (scope) => {
    const { supervisor } = await lead(scope, { hashers: keyed(hasher) }, { threads });
    const expected = stretch("text");
    const call = async (_: unknown, index: number): Promise<void> => {
      const ref = supervisor.children.hashers.get(`${index % ACTORS}`);
      checkResult(await ref.ask.stretch("text"), expected);
    };
    return () => timed(() => Promise.all(Array.from({ length: CALLS }, call)));
  };
}

export const cases: readonly Case[] = [
  {
    name: "cpu",
    title: `${ACTORS} actors that hash for about a millisecond a call`,
    figures: [rate("calls"), { of: "stallMs", unit: "ms longest delay" }],
    perRound: CALLS,
    rounds: 5,
    contenders: { "2 threads": hashing(2), "1 thread": hashing(1), "main thread": hashing(0) },
  },
];
