// One actor, which keeps a sum, as each library has it written.
import { defineActor } from "@lk/actors";
import { type ActorSystemRef, dispatch, type Ref, spawn } from "nact";
import { assign, createActor, createMachine, fromTransition } from "xstate";

interface Add {
  readonly type: "add";
  readonly n: number;
  readonly reply?: (sum: number) => void;
}

interface NactAdd {
  readonly n: number;
  readonly sender?: Ref<number>;
}

export const counter = defineActor({
  name: "counter",
  init() {
    let sum = 0;
    return { add: (n: number): number => (sum += n) };
  },
});

function add(sum: number, { n, reply }: Add): number {
  reply?.(sum + n);
  return sum + n;
}

export const transition = fromTransition(add, 0);

export const machine = createMachine({
  types: {} as { context: { sum: number }; events: Add },
  context: { sum: 0 },
  on: { add: { actions: assign({ sum: ({ context, event }) => add(context.sum, event) }) } },
});

export function startXstate(logic: typeof machine | typeof transition): {
  send(event: Add): void;
  stop(): void;
} {
  return createActor(logic).start();
}

function nactAdd(sum: number, { n, sender }: NactAdd): number {
  if (sender !== undefined) dispatch(sender, sum + n);
  return sum + n;
}

let spawned = 0;

/** By name, since the names that nact draws at random begin to clash at these numbers. */
export function spawnNact(system: ActorSystemRef): Ref<NactAdd> {
  return spawn(system, nactAdd, `counter-${++spawned}`, { initialState: 0 });
}
