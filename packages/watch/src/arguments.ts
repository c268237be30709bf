import { inspect } from "node:util";
import { LkError } from "./errors.js";

/** The error for a bad argument or option. `expected` completes "… must be". */
export function invalid(name: string, expected: string, value: unknown): LkError {
  const shown = inspect(value, { depth: 0, maxStringLength: 60, breakLength: Infinity });
  return new LkError("LK_INVALID_ARGUMENT", `${name} must be ${expected}, but is ${shown}.`);
}

/** Returns a duration of at least `least` ms. `Infinity` means never. */
export function checkMs(name: string, value: number, least = 0): number {
  if (typeof value === "number" && value >= least) return value;
  throw invalid(name, `a number of milliseconds, ${least} or more`, value);
}

/** Returns a whole number of at least `least`. */
export function checkCount(name: string, value: number, least = 1): number {
  if (Number.isSafeInteger(value) && value >= least) return value;
  throw invalid(name, `a whole number, ${least} or more`, value);
}

/** Returns one of the allowed words. */
export function checkChoice<T extends string>(name: string, value: T, allowed: readonly T[]): T {
  if (allowed.includes(value)) return value;
  throw invalid(name, `one of ${allowed.map((word) => `"${word}"`).join(", ")}`, value);
}

/** Refuses an option that would be ignored, such as `timezone` for `timeZone`. */
export function checkOptions<T extends object>(
  of: string,
  options: T,
  known: readonly (keyof T)[],
): T {
  if (typeof options !== "object" || options === null) {
    throw invalid(`The options of ${of}`, "an object", options);
  }
  const unknown = Object.keys(options).find((key) => !known.includes(key as keyof T));
  if (unknown === undefined) return options;
  throw invalid(`An option of ${of}`, `one of ${known.join(", ")}`, unknown);
}

/** Refuses a missing callback where it is given, rather than where it would be called. */
export function checkFunction(name: string, value: unknown): void {
  if (typeof value !== "function") throw invalid(name, "a function", value);
}

/** Returns a name that is safe in an address, a URL and a metric label. */
export function checkName(name: string, value: string): string {
  if (typeof value === "string" && /^\w[\w.-]{0,127}$/.test(value)) return value;
  throw invalid(name, `1 to 128 letters, digits, "_", "." or "-", not led by "." or "-"`, value);
}
