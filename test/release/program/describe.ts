import { inspect } from "node:util";

/** A value as text, with its classes. It shows what arrived without another trip over the wire. */
export function describeValue(value: unknown): string {
  return inspect(value, { depth: null });
}

/** An error as plain data, which no clone between a replica and the test can alter. */
export function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return { notAnError: describeValue(error) };
  const { message, code, cause } = error as Error & { code?: unknown };
  return {
    class: error.constructor.name,
    message,
    code,
    cause: cause === undefined ? undefined : describeError(cause),
  };
}
