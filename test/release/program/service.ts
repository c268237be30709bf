import { isMainThread } from "node:worker_threads";
import { defineActor, type Ref } from "@lk/actors";
import { describeError, describeValue } from "./describe.ts";

/** A ref to any actor that can say where it runs. */
export type Locatable = Ref<{ replica(): string }>;

/** An error with a class, a code and a cause. */
export function sampleError(): Error {
  const cause = Object.assign(new TypeError("The cause."), { code: "E_INNER" });
  return Object.assign(new RangeError("The error.", { cause }), { code: "E_OUTER" });
}

/** Answers the calls that one replica makes to another. */
export const service = defineActor({
  name: "service",
  url: import.meta.url,
  init: (ctx, { replica, sibling }: { replica: string; sibling: Locatable }) => ({
    replica: () => replica,
    code: () => ({ module: import.meta.resolve("@lk/actors"), isMainThread }),
    echo: (value: unknown) => ({ received: describeValue(value), value }),
    locate: (refs: Map<string, Locatable>) =>
      Promise.all(Array.from(refs.values(), (ref) => ref.ask.replica())),
    refs: (): Locatable[] => [ctx.self(), sibling],
    fail(): never {
      throw sampleError();
    },
    swapErrors: ({ errors }: { errors: Error[] }) => ({
      received: describeError(errors[0]),
      errors: [sampleError()],
    }),
  }),
});
