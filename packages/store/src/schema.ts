import { LkError } from "@lk/watch";
import { invalid, isThenable, messageOf } from "@lk/watch/internal";
import { type Collection, type Indexer, indexValues } from "./collection.js";

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Verdict<T> =
  { readonly value: T; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** The part of a Standard Schema (standardschema.dev) that lk uses. It has to be synchronous. */
export interface StandardSchema<T> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Verdict<T> | Promise<Verdict<T>>;
  };
}

/** The value to store, once the collection's schema and indexes have accepted it. */
export function conform<T>({ schema, indexes }: Collection<T>, id: string, given: T): T {
  const verdict = schema?.["~standard"].validate(given) ?? { value: given };
  if (isThenable(verdict)) {
    verdict.catch(() => {});
    throw invalid(`The schema of ${id}`, "synchronous", verdict);
  }
  if (verdict.issues !== undefined) {
    const problems = verdict.issues.slice(0, 5).map(describe).join("; ");
    throw new LkError("LK_INVALID_VALUE", `Cannot store ${id}: ${problems}`, {
      cause: verdict.issues,
    });
  }
  for (const by in indexes) {
    try {
      indexValues(indexes[by] as Indexer<unknown>, verdict.value);
    } catch (cause) {
      const message = `Cannot store ${id}: its index "${by}" failed. ${messageOf(cause)}`;
      throw new LkError("LK_INVALID_VALUE", message, { cause });
    }
  }
  return verdict.value;
}

function describe({ path = [], message }: Issue): string {
  const steps = path.map((step) => String(typeof step === "object" ? step.key : step));
  return `${["value", ...steps].join(".")}: ${message}`;
}
