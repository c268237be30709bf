import btree from "sorted-btree";
import type { Entry } from "../collection.js";

// Node gives a CommonJS module whole as the default. Compilers and bundlers unwrap it.
const BTree = btree.default ?? btree;
const HIGH_UNIT = /[\ud800-\uffff]/;

/** One collection's records, in the order of their keys' UTF-8 bytes. */
export class Table {
  /** No record here has been written or deleted after this revision. */
  changedAt = 0;
  readonly #tree = new BTree<string, Entry<unknown>>(undefined, compare);

  get size(): number {
    return this.#tree.size;
  }

  get(key: string): Entry<unknown> | undefined {
    return this.#tree.get(sortKey(key));
  }

  /** Says whether the key is new. */
  set(entry: Entry<unknown>): boolean {
    return this.#tree.set(sortKey(entry.key), entry);
  }

  /** Says whether the key was there. */
  delete(key: string): boolean {
    return this.#tree.delete(sortKey(key));
  }

  list(prefix = ""): Entry<unknown>[] {
    if (prefix === "") return this.#tree.valuesArray();
    const entries: Entry<unknown>[] = [];
    for (const [, entry] of this.#tree.entries(sortKey(prefix))) {
      if (!entry.key.startsWith(prefix)) break;
      entries.push(entry);
    }
    return entries;
  }
}

function compare(a: string, b: string): number {
  return a < b ? -1 : a === b ? 0 : 1;
}

/**
 * JavaScript compares UTF-16 units, which puts surrogate pairs before U+E000 to U+FFFF. UTF-8 puts
 * them after, so the two ranges swap places here.
 */
function sortKey(key: string): string {
  if (!HIGH_UNIT.test(key)) return key;
  return key.replace(new RegExp(HIGH_UNIT, "g"), (unit) => {
    const code = unit.charCodeAt(0);
    return String.fromCharCode(code < 0xe000 ? code + 0x2000 : code - 0x800);
  });
}
