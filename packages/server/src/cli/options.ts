import { openStore, type Store } from "@lk/store";
import { LkError, type LkErrorOptions } from "@lk/watch";

/** The error for something wrong on the command line. */
export function badOption(message: string, options?: LkErrorOptions): LkError {
  return new LkError("LK_INVALID_OPTION", message, options);
}

/** Makes something from an option's value, and blames that option if lk refuses it. */
export async function fromOption<T>(option: string, make: () => T | Promise<T>): Promise<T> {
  try {
    return await make();
  } catch (cause) {
    if (!(cause instanceof LkError)) throw cause;
    throw badOption(`${option}: ${cause.message}`, { cause });
  }
}

/** Opens the store that `--store` names. @throws `LK_INVALID_OPTION` */
export function openNamedStore(url: string): Promise<Store> {
  return fromOption("--store", () => openStore(url));
}
