import { type Change, recordId } from "../collection.js";

interface Latest {
  readonly change: Change;
  /** Whether the reader knows of a record under this key. If not, a delete is no news. */
  readonly known: boolean;
}

/**
 * The changes that one reader has yet to take. A first delivery is kept as it came. With a second
 * the reader is behind, and only each key's latest change stays, so size follows the live keys.
 */
export class Backlog {
  readonly #first: Change[];
  readonly #created: ReadonlySet<Change>;
  #latest: Map<string, Latest> | undefined;

  /** `created` holds the puts whose keys were absent just before. */
  constructor(changes: Change[], created: ReadonlySet<Change>) {
    this.#first = changes;
    this.#created = created;
  }

  get size(): number {
    return this.#latest?.size ?? this.#first.length;
  }

  add(changes: readonly Change[], created: ReadonlySet<Change>): void {
    this.#latest ??= coalesce(new Map(), this.#first.splice(0), this.#created);
    coalesce(this.#latest, changes, created);
  }

  changes(): Change[] {
    if (this.#latest === undefined) return this.#first;
    return Array.from(this.#latest.values(), ({ change }) => change);
  }
}

function coalesce(
  latest: Map<string, Latest>,
  changes: readonly Change[],
  created: ReadonlySet<Change>,
): Map<string, Latest> {
  for (const change of changes) {
    const id = recordId(change.collection, change.key);
    const known = latest.get(id)?.known ?? !created.has(change);
    // Removed first, so that the map stays in the order of revisions.
    latest.delete(id);
    if (known || change.type === "put") latest.set(id, { change, known });
  }
  return latest;
}
