import type { Change, Entry } from "../collection.js";
import { Catalog } from "./catalog.js";
import type { Subscription } from "./subscription.js";
import { Table } from "./table.js";

/** Records held in memory, which move from one whole revision to another and feed watches. */
export class Replica {
  #revision = 0;
  #tables = new Map<string, Table>();
  /** The revision of the last snapshot, before which nothing is known of what was deleted. */
  #loadedAt = 0;
  readonly #catalogs = new Map<string, Catalog>();
  readonly #subscriptions = new Map<string, Set<Subscription>>();

  get revision(): number {
    return this.#revision;
  }

  get(collection: string, key: string): Entry<unknown> | undefined {
    return this.#tables.get(collection)?.get(key);
  }

  list(collection: string, prefix = ""): Entry<unknown>[] {
    return this.#tables.get(collection)?.list(prefix) ?? [];
  }

  /** The number of records in each collection that has any. */
  sizes(): { name: string; records: number }[] {
    const sizes = Array.from(this.#tables, ([name, { size }]) => ({ name, records: size }));
    return sizes.filter(({ records }) => records > 0).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** How many keys, prefixes and index values are being waited on. */
  registrations(): number {
    return Array.from(this.#catalogs.values()).reduce((sum, it) => sum + it.registrations, 0);
  }

  catalog(collection: string): Catalog {
    let catalog = this.#catalogs.get(collection);
    if (catalog === undefined) {
      const table = tableFor(this.#tables, collection);
      table.changedAt = Math.max(table.changedAt, this.#loadedAt);
      this.#catalogs.set(collection, (catalog = new Catalog(table)));
    }
    return catalog;
  }

  /** A put for each record of the collection. */
  snapshot(collection: string): Change[] {
    return this.list(collection).map((entry) => changeOf("put", collection, entry, entry.version));
  }

  /**
   * Applies the changes that lead to `revision`, drawing each after the one before is in place.
   * `reloaded` says that they include a put for every live record.
   */
  apply(changes: Iterable<Change>, revision: number, reloaded = false): void {
    const watched: Change[] = [];
    const created = new Set<Change>();
    for (const change of changes) {
      const { collection, key, value, createdRevision } = change;
      const table = tableFor(this.#tables, collection);
      const catalog = this.#catalogs.get(collection);
      const before = catalog?.isIndexed ? table.get(key) : undefined;
      const isNew =
        change.type === "put" &&
        table.set(Object.freeze({ key, value, version: change.revision, createdRevision }));
      if (change.type === "delete") table.delete(key);
      table.changedAt = change.revision;
      catalog?.update(change, before);
      if (!this.#subscriptions.has(collection)) continue;
      watched.push(change);
      if (isNew) created.add(change);
    }
    this.#revision = revision;
    this.#publish(watched, created, reloaded);
  }

  /**
   * Swaps in a whole new state. Watches get all of it, after a delete for each record that went.
   */
  replace(tables: Map<string, Table>, revision: number): void {
    const before = this.#tables;
    this.#tables = tables;
    this.#revision = this.#loadedAt = revision;
    for (const catalog of this.#catalogs.values()) catalog.retire();
    this.#catalogs.clear();
    const changes: Change[] = [];
    const created = new Set<Change>();
    for (const collection of this.#subscriptions.keys()) {
      const old = before.get(collection);
      for (const entry of old?.list() ?? []) {
        if (this.get(collection, entry.key) !== undefined) continue;
        changes.push(changeOf("delete", collection, entry, revision));
      }
      for (const change of this.snapshot(collection)) {
        changes.push(change);
        if (old?.get(change.key) === undefined) created.add(change);
      }
    }
    this.#publish(changes, created, true);
  }

  /** Drops a collection that nothing here follows any more, from a replica that holds only some. */
  forget(collection: string): void {
    this.#tables.delete(collection);
    this.#catalogs.delete(collection);
  }

  attach(collection: string, subscription: Subscription): void {
    const attached = this.#subscriptions.get(collection) ?? new Set();
    this.#subscriptions.set(collection, attached.add(subscription));
  }

  detach(collection: string, subscription: Subscription): void {
    const attached = this.#subscriptions.get(collection);
    attached?.delete(subscription);
    if (attached?.size === 0) this.#subscriptions.delete(collection);
  }

  /** Ends every watch, with the error if there is one. */
  endWatches(error?: unknown): void {
    for (const subscription of this.#following(this.#subscriptions.keys())) {
      subscription.reader.end(error);
    }
  }

  #publish(changes: readonly Change[], created: ReadonlySet<Change>, reloaded: boolean): void {
    if (changes.length === 0 && !reloaded) return;
    const touched = reloaded
      ? this.#subscriptions.keys()
      : new Set(changes.map((change) => change.collection));
    for (const subscription of this.#following(touched)) {
      subscription.offer(changes, created, reloaded);
    }
  }

  #following(collections: Iterable<string>): Set<Subscription> {
    const found = new Set<Subscription>();
    for (const collection of collections) {
      for (const subscription of this.#subscriptions.get(collection) ?? []) found.add(subscription);
    }
    return found;
  }
}

/** The collection's table, made if need be. */
export function tableFor(tables: Map<string, Table>, collection: string): Table {
  let table = tables.get(collection);
  if (table === undefined) tables.set(collection, (table = new Table()));
  return table;
}

/** The change that writes or deletes this record. */
export function changeOf(
  type: Change["type"],
  collection: string,
  { key, value, createdRevision }: Omit<Entry<unknown>, "version">,
  revision: number,
): Change {
  return Object.freeze({ type, collection, key, value, revision, createdRevision });
}
