import { deserialize, serialize } from "node:v8";
import { messageOf } from "@lk/watch/internal";
import { because } from "../calls/call.js";
import { parcel } from "../calls/packing.js";
import { fromWire, toWire, type WireError } from "../calls/wire-error.js";

/**
 * A serialized value, one character to a byte. Its sender makes it, so a value that cannot travel
 * fails there and alone, its size is known, and a thread and a process accept the same values.
 * It is not a buffer, because passing on a view would copy all that lies around it.
 */
export type Encoded = string;

/** @throws `LK_NOT_CLONEABLE` */
export function encode(value: unknown): Encoded {
  try {
    return serialize(value).toString("latin1");
  } catch (cause) {
    const problem = messageOf(cause).slice(0, 200);
    const message = `A value cannot cross a connection (${problem}) Send data only.`;
    throw because("LK_NOT_CLONEABLE", message, cause)("never-started");
  }
}

/** The value that was encoded. */
export function decode(encoded: Encoded): unknown {
  // Not from the shared pool, because typed arrays in the result are views on this buffer.
  return deserialize(Buffer.alloc(encoded.length, encoded, "latin1"));
}

/** Returns what fits. @throws `LK_TOO_LARGE` */
export function checkSize(encoded: Encoded, maxBytes: number): Encoded {
  if (encoded.length <= maxBytes) return encoded;
  const message =
    `A message of ${encoded.length} bytes is over the limit of ${maxBytes}. ` +
    "Send it in parts, or raise `maxMessageBytes`.";
  throw because("LK_TOO_LARGE", message)("never-started");
}

/** Encodes anything thrown. If all of it cannot travel, its name, code and message still do. */
export function encodeError(error: unknown, maxBytes = Infinity): Encoded {
  const wire = toWire(error);
  try {
    return checkSize(encode(wire), maxBytes);
  } catch {
    const message = messageOf(error).slice(0, 1_000);
    if ("thrown" in wire) return encode({ thrown: parcel(message) } satisfies WireError);
    const { code, outcome } = wire.fields.value;
    const kept = { ...(typeof code === "string" && { code }), ...(outcome ? { outcome } : {}) };
    const bare = { stack: undefined, cause: undefined, errors: undefined };
    return encode({ ...bare, name: wire.name, message, fields: parcel(kept) } satisfies WireError);
  }
}

/** The error that was encoded, if there was one. */
export function decodeError(encoded: Encoded | undefined): unknown {
  return encoded === undefined ? undefined : fromWire(decode(encoded) as WireError);
}
