import type { WatchSet } from "@lk/watch";
import { invalid } from "@lk/watch/internal";
import { type Collection, type Entry, nameOf } from "./collection.js";
import { checkKey } from "./encoding.js";
import type { Catalog } from "./replica/catalog.js";

/**
 * Which records to list: those whose keys have the prefix, and for which an index has the value.
 */
export type ListOptions = { readonly prefix?: string } & (
  | { readonly by: string; readonly value: string }
  | { readonly by?: never; readonly value?: never }
);

/** Reads that need no waiting. Between two awaits, all of them see one revision. */
export interface Reader {
  get<T>(collection: Collection<T>, key: string): Entry<T> | undefined;
  /** In the order of the keys' UTF-8 bytes. The first use of an index builds it. */
  list<T>(collection: Collection<T>, options?: ListOptions): Entry<T>[];
}

/** What a blocking query wants to know of the reads that it makes. */
export interface Tracking {
  readonly watchSet: WatchSet;
  /** The revision that the caller has seen. */
  readonly since: number;
  /** Set as soon as something is read that may have changed after it. */
  changed: boolean;
}

/** Reads the catalogs that `open` gives, which throws for a collection that may not be read. */
export function readerOf(open: (collection: string) => Catalog, tracking?: Tracking): Reader {
  return {
    get<T>(collection: Collection<T>, key: string) {
      checkKey(key);
      const catalog = open(nameOf(collection));
      const entry = catalog.table.get(key);
      if (tracking?.changed === false) {
        const { since, watchSet } = tracking;
        watchSet.add(catalog.triggers, key);
        tracking.changed = entry
          ? entry.version > since
          : catalog.deletedSince(since, (gone) => gone === key);
      }
      return entry as Entry<T> | undefined;
    },
    list<T>(collection: Collection<T>, options: ListOptions = {}) {
      const prefix = typeof options === "object" ? (options.prefix ?? "") : undefined;
      if (typeof prefix !== "string") throw invalid("options", "{ prefix?, by?, value? }", options);
      const catalog = open(nameOf(collection));
      const entries =
        options.by === undefined
          ? byPrefix(catalog, prefix, tracking)
          : byIndex(catalog, collection, { ...options, prefix }, tracking);
      return entries as Entry<T>[];
    },
  };
}

function byPrefix(catalog: Catalog, prefix: string, tracking?: Tracking): Entry<unknown>[] {
  const entries = catalog.table.list(prefix);
  if (tracking?.changed === false) {
    const { since, watchSet } = tracking;
    watchSet.add(catalog.triggers, prefix, { prefix: true });
    tracking.changed =
      entries.some(({ version }) => version > since) ||
      catalog.deletedSince(since, (gone) => gone.startsWith(prefix));
  }
  return entries;
}

function byIndex(
  catalog: Catalog,
  { name, indexes }: Collection,
  { by, value, prefix }: { by: string; value: string; prefix: string },
  tracking?: Tracking,
): Entry<unknown>[] {
  const indexer = Object.hasOwn(indexes, by) ? indexes[by] : undefined;
  if (indexer === undefined) {
    throw invalid("by", `an index of "${name}" (${Object.keys(indexes).join(", ") || "none"})`, by);
  }
  if (typeof value !== "string") throw invalid("value", "a string", value);
  const index = catalog.index(by, indexer as never);
  if (tracking?.changed === false) {
    tracking.watchSet.add(index.triggers, value);
    tracking.changed = index.changedSince(tracking.since, value);
  }
  return index.list(value, prefix);
}
