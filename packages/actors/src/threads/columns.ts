// Structured clone spends most of a batch's time on each value's bookkeeping, and on writing out
// the same keys again and again. Sorted into a few columns, 128 small calls cross in half the time.

/**
 * Messages taken apart. Whatever is not a primitive or a small object of them is left to the clone.
 */
export interface Columns {
  /**
   * For each value a tag, or a short string's length, and then a number's or a shape's own entry.
   */
  readonly tags: Float64Array;
  /** The short strings, end to end. */
  readonly text: string;
  readonly others: readonly unknown[];
  /** The keys of the objects. */
  readonly shapes: readonly (readonly string[])[];
}

const [NUMBER, TRUE, FALSE, OTHER, OBJECT] = [-1, -2, -3, -4, -5];
/** The string that the last message had there, such as a path, which need not be hashed again. */
const DITTO = -6;
/** V8 copies a slice this short. A longer one would keep the whole batch's text alive. */
const LONGEST_SLICE = 12;
const MOST_KEYS = 32;
const SHAPES_TRIED = 4;

let scratch = new Float64Array(4_096);

/** Takes messages apart. */
export function toColumns(messages: readonly (readonly unknown[])[]): Columns {
  const others: unknown[] = [];
  const shapes: string[][] = [];
  let [size, text] = [0, ""];
  const writeLeaf = (value: unknown): void => {
    if (typeof value === "number") {
      scratch[size++] = NUMBER;
      scratch[size++] = value;
    } else if (typeof value === "string" && value.length <= LONGEST_SLICE) {
      scratch[size++] = value.length;
      text += value;
    } else if (typeof value === "boolean") {
      scratch[size++] = value ? TRUE : FALSE;
    } else {
      scratch[size++] = OTHER;
      others.push(value);
    }
  };
  let last: readonly unknown[] = [];
  for (const message of messages) {
    reserve(size + 1 + message.length * (2 + 2 * MOST_KEYS));
    scratch[size++] = message.length;
    for (let index = 0; index < message.length; index++) {
      const part = message[index];
      if (typeof part === "string" && part === last[index]) {
        scratch[size++] = DITTO;
        continue;
      }
      const shape = isPlainObject(part) ? shapeOf(part, shapes) : undefined;
      if (shape === undefined) {
        writeLeaf(part);
        continue;
      }
      scratch[size++] = OBJECT;
      scratch[size++] = shape;
      for (const key in part as object) writeLeaf((part as Record<string, unknown>)[key]);
    }
    last = message;
  }
  return { tags: scratch.slice(0, size), text, others, shapes };
}

/** Puts messages together again. */
export function fromColumns({ tags, text, others, shapes }: Columns): unknown[][] {
  let [at, textAt, otherAt] = [0, 0, 0];
  const read = (): unknown => {
    const tag = tags[at++] as number;
    if (tag >= 0) return text.slice(textAt, (textAt += tag));
    if (tag === NUMBER) return tags[at++];
    if (tag === OTHER) return others[otherAt++];
    if (tag !== OBJECT) return tag === TRUE;
    const shape = tags[at++] as number;
    // Not spread from a blank: V8 gives each such copy a hidden class of its own when it is frozen.
    const object: Record<string, unknown> = {};
    for (const key of shapes[shape] ?? []) object[key] = read();
    return object;
  };
  const messages: unknown[][] = [];
  while (at < tags.length) {
    const message: unknown[] = [];
    const last = messages.at(-1);
    for (let parts = tags[at++] as number; parts > 0; parts--) {
      message.push(tags[at] === DITTO && ++at ? last?.[message.length] : read());
    }
    messages.push(message);
  }
  return messages;
}

function reserve(size: number): void {
  if (size <= scratch.length) return;
  const larger = new Float64Array(size * 2);
  larger.set(scratch);
  scratch = larger;
}

function isPlainObject(value: unknown): value is object {
  return typeof value === "object" && value?.constructor === Object;
}

function hasKeys(object: object, keys: readonly string[] | undefined): boolean {
  let count = 0;
  for (const key in object) if (key !== keys?.[count++]) return false;
  return count === keys?.length;
}

/** Undefined for an object that is better left to the clone. */
function shapeOf(object: object, shapes: string[][]): number | undefined {
  for (let index = shapes.length - 1; index >= Math.max(0, shapes.length - SHAPES_TRIED); index--) {
    if (hasKeys(object, shapes[index])) return index;
  }
  const keys = Object.keys(object);
  const simple = keys.length <= MOST_KEYS && !keys.includes("__proto__") && hasKeys(object, keys);
  return simple ? shapes.push(keys) - 1 : undefined;
}
