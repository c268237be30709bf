import { LkError } from "@lk/watch";
import { messageOf } from "@lk/watch/internal";
import { type Parcel, parcel } from "./packing.js";

/** Something thrown, in a form that keeps what structured clone would drop. */
export type WireError =
  | { readonly thrown: Parcel }
  | {
      readonly name: string;
      readonly message: string;
      readonly stack: string | undefined;
      /** Its own properties, such as `code`, as far as they can be cloned. */
      readonly fields: Parcel<Record<string, unknown>>;
      readonly cause: WireError | undefined;
      readonly errors: readonly WireError[] | undefined;
    };

const MAX_DEPTH = 8;
const MAX_ERRORS = 100;
const CLASSES = [
  LkError,
  AggregateError,
  EvalError,
  RangeError,
  ReferenceError,
  SyntaxError,
  TypeError,
  URIError,
];

/** Never throws, and its result can always be cloned. */
export function toWire(error: unknown, depth = 0): WireError {
  if (!(error instanceof Error) || depth === MAX_DEPTH) {
    return { thrown: parcel(cloneOr(() => error, messageOf(error))) };
  }
  const source = error as Error & Record<string, unknown>;
  const errors = Array.isArray(source.errors) ? source.errors.slice(0, MAX_ERRORS) : undefined;
  const fields: Record<string, unknown> = {};
  for (const key of new Set([...Object.keys(error), "code"])) {
    if (key === "cause" || key === "name" || (key === "errors" && errors !== undefined)) continue;
    const value = cloneOr(() => source[key], undefined);
    if (value !== undefined) fields[key] = value;
  }
  return {
    name: messageOf(error.name),
    message: messageOf(error.message),
    stack: typeof error.stack === "string" ? error.stack : undefined,
    fields: parcel(fields),
    cause: error.cause === undefined ? undefined : toWire(error.cause, depth + 1),
    errors: errors?.map((inner) => toWire(inner, Math.max(depth + 1, MAX_DEPTH - 2))),
  };
}

/** Rebuilds the error, with the stack that it had where it was thrown. */
export function fromWire(wire: WireError): unknown {
  if ("thrown" in wire) return wire.thrown.value;
  const error = new Error(wire.message, wire.cause && { cause: fromWire(wire.cause) });
  const known = CLASSES.find(({ name }) => name === wire.name);
  if (known !== undefined) Object.setPrototypeOf(error, known.prototype);
  if (error.name !== wire.name) error.name = wire.name;
  if (wire.stack !== undefined) error.stack = wire.stack;
  const errors = wire.errors && { errors: wire.errors.map(fromWire) };
  return Object.assign(error, wire.fields.value, errors);
}

/**
 * What a caller should get for an error that a method threw. One of lk's, which the method got from
 * a call or a sleep of its own, may say "never started" or nothing, though the method did run.
 */
export function asThrownByMethod(error: unknown): unknown {
  if (!(error instanceof LkError) || error.outcome === "may-have-run") return error;
  const message = error.message.replace(
    /The call never started\.$/,
    "That inner call never started.",
  );
  const cause = error.outcome === undefined ? error.cause : error;
  const outer = new LkError(error.code, message, {
    cause,
    errors: error.errors,
    outcome: "may-have-run",
  });
  return error.stack === undefined ? outer : Object.assign(outer, { stack: error.stack });
}

function cloneOr(read: () => unknown, fallback: unknown): unknown {
  try {
    return structuredClone(read());
  } catch {
    return fallback;
  }
}
