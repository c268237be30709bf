import type { TransferListItem } from "node:worker_threads";
import { LkError } from "@lk/watch";
import { messageOf } from "@lk/watch/internal";
import type { Address } from "./call.js";

/** Wraps a value that is more than a plain tree, so that plain ones need no second look. */
export interface Parcel<Value = unknown> {
  readonly $lk: "parcel";
  readonly value: Value;
  readonly moved: TransferListItem[];
}

/**
 * What structured clone leaves of a ref. No JSON has a bigint, so no outside text can pose as one.
 */
export interface RefMark {
  readonly lkRef: 1n;
  readonly address: Address;
}

/** Turns addresses back into refs. */
export interface RefMaker {
  ref(address: Address): unknown;
}

const NOT_PLAIN = Symbol("not plain");
const PLAIN_DEPTH = 32;
const transfers = new WeakMap<object, readonly TransferListItem[]>();
let anyTransfers = false;

/**
 * Marks an argument or a result so that the listed buffers and ports inside it are moved rather
 * than copied. They are unusable here from the moment it is sent. Returns the value.
 */
export function transfer<T extends object>(value: T, moved: readonly TransferListItem[]): T {
  transfers.set(value, moved);
  anyTransfers = true;
  return value;
}

/**
 * Copies a value now, so that changing it later changes nothing, and so that one which cannot be
 * cloned fails alone rather than with its batch. `parts` are checked for `transfer` marks.
 * @throws `LK_NOT_CLONEABLE`
 */
export function pack(value: unknown, parts?: readonly unknown[]): unknown {
  try {
    const copy = copyPlain(value, 0, undefined);
    if (copy !== NOT_PLAIN && !isParcel(copy)) return copy;
    const moved = anyTransfers ? (parts ?? []).flatMap(takeTransfers) : [];
    return structuredClone(parcel(value, moved), { transfer: moved });
  } catch (cause) {
    throw notCloneable("threads", cause);
  }
}

/** Wraps a value, as it is, for structured clone to carry whole. */
export function parcel<Value>(value: Value, moved: TransferListItem[] = []): Parcel<Value> {
  return { $lk: "parcel", value, moved };
}

/** The error for a value that cannot be sent. */
export function notCloneable(between: "threads" | "replicas", cause: unknown): LkError {
  const why = messageOf(cause).slice(0, 200);
  const message = `A value cannot pass between ${between} (${why}) Send data and refs only.`;
  return new LkError("LK_NOT_CLONEABLE", message, { cause, outcome: "never-started" });
}

/** The value that was packed, with working refs in place of their marks. */
export function unpack(packed: unknown, refs: RefMaker): unknown {
  return isParcel(packed) ? revive(packed.value, refs, new Set()) : packed;
}

/** What a port has to move along with a packed value. */
export function movedWith(packed: unknown): readonly TransferListItem[] | undefined {
  return isParcel(packed) ? packed.moved : undefined;
}

/** Whether a packed value is one that only structured clone can carry. */
export function isParcel(packed: unknown): packed is Parcel {
  return typeof packed === "object" && (packed as Partial<Parcel> | null)?.$lk === "parcel";
}

function takeTransfers(part: unknown): readonly TransferListItem[] {
  const moved = transfers.get(part as object) ?? [];
  transfers.delete(part as object);
  return moved;
}

/**
 * Copies a tree of plain objects, arrays and primitives, about ten times faster than
 * structuredClone. Gives up on all else, and on an object met twice, which a clone keeps as one.
 */
function copyPlain(value: unknown, depth: number, seen: Set<object> | undefined): unknown {
  if (isPrimitive(value)) return value;
  if (typeof value !== "object" || depth === PLAIN_DEPTH || seen?.has(value)) return NOT_PLAIN;
  seen?.add(value);
  if (Array.isArray(value)) {
    if (value.constructor !== Array) return NOT_PLAIN;
    const copy: unknown[] = value.slice();
    for (let index = 0; index < copy.length; index++) {
      if (isPrimitive(copy[index])) continue;
      // A lone child, such as a call's one argument, has no sibling to share anything with.
      if (copy.length > 1) seen ??= new Set();
      copy[index] = copyPlain(copy[index], depth + 1, seen);
      if (copy[index] === NOT_PLAIN) return NOT_PLAIN;
    }
    return copy;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return NOT_PLAIN;
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) {
    if (isPrimitive(copy[key])) continue;
    copy[key] = copyPlain(copy[key], depth + 1, (seen ??= new Set()));
    if (copy[key] === NOT_PLAIN) return NOT_PLAIN;
  }
  return copy;
}

function isPrimitive(
  value: unknown,
): value is string | number | boolean | bigint | null | undefined {
  const type = typeof value;
  return type === "object" ? value === null : type !== "function" && type !== "symbol";
}

/** Alters the value in place: it is a clone, which nobody else has. */
function revive(value: unknown, refs: RefMaker, seen: Set<object>): unknown {
  if (typeof value !== "object" || value === null) return value;
  if ((value as Partial<RefMark>).lkRef === 1n) return refs.ref((value as RefMark).address);
  if (seen.has(value)) return value;
  seen.add(value);
  const again = (part: unknown): unknown => revive(part, refs, seen);
  if (value instanceof Map) {
    const entries = Array.from(value);
    value.clear();
    for (const [key, item] of entries) value.set(again(key), again(item));
  } else if (value instanceof Set) {
    const items = Array.from(value);
    value.clear();
    for (const item of items) value.add(again(item));
  } else if (Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype) {
    const record = value as Record<string, unknown>;
    for (const key of Object.keys(record)) {
      const item = again(record[key]);
      if (!Object.is(item, record[key])) record[key] = item;
    }
  }
  return value;
}
